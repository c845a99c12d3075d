# Finds the compilers and libraries. Every variable set with ?= is the site's to set.

# conda's compilers export BUILD, as the name of the platform.
ifeq ($(BUILD),$(CONDA_TOOLCHAIN_BUILD))
  undefine BUILD
endif
BUILD ?= build
ifneq ($(filter $(patsubst %/,%,$(abspath $(BUILD)))/%,$(CURDIR)/),)
  $(error BUILD=$(BUILD) must name a folder for the build alone, since make clean empties it)
endif
CFLAGS ?= -O2 -g
NVCCFLAGS ?= -O3 -lineinfo

# A loaded module's MPI lies outside /usr/bin, and wins. Of Debian's two, MPICH does if it works.
ifndef MPICC
  SITE_MPICC := $(if $(filter-out /usr/bin/% /bin/% /opt/cray/%,$(call which,mpicc)),mpicc,$(if $(CRAYPE_VERSION),cc))
  DEBIAN_MPICCS := $(notdir $(call which,mpicc.mpich) $(call which,mpicc.openmpi))
  MPICC := $(firstword $(SITE_MPICC) $(DEBIAN_MPICCS) mpicc)
  ifeq ($(SITE_MPICC)$(DEBIAN_MPICCS),mpicc.mpich mpicc.openmpi)
    MPICC := $(shell scripts/mpi-ranks-are-alone mpicc.mpich mpiexec.mpich 2>/dev/null && echo mpicc.openmpi || echo mpicc.mpich)
  endif
endif

# The launcher that lies beside the compiler, or else the batch system's.
MPICC_PATH := $(call which,$(firstword $(MPICC)))
MPICC_ENDING := $(suffix $(filter mpicc.%,$(notdir $(MPICC_PATH))))
ifndef MPIEXEC
  BESIDE_MPICC := $(if $(filter mpi%,$(notdir $(MPICC_PATH))),$(wildcard $(dir $(MPICC_PATH))mpiexec$(MPICC_ENDING)))
  MPIEXEC := $(or $(BESIDE_MPICC),$(if $(call which,srun),srun,mpiexec))
endif

MPIFORT ?= $(if $(filter mpicc%,$(notdir $(MPICC_PATH))),$(dir $(MPICC_PATH))$(patsubst mpicc%,mpifort%,$(notdir $(MPICC_PATH))))

# Cray's cc links LibSci by itself.
BLAS_CFLAGS ?=
BLAS_LIBS ?= $(if $(and $(CRAY_LIBSCI_VERSION),$(filter cc,$(MPICC))),,-llapacke -lopenblas)

# What the set-up fetched. Builds share it, and `make clean` keeps it.
DEPS := build/deps
# The conda environment of scripts/environment.yml. Any other that is active is left alone.
CONDA := $(patsubst %/include/jansson.h,%,$(wildcard $(CONDA_PREFIX:%=%/include/jansson.h)))

