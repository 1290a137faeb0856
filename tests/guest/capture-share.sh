# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The tools beside perf and the watchdog.
# machines: sapphirerapids/6.12
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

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

test_compare_together_agrees_on_one_run() {
	prepare
	pebs compare --together -r 1 -e instructions:u -c 4001 -- split3 60 >verdict
	assert_grep AGREE verdict
}
