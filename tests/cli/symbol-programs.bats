#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Names for each kind of program and process. perf is the judge.

load common
load symbol

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
}

@test "position-independent, fixed and static programs, from GNU ld, gold and lld" {
	local programs=() flags

	for flags in -pie -no-pie -static -static-pie -fuse-ld={gold,lld}{,' -no-pie'} \
		-Wl,--build-id=none; do
		programs+=("./two${flags//[ =,]/}")
		# shellcheck disable=SC2086 # a list of words
		build "${programs[-1]}" two.c $flags
	done
	record "${programs[@]}"
	agrees_with_perf
	for program in "${programs[@]#./}"; do
		has_rows "$program|first" "$program|second"
	done
}

@test "32-bit programs" {
	build pie two.c -m32
	build fixed two.c -m32 -no-pie
	build calls calls.c -m32
	./pie || skip "this kernel runs no 32-bit programs"
	record ./pie ./fixed
	agrees_with_perf
	has_rows {pie,fixed}'|'{first,second}
	record ./calls vdso
	agrees_with_perf
	our_rows dso,sym | grep -F '|[vdso]|[vdso]+0x'
}

@test "a path with spaces and non-ASCII letters" {
	mkdir 'my földer'
	build 'my földer/prøg räm' two.c
	record './my földer/prøg räm'
	agrees_with_perf
	has_rows 'prøg räm|first'
}

@test "libraries that are loaded and unloaded at one address" {
	build load load.c
	build liba.so two.c -shared -fPIC -DFIRST=in_a
	build libb.so two.c -shared -fPIC -DFIRST=in_b
	record ./load ./liba.so ./libb.so ./liba.so >addresses
	[[ $(sort -u addresses | wc -l) == 1 ]]
	agrees_with_perf
	has_rows 'liba.so|in_a' 'libb.so|in_b' 'liba.so|second' 'libb.so|second'
}

@test "children that live a few milliseconds, on all CPUs" {
	build a two.c -no-pie -DFIRST=in_a -DROUNDS=400000
	build b two.c -no-pie -DFIRST=in_b -DROUNDS=400000
	record -m 16 bash -c 'for _ in {1..20}; do ./a & ./b; wait; done'
	agrees_with_perf
	has_rows 'a|in_a' 'b|in_b'
	diff <(perf_rows comm,dso) <(our_rows comm,dso)
}

@test "exec of a program at the same address" {
	build a two.c -no-pie -DFIRST=in_a
	build b two.c -no-pie -DFIRST=in_b
	record ./a ./b
	agrees_with_perf
	our_rows comm,sym >rows
	grep -q '|a|in_a$' rows
	grep -q '|b|in_b$' rows
}

@test "a pid that is used again" {
	needs_namespaces
	build a two.c -no-pie -DFIRST=in_a
	build b two.c -no-pie -DFIRST=in_b
	export -f record
	# shellcheck disable=SC2016 # The inner shell expands it.
	unshare -Urmpf --mount-proc bash -c 'record "$@"' - bash -c '
		for program in ./a ./b; do echo 499 >/proc/sys/kernel/ns_last_pid; $program; done; true'
	# Between the second fork and its exec, perf has no maps for the shell. We must have them.
	diff <(perf_rows dso,sym | only_functions | grep '|[ab]|') \
		<(our_rows dso,sym | only_functions | grep '|[ab]|')
	[[ $(our_rows dso) != *'[unknown]'* ]]
	diff <(perf_rows comm) <(our_rows comm)
	our_rows pid,comm,sym >rows
	grep -q '|500|a|in_a$' rows
	grep -q '|500|b|in_b$' rows
}

@test "tasks outside a pid namespace are not called swapper" {
	perf stat -a -o /dev/null -e cpu-clock unshare -pf true || skip "may not sample whole CPUs from a pid namespace"
	build two two.c -DROUNDS=100000000000
	./two 3>&- &
	unshare -pf --mount-proc perf record -q -N --no-bpf-event -a -e cpu-clock:u -o perf.data sleep 0.5 || failed=1
	unshare -pf --mount-proc dumper --source perf -e cpu-clock -o ours.data --duration 0.5 || failed=1
	kill $!
	[[ ! ${failed:-} ]]
	for file in perf.data ours.data; do
		histogram --by comm $file >rows 2>warnings
		grep -F '[outside]' rows
		run ! grep swapper rows
		grep -c 'pid namespace' warnings | grep -x 1
	done
}

@test "aliases, symbols without a size, and the names of C++ and Rust" {
	build names names.c -DROUNDS=3000000
	record ./names
	# How perf spells these depends on the demangler that it was built with.
	local blur='s/\|[^|]*(::|_RN)[^|]*$/|mangled/'
	diff <(perf_rows dso,sym | only_functions | sed -E "$blur" | sort) \
		<(our_rows dso,sym | only_functions | sed -E "$blur" | sort)
	has_rows 'names|'{strong,plain,the_longest,no_size,no_type} 'names|shape::circle::area' \
		'names|shape::scale<double>' 'names|core::ptr::drop_in_place<u8>' 'names|mycrate::foo'
	[[ $(grep -c '::area$' rows) == 2 ]]
}

