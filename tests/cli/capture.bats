#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# dumper, pebs list and pebs doctor on any machine, through perf's software events.
# shellcheck disable=SC2016 # the commands expand their own variables

load common
load file

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
}

record() {
	dumper --source perf "$@" 2>log
}

samples_in_log() {
	sed -n 's/^dumper: \([0-9]*\) samples, .*, source perf$/\1/p' log
}

needs_no_driver() {
	[[ ! -e /dev/simple-pebs ]] || skip "the driver is loaded"
}

await() {
	timeout 60 bash -c "until $1; do sleep 0.05; done"
}

@test "perf reads what dumper records, from a file or a pipe" {
	record -o data -e cpu-clock:u -- split3 100ms
	quietly perf script -i data -F ip,sym >lines
	[[ $(wc -l <lines) == "$(samples_in_log)" ]]
	grep -qw sixty lines

	record -o - -e cpu-clock:u -- sh -c 'echo noise; split3 50ms' | perf script -i - -F ip,sym >lines
	[[ $(wc -l <lines) == "$(samples_in_log)" ]]
	grep -qx noise log
}

@test "-b writes only IPs, and text has a line for each" {
	record -b -e cpu-clock:u -- sh -c 'echo noise; split3 50ms' >s.bin
	[[ $(stat -c %s s.bin) == $((8 * $(samples_in_log))) ]]
	histogram s.bin | grep -qw sixty
	record -e cpu-clock:u -- split3 50ms >text
	[[ $(grep -Ec '^[0-9]+: [0-9a-f]+$' text) == "$(samples_in_log)" ]]
}

@test "several events keep their labels, with --freq and -g" {
	record -o data -g --freq 2000 -e cpu-clock:u,page-faults/period=1/u -- split3 100ms
	perf script -i data -F event,ip,sym >lines
	grep -A1 '^ *cpu-clock:u:' lines | grep -qw sixty
	grep -q '^ *page-faults/period=1/u:' lines
	perf evlist -i data -v | grep -q 'sample_freq }: 2000.*CALLCHAIN'
}

@test "-p takes in threads and children, old and new, and ends with the process" {
	mkfifo input
	family 300 <input >ready 3>&- &
	exec 9>input
	await '[[ -s ready ]]'
	record -o data -e cpu-clock:u -p $! 3>&- 9>&- &
	await '[[ -s data ]]'
	split3 10 9>&-
	exec 9>&-
	wait $!
	perf script -i data -F ip,sym >lines
	for name in old_thread old_child new_thread new_child; do
		grep -qw $name lines
	done
	run -1 grep -q split3 data
}

@test "the summary and perf report agree on what a stalled reader lost" {
	record -o data -m 1 -e cpu-clock:u -- sh -c 'kill -STOP $PPID; split3 150ms; kill -CONT $PPID'
	lost=$(sed -n 's/.* samples, \([0-9]*\) lost ([0-9]* ring full[,)].*/\1/p' log)
	((lost > 0))
	perf report -i data --stdio 2>/dev/null | grep -x "# Total Lost Samples: $lost"
}

@test "the recorder gets ahead of busy tasks, unless it was made nice" {
	local show='cut -d" " -f19 /proc/$PPID/stat /proc/$$/stat | xargs >nices'

	[[ $(nice) == 0 && $(nice -n -1 nice 2>&1) == -1 ]] || skip "needs nice 0, and leave to lower it"
	record -o data -e cpu-clock:u -- sh -c "$show"
	[[ $(<nices) == '-10 0' ]]
	nice -n 3 dumper --source perf -o data -e cpu-clock:u -- sh -c "$show"
	[[ $(<nices) == '3 3' ]]
}

