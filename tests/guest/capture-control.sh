# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Control, rates, scopes, counts and pages, through the tools and the library.
# machines: icelake/6.1
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

test_the_library_controls_a_capture() {
	local mode

	hide_kernel_symbols
	load_module
	for mode in direct shared; do
		capture-control $mode instructions:u pause flush period packed-period counts thread age
	done
	capture-control perf instructions:upp pause flush period counts thread age
}

# Prints the sum of the periods in a recording.
events_in() {
	histogram -q --format tsv --by event "$1" | awk -F '\t' '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		NR == 2 { print $column["period"] }'
}

test_samples_at_a_rate_add_up_to_the_events() {
	local form

	hide_kernel_symbols
	for form in -d -b; do
		tally dump $form -F 4000 -e loads:u -- sh -c 'split3 300ms; sleep 0.2; split3 300ms'
		assert_near "$(events_in data)" "${TALLY[pebs_events]}" 2 "the sum of the periods"
		assert_le "${TALLY[interrupts]}" $((SAMPLES / 10)) "the interrupts"
	done
}

test_counts_come_with_the_summary() {
	hide_kernel_symbols
	dump -e instructions:u --counter loads:u,stores:u -- split3 20
	assert_near "$(sed -n 's/^dumper: counted \([0-9]*\) loads.*/\1/p' log)" 4000000 2 "the loads"
	assert_near "$(sed -n 's/^dumper: counted \([0-9]*\) stores.*/\1/p' log)" 4000000 2 "the stores"
}

test_a_cgroup_takes_in_those_below_it_and_nobody_else() {
	local group=/sys/fs/cgroup/sampled name source

	[[ -e /sys/fs/cgroup/cgroup.controllers ]] || skip "needs version 2 of cgroups"
	hide_kernel_symbols
	# Only then do new cgroups get the controller that perf needs.
	write_file /sys/fs/cgroup/cgroup.subtree_control +pids
	mkdir -p $group/below
	defer rmdir $group/below $group
	for name in inside below outside; do cp "$SPLIT3" $name; done
	stay_on 0
	for source in driver perf; do
		rm -f data
		start_dumper data --source $source -G sampled -e instructions:u -c 10007
		(write_file $group/cgroup.procs 0 && exec ./inside 10)
		(write_file $group/below/cgroup.procs 0 && exec ./below 10)
		./outside 10
		stop_dumper data
		count_by dso,sym
		assert_split3 1000 'inside '
		assert_split3 1000 'below '
		assert_eq "$(samples_in 'outside .*')" 0 "the samples outside, by $source"
	done
}

test_a_list_of_pids_takes_in_each() {
	local pids=() name

	hide_kernel_symbols
	for name in first second other; do
		cp "$SPLIT3" $name
		mkfifo go-$name
		(read -r <go-$name && exec ./$name 10) &
		pids+=($!)
	done
	start_dumper data -p "${pids[0]}" -p "${pids[1]}" -e instructions:u -c 10007
	echo >go-other
	wait "${pids[2]}"
	echo | tee go-first >go-second
	wait
	count_by dso,sym
	assert_split3 1000 'first '
	assert_split3 1000 'second '
	assert_eq "$(samples_in 'other .*')" 0 "the samples of another process"
}

test_pages_have_their_node_and_size() {
	local source

	needs_model
	needs_two_nodes
	hide_kernel_symbols
	for source in driver perf; do
		dump --source $source --phys-data --data-page-size -e loads:u -c 499 -- hot-set count 100000
		count_by node,page-size,dso
		assert_near "$(samples_in '0 4K hot-set')" 800 5 "the loads from node 0, by $source"
		assert_near "$(samples_in '1 4K hot-set')" 1200 5 "the loads from node 1, by $source"
	done
}

# Each site reads only its own block, and the two take turns with one address.
test_a_reused_address_never_gets_the_other_site() {
	hide_kernel_symbols
	dump --heap -e loads:u -c 211 -- reuse 30000
	count_by sym,alloc
	assert_ge "$(samples_in '(ping ping|pong pong) .*')" 100 "the samples with their site"
	assert_eq "$(samples_in '(ping pong|pong ping) .*')" 0 "the samples with the other site"
}
