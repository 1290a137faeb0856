#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Names for code that is not where a file put it: generated, or copied.

load common
load symbol

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
	mkdir tmp
}

@test "generated code in a memfd" {
	build generate generate.c
	for sharing in shared private; do
		record ./generate $sharing
		has_rows 'memfd:heap (deleted)|in_memfd' -- --symfs .
		diff <(perf_rows dso) <(our_rows dso)
		has_no_names 'memfd:heap (deleted)' 'generated code needs /tmp/perf-[0-9]+.map'
	done
}

@test "the files of perf inject --jit have names and lines, from a file and from a pipe" {
	build generate generate.c
	record -k 1 ./generate
	histogram perf.data 2>&1 | grep 'no names for .*perf inject --jit'
	mv perf.data recorded
	for output in perf.data -; do
		perf inject --jit -i recorded -o $output >piped
		[[ $output != - ]] || mv piped perf.data
		our_rows sym,line 2>warnings >rows
		grep '|earlier|game.js:10$' rows
		grep '|another|game.js:20$' rows
		run ! grep jitted warnings
		diff <(perf_rows dso,sym | grep jitted) <(our_rows dso,sym | grep jitted)
	done
}

@test "a program's code that it copies in place keeps its names" {
	build remap remap.c -fno-toplevel-reorder
	# With -d, the mapping is recorded twice: first as data.
	for option in -q -d; do
		record $option ./remap
		has_rows 'remap|moved' 2>warnings
		run ! grep -E 'JIT|anonymous' rows warnings
	done
}

@test "a library's copied code keeps its names, with a warning" {
	build load load.c
	build lib.so remap.c -shared -fPIC -fno-toplevel-reorder
	record ./load ./lib.so
	has_rows 'lib.so|moved' 2>warnings
	grep -c 'mapped over .*lib.so.*unloaded' warnings | grep -x 1
}

@test "code that was copied before the recording began keeps its names" {
	build remap remap.c -fno-toplevel-reorder
	mkfifo moved
	./remap moved 3>&- &
	cat moved
	record_for_a_while $! || failed=1
	kill $!
	[[ ! ${failed:-} ]]
	has_rows 'remap|moved'
}
