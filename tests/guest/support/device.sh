# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of the device's own interface share.
# shellcheck shell=bash

WATCHDOG=/proc/sys/kernel/nmi_watchdog

# Below the tools, nobody else pauses the watchdog. A capture that shares can do with it.
free_the_pmu() {
	[[ ! -w $WATCHDOG || $PMU_MODE == shared ]] || set_file $WATCHDOG 0
}

# on_device PROGRAM SCENARIO
on_device() {
	free_the_pmu
	load_module
	"$@"
}

load_witness() {
	[[ -f $MODULE_DIR/witness.ko ]] || skip "needs the test modules"
	load_test_module witness shared="$([[ $PMU_MODE == shared ]] && echo 1 || echo 0)"
}
