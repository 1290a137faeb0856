#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Debug information in each of its forms and places, and what is said where there is none.

load common
load symbol

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
}

teardown() {
	[[ ! ${server:-} ]] || kill "$server"
}

# has_lines [ARGUMENT...]: the static function of "two" has its name and line, without a warning.
has_lines() {
	our_rows sym,line "$@" 2>warnings >rows
	cat rows warnings
	grep -q "|second|two.c:$(grep -n 'void second' "$SOURCES/two.c" | cut -d : -f 1)\$" rows &&
		! grep -F "$PWD" warnings
}

# advises PATTERN: the warning about the lines of "two", which is given samples before any library.
advises() {
	printf '0: %s\n' "$(nm full | awk '$3 == "second" { print $1 }')" >planted
	histogram --by line planted two 2>&1 | grep -E "two has no line numbers: .*$1"
}

# stacks: each distinct stack that is in leaf(), innermost first.
stacks() {
	pebs export perf.data | sed -n 's/ [0-9]*$//; /;leaf/p' |
		awk -F ';' '{ for (i = NF; i > 1; i--) printf " %s", $i; print "" }'
}

@test "compressed debug sections, in the file and in its debug file" {
	build full two.c -g
	cp full two
	record ./two
	for format in zstd zlib zlib-gnu; do
		objcopy --compress-debug-sections=$format full two
		readelf -SW two | grep -E '\.zdebug_info|\.debug_info .* C '
		has_lines
		objcopy --only-keep-debug --compress-debug-sections=$format full two.debug
		objcopy --strip-all --add-gnu-debuglink=two.debug full two
		has_lines
	done
}

@test "split units, and units whose ranges are gone" {
	build two two.c -g -gsplit-dwarf
	record ./two
	has_lines
	build two two.c -g -ffunction-sections
	record ./two
	objcopy -R .debug_rnglists -R .debug_aranges two
	has_lines
}

@test "the advice for a file without lines names the cause" {
	build full two.c -g -no-pie
	objcopy --strip-debug full two
	advises 'built without -g, or its debug sections were removed'
	strip -o two full
	advises 'it is stripped'
	objcopy --only-keep-debug full two.debug
	objcopy --strip-all --add-gnu-debuglink=two.debug full two
	rm two.debug
	advises 'debug file two.debug is missing'
	echo damaged >junk
	objcopy --update-section .debug_info=junk full two
	advises 'cannot be read'
}

@test "a debug file under either name of a merged /usr" {
	build_stripped
	objcopy --add-gnu-debuglink=two.debug two
	record ./two
	mkdir -p "root$PWD" "root/usr/lib/debug/usr$PWD"
	mv two "root$PWD"
	mv two.debug "root/usr/lib/debug/usr$PWD"
	has_lines --symfs root

	needs_namespaces
	mkdir -p "other/usr/lib/debug/games" other/usr/games
	cp "root$PWD/two" other/usr/games
	mv "root/usr/lib/debug/usr$PWD/two.debug" other/usr/lib/debug/games
	record unshare -Urm sh -c 'mount --bind other/usr/games /usr/games && exec /usr/games/two'
	has_lines --symfs other
}

@test "a debug file inside a running container" {
	needs_namespaces
	build_stripped
	id=$(readelf -n two | awk '/Build ID/ { print $3 }')
	mkdir -p "debug/.build-id/${id:0:2}"
	mv two.debug "debug/.build-id/${id:0:2}/${id:2}.debug"
	mkfifo go ran finished
	# The program ends, and the shell that started it stays.
	unshare -Urm bash -c 'mount --bind debug /usr/lib/debug; read -r <go; ./two; echo >ran; read -r <finished' 3>&- &
	record -p $! -- bash -c 'echo >go; read -r <ran'
	has_lines || failed=1
	echo >finished
	wait $!
	[[ ! ${failed:-} ]]
	run ! has_lines
}

# offer FILE KIND: puts it where a debuginfod client asks for it.
offer() {
	install -D "$1" "served/buildid/$(readelf -n "$1" | awk '/Build ID/ { print $3 }')/$2"
}

# Serves those on the loopback of a network of its own, which our tools then join.
start_server() {
	unshare -Urn sh -c 'busybox ip link set lo up && exec busybox httpd -f -p 127.0.0.1:8002 -h served' 3>&- &
	server=$!
	until [[ $(<"/proc/$server/comm") == busybox ]] && grep -q ':1F42 ' "/proc/$server/net/tcp"; do
		kill -0 "$server"
		sleep 0.05
	done
	histogram() { nsenter -t "$server" -U -n --preserve-credentials histogram "$@"; }
	pebs() { nsenter -t "$server" -U -n --preserve-credentials pebs "$@"; }
}

@test "debuginfod gives a debug file, the file that dwz made for it, and a program that is gone" {
	needs_namespaces
	type -P dwz || skip "dwz is not installed"
	build full nested.c -g
	build twin nested.c -g -DROUNDS=1
	dwz -m common -M /nowhere/common full twin
	strip -o nested full
	offer full debuginfo
	offer common debuginfo
	offer nested executable
	record --call-graph dwarf ./nested
	start_server
	our_rows sym | grep -F '|nested+0x'

	export DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy='*'
	stacks | grep '^ inlined leaf middle main '
	rm nested
	has_rows 'nested|leaf'

	rm -r cache
	DEBUGINFOD_URLS=http://127.0.0.1:8003 has_no_names nested missing
	grep -c 'cannot fetch symbols from DEBUGINFOD_URLS' warnings | grep -x 1
}

@test "a stripped Go program has the names and lines of the unstripped one" {
	type -P go || skip "Go is not installed"
	printf '%s\n' 'package main' 'var sink int' '//go:noinline' 'func grind() {' \
		'for i := 0; i < 30000000; i++ { sink += i * i }' '}' 'func main() { grind() }' >work.go
	for linker in internal external; do
		go build -ldflags=-linkmode=$linker -o full work.go
		cp full work
		record ./work
		our_rows sym,line | grep '|main\.' >expected
		grep '|main.grind|work.go:5$' expected
		strip -o stripped full
		cp stripped work
		our_rows sym,line work | grep '|main\.' | diff expected -
	done
}

@test "OCaml's names" {
	# shellcheck disable=SC2016 # The dollars are in the name.
	build two two.c '-DFIRST=camlMill__grind$2b$2b_123'
	record ./two
	agrees_with_perf
	has_rows 'two|Mill.grind++_123'
}

@test "copied stacks are unwound, by .eh_frame or .debug_frame, and through a signal" {
	for flags in -pie -fno-asynchronous-unwind-tables -m32; do
		build nested nested.c -g -fomit-frame-pointer "$flags"
		./nested || skip "this kernel runs no 32-bit programs"
		record --call-graph dwarf ./nested
		stacks | tee all
		grep -E '^ inlined leaf middle main .* _start$' all
		[[ $flags == -m32 ]] || grep -E '^ inlined leaf .*raise middle main .* _start$' all
	done
}

@test "a stack that is unwound only in part gets one warning with the cause" {
	build nested nested.c -g -DFRAME_BYTES=4096
	record --call-graph dwarf,1024 ./nested
	stacks 2>warnings | grep -x ' inlined leaf middle'
	grep -c 'cut short.* 1024 bytes' warnings | grep -x 1
	rm nested
	samples -i perf.data -F ip,sym,callchain 2>&1 | grep -c 'call chains end in .*nested' | grep -x 1
}
