# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Periods that change, counts, and the age of samples, at the device.
# machines: skylake/6.12 pantherlake/7.3 icelake/6.1/pmu=shared
# shellcheck shell=bash
# shellcheck source=support/device.sh
. "$TOP/tests/guest/support/device.sh"

test_no_event_is_lost_to_a_new_period() {
	on_device device-rate new_periods
}

test_a_frequency_holds_through_phases_and_idle_times() {
	on_device device-rate frequency
}

test_bare_runs_have_their_periods() {
	on_device device-rate packed_frequency
}

test_a_share_of_the_cpu_holds() {
	on_device device-rate cpu_share
}

test_plain_counters_count_beside_the_samples() {
	on_device device-rate counts
}

test_old_samples_wake_the_reader() {
	on_device device-rate max_age
}
