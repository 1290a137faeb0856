# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The tools beside perf and the watchdog.
# machines: sapphirerapids/6.12
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"
# shellcheck source=support/model.sh
. "$TOP/tests/guest/support/model.sh"

prepare() {
	hide_kernel_symbols
	[[ ! -w $WATCHDOG ]] || set_file $WATCHDOG 1
	load_module
}

test_a_capture_under_perf_stat_shares_by_itself_and_says_so() {
	prepare
	perf stat -a -x , -o counts -e instructions:u -- \
		"$TOP/build/bin/dumper" -o data -e instructions:u -c 10007 -- split3 20 2>log
	assert_eq "$(grep -c 'sharing the PMU' log)" 1 "the lines that say so"
	assert_grep pmu=shared data
	count_by sym
	assert_split3 2000
	assert_between "$(grep -o '^[0-9]*' counts)" 20000000 40000000 "perf's count"
	assert_eq "$(<$WATCHDOG)" 1 "the watchdog"
}

test_a_free_pmu_is_held_directly() {
	prepare
	dump --no-share -e instructions:u -- split3 1
	assert_grep pmu=direct data
}

test_perf_record_gets_its_samples_too() {
	local precise

	for precise in '' pp; do
		prepare
		dump --share -e instructions:u -c 10007 -- \
			perf record -q -B --no-bpf-event -o theirs -e r00c0:u$precise -c 5003 split3 20
		count_by comm,sym
		assert_split3 2000 'split3 '
		count_by sym theirs
		assert_split3 4000
	done
}

# has_whole_stacks CUT: all but so many. perf, even by itself, cuts a few where a thread begins.
has_whole_stacks() {
	local all whole

	nest_stacks >stacks
	all=$(grep -c ^leaf stacks)
	whole=$(grep -Ecx 'leaf middle (in_thread|in_(parent|child) main)' stacks)
	echo "$whole of $all stacks are whole"
	((all >= 800 && all - whole <= $1))
}

# INST_RETIRED.PREC_DIST gets fixed counter 0, which samples at its very overflow. On any other,
# Linux's own stop at a task switch can disarm the event, with no driver too.
test_both_get_whole_call_stacks() {
	local theirs=(taskset -c 0 perf record -q -B --no-bpf-event -o perf.data --call-graph lbr
		-e r0100:upp -c 7001 nest)

	prepare
	dump --share -g -e uops:u -c 7001 -- "${theirs[@]}"
	has_whole_stacks 40
	mv data perf.data
	has_whole_stacks 1

	# perf's tasks are out of scope, and take turns with one that is in it. Beside any other task,
	# and with no driver too, Linux spoils a task's stacks in some runs.
	start_dumper data --share -g -e uops:u -- taskset -c 0 split3 10000000
	for _ in {1..12}; do
		"${theirs[@]}"
		! has_whole_stacks 40 || break
	done
	stop_dumper data
	has_whole_stacks 40
}

test_compare_together_agrees_on_one_run() {
	prepare
	pebs compare --together -r 1 -e instructions:u -c 4001 -- split3 60 >verdict
	assert_grep AGREE verdict
}
