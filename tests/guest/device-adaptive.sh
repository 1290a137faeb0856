# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What adaptive records add: fixed counters, whose reload slots move with the format, and branches.
# machines: icelake/6.1 graniterapids/6.12 icelake/6.1/pmu=shared
# shellcheck shell=bash
# shellcheck source=support/device.sh
. "$TOP/tests/guest/support/device.sh"
# shellcheck source=support/model.sh
. "$TOP/tests/guest/support/model.sh"

test_a_fixed_counter_reloads() {
	on_device device-accounting fixed_counter
}

test_branches_go_on_after_an_interrupt() {
	on_device device-system branches_after_perf
}

test_branches_go_on_after_a_debug_exception() {
	on_device device-system branches_after_a_debug_exception
}

test_late_records_of_a_fixed_counter_keep_their_groups() {
	on_device device-system late_records_keep_their_branches
}

# record OPTION... -- COMMAND...
record() {
	hide_kernel_symbols
	load_module
	taskset -c 0 dumper -o perf.data "$@" 2>log || fail "dumper: $(<log)"
}

test_user_branches_hide_the_kernel() {
	record -j any,u -e instructions:u -c 1009 -- ping-pong 30
	perf script -F brstack >stacks
	assert_grep /P/ stacks
	refute_grep 0xffff stacks
}

test_calls_include_system_calls_but_not_their_returns() {
	record -j any_call,u,k -e instructions -c 1009 -- ping-pong 30
	perf script -F brstack | grep -Em 300 '0x[57][0-9a-f]{11}/' | tr -s ' ' '\n' >branches
	assert_grep '^0x7[0-9a-f]*/0xffff' branches
	refute_grep '^0xffff[0-9a-f]*/0x[57]' branches
	# The model gives that count to a branch whose count is not valid.
	refute_grep "/$((0xbad))(/|$)" branches
}

# The tasks share a counter. Each turn is four periods long, so none gets another's sample.
test_call_stacks_survive_switches_forks_and_threads() {
	record -g -e instructions:u -c 4999 -- nest
	nest_stacks >stacks
	assert_near "$(grep -cx 'leaf middle in_parent main' stacks)" 400 3 "the first task's stacks"
	assert_near "$(grep -cx 'leaf middle in_child main' stacks)" 400 3 "the child's stacks"
	assert_near "$(grep -cx 'leaf middle in_thread' stacks)" 400 3 "the thread's stacks"
	assert_near "$(grep -Ecx 'abyss( descend){32}' stacks)" 400 3 "the deep stacks"
	refute_grep . <(grep ^leaf stacks | grep -Evx 'leaf middle (in_thread|in_(parent|child) main)')
}

test_only_cut_call_stacks_are_marked() {
	on_device device-stacks cut_stacks_are_marked
}

test_a_stack_from_an_unsampled_cpu_is_not_trusted() {
	needs_cpus 2
	on_device device-stacks stale_stacks_are_dropped
}
