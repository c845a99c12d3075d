# make        builds into build/bin and build/lib, and installs nothing
# make run    installs what is missing, builds, and prints checked results
# make test   the same for the tests
# make lint   the same for clang-format, clang-tidy, shellcheck, ruff and mypy
# docs/building.md has the other goals, and lists the variables that a site can set.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: all tests clean

# In this order, since each needs names from those before it.
include $(patsubst %,scripts/make/%.mk,functions toolchain library programs engines tests examples fuzz \
                                       setup run lint install)

$(BUILD)/obj/%.c.o: %.c $(SETTINGS)
	$(call say,CC,$<)$(MPICC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.cu.o: %.cu $(SETTINGS)
	$(call say,NVCC,$<)$(NVCC) $(ALL_NVCCFLAGS) -MMD -MP -c $< -o $@

clean:
	rm -rf $(filter-out $(DEPS) $(VENDOR),$(wildcard $(BUILD)/*))

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
