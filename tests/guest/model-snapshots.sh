# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Stock perf reads other counters from the records of Architectural PEBS.
# machines: pantherlake/7.3/pti=off
# shellcheck shell=bash source=support/model.sh
. "$TOP/tests/guest/support/model.sh"

# Prints the number of snapshots, and of those in which a fifth of the instructions are branches.
# Their distances vary, as Linux begins a period anew after a task switch; and split3's calls add a
# few branches.
count_snapshots() {
	perf script -F event,period | awk '
		/0xc0/ { instructions = $1 }
		/0xc4/ { all++; fitting += (5 * $1 / instructions - 1) ^ 2 < 0.001 ^ 2 }
		END { print all + 0, fitting + 0 }'
}

test_a_record_holds_the_counters_of_its_group() {
	local pmu snapshots fitting

	needs_chip pantherlake clearwaterforest
	prepare_perf
	for pmu in "${pmus[@]}"; do
		record "$pmu" -c 100003 -e "{$pmu/config=0xc0/upp,$pmu/config=0xc4/u}:S" -- split3 5
		assert_eq "${TALLY[refusals]}" 0 "refused writes"
		read -r snapshots fitting < <(count_snapshots)
		assert_eq "$snapshots" "${TALLY[records]}" "the number of snapshots"
		assert_ge "$snapshots" 10 "the number of snapshots"
		# The loader and the exit have other shares.
		assert_ge "$fitting" $((snapshots - 4)) "the snapshots that fit the loop"
	done
}
