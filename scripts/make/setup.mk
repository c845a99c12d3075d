# make setup, make settings and make deps: what the machine has, and what it lacks.

.PHONY: setup settings deps

# The variables that the site chose, or that its modules imply.
SITE_SETTINGS := $(foreach name,MPICC BLAS_LIBS CUDA_HOME SCALAPACK_LIBS,$(if $(filter-out file undefined,$(origin $(name))),$(name))) \
                 $(if $(SITE_MPICC),MPICC)
SETUP = $(call pass,MPICC BLAS_CFLAGS BLAS_LIBS CUDA DEPS SITE_FLAGS SITE_SETTINGS) scripts/setup
# make finds its tools when it starts, so after the set-up a second make builds.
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
