# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The checks of the driver that are too slow for "make check".

.PHONY: check-shared check-mutants check-debug
check-shared: packages ## Run the in-machine tests of the driver with the PMU shared
	$(Q)$(BUILD_QUIETLY) machine-programs
	$(Q)tests/run shared

check-mutants: packages ## Plant faults in the driver, and expect a test to fail for each
	$(Q)$(BUILD_QUIETLY) machine-programs
	$(Q)tests/machine/mutants

check-debug: packages ## Run the tests of the driver on a kernel with KASAN and lockdep
	$(Q)scripts/need-packages tests/machine/debug-packages.txt
	$(Q)$(BUILD_QUIETLY) machine-programs
	$(Q)kernel=$$(tests/machine/debug-kernel) && BOOT_TIMEOUT=7200 tests/run --kernel "$$kernel" driver