@test "a heap that has grown only once has its name" {
	cc -x c - -o heaped <<<'#include <stdio.h>
		#include <stdlib.h>
		void touch(char *at) { for (int i = 1; i <= 20; i++) at[i * 4096] = 1; }
		int main(void) { touch(malloc(21 * 4096)); getchar(); }'
	timeout 60 sh -c 'until samples -i data -F sym 2>&1 | grep -qw touch; do sleep 0.1; done' |
		record -o data -d -e page-faults:u -c 1 -- ./heaped
	histogram --format tsv --by sym,data data | grep -P '^touch\t\[heap\]\t20\t'
}

@test "lost maps are reported" {
	record -o data -e page-faults:u -d -c 100000 -- sh -c 'kill -STOP $PPID
		taskset -c "$(cut -d" " -f39 /proc/$$/stat)" sh -c "for i in \$(seq 300); do /bin/true; done"
		kill -CONT $PPID'
	grep -q 'records of maps and tasks were lost' log
	grep -Eq " samples, $NO_LOSS, [0-9]+ map records lost" log
}

@test "every reader tells of lost maps, also where the recorder was killed" {
	run record -o data -e page-faults:u -d -c 10 -- sh -c 'kill -STOP $PPID
		taskset -pc "$(cut -d" " -f39 /proc/$$/stat)" $$
		for i in $(seq 300); do /bin/true; done
		kill -CONT $PPID
		for i in $(seq 1000); do grep -qa lost_map[s]= data && break; sleep 0.01; done
		kill -KILL $PPID'
	for reader in histogram 'samples -i' 'samples --top -i' 'pebs compare data'; do
		$reader data 2>&1 >/dev/null | grep 'lost records of maps'
	done
}

@test "-p through perf samples each task that starts meanwhile, or says that it may not" {
	[[ $EUID == 0 ]] || skip "needs root, to lock large rings"
	mkfifo go
	bash -c 'for _ in {1..300}; do (read -r <go; exec true) & echo $!; done; wait' >children 3>&- &
	await '[[ -s children ]]'
	record -o data -e page-faults:u -c 1 -m 16M -p $! 3>&- &
	await '[[ -s data && $(wc -l <children) == 300 ]]'
	exec 9<>go
	seq 300 | tr -dc '\n' >&9
	wait
	samples -i data -F pid | awk '{ print $1 }' | sort -u >sampled
	missed=$(sort children | comm -23 - sampled | wc -l)
	warned=$(sed -n 's/^dumper: \([0-9]*\) tasks\? started while perf attached.*/\1/p' log)
	((missed <= ${warned:-0}))
}

@test "a probe samples each hit, and lets its command fork" {
	local probe=uprobe:$ROOT/build/tests/bin/split3:main command='split3 1; split3 1; exec split3 1'

	pebs stat -e "$probe" -- true || skip "may not place probes"
	record -o data -a -e "$probe" -- sh -ec "$command"
	(($(samples -i data -F sym | grep -cw main) >= 3))
	record -o data -e "$probe" -- sh -ec "$command"
	[[ $(samples_in_log) == 1 ]]
	grep 'children are left out' log
	pebs stat -x, -o counts -e "$probe" -- sh -ec "$command" 2>log
	grep '^1,' counts
	grep 'children are left out' log
}

@test "messages never end up in a binary recording" {
	run -1 sh -c 'dumper --source perf -e cpu-clock:u -b -- touch ran >s.bin 2>&1'
	grep -q 'standard error goes to standard output too' s.bin
	[[ ! -e ran ]]
	run -1 toperf "$ROOT/tests/fixtures/format-1/split3.bin"
	[[ $output == *'would spoil the recording'* ]]
}

@test "the command's status is passed on, unless dumper ended it" {
	run -7 record -o data -e cpu-clock:u -- sh -c 'exit 7'
	run -7 env --ignore-signal=CHLD dumper --source perf -o data -e cpu-clock:u -- sh -c 'exit 7'
	run -137 record -o data -e cpu-clock:u -- sh -c 'kill -KILL $$'
	record -o data -e cpu-clock:u --duration 0.1 -- sleep 1000
	record -o data -e cpu-clock:u -- sh -c 'kill -INT $PPID; exec sleep 1000'
	[[ $(samples_in_log) ]]
}

