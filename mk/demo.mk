# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The demonstration. MACHINE takes options of tests/machine/run, such as "--chip icelake".

.PHONY: demo check-fresh
demo: ## Install what is missing, and show the main job in the emulated machine
	$(Q)scripts/demo $(MACHINE)

check-fresh: ## Build and test in minimal Debian 11, 12 and 13 trees, as root
	$(Q)echo mmdebstrap | scripts/need-packages -
	$(Q)tests/fresh $(RELEASES)
