# tm-report, which the plain C compiler builds, so that it runs where there is no MPI.

REPORT := $(BUILD)/bin/tm-report
REPORT_SOURCES := $(wildcard bench/report/*.c) $(addprefix bench/harness/,identity.c options.c read_records.c)
REPORT_CFLAGS = $(ALL_CFLAGS) -DTILEMARK_NO_MPI -DTM_MPIEXEC='"$(patsubst /usr/bin/%,%,$(MPIEXEC))"'

all: $(REPORT)

$(BUILD)/obj/no-mpi/%.c.o: %.c $(SETTINGS) $(call remember,$(BUILD)/obj/no-mpi/settings,$(CC) $(MPIEXEC))
	$(call say,CC,$<)$(CC) $(REPORT_CFLAGS) -MMD -MP -c $< -o $@

$(REPORT): $(REPORT_SOURCES:%=$(BUILD)/obj/no-mpi/%.o)
	$(call say,LINK,$@)$(CC) -fopenmp $(SANITIZER_FLAGS) $(DEPS_LIBS) $(LDFLAGS) $^ -ljansson -lm -o $@

# make regress, make baseline and make regress-fault: see docs/regression.md.

.PHONY: regress baseline regress-fault

COMMITTED_BASELINE := results/baseline.jsonl
BASELINE ?= $(COMMITTED_BASELINE)
REGRESSION_CONFIGS := $(sort $(wildcard configs/regression*.ini configs/*-regression.ini))
CONFIGS = $(REGRESSION_CONFIGS)

# The committed baseline is of the CPU, which every machine has. The gate adds the GPU, if there is one.
writes_committed = $(and $(filter baseline,$@),$(filter $(abspath $(COMMITTED_BASELINE)),$(abspath $(BASELINE))))
DEVICE = $(if $(filter-out $(REGRESSION_CONFIGS),$(CONFIGS)),,$(if $(writes_committed),cpu,cpu$(COMMA)auto))
COMMA := ,

regress baseline: all
	@$(call pass,BUILD MPIEXEC BASELINE DEVICE SWEEP_FLAGS REPORT_FLAGS) \
	    scripts/regress $(if $(writes_committed),compact-)$@ $(CONFIGS)

regress-fault: regress
	@$(call pass,BUILD MAKE) scripts/regress-fault

# See docs/performance.md.
.PHONY: results
results: all
	@$(call pass,BUILD MPIEXEC) scripts/results