@test "one line says which source stands in for the driver, and why" {
	needs_no_driver
	dumper -o data -- split3 20ms 2>log
	[[ $(wc -l <log) == 2 ]]
	grep -q '^dumper: sampling .* through perf: the driver is not loaded' log
	grep -aq 'source_reason=the driver is not loaded' data
	fails_with 1 'not loaded.*insmod' dumper --source driver -- true
}

@test "a terminal gets a status line, but no binary data" {
	TERM=xterm timeout 60 script -qfec 'dumper -o data -e cpu-clock:u --source perf -- \
		sh -c "until grep -q 0.[l]ost screen; do sleep 0.1; done"' screen >/dev/null </dev/null
	grep -Eq 'dumper: [0-9]+ s, [0-9]+ samples, 0 lost' screen
	run -2 script -qec 'dumper -b' screen
	grep -q 'not for a terminal' screen
}

@test "a closed pipe ends text quietly, and a full disk is an error" {
	record -e cpu-clock:u -- split3 1000000 | head -n 1 >one
	[[ -s one && ! -s log ]]
	fails_with 1 'No space left' dumper --source perf -o /dev/full -e cpu-clock:u -- split3 1000000
}

@test "a capture that cannot start leaves the old file, and says why in one line" {
	echo precious >data
	fails_with 1 'cannot run nonesuch: command not found' dumper -o data -- nonesuch
	fails_with 1 "event 'nonesuch'" dumper -o data -e nonesuch -- true
	fails_with 1 'no process 4194303' dumper -o data -p 4194303
	fails_with 1 '8000' dumper -o data -C 8000
	fails_with 1 'has no data address' dumper --source perf -o data -d -e cpu-clock:u -- true
	fails_with 1 'reads no counts' dumper --source perf -o data -e cpu-clock:uS -- true
	fails_with 1 'only the driver' dumper --source perf -o data -R -- true
	fails_with 1 'No such file' dumper -o missing/data -- touch ran
	[[ $(<data) == precious && ! -e ran ]]
}

@test "wrong usage" {
	fails_with 2 "unknown command 'bogus'" pebs help bogus
	fails_with 2 'not a whole number' dumper -c ten
	fails_with 2 'not both' dumper -c 1000 --freq 10
	fails_with 2 'not both' dumper -a -p 1
	fails_with 2 'not a power of two' dumper -m 3
	fails_with 2 'not from 4K to 1G' dumper --buffer-size 99999999999999999999G
	fails_with 2 "'rax' is not one of ax" dumper -o data --intr-regs=rax
	fails_with 2 "'all' is not one of any" dumper -o data -j all
	fails_with 2 'not a list of CPUs' dumper -C 1-
	fails_with 2 "closing '/'" dumper -e cycles/
	fails_with 2 'holds only IPs' dumper -b -d
}

@test "dumper takes the software events that pebs list shows" {
	pebs list | sed -n '/software:$/,/^$/s/^  \([^ ]*\).*/\1:u/p' >names
	grep -qx cpu-clock:u names
	record -o data -e "$(paste -sd, names)" -- true
	[[ $(pebs list major | grep -c '^  ') == 1 ]]
	fails_with 1 'no event matches' pebs list nonesuch
}

@test "pebs doctor names the obstacle and its fix, and the self-test does not pass by default" {
	needs_no_driver
	run -1 pebs doctor --self-test
	[[ $output == *'module       not loaded'*'fix: '*'PEBS through the driver: no'* ]]
	[[ ${lines[-1]} == 'Self-test: FAIL'* ]]
}

@test "the hot-page example runs" {
	needs_no_driver
	"$ROOT/build/examples/hot-pages" page-faults:u 1 true >pages
	[[ $(grep -Ec '^0x[0-9a-f]+000 [0-9]+$' pages) == 10 ]]
}
