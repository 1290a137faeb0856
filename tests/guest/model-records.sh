# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Stock perf finds the right value in each field of the PMU model's records.
# machines: sapphirerapids/6.12
# shellcheck shell=bash source=support/model.sh
. "$TOP/tests/guest/support/model.sh"

# Prints perf's name for the loads on a PMU that are slower than 30 cycles.
slow_loads() {
	local event="$1/mem-loads,ldlat=30/upp"

	case $CHIP/$1 in
	sapphirerapids/* | alderlake/cpu_core) echo "{$1/mem-loads-aux/u,$event}" ;;
	*) echo "$event" ;;
	esac
}

test_slow_loads_have_address_source_and_latency() {
	local pmu

	prepare_perf
	[[ $CHIP != goldmont && $CHIP != tremont ]] || skip "$CHIP has no load latency"
	for pmu in "${pmus[@]}"; do
		record "$pmu" -c 1009 -d -W -e "$(slow_loads "$pmu")" -- landmarks 400
		read_landmarks
		perf script -F addr,data_src,weight,ip | grep -E " (${AT[load]}|${AT[store]})$" >loads
		assert_ge "$(wc -l <loads)" 90 "the number of samples"
		refute_grep . <(grep -Ev '^ *[0-9a-f]*(80 .*L3.* hit.* 5[02]|c0 .*RAM.* hit.* 20[02]) ' loads)
		assert_between $((0x$(awk 'NR == 1 { print $1 }' loads) - 0x${AT[lines]})) 0 65535 offset
	done
}

test_stores_have_their_address_and_instruction() {
	prepare_perf
	[[ $CHIP != nehalem && $CHIP != ivybridge ]] || skip "$CHIP has no address for plain stores"
	record "${pmus[0]}" -c 1008 -d -e "${pmus[0]}/config=0x82d0/upp" -- landmarks 200
	read_landmarks
	perf script -F addr,ip >stores
	# The other store of each round is the call's.
	assert_near "$(grep -Ec " (${AT[store]}|${AT[call]})$" stores)" 396 2 "the number of samples"
}

test_registers_are_in_their_places() {
	local registers=bx,bp,r12 expected='BX:0xb0b0 +BP:0xb9b9 +R12:0x1212'

	prepare_perf
	case $CHIP/${pmus[0]} in
	nehalem/* | ivybridge/* | haswell/* | skylake/* | goldmont/*) ;;
	*/cpu_core) ;; # perf 6.1 may offer no XMM registers on a hybrid
	*) registers+=,xmm1 expected+=' +XMM1:0xb0b0 +XMM1:0x1212' ;;
	esac
	record "${pmus[0]}" -c 10007 --intr-regs="$registers" \
		-e "${pmus[0]}/$(every_instruction)/upp" -- landmarks 200
	perf script -F ip,sym,iregs | grep -w tour >samples
	assert_ge "$(wc -l <samples)" 200 "the number of samples"
	refute_grep . <(grep -Ev "$expected" samples)
}

# With one p, perf reports the record's RIP: that of the instruction after the event.
test_mispredicted_branches_trap_at_their_target() {
	local event=0x00c5

	prepare_perf
	[[ $CHIP != nehalem ]] || skip "Nehalem samples only mispredicted calls"
	[[ " ivybridge haswell skylake " != *" $CHIP "* ]] || event=0x04c5
	record "${pmus[0]}" -c 1009 --intr-regs=ip -e "${pmus[0]}/config=$event/up" -- landmarks 400
	read_landmarks
	perf script -F ip,sym,iregs | grep -w tour >samples
	assert_between "$(grep -c "IP:0x${AT[join]}" samples)" 97 100 "the number of samples"
}

test_branch_stacks_follow_the_program() {
	prepare_perf
	[[ $CHIP != haswell && $CHIP != goldmont ]] || skip "the model's $CHIP has no branch records"
	record "${pmus[0]}" -c 10007 -j any,u -e "${pmus[0]}/$(every_instruction)/upp" -- landmarks 100
	read_landmarks
	perf script -F ip,sym,brstack | grep -w tour | tail -n 100 >stacks
	# Newest first: the mispredicted fork, the return, the call.
	assert_eq "$(grep -Ec "0x${AT[fork]}/0x${AT[join]}/M[^ ]* +0x${AT[leaf]}/[^ ]* +0x${AT[call]}/0x${AT[leaf]}/P" \
		stacks)" 100 "the number of true stacks"
}

test_one_record_serves_two_counters() {
	local event

	prepare_perf
	[[ " nehalem ivybridge haswell goldmont " != *" $CHIP "* ]] ||
		skip "$CHIP cannot tell two counters apart"
	event="${pmus[0]}/config=0x02c2/upp"
	[[ $CHIP != skylake ]] || event="cpu/config=0x01c2/upp"
	record "${pmus[0]}" -c 10007 -e "{$event,$event,$event}" -- split3 5
	assert_ge "${TALLY[collisions]}" 490 collisions
	assert_near "$(perf script -F ip | wc -l)" 1510 2 "the number of samples"
}

# Two recorders have one task each. Tasks that inherit an event lose their stacks in some runs,
# probably where Linux swaps their contexts.
test_call_stacks_survive_task_switches() {
	local options

	prepare_perf
	[[ " nehalem ivybridge haswell goldmont " != *" $CHIP "* ]] || skip "$CHIP keeps no call stack"
	options=(--no-inherit --call-graph lbr -e "${pmus[0]}/$(every_instruction)/upp")
	mkdir other
	(cd other && record "${pmus[0]}" "${options[@]}" -c 100000007 -- nest 100000000) &
	wait_until "$BUSYBOX" pidof nest
	record "${pmus[0]}" "${options[@]}" -c 4999 -- nest
	# shellcheck disable=SC2046 # a list of words
	kill $("$BUSYBOX" pidof nest)
	nest_stacks >stacks
	assert_near "$(grep -cx 'leaf middle in_parent main' stacks)" 400 3 "the first task's stacks"
	assert_near "$(grep -Ecx 'abyss( descend){31,32}' stacks)" 400 3 "the deep stacks"
}

test_taken_branches_and_front_end_events_count() {
	prepare_perf
	needs_chip skylake icelake sapphirerapids
	# A round has a call, a return and a loop, and one in four the mispredicted fork.
	record cpu -c 1009 -e cpu/config=0x20c4/upp -- landmarks 100
	assert_near "$(perf script -F ip,sym | grep -cw tour)" 322 2 "taken branches"
	record cpu -c 1009 -e cpu/config=0x01c6,frontend=0x11/upp -- landmarks 400
	assert_near "$(perf script -F ip,sym | grep -cw tour)" 99 2 "front-end events"
}

test_perf_c2c_finds_the_contended_line() {
	needs_cpus 2
	prepare_perf
	needs_chip skylake icelake sapphirerapids graniterapids
	model_set coherence=1
	perf record -q -B --no-bpf-event -o perf.data -c 1009 -d -W --sample-cpu --phys-data \
		-e "$(slow_loads cpu)" -- contend 500 >out
	read_landmarks
	perf c2c report --stdio >lines
	assert_grep "^ +0 +0x${AT[contended]} .* (99|100)\.[0-9]+% +[5-9][0-9][0-9] " lines
}
