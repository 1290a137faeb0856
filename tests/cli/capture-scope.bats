#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What a capture takes in beside plain programs, what it tells of the machine, and why it is empty.
# shellcheck disable=SC2016 # the commands expand their own variables

load common
load file

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
}

record() {
	dumper --source perf -o data "$@" 2>log
}

needs_root() {
	[[ $EUID == 0 ]] || skip "needs root"
}

# setgid PROGRAM COPY
setgid() {
	needs_root
	install -g 5 -m 2755 "$(command -v id)" id
	[[ $(./id -g) == 5 ]] || skip "this file system ignores setgid"
	install -g 5 -m 2755 "$(type -P "$1")" "$2"
}

@test "a setgid program is followed, with the children that it has by then" {
	setgid timeout guarded
	record -e cpu-clock:u -- sh -c 'split3 5ms; ./guarded 60 split3 700ms; :'
	grep -q 'guarded is setuid or setgid, so it went unwatched for a moment' log
	histogram --format tsv --by comm,sym data >table
	(($(awk '$1 == "split3" && $2 == "sixty" { print $3 }' table) > 1000))
	[[ $(counts data | spinners) == "$(perf_counts data)" ]]
	# Had it been attached to twice, it would have more than one sample for each period.
	(($(samples_in data) < 8000))
}

@test "a setgid program that cannot be followed is named, by every reader too" {
	setgid true brief
	record -e cpu-clock:u -- sh -c 'kill -STOP $PPID; ./brief; kill -CONT $PPID'
	grep -q 'brief is setuid or setgid, and ended before it could be followed' log
	grep -aq 'map_gaps=1' data

	record -e cpu-clock:u -- sh -c 'for i in $(seq 100); do /bin/true & done; wait'
	run -1 grep setgid log
}

@test "with -a, a setgid program keeps its name although the kernel says that it has ended" {
	setgid split3 guarded
	record -a -e cpu-clock:u -- ./guarded 50ms
	run -1 grep setgid log
	perf script -i data --show-task-events -F comm,tid | grep '^ *guarded ' |
		grep -Eo 'RECORD_(COMM|EXIT)' | xargs | grep 'COMM RECORD_EXIT RECORD_COMM'
}

@test "BPF programs have their names, whether they are loaded before the capture or during it" {
	needs_root
	cc "$ROOT/tests/cli/capture/bpf-churn.c" -o churn
	./churn probe true && [[ $(</proc/sys/net/core/bpf_jit_kallsyms) == 1 ]] ||
		skip "may not load BPF programs, or they have no symbols"
	record -e cpu-clock -- ./churn during
	histogram --by sym data | grep -E 'bpf_prog_[0-9a-f]{16}_during'
	./churn before dumper --source perf -o data -e cpu-clock -- ./churn
	histogram --by sym data | grep -E 'bpf_prog_[0-9a-f]{16}_before'
	perf report -i data --stdio --sort sym | grep -E 'bpf_prog_[0-9a-f]{16}_before'
}

@test "in a pid namespace, tasks outside it lend each other no names" {
	unshare --pid --fork --mount-proc true || skip "may not make a pid namespace"
	mkfifo go gone
	cp "$(command -v split3)" outsider
	(read -r <go; ./outsider 30ms; echo >gone) 3>&- &
	unshare --pid --fork --mount-proc dumper --source perf -o data -a -e cpu-clock:u -- \
		sh -c 'echo >go; read -r line <gone'
	grep -aq 'pid_namespace=nested' data
	run -1 grep -a outsider data
	histogram --by comm data >table
	run -1 grep swapper table
}

@test "perf finds the CPU and the topology that it would have written itself" {
	record -d -e page-faults:u -c 1 -- split3 1
	perf record -q -N -o theirs -e page-faults:u -- true
	for file in data theirs; do
		perf report -i $file --header-only -I |
			grep -E '^# (cpuid|total memory|sibling|CPU [0-9]|node[0-9]* cpu list|memory nodes| *[0-9]+ \[)' >$file.txt
	done
	diff data.txt theirs.txt
	(($(wc -l <data.txt) >= 5))
	perf c2c report -i data --stdio | grep -E 'Total records +: +[1-9]'
}

@test "a capture without samples says why" {
	record -e alignment-faults:u -- true
	grep -x 'dumper: no samples of alignment-faults:u: the event never occurred' log
	record -e cpu-clock:u,page-faults/period=1000000/u -- split3 20ms
	grep -E 'no samples of page-faults.*: it occurred only [0-9]+ times: lower -c' log
	[[ $(grep -c 'no samples' log) == 1 ]]
	record -e cpu-clock:u -c 10G -- true
	grep 'no samples of cpu-clock:u: too little user code ran' log
	record -e cpu-clock:u -D 60000 -- true
	grep 'ended before its delay was over' log
}

@test "a task that keeps to other CPUs is named as the cause, and a repeated -C adds up" {
	taskset -c 0 taskset -c 1 true || skip "needs CPUs 0 and 1"
	taskset -c 0 dumper --source perf -o data -e cpu-clock:u -C 1 -- split3 5ms 2>log
	grep -x 'dumper: no samples of cpu-clock:u: the task never ran on CPU 1' log
	record -e cpu-clock:u -C 0 -C 1 -- sh -c 'taskset -c 0 split3 9ms; taskset -c 1 split3 9ms'
	[[ $(histogram --format tsv --by cpu data | tail -n +2 | cut -f 1 | sort | xargs) == '0 1' ]]
}

@test "-D leaves out the start, but not its maps" {
	record -e cpu-clock:u -D 300 -- split3 600ms
	(($(samples_in data) < 6000))
	counts data | grep -qw sixty
}

@test "perf unwinds what --call-graph dwarf records" {
	record -e cpu-clock:u -c 1M --call-graph dwarf -- split3 30ms
	perf script -i data -F ip,sym --no-inline | grep -A2 -w sixty | grep -qw main
}

@test "options that would lose what was asked for are refused" {
	fails_with 2 "'frames' is not one of" dumper -o data --call-graph frames
	fails_with 2 'not from 1 to 65528' dumper -o data --call-graph dwarf,65536
	fails_with 2 'holds only IPs' dumper -b -g
	fails_with 2 'not a whole number' dumper -c 100x
	fails_with 1 'either calls or recent branches' \
		dumper --source perf -o data --call-graph lbr -j any -- true
}
