# The goals that do the set-up first. make finds its tools when it starts, so a second make builds.

.PHONY: setup settings deps run test run-built test-built

# The variables that the site chose, or that its modules imply.
SITE_SETTINGS := $(foreach name,MPICC BLAS_LIBS CUDA_HOME SCALAPACK_LIBS,$(if $(filter-out file undefined,$(origin $(name))),$(name))) \
                 $(if $(SITE_MPICC),MPICC)
SETUP = $(call pass,MPICC BLAS_CFLAGS BLAS_LIBS CUDA DEPS SITE_FLAGS SITE_SETTINGS) scripts/setup
SECOND_MAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell env -u OMP_NUM_THREADS nproc))

setup:
	@$(SETUP) $(FOR)

settings:
	@printf '%s\n' $(call pass,MPICC MPIEXEC BLAS_CFLAGS BLAS_LIBS CUDA_HOME CUDA_ARCH NCCL_HOME SCALAPACK_LIBS ENGINES)

# The two small libraries that conda-forge lacks, from their makers.
deps: $(DEPS)/lib/libinih.a $(DEPS)/include/Random123

clone = rm -rf $(DEPS)/source/$(notdir $(1)) && git -c advice.detachedHead=false clone --quiet --depth 1 --branch $(2) \
    https://github.com/$(1) $(DEPS)/source/$(notdir $(1))

$(DEPS)/lib/libinih.a:
	$(call say,FETCH,inih)$(call clone,benhoyt/inih,r58)
	@$(MPICC) -O2 -fPIC -DINI_MAX_LINE=65536 -c $(DEPS)/source/inih/ini.c -o $(DEPS)/source/inih/ini.o
	@install -D -m 644 -t $(DEPS)/include $(DEPS)/source/inih/ini.h
	@$(AR) rcs $@ $(DEPS)/source/inih/ini.o

$(DEPS)/include/Random123:
	$(call say,FETCH,Random123)$(call clone,DEShawResearch/random123,v1.14.0)
	@cp -R $(DEPS)/source/random123/include/Random123 $@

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
	@$(call pass,BUILD MPIEXEC LINK WORKING_MPIFORT) tests/run $(filter-out $(EXCEPT),$(TESTS))
