# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The entry point of the build. Each file in mk/ holds one group of targets; "make help" lists them.

VERSION := 0.1.0
KDIR ?= /lib/modules/$(shell uname -r)/build

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all module clean help

# V=1 shows whole commands.
Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' '$(1)' '$(2)')

all: user ## Build the tools, and the module where there are kernel headers
ifneq ($(wildcard $(KDIR)/Makefile),)
	$(Q)$(MAKE) module
else
	@echo "The module was left out: there are no kernel headers in $(KDIR)."
	@echo "Install them (Debian: linux-headers-$$(uname -r)), or name them with KDIR=DIR."
endif

module: ## Build simple-pebs.ko for the running kernel, or for the one in KDIR
	@test -f '$(KDIR)/Makefile' || { echo "There are no kernel headers in $(KDIR): install" \
		"them (Debian: linux-headers-$$(uname -r)), or name them with KDIR=DIR." >&2; exit 1; }
	$(Q)$(MAKE) -C '$(KDIR)' M='$(CURDIR)' modules

clean: ## Remove all that was built
	$(Q)rm -rf build
	$(Q)rm -f *.ko *.o *.mod *.mod.c .*.o .*.cmd Module.symvers modules.order \
		module/*.o module/.*.cmd module/.*.d module/*/*.o module/*/.*.cmd module/*/.*.d

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /\t/' | sort | expand -t 18

# The others use what user.mk and tests.mk define.
FIRST_MK := mk/user.mk mk/tests.mk
include $(FIRST_MK) $(filter-out $(FIRST_MK),$(sort $(wildcard mk/*.mk)))
