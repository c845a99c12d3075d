# The programs of docs/examples, for the tests to run. Those in Fortran need the MPI's own compiler.

WORKING_MPIFORT := $(if $(and $(MPIFORT),$(filter test% $(BUILD)/tests/%,$(MAKECMDGOALS))),$(shell $(MPIFORT) --version >/dev/null 2>&1 && echo '$(MPIFORT)'))

tests: $(addprefix $(BUILD)/tests/examples/,diagonalize_c gauss_newton_cpu $(if $(CUDA),gauss_newton_gpu) \
                                            $(if $(WORKING_MPIFORT),diagonalize_fortran interfaces_fortran))

$(call compiled,docs/examples/diagonalize.c docs/examples/gauss_newton.c): private ALL_CFLAGS += -Ikernels

$(BUILD)/tests/examples/%_c: $(call objects,docs/examples/%.c) | $(LIBRARY)
	$(link_caller)

# One source is C for the CPU, and CUDA for the GPU.
$(BUILD)/tests/examples/%_cpu: $(call objects,docs/examples/%.c) | $(LIBRARY)
	$(link_caller)

$(BUILD)/tests/examples/%_gpu: $(call objects,docs/examples/%.cu) | $(LIBRARY)
	$(link_caller)

$(call objects,docs/examples/%.cu): docs/examples/%.c kernels/tilemark.h $(SETTINGS)
	$(call say,NVCC,$<)$(NVCC) $(filter-out -DTILEMARK_NO_MPI,$(ALL_NVCCFLAGS)) -Ikernels -x cu -c $< -o $@

# Each has a folder of its own for the module's file, which compilers write where they run.
vpath %.f90 docs/examples tests/callers
$(BUILD)/tests/examples/%_fortran: tilemark.f90 %.f90 $(SETTINGS) | $(LIBRARY)
	$(call say,LINK,$@)mkdir -p $(BUILD)/obj/fortran/$* && cd $(BUILD)/obj/fortran/$* && \
	    $(MPIFORT) -O2 $(SANITIZER_FLAGS) $(abspath $(filter %.f90,$^)) $(LDFLAGS) \
	    -Wl,-rpath,'$$ORIGIN/../../lib' -L$(abspath $(BUILD))/lib -ltilemark -o $(abspath $@)
