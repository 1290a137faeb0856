# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of consumers in the kernel share.
# shellcheck shell=bash source=device.sh
. "$TOP/tests/guest/support/device.sh"

# hold_pmu direct|shared: loads the driver, so that a consumer will get the PMU in that way.
hold_pmu() {
	needs_model
	set_file $WATCHDOG "$([[ $1 == direct ]] && echo 0 || echo 1)"
	load_module
}

# assert_held direct|shared: only a shared PMU lets perf count.
assert_held() {
	local way=direct

	! pebs stat -o counts -e instructions:u -- true 2>/dev/null ||
		! grep -Eq '[1-9][0-9,]* +instructions' counts || way=shared
	assert_eq $way "$1" "the way of holding the PMU"
}
