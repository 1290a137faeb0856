#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Where a capture goes: series of files, compression, the flight recorder, and pebs record.
# shellcheck disable=SC2016 # the commands expand their own variables

load common
load file

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
}

record() {
	dumper --source perf -e cpu-clock:u "$@" 2>log
}

samples_in_log() {
	sed -n 's/^[a-z ]*: \([0-9]*\) samples, .*, source perf$/\1/p' log
}

# For a command: next_file N asks its dumper for a file, and waits until N have been finished.
NEXT_FILE='next_file() {
	kill -USR2 $PPID
	for i in $(seq 3000); do [ "$(grep -c "^dumper: wrote" log)" -ge "$1" ] && break; sleep 0.02; done
}; '

# is_whole FILE...: each names its samples by itself, here and in perf, and together they have all.
is_whole() {
	local file total=0

	for file; do
		quietly samples -i "$file" -F comm,dso >ours
		quietly perf script -i "$file" -F comm,ip,dso >theirs
		[[ $(wc -l <ours) == "$(wc -l <theirs)" ]]
		run -1 grep -E 'unknown|^ *:[0-9]' ours theirs
		total=$((total + $(wc -l <ours)))
	done
	[[ $total == "$(samples_in_log)" ]]
}

@test "SIGUSR2 starts a file, which knows the tasks that began in earlier ones" {
	record -o data --switch-output -- sh -c "$NEXT_FILE"'
		split3 60000ms & split3 20ms; next_file 1; split3 20ms; next_file 2
		(split3 20ms; sleep 0.6; kill -USR2 $PPID; for i in $(seq 9999); do :; done)
		next_file 3; kill $!; split3 20ms'
	set -- data.*
	(($# >= 4))
	[[ ! -e data && $1 =~ ^data\.20[0-9]{14}$ ]]
	[[ $(sed -n 's/^dumper: wrote //p' log | xargs) == "$*" ]]
	is_whole "$@"
	[[ $(samples_in "$@") == "$(samples_in_log)" ]]
	for file; do
		[[ $(counts "$file" | spinners) == "$(perf_counts "$file")" ]]
	done
}

@test "files switch by size and by time, compressed or bare" {
	record -o size --switch-output=2K -z -- split3 600ms
	set -- size.*
	(($# >= 2))
	is_whole "$@"

	record -b -o time --switch-output 0.2s -- split3 600ms
	set -- time.*[0-9]
	(($# >= 2))
	[[ $(cat "$@" | wc -c) == $((8 * $(samples_in_log))) ]]
	histogram "$2" | grep -qw sixty
}

@test "--switch-max-files removes the oldest of its own files, and no others" {
	echo precious >data.2000010100000000
	record -b -o data --switch-output --switch-max-files 2 -- sh -c "$NEXT_FILE"'
		next_file 1; next_file 2; next_file 3; split3 20ms'
	mapfile -t written < <(sed -n 's/^dumper: wrote //p' log)
	((${#written[@]} == 4))
	[[ $(echo data*) == "data.2000010100000000 $(echo "${written[2]}"{,.meta} "${written[3]}"{,.meta})" ]]
}

@test "each file of a series has its own losses" {
	record -o data -m 1 --switch-output -- sh -c "$NEXT_FILE"'
		taskset -pc "$(cut -d" " -f39 /proc/$$/stat)" $$
		kill -STOP $PPID; split3 100ms; kill -CONT $PPID; next_file 1; split3 2ms; next_file 2'
	lost=$(sed -n 's/.* samples, \([0-9]*\) lost ([0-9]* ring full[,)].*/\1/p' log)
	((lost > 0))
	for file in data.*; do
		here=$(samples -i "$file" -F ip 2>&1 | sed -n 's/.* lost \([0-9]*\) sample.*/\1/p')
		lost=$((lost - ${here:-0}))
	done
	((lost == 0))
}

@test "-z is read by perf, from a file or a pipe, also with records of the largest size" {
	record -o data -z -- split3 100ms
	is_whole data
	(($(stat -c %s data) < 20 * $(samples_in_log)))
	perf report -i data --header-only | grep -q 'compressed : Zstd, level = 1'

	record -o - -z9 --call-graph dwarf,65528 -c 1M -- split3 50ms >piped
	[[ $(quietly perf script -i - -G -F ip <piped | wc -l) == "$(samples_in_log)" ]]
	[[ $(quietly samples -i piped -F ip | wc -l) == "$(samples_in_log)" ]]
}

@test "a compressed file is readable although its recorder was killed" {
	run -137 record -o data -z -- sh -c '
		until samples -i data -F sym 2>&1 | grep -qw sixty; do split3 50ms; done; kill -KILL $PPID'
	warns unfinished samples -i data -F ip >ours
	[[ -s ours && $(quietly perf script -i data -F ip | wc -l) == "$(wc -l <ours)" ]]
}

@test "--max-size ends the capture with a whole file" {
	record -o data --max-size 50K -- split3 60000ms
	grep -q 'reached --max-size' log
	(($(stat -c %s data) >= 50 * 1024))
	is_whole data
}

@test "the flight recorder keeps the latest samples with their maps, for a signal and for the end" {
	cp "$(command -v split3)" early
	cp early late
	record -o data --overwrite=200K -- sh -c "$NEXT_FILE"'
		./early 30ms; split3 800ms; [ ! -s data ] && next_file 1 && ./late 30ms'
	set -- data.*
	(($# == 1 && $(stat -c %s "$1") < 220 * 1024))
	histogram --by comm,sym "$1" >table
	grep -Eq 'split3 +sixty' table
	run -1 grep -wE 'early|late|unknown' table
	[[ $(counts "$1" | spinners) == "$(perf_counts "$1")" ]]
	histogram --by comm,sym data | grep -Eq 'late +sixty'

	record -o data --overwrite=0.3s -- sh -c './early 30ms; sleep 1.5; ./late 30ms'
	quietly histogram --by comm data >table
	grep -qw late table
	run -1 grep -w early table
}

@test "SIGUSR2 does no harm without a series, and -q leaves only errors" {
	record -q -o data -- sh -c 'kill -USR2 $PPID; split3 20ms'
	[[ ! -s log && $(echo data*) == data ]]
	counts data | grep -qw sixty
	fails_with 1 'command not found' dumper -q -o data -- nonesuch
}

@test "a second capture to the same file is refused, and a shell that empties it is noticed" {
	record -b -o data -- sh -c 'split3 20ms
		dumper --source perf -o data -- touch ran 2>second; echo $? >>second'
	[[ $(<second) == *'another capture is writing to data'*1 && ! -e ran ]]
	[[ $(samples_in data) == "$(samples_in_log)" ]]

	rm data
	run -1 record -b -o data -- sh -c 'until [ -s data ]; do split3 20ms; done; : >data; split3 900ms'
	grep -q 'another program has emptied data' log
	[[ ! -s data ]]
}

@test "pebs record has perf's defaults and letters" {
	pebs record -e cpu-clock:u -F 2k -g -N split3 50ms 2>log
	perf evlist -v | grep 'sample_freq }: 2000.*CALLCHAIN'
	cp perf.data first
	fails_with 1 'command not found' pebs record nonesuch
	cmp perf.data first
	pebs record -e cpu-clock:u -c 0.2M split3 20ms 2>log
	cmp perf.data.old first
	perf evlist -v | grep 'sample_freq }: 200000,'
}

@test "wrong usage of the output's options" {
	fails_with 2 'need -o FILE' dumper --switch-output
	fails_with 2 'need -o FILE' dumper -o - --overwrite
	fails_with 2 'neither a size' dumper -o data --switch-output=10
	fails_with 2 'too small' dumper -o data --switch-output=0s
	fails_with 2 'too large' dumper -o data --max-size 99999999999999G
	fails_with 2 'needs --switch-output' dumper -o data --switch-max-files 3
	fails_with 2 'needs a perf.data' dumper -b -o data -z
	fails_with 2 'not from 0 to 22' dumper -o data -z23
	fails_with 1 'name a regular file' dumper -o /dev/null --switch-output -- true
}
