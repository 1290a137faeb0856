# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Sharing the PMU with perf and the watchdog, at the device.
# machines: skylake/6.12 sapphirerapids/6.12 pantherlake/7.3/pti=off ivybridge/6.1
# shellcheck shell=bash
# shellcheck source=support/device.sh
. "$TOP/tests/guest/support/device.sh"
# shellcheck source=support/kernels.sh
. "$TOP/tests/guest/support/kernels.sh"

beside_the_watchdog() {
	needs_linux_pebs
	[[ ! -w $WATCHDOG ]] || set_file $WATCHDOG 1
	load_module
	device-share "$1"
}

test_a_counter_of_perf_stays_right() {
	beside_the_watchdog beside_a_counter
}

test_no_turn_of_perf_costs_a_sample() {
	beside_the_watchdog beside_many_turns
}

test_perf_may_move_many_events_about() {
	beside_the_watchdog beside_many_counters
}

test_perf_may_sample() {
	beside_the_watchdog beside_a_sampler
}

test_perf_may_sample_precisely() {
	beside_the_watchdog beside_a_precise_sampler
}

test_perf_may_make_the_records_larger() {
	beside_the_watchdog beside_larger_records
}

test_an_interrupt_that_perf_loses_stops_nothing() {
	beside_the_watchdog beside_a_kernel_sampler
}

test_old_records_make_a_pause_beside_a_precise_event() {
	beside_the_watchdog old_records_give_way
}

test_perf_may_come_and_go() {
	beside_the_watchdog perf_comes_and_goes
}

test_pinned_events_get_the_counters_in_order_of_arrival() {
	beside_the_watchdog no_counter_is_left
}

test_sampling_goes_on_after_older_pinned_events() {
	beside_the_watchdog older_events_wake
}

test_perf_samples_afterwards() {
	beside_the_watchdog perf_afterwards
}

test_late_records_and_foreign_nmis_lose_nothing_beside_perf() {
	load_witness
	beside_the_watchdog awkward_moments
}

test_all_captures_hold_the_pmu_in_one_way() {
	needs_cpus 2
	needs_linux_pebs
	PMU_MODE=direct on_device device-share ways_do_not_mix
}
