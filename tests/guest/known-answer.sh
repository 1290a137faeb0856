# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# One cell of "make check-matrix": the driver and Linux's own both recover a known profile, on
# each type of core.
# Linux's Architectural PEBS does not survive a suspend, so that boot is shared with no such test.
# machines: sapphirerapids/6.12 pantherlake/7.3/pti=off
# shellcheck shell=bash source=support/model.sh
. "$TOP/tests/guest/support/model.sh"

test_the_driver_recovers_the_profile() {
	local pmu

	prepare_perf
	load_module
	for pmu in "${pmus[@]}"; do
		tally dumper --source driver -o perf.data -c 10007 -e instructions:u -- \
			taskset -c "$(cpu_of "$pmu")" split3 20
		samples -i perf.data -F sym >names
		assert_profile names 1998
		assert_eq "$(wc -l <names)" "${TALLY[records]}" "the number of samples"
	done
}

test_perf_agrees_with_the_driver() {
	local pmu

	prepare_perf
	load_module
	for pmu in "${pmus[@]}"; do
		taskset -c "$(cpu_of "$pmu")" \
			pebs compare -r 1 -c 1009 -e "$pmu/$(every_instruction)/upp" -- split3 30
	done
}

test_the_driver_and_perf_stat_share_the_pmu_with_the_watchdog() {
	local pmu counted

	prepare_perf
	set_file /proc/sys/kernel/nmi_watchdog 1
	load_module
	for pmu in "${pmus[@]}"; do
		tally dumper --share -b -c 10007 -e instructions:u -o s.bin -- \
			taskset -c "$(cpu_of "$pmu")" \
			perf stat -x , -o counts -e "$pmu/event=0xc0/u" split3 100
		samples -i s.bin -F sym | grep -Ew 'sixty|thirty|ten' >names
		assert_profile names 9992
		assert_eq "$(stat -c %s s.bin)" $((8 * TALLY[records])) "the size"
		counted=$(grep -o '^[0-9]*' counts)
		assert_between "$counted" 100000000 100500000 "perf's count"
	done
}
