# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Every sample is accounted for, against the model's own tally.
# machines: skylake/6.12 icelake/6.1 lunarlake/6.12 pantherlake/7.3 icelake/6.1/pmu=shared
# shellcheck shell=bash
# shellcheck source=support/device.sh
. "$TOP/tests/guest/support/device.sh"

test_one_interrupt_drains_a_whole_batch() {
	on_device device-accounting whole_batches
}

test_stop_delivers_a_partial_batch() {
	on_device device-accounting stop_in_mid_batch
}

test_a_stalled_reader_is_told_of_each_loss() {
	on_device device-accounting stalled_reader
}

test_a_tiny_ring_wraps() {
	on_device device-accounting tiny_ring_wraps
}

test_a_scribbled_tail_counts_as_a_full_ring() {
	on_device device-accounting scribbled_tail
}

test_poll_wakes_at_the_watermark() {
	on_device device-accounting poll_wakes_at_the_watermark
}

test_a_full_buffer_is_recovered_and_reported() {
	on_device device-accounting full_buffer
}

test_the_budget_pauses_and_resumes() {
	on_device device-accounting budget
}

test_records_of_two_counters_are_counted() {
	on_device device-accounting records_of_two_counters
}

test_tasks_keep_their_samples() {
	on_device device-accounting tasks_keep_their_samples
}

test_a_scope_leaves_others_out() {
	on_device device-accounting scope_leaves_others_out
}

test_a_scope_takes_children_in() {
	on_device device-accounting scope_takes_children_in
}

test_bare_runs_end_before_a_new_mapping() {
	on_device device-accounting runs_end_before_a_new_mapping
}

test_a_late_interrupt_is_claimed() {
	on_device device-accounting late_interrupt
}

test_a_thousand_starts_and_stops() {
	on_device device-accounting start_stop_cycles
}

test_skid_late_records_and_foreign_nmis_lose_nothing() {
	load_witness
	on_device device-accounting awkward_moments
}

test_a_slow_nmi_handler_of_another_owner_loses_nothing() {
	load_witness
	write_file /sys/module/witness/parameters/nmi_delay 100000
	on_device device-accounting slow_nmis
}
