# What the other files call.

which = $(shell command -v $(1) 2>/dev/null)

objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))

# The object of each source and the stamp of its lint, for flags that only some sources get.
compiled = $(call objects,$(1)) $(1:%=$(BUILD)/lint/%.ok)

# A file named no_*.c stands in for code whose library is missing.
with_cuda = $(if $(CUDA),$(filter-out %/no_cuda.c,$(wildcard $(1)/*.c $(1)/*.cu)),$(1)/no_cuda.c)

include_flags = $(addprefix -isystem ,$(filter-out /usr/include,$(wildcard $(1)/include $(1)/targets/*/include)))
library_flags = $(foreach folder,$(filter-out /usr/lib /usr/lib64,$(wildcard $(1)/lib64 $(1)/lib)),-L$(folder) -Wl,-rpath,$(folder))

# Starts a recipe: makes the target's folder, and prints one short line unless V=1.
say = $(if $(V),,@printf '%-5s %s\n' $(1) $(2) && )mkdir -p $(@D) && $(EMPTY)

# $(call pass,NAMES) puts these variables in a command's environment.
pass = $(foreach name,$(1),$(name)='$(subst ','\'',$(strip $($(name))))')

# $(call remember,FILE,TEXT) rewrites FILE only when TEXT has changed, so that rules can depend on it.
remember = $(shell mkdir -p $(dir $(1)))$(file >$(1).new,$(2))$(shell cmp -s $(1).new $(1) || cp $(1).new $(1); rm -f $(1).new)$(1)

COMMA := ,
