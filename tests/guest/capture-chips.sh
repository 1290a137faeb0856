# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Tasks, accounting, events and fields, on each kind of core and record.
# machines: ivybridge/6.1 haswell/6.12 skylake/6.12 icelake/6.1 sapphirerapids/6.12 graniterapids/6.12 goldmont/6.1 alderlake/6.12 lunarlake/6.12
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

test_programs_that_share_a_cpu_get_their_own_samples() {
	cp "$SPLIT3" long
	cp "$SPLIT3" short
	! on_model || tally_start
	dump -a -C 0 -e instructions:u -c 1024 -- taskset -c 0 sh -c './long 12 & ./short 8; wait'
	count_by comm,dso,sym
	assert_near "$(samples_in 'long long (sixty|thirty|ten)')" $((12000000 / 1024)) 1 long
	assert_near "$(samples_in 'short short (sixty|thirty|ten)')" $((8000000 / 1024)) 1 short
	assert_eq "$(samples_in 'long short .*|short long .*')" 0 "the samples with mixed names"
	on_model || return 0
	tally_stop
	assert_eq $((SAMPLES + LOST)) "${TALLY[records]}" "samples and losses"
	# The hardware may take 1025 events for a sample, and has begun one more.
	assert_between "${TALLY[pebs_events]}" $(((SAMPLES + LOST) * 1024)) \
		$(((SAMPLES + LOST + 1) * 1025)) "the model's count"
}

# On a hybrid, the first CPU and the last are of different types.
test_loads_have_their_address_source_latency_and_registers() {
	local event=mem-loads/ldlat=10/u fields=addr,weight,data_src,iregs,ip,sym cpu=0 address rest

	needs_model
	hide_kernel_symbols
	[[ $CHIP != goldmont && $CHIP != tremont ]] || event=loads:u fields=addr,iregs,ip,sym
	[[ $CHIP != alderlake && $CHIP != meteorlake ]] || cpu=$(($(nproc) - 1))
	dump -d -I -e $event -c 1000 -- taskset -c $cpu landmarks 400
	read_landmarks
	perf script -i data -F $fields 2>warnings | grep -w tour >in_loop
	refute_grep . warnings
	refute_grep . <(grep -Ev 'BX:0xb0b0 .*BP:0xb9b9 .*R12:0x1212' in_loop)

	# The loop's other load is the return's, from the stack, and is faster than the threshold.
	while read -r address rest; do
		((0x$address < AT[lines] || 0x$address >= AT[lines] + 65472)) || echo "$address $rest"
	done <in_loop >loads
	assert_ge "$(wc -l <loads)" 295 "the number of loads from the array"
	[[ $event == mem-loads* ]] || return 0
	assert_eq "$(wc -l <in_loop)" "$(wc -l <loads)" "the number of slow loads"
	refute_grep . <(grep -Ev '^[0-9a-f]*(40 .*L2.* hit.* 14|80 .*L3.* hit.* 50|c0 .*RAM.* hit.* 200) ' loads)
}

test_each_event_has_its_own_period_and_label() {
	local events=(-e instructions/period=10048/u -e stores/period=1009/u)

	if [[ $CHIP == goldmont ]]; then
		load_module
		fails_with 1 'do not fit on the counters of Goldmont' dumper "${events[@]}" -- true
		return
	fi
	dump "${events[@]}" -- split3 10
	count_by event,dso
	assert_near "$(samples_in 'instructions.* split3')" 995 1 instructions
	assert_near "$(samples_in 'stores.* split3')" 1982 1 stores
	[[ $LOST == 0 ]] || assert_match "$SUMMARY" "\($LOST ambiguous\)"
}
