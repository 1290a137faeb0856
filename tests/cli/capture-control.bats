#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Control of a running capture, its scopes, counters and page fields, through perf's software events.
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

await() {
	timeout 60 bash -c "until $1; do sleep 0.05; done"
}

# seen FIELD: its values in the samples, each once.
seen() {
	samples -q -i data -F "$1" | awk '{ print $1 }' | sort -u | xargs
}

# For a command: tell WORD sends that to its dumper, and waits for the answer.
TELL='tell() { echo "$1" >ctl; head -c 5 ack >>answers; }; '

@test "the library pauses, flushes, counts and keeps to a thread, without ever waiting" {
	capture-control perf page-faults:u pause flush period counts thread age misuse
}

@test "--control and -D -1 let a command mark its region, as with perf" {
	mkfifo ctl ack
	for name in before inside after; do cp "$(command -v split3)" $name; done
	record -e cpu-clock:u -D -1 --control fifo:ctl,ack -- sh -c "$TELL"'
		./before 20ms; tell enable; ./inside 20ms; tell disable; tell ping; tell nonsense
		./after 20ms; echo stop >ctl; exec sleep 1000'
	[[ $(seen comm) == *inside* && $(seen comm) != *before* && $(seen comm) != *after* ]]
	counts data | grep -qw sixty
	grep 'a command was ignored' log
	head -c 20 answers | cmp - <(printf 'ack\n\0%.0s' 1 2 3 4)

	record -e cpu-clock:u --control fd:8,9 -- sh -c "$TELL"'
		./inside 20ms; tell disable; ./after 20ms' 8<>ctl 9<>ack
	[[ $(seen comm) == *inside* && $(seen comm) != *after* ]]
	record -e cpu-clock:u -D -1 --control fd:0 -- ./before 20ms </dev/null
	grep 'ended before it was enabled' log
}

@test "a pause also holds for a command that forks at that moment" {
	mkfifo ctl ack
	for name in inside after; do cp "$(command -v split3)" $name; done
	record -e cpu-clock:u --control fifo:ctl,ack -- sh -c "$TELL"'
		for i in $(seq 15); do ./inside 2ms; tell disable; ./after 2ms; tell enable; done'
	seen comm | tee commands
	grep -qw inside commands
	run -1 grep -w after commands
}

@test "lists and repeats of -p add up, and the capture ends with the last process" {
	local pids=()

	mkfifo go{1,2,3}
	for i in 1 2 3; do
		(read -r <go$i; exec split3 20ms) 3>&- &
		pids+=($!)
	done
	record -e cpu-clock:u -p "${pids[0]},${pids[1]}" -p "${pids[2]}" -p "${pids[0]}" 3>&- &
	await '[[ -s data ]]'
	for i in 1 2 3; do
		echo >go$i
		wait "${pids[i - 1]}"
	done
	wait $!
	[[ $(seen pid) == "$(printf '%s\n' "${pids[@]}" | sort | xargs)" ]]
}

@test "-t takes one thread, without its relatives" {
	mkfifo input
	family 100 <input >ready 3>&- &
	exec 9>input
	await '[[ -s ready ]]'
	tid=$(find /proc/$!/task -mindepth 1 -maxdepth 1 ! -name $! -printf %f)
	fails_with 2 'is a thread of process .* use -t' dumper --source perf -p "$tid"
	record -e cpu-clock:u -t "$tid" 3>&- 9>&- &
	await '[[ -s data ]]'
	exec 9>&-
	wait $!
	[[ $(seen tid) == "$tid" && $(seen sym) == *old_thread* ]]
}

@test "--counter counts over the same tasks as the samples" {
	record -e page-faults:u -c 1 --counter page-faults:u,task-clock --counter alignment-faults:u -- \
		sh -c 'split3 1; split3 1'
	read -r taken lost < <(sed -n 's/^dumper: \([0-9]*\) samples, \([0-9]*\) lost.*/\1 \2/p' log)
	grep -x "dumper: counted $((taken + lost)) page-faults:u" log
	grep -E '^dumper: counted [1-9][0-9]+ task-clock' log
	grep -x 'dumper: counted 0 alignment-faults:u' log
}

@test "--phys-data and --data-page-size reach the file, and take perf's privilege" {
	[[ $EUID == 0 ]] || skip "needs root"
	record -e page-faults:u -c 1 --phys-data --data-page-size -- split3 1
	perf evlist -i data -v | grep 'ADDR.*PHYS_ADDR|DATA_PAGE_SIZE'
	[[ $(</proc/sys/kernel/perf_event_paranoid) == 2 ]] || skip "needs kernel.perf_event_paranoid=2"
	fails_with 1 'physical addresses need root, CAP_PERFMON' setpriv --bounding-set -all \
		dumper --source perf -o data -e page-faults:u --phys-data -- true
}

@test "a sample_type term is honoured or refused" {
	record -d -e page-faults/sample_type=addr/u -- true
	perf evlist -i data -v | grep 'sample_type: .*ADDR'
	fails_with 2 'sample_type=phys_addr cannot be set for one event' \
		dumper --source perf -o data -e page-faults/sample_type=phys_addr/u -- true
}

@test "wrong usage of control and scopes" {
	fails_with 2 'needs the --control' dumper -D -1 -- true
	fails_with 2 'neither fifo:' dumper --control ctl -- true
	fails_with 1 'ctl: No such file' dumper --control fifo:ctl -- true
	touch plain
	fails_with 1 'no named pipe' dumper --control fifo:plain -- true
	fails_with 1 'descriptor 77 is not open' dumper --control fd:77 -- true
	fails_with 2 '-p or -t, not both' dumper -p 1 -t 1
	fails_with 2 '-t or a cgroup, not both' dumper -t 1 -G a
	fails_with 2 'takes one cgroup' dumper -G a -G b
	fails_with 2 'not a whole number' dumper -p 1,,2
	fails_with 2 'max-age' dumper --max-age 0.5
	fails_with 1 'no thread 4194303' dumper --source perf -t 4194303
	fails_with 1 'only the driver can hold a share' dumper --source perf --cpu-share 1 -- true
	fails_with 1 "'nonesuch'" dumper --source perf --counter nonesuch -- true
}
