# make lint checks every source file, and make lint FILES="..." those alone. make format rewrites them.

.PHONY: lint lint-installed lint-format lint-c lint-shell lint-python format

FILES ?= $(shell find bench kernels validate tests scripts .ci configs docs -type f)
LINTED := $(if $(filter lint-% format,$(MAKECMDGOALS)),$(FILES))
scripts_for = $(if $(LINTED),$(shell awk 'FNR == 1 { if (/^\#!.*$(1)/) print FILENAME; nextfile }' $(LINTED)))

FORMATTED := $(filter %.c %.h %.cu %.cuh,$(LINTED))
SHELL_FILES := $(sort $(filter %.sh,$(LINTED)) $(call scripts_for,sh$$))
PYTHON_FILES := $(sort $(filter %.py,$(LINTED)) $(call scripts_for,python))

# Code for a library that this machine lacks cannot be compiled.
UNBUILT := $(addsuffix /%,$(filter-out $(ENGINES:%=bench/engines/%) $(if $(CUDA),%_gpu),$(wildcard bench/engines/*))) \
           $(if $(CUDA),,$(filter-out %/no_cuda.c,$(wildcard kernels/cuda/* bench/harness/gpu/*)))
TIDIED := $(filter-out $(UNBUILT),$(filter %.c,$(LINTED)))

lint:
	@$(SETUP) lint
	@$(MAKE) $(SECOND_MAKE_FLAGS) --keep-going --output-sync lint-installed

lint-installed: lint-format lint-shell lint-python lint-c

lint-format:
	@$(if $(FORMATTED),clang-format --dry-run --Werror $(FORMATTED))

format: $(if $(PYTHON_FILES),$(BUILD)/lint/python)
	@$(if $(FORMATTED),clang-format -i $(FORMATTED))
	@$(if $(PYTHON_FILES),$(BUILD)/lint/python/bin/ruff format --no-cache $(PYTHON_FILES))

lint-shell:
	@$(if $(SHELL_FILES),shellcheck --external-sources $(SHELL_FILES))

# The object stands for the source and its headers, so that only what changed is checked again.
lint-c: $(TIDIED:%=$(BUILD)/lint/%.ok)
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
$(BUILD)/lint/%.c.ok: $(BUILD)/obj/%.c.o .clang-tidy $(wildcard tests/.clang-tidy)
	$(call say,TIDY,$*.c)clang-tidy --quiet $*.c -- $(ALL_CFLAGS) $(MPI_INCLUDES) \
	    -fno-caret-diagnostics && touch $@

lint-python: $(if $(PYTHON_FILES),$(BUILD)/lint/python)
ifneq ($(PYTHON_FILES),)
	@$</bin/ruff check --quiet --no-cache $(PYTHON_FILES)
	@$</bin/ruff format --quiet --no-cache --diff $(PYTHON_FILES)
endif
ifneq ($(filter scripts/%,$(PYTHON_FILES)),)
	@$</bin/mypy --scripts-are-modules --no-error-summary --cache-dir $(BUILD)/lint/mypy \
	    $(filter scripts/%,$(PYTHON_FILES))
endif

$(BUILD)/lint/python: scripts/lint-requirements.txt
	$(call say,VENV,$@)python3 -m venv $@ && $@/bin/pip install --quiet -r $< && touch $@ || { rm -rf $@; false; }
