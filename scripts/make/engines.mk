# bench/engines/ENGINE/NAME.c, with the folder's common.c, is a plug-in for tm-NAME. It is built if
# ENGINES has ENGINE, and links ENGINE_LIBS_ENGINE.

ENGINES := native lapack mixed $(if $(CUDA),cusolver cusolver-loop cusolver-irs) $(if $(SCALAPACK_LIBS),scalapack)
ENGINE_LIBS_native = $(TILEMARK_LIBS)
ENGINE_LIBS_mixed = $(TILEMARK_LIBS)
ENGINE_LIBS_lapack = $(BLAS_LIBS)
ENGINE_LIBS_cusolver = $(CUDA_LIBS) -lcusolver -lcublas
ENGINE_LIBS_cusolver-loop = $(ENGINE_LIBS_cusolver)
ENGINE_LIBS_cusolver-irs = $(ENGINE_LIBS_cusolver)
# MKL's BLACS is looked up at run time, so the linker would drop it.
NEEDED_SCALAPACK = -Wl,--push-state,--no-as-needed $(SCALAPACK_LIBS) -Wl,--pop-state
LINKED_SCALAPACK = $(if $(SCALAPACK_LIBS),$(NEEDED_SCALAPACK) $(BLAS_LIBS))
ENGINE_LIBS_scalapack = -Wl,-rpath,'$$ORIGIN/..' $(LINKED_SCALAPACK) -ldl

include $(patsubst %,scripts/make/%.mk,vendor sparse cusolvermp)

# That of `machine` is behind the option --machine.
PLUGINS := $(foreach engine,$(ENGINES),$(foreach name,$(BENCHMARKS) machine, \
    $(if $(wildcard bench/engines/$(engine)/$(name).c),$(BUILD)/lib/tilemark/$(name)/$(engine).so)))
all: $(PLUGINS) $(BUNDLED_SCALAPACK)

$(BUILD)/lib/tilemark/%.so: $$(call objects,$$(wildcard $$(addprefix bench/engines/$$(*F)/,$$(*D).c common.c))) \
                            | $(LIBRARY)
	$(call say,LINK,$@)$(LINK) -shared -Wl,-rpath,'$$ORIGIN/../..' $^ $(ENGINE_LIBS_$(*F)) -ljansson -lm -o $@

# These build on another engine's code, or on the judge's loop over LAPACKE.
$(filter %/mixed.so,$(PLUGINS)): $(call objects,bench/engines/native/common.c)
$(filter %/cusolver-loop.so %/cusolver-irs.so,$(PLUGINS)): $(call objects,bench/engines/cusolver/common.c)
$(BUILD)/lib/tilemark/batched/lapack.so: $(VALIDATE)

$(call objects,bench/engines/scalapack/common.c): $(call remember,$(BUILD)/obj/scalapack,$(SCALAPACK_LIBS)) | $(BUNDLED_SCALAPACK)
$(BUNDLED_SCALAPACK): $(UNPACKED_SCALAPACK)
	$(call say,COPY,$@)cp $< $@
