# What `make tests` builds, but for the examples.

# tests/test_NAME.c is one cmocka program.
TEST_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/tests/%,$(wildcard tests/test_*.c))
tests: all $(TEST_PROGRAMS)

$(BUILD)/tests/test_%: $(call objects,tests/test_%.c $(wildcard tests/support/*.c)) $(VALIDATE)
	$(call say,LINK,$@)$(LINK) $^ $(VALIDATE_LIBS) -ljansson -lcmocka -o $@

# cmocka 2 deprecates macros whose successors cmocka 1 lacks.
$(call objects,tests/%): private ALL_CFLAGS += -Wno-deprecated-declarations

# This one calls the library itself, and the CUDA runtime if the build has it.
$(BUILD)/tests/test_batched_call: | $(LIBRARY)
$(BUILD)/tests/test_batched_call: private VALIDATE_LIBS += -Wl,-rpath,'$$ORIGIN/../lib' $(TILEMARK_LIBS) $(CUDA_LIBS)
$(call compiled,tests/test_batched_call.c): private ALL_CFLAGS += $(if $(CUDA),-DTM_HAVE_CUDA)

# tests/engines/BENCHMARK/NAME.c is a plug-in.
tests: $(patsubst tests/%.c,$(BUILD)/tests/%.so,$(wildcard tests/engines/*/*.c))

$(BUILD)/tests/engines/batched/faulty.so: $(VALIDATE)
$(BUILD)/tests/engines/%.so: $(call objects,tests/engines/%.c)
	$(call say,LINK,$@)$(LINK) -shared $^ $(BLAS_LIBS) -ljansson -lm -o $@

# tests/preload/NAME.c is a library for LD_PRELOAD. Every process loads it, so it has no sanitizer.
tests: $(patsubst tests/%.c,$(BUILD)/tests/%.so,$(wildcard tests/preload/*.c))

$(BUILD)/tests/preload/%.so: tests/preload/%.c
	$(call say,CC,$<)$(MPICC) -D_GNU_SOURCE -O2 -fPIC -shared -Wl,--as-needed $< -ldl -o $@

# tests/callers/NAME.c is an MPI program that calls the library, for a test or a person to launch.
tests: $(patsubst tests/%.c,$(BUILD)/tests/%,$(wildcard tests/callers/*.c))

link_caller = $(call say,LINK,$@)$(LINK) -Wl,-rpath,'$$ORIGIN/../../lib' $^ $(TILEMARK_LIBS) $(CUDA_LIBS) -lm -o $@
$(BUILD)/tests/callers/%: $(call objects,tests/callers/%.c) | $(LIBRARY)
	$(link_caller)

# This caller replaces two of the library's own functions, so it takes the library's objects.
$(BUILD)/tests/callers/links: $(call objects,tests/callers/links.c tests/mocks/link.c $(LIBRARY_SOURCES))
	$(call say,LINK,$@)$(LINK) -Wl,--wrap=tm_cpu_open,--wrap=tm_most_ranks_on_one_gpu $^ \
	    $(BLAS_LIBS) $(CUDA_LIBS) $(if $(CUDA),-lcublas -lcusolver) $(NCCL_LIBS) -lm -o $@

# The entry points, unable to find the routines that they hide, as in a static link.
tests: $(BUILD)/tests/alone.so
$(BUILD)/tests/alone.so: $(ENTRY_OBJECTS) $(call objects,tests/mocks/no_routines.c) $(LIBRARY)
	$(link_entry_points) -Wl,-rpath,'$$ORIGIN/../lib',--wrap=tm_hidden_routine

# The tests' own application, which knows the insides of the reference ScaLAPACK; and ScaLAPACK's test
# programs, as the set-up unpacked them.
APPLICATION := $(BUILD)/tests/scalapack/application
UNPACKED_TESTS := $(DEPS)/scalapack-tests/$(MPICC_ENDING:.%=%)
ifneq ($(SCALAPACK_LIBS),)
  tests: $(APPLICATION) $(if $(DEBIAN_SCALAPACK),$(patsubst $(UNPACKED_TESTS)/%,$(BUILD)/tests/scalapack/%,$(wildcard $(UNPACKED_TESTS)/*)))
endif

$(APPLICATION): $(call objects,$(wildcard tests/scalapack/*.c)) | $(BUNDLED_SCALAPACK)
	$(call say,LINK,$@)$(LINK) -rdynamic -Wl,-rpath,'$$ORIGIN/../../lib/tilemark' $^ $(LINKED_SCALAPACK) -ldl -lm -o $@

$(BUILD)/tests/scalapack/%: $(UNPACKED_TESTS)/%
	$(call say,COPY,$@)cp $< $@
