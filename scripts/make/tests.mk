# tests/test_NAME.c is one cmocka program. tests/engines/BENCHMARK/NAME.c is a plug-in for tests.

TEST_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/tests/%,$(wildcard tests/test_*.c))
TEST_PLUGINS := $(patsubst tests/%.c,$(BUILD)/tests/%.so,$(wildcard tests/engines/*/*.c))

tests: all $(TEST_PROGRAMS) $(TEST_PLUGINS)

$(BUILD)/tests/test_%: $(call objects,tests/test_%.c $(wildcard tests/support/*.c)) $(VALIDATE)
	$(call say,LINK,$@)$(LINK) $^ $(VALIDATE_LIBS) -ljansson -lcmocka -o $@

$(BUILD)/tests/engines/%.so: $(call objects,tests/engines/%.c)
	$(call say,LINK,$@)$(LINK) -shared $^ $(BLAS_LIBS) -ljansson -lm -o $@

# tests/preload/NAME.c is a library for LD_PRELOAD. Every process loads it, so it has no sanitizer.
tests: $(patsubst tests/%.c,$(BUILD)/tests/%.so,$(wildcard tests/preload/*.c))

$(BUILD)/tests/preload/%.so: tests/preload/%.c
	$(call say,CC,$<)$(MPICC) -D_GNU_SOURCE -O2 -fPIC -shared -Wl,--as-needed $< -ldl -o $@

# tests/callers/NAME.c is an MPI program that calls the library, for a test or a person to launch.
tests: $(patsubst tests/%.c,$(BUILD)/tests/%,$(wildcard tests/callers/*.c))

$(BUILD)/tests/callers/%: $(call objects,tests/callers/%.c) | $(LIBRARY)
	$(call say,LINK,$@)$(LINK) -Wl,-rpath,'$$ORIGIN/../../lib' $^ -L$(BUILD)/lib -ltilemark $(CUDA_LIBS) -lm -o $@
