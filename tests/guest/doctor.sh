# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# pebs doctor, and its test of the driver.
# machines: icelake/6.1
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

test_the_self_test_passes_and_is_saved() {
	local topic

	load_module
	unshare --uts sh -c 'echo secret-host >/proc/sys/kernel/hostname && exec "$@"' - \
		pebs doctor --self-test --save saved >report || fail "$(<report)"
	assert_grep '^ok +driver +can sample' report
	assert_grep '^ok +format .*(record format [1-6]|Architectural PEBS)' report
	for topic in records addresses registers period stops profile count tasks interrupts cost kernel; do
		assert_grep "^pass +$topic " report
		assert_grep "^pass.$topic" saved
	done
	assert_grep '^pass +stops +an armed counter outlasts' report
	assert_grep '^(pass|skip) +cross-check' report
	assert_grep '^Self-test: pass' report

	assert_grep '^cpuid.[0-9]+.a\.0.[0-9a-f]{8},' saved
	assert_grep '^driver.[0-9]+.capabilities=0x' saved
	assert_grep '^record' saved
	assert_eq "$(tail -n 1 saved)" $'step\tend' "the last line"
	refute_grep '\bff[0-9a-f]{14}\b' saved
	refute_grep secret-host saved
	assert_between "$(wc -c <saved)" 2000 40000 "the size of the file"
}

test_the_self_test_stops_when_no_record_is_written() {
	model_set no_records=1
	load_module
	! pebs doctor --self-test >report || fail "$(<report)"
	assert_grep '^PEBS through the driver: yes' report
	assert_grep '^FAIL +records' report
	refute_grep ' interrupts  ' report
	assert_grep '^Self-test: FAIL' report
}

test_each_obstacle_comes_with_its_fix() {
	set_file $WATCHDOG 1
	set_file $PARANOID 2
	as_user -all pebs doctor >report || true
	assert_grep '^NO +module +not loaded' report
	assert_grep 'fix: +sudo modprobe simple-pebs' report
	assert_grep 'fix: .*setcap cap_perfmon' report
	assert_grep 'fix: .*kernel.nmi_watchdog=0' report
	assert_grep 'fix: .*kernel.perf_event_paranoid=0' report
	assert_grep '^PEBS through the driver: no' report

	load_module
	pebs stat -o counts -e cycles -- pebs doctor >report || true
	assert_grep '^note +other users +the PMU is in use by pebs \(pid [0-9]+\), so captures share' report
}
