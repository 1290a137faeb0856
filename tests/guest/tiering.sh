# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The two examples of docs/tiering.md, in both ways of holding the PMU.
# machines: skylake/6.12
# shellcheck shell=bash source=support/tiering.sh
. "$TOP/tests/guest/support/tiering.sh"

CPU_PERCENT=20

test_each_example_has_under_50_lines_of_sampling_code() {
	local example marks='/The sampling code begins/,/The sampling code ends/'

	for example in "$TOP"/user/examples/{move-hot-pages,kernel/page-counts}.c; do
		assert_between "$(sed -n "${marks}p" "$example" | wc -l)" 10 49 "the lines of $example"
		sed "${marks}d" "$example" >rest
		refute_grep 'pebs_[a-z_]+\(' rest
	done
}

# counts_pages direct|shared
counts_pages() {
	local frame node loads counted

	needs_two_nodes
	hold_pmu "$1"
	coproc { read -r && exec hot-set count 100000; }
	load_test_module page-counts pid="$COPROC_PID" period=499
	assert_held "$1"
	echo >&"${COPROC[1]}"
	head -n 4 <&"${COPROC[0]}" >expected
	assert_eq "$(wc -l <expected)" 4 "the number of pages"
	cat /sys/kernel/debug/page-counts >counts
	while read -r frame node loads; do
		counted=$(grep "^$frame $node " counts) || fail "$frame is not on node $node: $(<counts)"
		assert_near "${counted##* }" "$loads" 2 "the loads from $frame"
	done <expected
}

test_the_module_counts_each_physical_page() {
	counts_pages direct
}

test_the_module_counts_each_physical_page_beside_perf() {
	counts_pages shared
}

# The fast node has room for 80 pages, and a hot set has 64.
expect_hot_set() {
	local hot others

	read -r -u "$1" hot others || fail "hot-set has ended"
	echo "$hot hot pages and $others others are on the fast node"
	assert_ge "$hot" 58 "the hot pages on the fast node"
	assert_le $((hot + others)) 80 "all pages on the fast node"
}

# Sets RAN and NOW, in microseconds.
read_clocks() {
	read -r RAN _ <"/proc/$1/schedstat"
	RAN=$((RAN / 1000)) NOW=${EPOCHREALTIME/./}
}

# is_within_budget PID RAN NOW: since then. The other half is the driver's. However slow the host,
# this comes true at the end of a rest.
is_within_budget() {
	read_clocks "$1"
	(((RAN - $2) * 100 <= (NOW - $3) * (CPU_PERCENT / 2 + 1)))
}

# The daemon's messages go to "log".
moves_hot_pages() {
	local lines workload daemon

	needs_model
	needs_two_nodes
	load_module
	exec {lines}< <(exec hot-set follow)
	workload=$!
	read -r -u "$lines" || fail "hot-set has ended"
	move-hot-pages "$workload" 0 1 320 $CPU_PERCENT 2>log &
	daemon=$!
	defer sed 'w /dev/stderr' log
	expect_hot_set "$lines"
	read_clocks $daemon
	set -- $daemon "$RAN" "$NOW"
	expect_hot_set "$lines"
	wait_until is_within_budget "$@"
	echo "the daemon ran for $((RAN - $2)) of $((NOW - $3)) microseconds"
	kill $workload
	wait $daemon
}

test_the_daemon_follows_a_hot_set() {
	hold_pmu direct
	moves_hot_pages
	refute_grep . log
}

test_the_daemon_follows_a_hot_set_beside_perf() {
	pebs stat -o counts -a -e instructions -- sh -c ': >counting; exec sleep 600' &
	wait_until test -e counting
	moves_hot_pages
	assert_grep 'shar' log
}
