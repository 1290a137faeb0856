# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Parts of the model that only some events reach, through the driver.
# machines: sapphirerapids/6.12 pantherlake/7.3/pti=off
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

# The model counts mispredicts for it, but only if its register selects something.
test_a_front_end_event_gets_its_register() {
	needs_chip skylake icelake sapphirerapids
	dump -e FRONTEND_RETIRED.DSB_MISS:u,branch-misses:u -c 131 -- landmarks 100
	count_by event
	assert_ge "$(samples_in 'branch-misses.*')" 10 "the mispredicts"
	assert_near "$(samples_in 'FRONTEND.*')" "$(samples_in 'branch-misses.*')" 10 "the front-end samples"
}

test_samples_have_the_retire_latency_where_the_core_does() {
	local cpu expected=3

	needs_chip sapphirerapids graniterapids pantherlake clearwaterforest
	needs_cpus 2
	[[ $CHIP != sapphirerapids ]] || expected=0
	for cpu in 0 1; do
		dump -C $cpu -d -W -e mem-loads:u -c 1009 -- taskset -c $cpu split3 1
		assert_eq "$(retire-latencies data | uniq)" $expected "the retire latency on CPU $cpu"
	done
}
