# libtilemark, and libtilemark_scalapack, which needs no ScaLAPACK to build.

LIBRARY_SOURCES := $(wildcard $(addsuffix /*.c,kernels/core kernels/dist kernels/dense kernels/cpu)) \
                   $(call with_cuda,kernels/cuda)
ENTRY_OBJECTS := $(call objects,$(wildcard kernels/scalapack/*.c) kernels/dist/node.c)

LIBRARY := $(BUILD)/lib/libtilemark.so
ENTRY_POINTS := $(BUILD)/lib/libtilemark_scalapack.so
TILEMARK_LIBS := -L$(BUILD)/lib -ltilemark
all: $(LIBRARY) $(ENTRY_POINTS)

# What `make install` installs. Before 1.0, each minor release may change the interface.
VERSION := $(shell sed -n 's/^.define TILEMARK_VERSION "\(.*\)"/\1/p' kernels/tilemark.h)
VERSIONED_LIBRARY := $(BUILD)/install/libtilemark.so.$(basename $(VERSION))
VERSIONED_ENTRY_POINTS := $(BUILD)/install/libtilemark_scalapack.so.$(basename $(VERSION))

# ISO C allows neither a vector of square roots, which sets no errno, nor fused multiply-adds.
$(call objects,kernels/cpu/batched.c): private ALL_CFLAGS += -fno-math-errno -ffp-contract=fast -funroll-loops

# A file that was added or removed counts as a change too.
$(LIBRARY) $(VERSIONED_LIBRARY): $(call objects,$(LIBRARY_SOURCES)) kernels/exports.map \
                                 $(call remember,$(BUILD)/obj/library,$(LIBRARY_SOURCES))
	$(call say,LINK,$@)$(LINK) -shared -Wl,-soname,$(@F),--version-script=kernels/exports.map \
	    $(filter %.o,$^) $(BLAS_LIBS) $(CUDA_LIBS) $(if $(CUDA),-lcublas -lcusolver) $(NCCL_LIBS) -lm -o $@

link_entry_points = $(call say,LINK,$@)$(LINK) -shared -Wl,-soname,$(@F),--version-script=kernels/scalapack/exports.map \
    $(filter-out %.map,$^) -ldl -lm -o $@

$(ENTRY_POINTS): $(LIBRARY)
$(VERSIONED_ENTRY_POINTS): $(VERSIONED_LIBRARY)
$(ENTRY_POINTS) $(VERSIONED_ENTRY_POINTS): $(ENTRY_OBJECTS) kernels/scalapack/exports.map
	$(link_entry_points) -Wl,-rpath,'$$ORIGIN'
