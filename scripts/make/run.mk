# The goals that run what was built.

.PHONY: run run-built test test-built regress baseline regress-fault results

run:
	@$(SETUP)
	@$(MAKE) $(SECOND_MAKE_FLAGS) run-built

test:
	@$(SETUP) test
	@$(MAKE) $(SECOND_MAKE_FLAGS) test-built

run-built: all
	@$(call pass,BUILD MPIEXEC) scripts/run-all $(BENCHMARKS)

# make test TESTS="cholesky market" runs those programs alone, and EXCEPT="plots" all the others.
TESTS ?= $(TEST_PROGRAMS:$(BUILD)/tests/test_%=%)
test-built: tests staged
	@$(call pass,BUILD MPIEXEC LINK LINKED_SCALAPACK WORKING_MPIFORT) tests/run $(filter-out $(EXCEPT),$(TESTS))

# See docs/regression.md.
COMMITTED_BASELINE := results/baseline.jsonl
BASELINE ?= $(COMMITTED_BASELINE)
REGRESSION_CONFIGS := $(sort $(wildcard configs/regression*.ini configs/*-regression.ini))
CONFIGS = $(REGRESSION_CONFIGS)

# The committed baseline is of the CPU, which every machine has. The gate adds the GPU, if there is one.
writes_committed = $(and $(filter baseline,$@),$(filter $(abspath $(COMMITTED_BASELINE)),$(abspath $(BASELINE))))
DEVICE = $(if $(filter-out $(REGRESSION_CONFIGS),$(CONFIGS)),,$(if $(writes_committed),cpu,cpu$(COMMA)auto))

regress baseline: all
	@$(call pass,BUILD MPIEXEC BASELINE DEVICE SWEEP_FLAGS REPORT_FLAGS) \
	    scripts/regress $(if $(writes_committed),compact-)$@ $(CONFIGS)

regress-fault: regress
	@$(call pass,BUILD MAKE) scripts/regress-fault

# See docs/performance.md.
results: all
	@$(call pass,BUILD MPIEXEC) scripts/results
