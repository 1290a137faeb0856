#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Finding the right file: stripped, moved, rebuilt, or in another mount namespace.

load common
load symbol

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
}

@test "a stripped file has the names of .dynsym, and offsets for the rest" {
	build_stripped -rdynamic
	record ./two
	agrees_with_perf
	has_rows 'two|first' 2>warnings
	[[ $(grep -c 'is stripped.*debug symbols' warnings) == 1 ]]
	diff <(perf_rows dso,sym | sed -n 's/|two|0x0*/|/p') <(our_rows dso,sym | sed -n 's/|two|two+0x/|/p')
	samples -i perf.data | grep -m1 -E "\[unknown\] \($PWD/two\+0x[0-9a-f]+\)"
}

@test "a debug file by build id" {
	build_stripped
	record ./two
	id=$(readelf -n two | awk '/Build ID/ { print $3 }')
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}" "root$PWD"
	cp two "root$PWD"
	mv two.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	diff <(perf_rows dso,sym --symfs root | grep '|two|' | only_functions) \
		<(our_rows dso,sym --symfs root | grep '|two|' | only_functions)
	has_rows 'two|first' 'two|second' -- --symfs root
	our_rows line --symfs root | grep '|two.c:'
}

@test "a debug file by debuglink, unless it is of another build" {
	for id in sha1 none; do
		build_stripped -Wl,--build-id=$id
		objcopy --add-gnu-debuglink=two.debug two
		mkdir -p .debug
		mv two.debug .debug
		record ./two
		agrees_with_perf
		has_rows 'two|first' 'two|second'

		build other two.c -g -DFIRST=wrong -Wl,--build-id=$id
		objcopy --only-keep-debug other .debug/two.debug
		our_rows dso,sym >rows
		run ! grep -E 'wrong|second' rows
	done
}

@test "a debug file or an unstripped copy as an argument" {
	build full two.c -g
	objcopy --only-keep-debug full symbols
	strip -o two full
	record ./two
	for argument in symbols full; do
		our_rows sym $argument 2>warnings | grep '|second$'
		run ! grep $argument warnings
	done
}

@test "MiniDebugInfo" {
	build_stripped -rdynamic
	objcopy -S --keep-symbol=second two.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz two
	rm two.debug
	record ./two
	has_rows 'two|first' 'two|second'
	# perf reads no .gnu_debugdata, so it judges by the same build with all of its symbols.
	our_rows dso,sym | grep -E '\|(first|second)$' >ours
	build two two.c -g -rdynamic
	perf_rows dso,sym | grep -E '\|(first|second)$' | diff - ours
}

@test "a program that was rebuilt or deleted gives no names, until the old one is given" {
	build two two.c
	record ./two
	our_rows sym >expected
	mkdir old
	cp two old

	build two two.c -DFIRST=wrong -DROUNDS=1
	has_no_names two 'build id is not the recorded one; .*argument'
	has_no_names two 'build id' two
	rm two
	has_no_names two 'missing'
	our_rows sym old/two | diff expected -
}

@test "a recording without build ids goes by the inode" {
	build two two.c
	record -B ./two
	has_rows 'two|first'
	mkdir old
	mv two old
	build two two.c -DFIRST=wrong -DROUNDS=1
	has_no_names two 'replaced'
	has_rows 'two|first' -- old/two
}

@test "perf's cache has the program that was deleted" {
	build two two.c
	record ./two
	perf buildid-cache --add two
	rm two
	agrees_with_perf
	has_rows 'two|first' 'two|second'
}

@test "--symfs finds the files of another machine" {
	build two two.c -static
	record ./two
	mkdir -p "root$PWD"
	mv two "root$PWD"
	build two two.c -static -DFIRST=wrong -DROUNDS=1
	agrees_with_perf --symfs root
	has_rows 'two|first' 'two|second' -- --symfs root
}

@test "a process in another mount namespace is named from its own files, or not at all" {
	needs_namespaces
	mkdir inside outside
	build inside/two two.c
	build outside/two two.c -DFIRST=wrong -DROUNDS=1
	mkfifo go finished
	# The process outlives the recording, and then waits.
	unshare -Urm bash -c 'mount --bind inside outside; read -r <go; exec outside/two cat finished' 3>&- &
	record --buildid-mmap -p $! -- bash -c "echo >go; until grep -qx cat /proc/$!/comm; do sleep 0.05; done"
	has_rows 'two|first' 'two|second' || failed=1
	echo >finished
	wait $!
	[[ ! ${failed:-} ]]
	has_no_names two 'build id'
}

@test "a program that was deleted while it runs" {
	build two two.c -DROUNDS=100000000000
	./two 3>&- &
	until [[ /proc/$!/exe -ef two ]]; do sleep 0.01; done
	rm two
	record_for_a_while $!
	has_rows 'two (deleted)|first' || failed=1
	kill $!
	[[ ! ${failed:-} ]]
}

@test "a path that is now a FIFO, a folder or a damaged file does no harm" {
	build two two.c
	record ./two
	mv two whole
	mkfifo two
	has_no_names two 'no ELF file'
	rm two
	mkdir two
	has_no_names two 'no ELF file'
	rmdir two
	head -c 6000 whole >two
	has_no_names two 'cut'
}
