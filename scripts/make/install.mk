# make install [PREFIX=/usr/local] [DESTDIR=...], and make dist. An installed tree can be moved.

PREFIX ?= /usr/local
.PHONY: install staged dist

# engine.h and what it includes, under the paths that they have here.
ENGINE_HEADERS = $(filter bench/% kernels/% validate/%,$(shell $(MPICC) $(ALL_CFLAGS) -MM bench/harness/engine.h))
USER_SCRIPTS := scripts/plot scripts/sweep
SHARED_FILES = $(wildcard configs/* scripts/plotting/*.py)
ROOT = $(patsubst ~/%,$(HOME)/%,$(DESTDIR)$(PREFIX))

# $(call put,MODE,FOLDER,FILES[,FROM]) keeps the files' paths below FROM.
put = for file in $(patsubst $(4)%,%,$(3)); do install -D -m $(1) "$(4)$$file" "$(ROOT)/$(2)/$$file" || exit; done

# $(call put_library,NAME,FILE), where FILE is named as its soname.
put_library = install -m 755 $(2) "$(ROOT)/lib/$(1).$(VERSION)" && \
    ln -sf $(1).$(VERSION) "$(ROOT)/lib/$(notdir $(2))" && ln -sf $(notdir $(2)) "$(ROOT)/lib/$(1)"

pkg_config = printf '%s\n' 'prefix=$${pcfiledir}/../..' 'Name: $(1)' 'Description: $(2)' 'Version: $(VERSION)' \
    'Cflags: $(3)' 'Libs: $(4)' | install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/$(1).pc"

define install_files
@install -D -m 755 -t "$(ROOT)/bin" $(BUILD)/bin/tm-*
@$(call put,755,lib,$(PLUGINS) $(LAUNCHER_FILE) $(BUNDLED_SCALAPACK),$(BUILD)/lib/)
@$(call put_library,libtilemark.so,$(VERSIONED_LIBRARY))
@$(call put_library,libtilemark_scalapack.so,$(VERSIONED_ENTRY_POINTS))
@$(call put,644,include,kernels/tilemark.h,kernels/)
@$(call put,644,include/tilemark,$(ENGINE_HEADERS))
@$(call put,755,share/tilemark,$(USER_SCRIPTS))
@$(call put,644,share/tilemark,$(SHARED_FILES))
@$(call put,644,share/doc/tilemark,README.md $(shell find docs -type f))
@$(call pkg_config,tilemark,Dense solvers for block-cyclic matrices,-I$${prefix}/include,$(LIBRARY_PATH_FLAGS) -ltilemark)
@$(call pkg_config,tilemark-scalapack,Link it ahead of ScaLAPACK,,$(LIBRARY_PATH_FLAGS) -ltilemark_scalapack)
@$(call pkg_config,tilemark-engine,For plug-ins that Tilemark times,-I$${prefix}/include/tilemark $(CONDA_CFLAGS),$(CONDA_LIBS) -ljansson)
endef
# nvcc knows -Xlinker, and not -Wl.
LIBRARY_PATH_FLAGS := -L$${prefix}/lib -Xlinker -rpath=$${prefix}/lib

install: all $(VERSIONED_LIBRARY) $(VERSIONED_ENTRY_POINTS)
	$(install_files)
	@echo "Installed Tilemark $(VERSION) in $(ROOT)"

# The tree that tests/test_install.c tries.
staged: override ROOT = $(BUILD)/staged
staged: all $(VERSIONED_LIBRARY) $(VERSIONED_ENTRY_POINTS)
	@rm -rf $(ROOT)
	$(install_files)

dist:
	@test -e .git || { echo 'make dist needs a git clone' >&2; false; }
	@git diff --quiet HEAD || echo 'The archive holds the last commit, without the changes made since.' >&2
	git archive --prefix=tilemark-$(VERSION)/ -o $(BUILD)/tilemark-$(VERSION).tar.gz HEAD
