# libtilemark_scalapack.so needs no ScaLAPACK to build. It finds the application's at run time.
ENTRY_POINTS := $(BUILD)/lib/libtilemark_scalapack.so
VERSIONED_ENTRY_POINTS := $(VERSIONED_LIBRARY:$(BUILD)/install/libtilemark.%=$(BUILD)/install/libtilemark_scalapack.%)
ENTRY_OBJECTS := $(call objects,$(wildcard kernels/scalapack/*.c) kernels/dist/node.c)
link_entry_points = $(call say,LINK,$@)$(LINK) -shared -Wl,-soname,$(@F),--version-script=kernels/scalapack/exports.map \
    $(filter-out %.map,$^) -ldl -lm -o $@

all: $(ENTRY_POINTS)
$(ENTRY_POINTS): $(LIBRARY)
$(VERSIONED_ENTRY_POINTS): $(VERSIONED_LIBRARY)
$(ENTRY_POINTS) $(VERSIONED_ENTRY_POINTS): $(ENTRY_OBJECTS) kernels/scalapack/exports.map
	$(link_entry_points) -Wl,-rpath,'$$ORIGIN'

# For the tests: the same library, unable to find the routines that it hides, as in a static link.
tests: $(BUILD)/tests/alone.so
$(BUILD)/tests/alone.so: $(ENTRY_OBJECTS) $(call objects,tests/mocks/no_routines.c) $(LIBRARY)
	$(link_entry_points) -Wl,-rpath,'$$ORIGIN/../lib',--wrap=tm_hidden_routine

# The scalapack engine. ScaLAPACK must have been built for the MPI in use, so only Debian's, whose
# name says which, is found unasked: installed, or as the set-up unpacked it.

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

ifneq ($(SCALAPACK_LIBS),)
  ENGINES += scalapack
  # MKL's BLACS is looked up at run time, so the linker would drop it.
  ENGINE_LIBS_scalapack = -Wl,-rpath,'$$ORIGIN/..',--push-state,--no-as-needed $(SCALAPACK_LIBS) -Wl,--pop-state $(BLAS_LIBS) -ldl
  $(BUILD)/obj/bench/engines/scalapack/common.c.o: $(call remember,$(BUILD)/obj/scalapack,$(SCALAPACK_LIBS)) | $(BUNDLED_SCALAPACK)
endif

ifneq ($(BUNDLED_SCALAPACK),)
  BUNDLED += $(BUNDLED_SCALAPACK)
  all: $(BUNDLED_SCALAPACK)
  $(BUNDLED_SCALAPACK): $(UNPACKED_SCALAPACK)
	$(call say,COPY,$@)cp $< $@
endif

# The tests' own application, which knows the insides of the reference ScaLAPACK; and ScaLAPACK's test
# programs, as the set-up unpacked them.
APPLICATION := $(BUILD)/tests/scalapack/application
ifneq ($(and $(DEBIAN_SCALAPACK),$(SCALAPACK_LIBS)),)
  tests: $(APPLICATION) $(patsubst $(DEPS)/scalapack-tests/$(MPICC_ENDING:.%=%)/%,$(BUILD)/tests/scalapack/%, \
                          $(wildcard $(DEPS)/scalapack-tests/$(MPICC_ENDING:.%=%)/*))
endif

$(APPLICATION): $(call objects,$(wildcard tests/scalapack/*.c)) | $(BUNDLED_SCALAPACK)
	$(call say,LINK,$@)$(LINK) -rdynamic -Wl,-rpath,'$$ORIGIN/../../lib/tilemark' $^ $(SCALAPACK_LIBS) -ldl -lm -o $@

$(BUILD)/tests/scalapack/%: $(DEPS)/scalapack-tests/$(MPICC_ENDING:.%=%)/%
	$(call say,COPY,$@)cp $< $@
