# bench/NAME.c, with the files of bench/NAME/, is the executable tm-NAME.

BENCHMARKS := $(basename $(notdir $(wildcard bench/*.c)))
all: $(BENCHMARKS:%=$(BUILD)/bin/tm-%) $(BUILD)/bin/tm-report

VALIDATE_SOURCES := $(wildcard validate/*.c validate/*/*.c)
HARNESS_SOURCES := $(wildcard bench/harness/*.c) kernels/dist/node.c $(call with_cuda,bench/harness/gpu)
VALIDATE := $(BUILD)/obj/libvalidate.a
HARNESS := $(BUILD)/obj/libharness.a
VALIDATE_LIBS = $(BLAS_LIBS) -lz -lm
HARNESS_LIBS = $(VALIDATE_LIBS) $(CUDA_LIBS) -ljansson -linih -ldl

$(VALIDATE): $(call objects,$(VALIDATE_SOURCES))
$(HARNESS): $(call objects,$(HARNESS_SOURCES))
$(VALIDATE) $(HARNESS): $(call remember,$(BUILD)/obj/sources,$(VALIDATE_SOURCES) $(HARNESS_SOURCES))
	$(call say,AR,$@)rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)

$(BUILD)/bin/tm-%: $$(call objects,bench/$$*.c $$(wildcard bench/$$*/*.c)) $(HARNESS) $(VALIDATE)
	$(call say,LINK,$@)$(LINK) $^ $(HARNESS_LIBS) -o $@

# In a source archive, git has written the commit into scripts/make/commit.
COMMIT := $(shell test -e .git && git describe --always --dirty 2>/dev/null || grep -v Format scripts/make/commit || echo unknown)
# --resume tells builds apart by this digest, which sees uncommitted changes and other flags too.
BUILD_DIGEST := $(firstword $(shell find kernels validate bench -type f \( -name '*.[ch]' -o -name '*.cu*' \) \
                    | LC_ALL=C sort | xargs cat $(SETTINGS) | cksum))
$(call objects,bench/harness/environment.c): $(call remember,$(BUILD)/obj/commit,$(COMMIT) $(BUILD_DIGEST))
$(call compiled,bench/harness/environment.c): private ALL_CFLAGS += -DTM_COMMIT='"$(COMMIT)"' -DTM_BUILD='"$(BUILD_DIGEST)"'

# scripts/sweep reads the launcher of this build's MPI here.
LAUNCHER_FILE := $(call remember,$(BUILD)/lib/tilemark/launcher,$(MPIEXEC))

# The plain C compiler builds tm-report, so that it runs where there is no MPI.
REPORT_SOURCES := $(wildcard bench/report/*.c) $(addprefix bench/harness/,identity.c options.c read_records.c)
REPORT_CFLAGS = $(ALL_CFLAGS) -DTILEMARK_NO_MPI -DTM_MPIEXEC='"$(patsubst /usr/bin/%,%,$(MPIEXEC))"'

$(BUILD)/obj/no-mpi/%.c.o: %.c $(SETTINGS) $(call remember,$(BUILD)/obj/no-mpi/settings,$(CC) $(MPIEXEC))
	$(call say,CC,$<)$(CC) $(REPORT_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/bin/tm-report: $(REPORT_SOURCES:%=$(BUILD)/obj/no-mpi/%.o)
	$(call say,LINK,$@)$(CC) -fopenmp $(SANITIZER_FLAGS) $(DEPS_LIBS) $(LDFLAGS) $^ -ljansson -lm -o $@
