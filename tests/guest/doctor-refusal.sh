# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The tools on an Intel CPU whose PEBS is hidden.
# machines: nopebs/6.1
# shellcheck shell=bash

test_the_doctor_says_that_there_is_no_pebs() {
	local status=0

	needs_chip nopebs
	pebs doctor >findings || status=$?
	assert_eq $status 1 "the status"
	assert_grep '^NO +(format|hypervisor) .*(no|hides) PEBS' findings
	assert_grep '^PEBS through the driver: no' findings
	assert_grep '^PEBS through perf: no' findings
}

test_a_self_test_that_cannot_run_is_saved_all_the_same() {
	needs_chip nopebs
	! pebs doctor --save saved >report || fail "$(<report)"
	assert_grep '^cpuid.[0-9]+.1\.0' saved
	assert_grep '^FAIL.driver.the driver is not loaded' saved
	fails_with 1 'absent/saved: No such file' pebs doctor --save absent/saved
	fails_with 1 '/dev/full: No space left' pebs doctor --save /dev/full
}

test_dumper_takes_the_timer_unless_an_event_is_named() {
	needs_chip nopebs
	dumper -o data -- true 2>log
	assert_grep 'sampling cpu-clock through perf: .*no precise event here' log
	fails_with 1 "'mem-loads' needs PEBS" dumper -o data -e mem-loads -- true
}
