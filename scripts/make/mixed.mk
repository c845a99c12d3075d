# The mixed-precision engines, each of which builds on another engine's common code.

ENGINES += mixed $(if $(CUDA),cusolver-irs)
ENGINE_LIBS_mixed = $(ENGINE_LIBS_native)
ENGINE_LIBS_cusolver-irs = $(ENGINE_LIBS_cusolver)
$(BUILD)/lib/tilemark/cholesky/mixed.so $(BUILD)/lib/tilemark/lu/mixed.so: $(call objects,bench/engines/native/common.c)
$(BUILD)/lib/tilemark/lu/cusolver-irs.so: $(call objects,bench/engines/cusolver/common.c)
