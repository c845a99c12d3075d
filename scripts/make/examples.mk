# The examples of docs/library.md, for the tests to run. Those in Fortran need the MPI's own compiler.

MPIFORT ?= $(if $(filter mpicc%,$(notdir $(MPICC_PATH))),$(dir $(MPICC_PATH))$(patsubst mpicc%,mpifort%,$(notdir $(MPICC_PATH))))
WORKING_MPIFORT := $(if $(and $(MPIFORT),$(filter test% $(BUILD)/tests/%,$(MAKECMDGOALS))),$(shell $(MPIFORT) --version >/dev/null 2>&1 && echo '$(MPIFORT)'))
EXAMPLE_LIBS = -Wl,-rpath,'$$ORIGIN/../../lib' -L$(BUILD)/lib -ltilemark

tests: $(addprefix $(BUILD)/tests/examples/,diagonalize_c $(if $(WORKING_MPIFORT),diagonalize_fortran interfaces_fortran))

$(call objects,docs/examples/diagonalize.c) $(BUILD)/lint/docs/examples/diagonalize.c.ok: private ALL_CFLAGS += -Ikernels

$(BUILD)/tests/examples/diagonalize_c: $(call objects,docs/examples/diagonalize.c) | $(LIBRARY)
	$(call say,LINK,$@)$(LINK) $^ $(EXAMPLE_LIBS) -lm -o $@

# Each has a folder of its own for the module's file, which compilers write where they run.
vpath %.f90 docs/examples tests/callers
$(BUILD)/tests/examples/%_fortran: tilemark.f90 %.f90 $(SETTINGS) | $(LIBRARY)
	$(call say,LINK,$@)mkdir -p $(BUILD)/obj/fortran/$* && cd $(BUILD)/obj/fortran/$* && \
	    $(MPIFORT) -O2 $(SANITIZER_FLAGS) $(abspath $(filter %.f90,$^)) $(LDFLAGS) \
	    $(patsubst -L%,-L$(abspath $(BUILD))/lib,$(EXAMPLE_LIBS)) -o $(abspath $@)
