# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Event names, fields and refusals.
# machines: sapphirerapids/6.12
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

# In one round of landmarks, the model has 1 mispredicted branch and 1 slow load in 4.
test_every_listed_event_samples() {
	local name rest seen=" "

	needs_model
	load_module
	pebs list >events
	while read -r name rest; do
		[[ $name ]] || break
		# The model has one socket, and no far memory.
		[[ $name != remote-* && $name != far-* ]] || continue
		[[ $rest == r* && $seen != *" $name "* ]] || continue
		seen+="$name "
		dump -e "$name:u" -c 1024 -- taskset -c 0 landmarks 100
		assert_between "$SAMPLES" 20 1600 "the samples of $name"
	done <events
	assert_match "$seen" 'cycles instructions .*branches .*loads stores .*taken-branches'
}

test_perf_mem_report_reads_loads_and_stores() {
	needs_chip sapphirerapids graniterapids gracemont alderlake
	hide_kernel_symbols
	dump -d -e cpu/mem-loads,ldlat=30/u -e mem-stores:u -c 999 -- split3 5
	perf mem report -i data --stdio -n --sort mem,symbol_daddr >table 2>warnings
	refute_grep . warnings
	assert_grep '(59|60)\.[0-9]+% +(59[5-9]|60[0-5]) +.*RAM.*hit +\[\.\] sixty_cell' table
	assert_grep "of event 'mem-stores:u'" table
}

test_intels_names_work() {
	needs_chip skylake icelake sapphirerapids
	pebs list 'all_loads' 'LATENCY_GT_3?' >events
	assert_grep '^  MEM_INST_RETIRED.ALL_LOADS +r81d0 \(-d: address\)' events
	assert_grep '^  MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32 +r1cd with ldlat=32 ' events
	dump -d -e mem_inst_retired.all_loads:u -c 1009 -- split3 5
	count_by sym,data
	assert_near "$(samples_in 'sixty sixty_cell.*')" 594 1 "the loads of sixty"
	# Of the model's four latencies, two are above the threshold.
	dump -d -e MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32:u -c 1009 -- landmarks 100
	samples -i data -F weight,sym | grep -w tour | sort -u >latencies
	assert_eq "$(wc -l <latencies)" 2 "the number of latencies"
	pebs stat -v -e inst_retired.any:u,mem_trans_retired.load_latency_gt_32 -- true 2>attrs
	assert_grep 'any:u: type=4,config=0xc0,' attrs
	assert_grep 'gt_32: type=4,config=0x1cd,config1=0x20' attrs
}

test_branch_stacks_and_vector_registers() {
	local stack

	needs_model
	hide_kernel_symbols
	if [[ " nehalem ivybridge haswell skylake goldmont " == *" $CHIP "* ]]; then
		load_module
		fails_with 1 'hold no branches' dumper -o data -j any -- true
		fails_with 1 'hold no XMM registers' dumper -o data -Ixmm1 -- true
		return
	fi
	dump -j any -Ibx,xmm1 -e instructions:u -c 10007 -- landmarks 100
	read_landmarks
	perf script -i data -F ip,sym,iregs,brstack | grep -w tour | tail -n 100 >stacks
	# Newest first: the mispredicted fork, the return, the call.
	printf -v stack '%#x/%#x/M[^ ]* +%#x/[^ ]* +%#x/%#x/P' \
		"${AT[fork]}" "${AT[join]}" "${AT[leaf]}" "${AT[call]}" "${AT[leaf]}"
	assert_eq "$(grep -Ec "$stack" stacks)" 100 "the number of true stacks"
	assert_eq "$(grep -Ec 'BX:0xb0b0 +XMM1:0xb0b0 +XMM1:0x1212' stacks)" 100 "true registers"
	perf report -i data -b --stdio >table
	assert_grep 'landmarks +landmarks +\[\.\] tour +\[\.\] tour' table
}

test_the_hardware_record_comes_untouched() {
	dump -R -e instructions:u -c 100003 -- split3 2
	samples -i data -F ip,tsc,raw >lines
	while read -r ip rest; do
		assert_match "$rest" "$ip"
	done <lines
	assert_near "$(wc -l <lines)" 20 10 "the number of samples"
}

test_hot_pages_finds_the_array() {
	local page heat

	needs_model
	[[ $CHIP != goldmont && $CHIP != tremont ]] || skip "$CHIP has no load latency"
	load_module
	hot-pages mem-loads/ldlat=30/u 211 landmarks 800 >both
	grep -F "=" both >out
	read_landmarks
	assert_eq "$(grep -vc = both)" 10 "the number of pages"
	while read -r page heat; do
		assert_between $((page - AT[lines])) 0 65471 "a page's offset"
		assert_ge "$heat" 80 "its heat"
	done < <(grep -v = both)
}

test_what_the_driver_cannot_do_is_refused() {
	load_module
	fails_with 1 'period 100 is not from 128' dumper -c 100 -- true
	fails_with 1 'no data address; .*loads has one' dumper -o data -d -- true
	fails_with 1 'no call chain but .*: add --source perf' dumper --source driver -o data --call-graph fp -- true
	fails_with 1 'nearest precise event is' dumper -e cache-misses -- true
	fails_with 1 'buffer must be from 16K' dumper --buffer-size 1G -- true
	[[ ! -e data ]] || fail "a refused capture left a file"
}

test_perf_gives_the_same_data_sources() {
	local source

	needs_chip skylake icelake sapphirerapids
	for source in driver perf; do
		dump --source $source -d -e mem-loads/ldlat=10/u -c 1009 -- landmarks 100
		samples -i data -F data_src,weight,sym | grep -w tour | sort -u >$source
	done
	assert_eq "$(wc -l <driver)" 3 "the number of levels"
	diff driver perf
}
