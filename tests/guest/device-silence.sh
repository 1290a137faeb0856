# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# No counter falls silent unnoticed, and a capture without samples says why.
# machines: icelake/6.1 pantherlake/7.3
# shellcheck shell=bash
# shellcheck source=support/device.sh
. "$TOP/tests/guest/support/device.sh"

with_registers() {
	needs_model
	allow_msr_writes
	on_device device-silence "$1"
}

test_changed_registers_are_repaired_and_reported() {
	with_registers tampering
}

test_overflows_without_records_are_reported() {
	on_device device-silence no_records
	on_device device-silence no_records_at_a_long_period
}

test_a_stop_that_disarms_pebs_is_learnt_from() {
	needs_direct
	on_device device-silence stop_disarms
}

test_firmware_may_hold_fixed_counters() {
	needs_direct
	with_registers firmware_holds_fixed_counters
}

test_automatic_reload_is_turned_off() {
	needs_cpus 2
	with_registers automatic_reload
}

test_the_buffer_outlasts_a_stop() {
	needs_direct
	with_registers buffer_outlasts_a_stop
}

test_counter_masks_reach_the_hardware() {
	on_device device-silence counter_masks
}

# record STATUS OPTION...: leaves dumper's messages in "log".
record() {
	local status=0

	needs_chip icelake
	hide_kernel_symbols
	load_module
	taskset -c 0 dumper -o data "${@:2}" 2>log || status=$?
	[[ $status == "$1" ]] || fail "dumper ${*:2}: status $status: $(<log)"
}

test_an_empty_capture_says_why() {
	needs_cpus 2
	record 0 -C 1 -- split3 1
	assert_grep 'the task never ran on CPU 1' log
	record 0 -e r04c8:u -- split3 1
	assert_grep 'the event never occurred' log
	model_set no_records=1
	record 1 -e instructions:u -c 10007 -- split3 5
	assert_grep 'the hardware wrote 0 of the 5[0-9][0-9] samples of instructions' log
}

test_a_stall_is_in_the_last_words() {
	needs_model
	allow_msr_writes
	record 0 -e instructions:u -c 10007 -- sh -c 'poke-msr 0x38f=0xff >/dev/null; exec split3 10'
	assert_grep 'sampling stalled 1 time.*changed the PMU' log
	assert_near "$(samples -i data -F sym | grep -cw sixty)" 600 1 "the samples after the repair"
}

test_hypervisors_without_a_tracepoint_are_refused() {
	[[ -f $MODULE_DIR/vmmon.ko ]] || skip "needs the test modules"
	defer unload_test_module vmmon
	defer unload_test_module kvm_intel
	on_device device-system other_hypervisors
}
