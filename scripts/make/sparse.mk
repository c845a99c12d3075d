# The engines of tm-sparse, each built if its library is found. An empty *_HOME leaves it out.

engine_plugin = $(BUILD)/lib/tilemark/sparse/$(1).so

SUITESPARSE_HOME ?= $(or $(CONDA),/usr)
SUITESPARSE_INCLUDE := $(if $(SUITESPARSE_HOME),$(dir $(firstword $(wildcard \
    $(addprefix $(SUITESPARSE_HOME)/include/,suitesparse/klu.h klu.h)))))
ifneq ($(SUITESPARSE_INCLUDE),)
  ENGINES += klu umfpack
  SPARSE_CFLAGS += $(addprefix -isystem ,$(filter-out /usr/include/,$(SUITESPARSE_INCLUDE)))
  ENGINE_LIBS_klu = $(call library_flags,$(SUITESPARSE_HOME)) -lklu -lcholmod
  ENGINE_LIBS_umfpack = $(call library_flags,$(SUITESPARSE_HOME)) -lumfpack
endif

CUDSS_HOME ?= $(call vendored,cudss)
ifneq ($(and $(CUDA),$(CUDSS_HOME)),)
  ifeq ($(wildcard $(CUDSS_HOME)/include/cudss.h),)
    $(error CUDSS_HOME is $(CUDSS_HOME), which has no include/cudss.h)
  endif
  ENGINES += cudss
  SPARSE_CFLAGS += $(call include_flags,$(CUDSS_HOME))
  # cuDSS needs cuBLAS and NVRTC, and finds the toolkit's only if the plug-in loads them.
  ENGINE_LIBS_cudss = $(call library_flags,$(CUDSS_HOME)) -l:libcudss.so.1 $(CUDA_LIBS) \
                      -Wl,--push-state,--no-as-needed -lcublas -lnvrtc -Wl,--pop-state
endif

# It is deprecated, and a later toolkit may lack it. Its first LU is UMFPACK's.
cuda_header = $(and $(CUDA),$(wildcard $(CUDA_HOME)/include/$(1) $(CUDA_HOME)/targets/*/include/$(1)))
ifneq ($(and $(call cuda_header,cusolverRf.h),$(SUITESPARSE_INCLUDE)),)
  ENGINES += cusolverrf
  ENGINE_LIBS_cusolverrf = $(CUDA_LIBS) -lcusolver $(ENGINE_LIBS_umfpack)
endif
LU_PATTERN := $(call objects,bench/engines/cusolverrf/pattern.c)
$(call engine_plugin,cusolverrf): $(LU_PATTERN) $(call objects,bench/engines/umfpack/common.c)
$(BUILD)/tests/test_lu_pattern: $(LU_PATTERN)

SPARSE_SOURCES := $(patsubst %,bench/engines/%/sparse.c,klu umfpack cudss cusolverrf) bench/engines/umfpack/common.c
$(call compiled,$(SPARSE_SOURCES)): private ALL_CFLAGS += $(SPARSE_CFLAGS)
$(call objects,$(SPARSE_SOURCES)): $(call remember,$(BUILD)/obj/sparse,$(SPARSE_CFLAGS))

SPARSE_GPU := bench/engines/sparse_gpu/shared.c
$(call engine_plugin,cudss) $(call engine_plugin,cusolverrf): $(call objects,$(SPARSE_GPU))
