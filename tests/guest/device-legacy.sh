# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Programs written for the original driver.
# machines: skylake/6.12 goldmont/6.1 nehalem/6.1
# shellcheck shell=bash
# shellcheck source=support/device.sh
. "$TOP/tests/guest/support/device.sh"

test_the_original_loop_gets_every_sample() {
	on_device device-legacy loop
}

test_the_period_is_a_parameter() {
	load_module period=1009
	on_device device-legacy more_than_a_window
}

# The workload has no loads, so this event leaves it without samples.
test_the_event_is_a_parameter() {
	needs_direct
	load_module event=0x81d0 period=1009
	free_the_pmu
	fails_with 1 'spinning is 0,' device-legacy more_than_a_window
}

test_it_shares_with_the_watchdog() {
	[[ -w $WATCHDOG ]] || skip "needs the NMI watchdog"
	set_file $WATCHDOG 1
	load_module period=1009
	device-legacy more_than_a_window
	assert_eq "$(<$WATCHDOG)" 1 "the watchdog"
}

test_pinned_events_on_all_counters_give_an_error_and_a_hint() {
	load_module event=0x81d0
	device-legacy pmu_is_full
	dmesg | tail -n 3 >log
	assert_grep 'simple_pebs: .*cannot be shared.*stop perf' log
}

test_a_pause_goes_to_the_log() {
	needs_cpus 2
	on_device device-legacy offline
	dmesg | tail -n 5 >log
	assert_grep 'simple_pebs: CPU 1: sampling paused for [1-9][0-9]* us' log
}