# Each instruction of a PLT has the name that objdump gives the stub there. The samples are planted,
# as some CPUs hardly ever take an interrupt in a stub.
stubs_match_objdump() {
	objdump -d calls | awk '/^[0-9a-f]+ <.*>:$/ { name = $2 } /^ +[0-9a-f]+:/ { print $1, name }' |
		tr -d ':<>' | grep '@plt$' >stubs
	grep -q ' fopen@plt$' stubs
	sed 's/ .*//; s/^/0: /' stubs >planted
	samples -i planted -F ip,sym calls | awk '{ print $1, $2 }' | diff stubs -
}

@test "PLT stubs of each linker, of indirect branch tracking and of 32-bit code" {
	for flags in -fno-pie -fuse-ld=lld -fuse-ld=gold '-fcf-protection -Wl,-z,ibtplt' -m32; do
		echo "$flags"
		# shellcheck disable=SC2086 # a list of words
		build calls calls.c -fno-builtin -no-pie $flags
		stubs_match_objdump
	done
}

@test "the vdso" {
	build calls calls.c
	# With a build id, perf looks for the vdso only in its cache.
	record --no-no-buildid-cache ./calls vdso
	agrees_with_perf
	our_rows dso,sym | grep -E '\|\[vdso\]\|(__vdso_)?time$'
}

@test "generated code, through perf-PID.map" {
	build calls calls.c
	map=$(record ./calls jit)
	cp "$map" .
	agrees_with_perf || { rm "$map"; false; }
	our_rows sym >rows
	rm "$map"
	grep -qF '|JS:*loop app.js:0' rows
	grep -qF '|JS:*loop app.js:64' rows

	histogram perf.data 2>warnings >table
	grep -F "no names for $map" warnings
	grep -E ' 0x[0-9a-f]{16}$' table
	mkdir -p root/tmp
	mv "${map##*/}" root/tmp
	our_rows sym --symfs root | grep -F '|JS:*loop app.js:64'
}

@test "the kernel, also where it has moved since" {
	needs_kernel_samples
	build calls calls.c
	EVENT=cpu-clock record ./calls kernel
	agrees_with_perf
	our_rows dso,sym | grep -F '[kernel.kallsyms]' >expected
	grep -q syscall expected

	# As after another boot with address randomisation: all is 1 TiB lower.
	sed 's/^ffffff/fffffe/' /proc/kallsyms >moved
	our_rows dso,sym --kallsyms moved | grep -F '[kernel.kallsyms]' | diff expected -

	sed -E 's/^[0-9a-f]+/0000000000000000/' moved >hidden
	has_no_names '[kernel.kallsyms]' 'as root' --kallsyms hidden
}

@test "a bare file's kernel samples take their names from kallsyms or a vmlinux" {
	printf '\x10\x00\x00\x9a\xff\xff\xff\xff%.0s' {1..8} >s.bin
	histogram s.bin 2>&1 | grep -F 'give --kallsyms /proc/kallsyms'
	echo 'ffffffff9a000000 T from_kallsyms' >kallsyms
	samples -i s.bin -F symoff --kallsyms kallsyms | grep -x ' from_kallsyms+0x10'

	printf '%s\n' .globl\ _text _text: '.skip 8' from_vmlinux: '.skip 64' >vmlinux.s
	echo 'SECTIONS { . = 0xffffffff81000000; .text : { *(.text) } }' >vmlinux.lds
	cc -nostdlib -static -Wl,--build-id,-e_text,-Tvmlinux.lds -o vmlinux vmlinux.s
	samples -i s.bin -F symoff vmlinux@ffffffff9a000000 | grep -x ' from_vmlinux+0x8'
}

@test "source lines" {
	build two two.c -g
	record ./two
	# perf starts addr2line for each DSO with samples, which is slow for the C library.
	# The code that starts a program has no lines, and each tool has its own way to say so.
	diff <(perf_rows srcline -d two | grep -F '|two.c:') \
		<(our_rows dso,line | sed -n 's/|two|two\.c:/|two.c:/p')
	line=$(grep -n 'void second' "$SOURCES/two.c" | cut -d : -f 1)
	our_rows sym,line | grep "|second|two.c:$line\$"
	samples -i perf.data -F sym,srcline | grep -A1 -m1 second | grep -x "  two.c:$line"
}

@test "source lines without an index of addresses, and without any" {
	build two two.c -g
	objcopy -R .debug_aranges two
	record ./two
	our_rows sym,line | grep '|second|two.c:'
	objcopy --strip-debug two
	our_rows line 2>warnings | grep '|second$'
	grep -c 'has no line numbers.*-g' warnings | grep -x 1
}
