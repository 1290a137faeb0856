# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Stock perf reads other counters from the records of Architectural PEBS.
# machines: pantherlake/7.3/pti=off
# shellcheck shell=bash source=support/model.sh
. "$TOP/tests/guest/support/model.sh"

test_a_record_holds_the_counters_of_its_group() {
	local pmu

	needs_chip pantherlake clearwaterforest
	prepare_perf
	for pmu in "${pmus[@]}"; do
		record "$pmu" -c 100003 -e "{$pmu/config=0xc0/upp,$pmu/config=0xc4/u}:S" -- split3 5
		assert_eq "${TALLY[refusals]}" 0 "refused writes"
		# Each fifth instruction is a branch.
		assert_ge "$(perf script -F event,period | grep -Ec '^ *2000[01] .*0xc4')" 45 "the snapshots"
	done
}