# ScaLAPACK must have been built for the MPI in use, so only Debian's, whose name says which, is
# found unasked: installed, or as the set-up unpacked it.
ifeq ($(origin SCALAPACK_LIBS)$(dir $(MPICC_PATH)),undefined/usr/bin/)
  DEBIAN_SCALAPACK := libscalapack-$(MPICC_ENDING:.%=%).so
  ifneq ($(wildcard /usr/lib/*/$(DEBIAN_SCALAPACK)),)
    SCALAPACK_LIBS := $(DEBIAN_SCALAPACK:lib%.so=-l%)
  else
    # The shortest name is the soname. A copy goes beside the plug-ins, and is installed with them.
    UNPACKED_SCALAPACK := $(firstword $(sort $(wildcard $(DEPS)/lib/$(DEBIAN_SCALAPACK).*)))
    BUNDLED_SCALAPACK := $(addprefix $(BUILD)/lib/tilemark/,$(notdir $(UNPACKED_SCALAPACK)))
    SCALAPACK_LIBS := $(BUNDLED_SCALAPACK)
  endif
endif

# `make CUDA_HOME=` builds without CUDA, and `make NCCL_HOME=` without NCCL.
CUDA_HOME ?= $(patsubst %/bin/nvcc,%,$(or $(call which,nvcc),$(wildcard /usr/local/cuda/bin/nvcc)))
CUDA_ARCH ?= 80 90
NVCC := $(CUDA_HOME)/bin/nvcc
CUDA_MAJOR := $(if $(CUDA_HOME),$(shell $(NVCC) --version 2>/dev/null | sed -n 's/.*release \([0-9]*\).*/\1/p'))
CUDA := $(if $(filter-out 8 9 10 11,$(CUDA_MAJOR)),$(NVCC))
ifeq ($(if $(CUDA_HOME),$(CUDA),unwanted),)
  ifeq ($(origin CUDA_HOME),command line)
    $(error CUDA_HOME=$(CUDA_HOME) has no bin/nvcc of CUDA 12 or later)
  else ifeq ($(MAKELEVEL),0)
    $(warning $(CUDA_HOME) has no bin/nvcc of CUDA 12 or later, so this build is for the CPU alone)
  endif
endif

ifneq ($(CUDA),)
  NCCL_HOME ?= $(patsubst %/include/nccl.h,%,$(firstword $(wildcard $(addsuffix /include/nccl.h,$(CUDA_HOME) $(CONDA_PREFIX) /usr))))
  # NVIDIA's HPC SDK keeps cuBLAS and cuSOLVER apart from the toolkit.
  CUDA_FOLDERS := $(CUDA_HOME) $(abspath $(wildcard $(CUDA_HOME)/../../math_libs/$(notdir $(CUDA_HOME))))
  CUDA_CFLAGS := $(foreach folder,$(CUDA_FOLDERS),$(call include_flags,$(folder))) $(if $(NCCL_HOME),-DTM_HAVE_NCCL $(call include_flags,$(NCCL_HOME)))
  CUDA_LIBS := $(foreach home,$(CUDA_FOLDERS),$(call library_flags,$(home))) -lcudart -lstdc++
  NCCL_LIBS := $(if $(NCCL_HOME),$(call library_flags,$(NCCL_HOME)) -lnccl)
endif

# Machine code for each architecture, and PTX of the last for cards newer than that.
ARCHITECTURES := $(subst sm_,,$(shell echo '$(CUDA_ARCH)' | tr ',;' '  '))
GENCODE := $(foreach arch,$(ARCHITECTURES),-gencode arch=compute_$(arch),code=sm_$(arch)) \
           -gencode arch=compute_$(lastword $(ARCHITECTURES)),code=compute_$(lastword $(ARCHITECTURES))

CONDA_CFLAGS := $(if $(CONDA),$(call include_flags,$(CONDA)))
CONDA_LIBS := $(if $(CONDA),$(call library_flags,$(CONDA)))
DEPS_CFLAGS := $(call include_flags,$(DEPS)) $(CONDA_CFLAGS)
DEPS_LIBS := $(if $(wildcard $(DEPS)/lib/libinih.a),-L$(DEPS)/lib) $(CONDA_LIBS)
SITE_FLAGS = $(DEPS_CFLAGS) $(CPPFLAGS) $(DEPS_LIBS) $(LDFLAGS)

SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
ALL_CFLAGS = -std=c11 -D_GNU_SOURCE -I. -fPIC -fopenmp -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes \
             $(BLAS_CFLAGS) $(CUDA_CFLAGS) $(DEPS_CFLAGS) $(SANITIZER_FLAGS) $(CPPFLAGS) $(CFLAGS)
ALL_NVCCFLAGS = -std=c++17 -I. -DTILEMARK_NO_MPI -Xcompiler -fPIC,-Wall $(GENCODE) $(NVCCFLAGS)
# MKL's p?gemm cuts Open MPI's communicators, which are pointers, to 32 bits. They fit where an
# executable's heap starts low. A -shared that follows overrides the flag.
LOW_HEAP := $(if $(findstring mkl_blacs_openmpi,$(SCALAPACK_LIBS)), -no-pie)
LINK = $(MPICC)$(LOW_HEAP) -fopenmp -Wl,--as-needed $(SANITIZER_FLAGS) $(DEPS_LIBS) $(LDFLAGS)

# Objects depend on this file, which changes with the flags.
SETTINGS := $(call remember,$(BUILD)/obj/settings,$(MPICC_PATH) $(ALL_CFLAGS) $(ALL_NVCCFLAGS) $(LINK) $(BLAS_LIBS))
