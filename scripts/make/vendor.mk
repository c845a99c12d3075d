# make vendor: fetches the pinned releases of NVIDIA's optional libraries. The next make uses them.

# NAME-VERSION stands for the package nvidia-NAME-cu12 or -cu13.
VENDOR_PINS := cudss-1.0.0.35 cusolvermp-0.8.0.3126

VENDOR ?= build/vendor
.PHONY: vendor

vendor: $(VENDOR_PINS:%=$(VENDOR)/%)

$(VENDOR_PINS:%=$(VENDOR)/%):
	$(if $(CUDA),,$(error make vendor needs the CUDA toolkit: put nvcc on PATH or set CUDA_HOME))
	scripts/vendor $(subst -, ,$(@F)) $(NVCC) $@

# $(call vendored,NAME) is the folder of a package that has been fetched, or nothing.
vendored = $(abspath $(wildcard $(addprefix $(VENDOR)/,$(filter $(1)-%,$(VENDOR_PINS)))))
