# The cusolvermp engine, built if the library is found. An empty CUSOLVERMP_HOME leaves it out.

CUSOLVERMP_HOME ?= $(if $(NCCL_HOME),$(call vendored,cusolvermp))
ifneq ($(and $(CUDA),$(CUSOLVERMP_HOME)),)
  ifeq ($(wildcard $(CUSOLVERMP_HOME)/include/cusolverMp.h),)
    $(error CUSOLVERMP_HOME is $(CUSOLVERMP_HOME), which has no include/cusolverMp.h)
  endif
  ifeq ($(NCCL_HOME),)
    $(error cuSOLVERMp needs NCCL: set NCCL_HOME, or leave the engine out with CUSOLVERMP_HOME=)
  endif
  ENGINES += cusolvermp
  CUSOLVERMP_CFLAGS := $(call include_flags,$(CUSOLVERMP_HOME))
  # It finds the toolkit's libraries only if the plug-in loads them.
  ENGINE_LIBS_cusolvermp = $(call library_flags,$(CUSOLVERMP_HOME)) -l:libcusolverMp.so.0 $(CUDA_LIBS) $(NCCL_LIBS) \
      -Wl,--push-state,--no-as-needed -lcusolver -lcublas -lcublasLt -lcusparse -lnvJitLink -Wl,--pop-state
endif

CUSOLVERMP_SOURCES := $(wildcard bench/engines/cusolvermp/*.c)
$(call compiled,$(CUSOLVERMP_SOURCES)): private ALL_CFLAGS += $(CUSOLVERMP_CFLAGS)
$(call objects,$(CUSOLVERMP_SOURCES)): $(call remember,$(BUILD)/obj/cusolvermp,$(CUSOLVERMP_CFLAGS))

RESTRICTIONS := $(call objects,bench/engines/cusolvermp/restrictions.c)
$(BENCHMARKS:%=$(BUILD)/lib/tilemark/%/cusolvermp.so): $(RESTRICTIONS) $(call objects,bench/engines/cusolvermp/grids.c kernels/dist/node.c)
$(BUILD)/tests/test_peers: $(RESTRICTIONS)
