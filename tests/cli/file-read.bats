#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Files as people really have them: each gives the clean result, or a message with the cause.

load common
load file

setup_file() {
	make_recordings
}

# same_counts EXPECTED_FILE FILE [ELF...]
same_counts() {
	local expected=$1
	shift

	quietly counts "$@" >actual
	grep -q sixty actual
	diff "$expected" actual
}

as_text() {
	od -An -v -tx8 -w8 "$1" | sed 's/^ 0*/3: /'
}

@test "any input may be compressed or piped" {
	needs_perf_events
	cp "$DATA"/s.bin* .
	counts s.bin >expected
	toperf s.bin >file.data
	toperf -o - s.bin >pipe.data
	for packer in gzip:gz zstd:zst xz:xz; do
		for file in s.bin file.data pipe.data; do
			"${packer%:*}" <"$file" >"$file.${packer#*:}"
			same_counts expected "$file.${packer#*:}"
		done
		same_counts expected - < <("${packer%:*}" <file.data)
	done
	same_counts expected - < <(cat file.data)
	same_counts expected - < <(cat pipe.data)
	same_counts expected - <s.bin
	gzip s.bin.meta
	same_counts expected s.bin.gz
}

@test "a pipe's samples are given as they come" {
	local fixtures=$ROOT/tests/fixtures/format-1

	mkfifo input printed
	for file in split3.bin split3.txt; do
		samples -i input -F ip >printed 2>/dev/null 3>&- &
		exec {output}<printed {feed}>input
		cat "$fixtures/$file" >&"$feed"
		read -r -t 60 ip <&"$output"
		[[ $ip == 5* ]]
		exec {feed}>&-
		[[ $(wc -l <&"$output") == 99 ]]
		exec {output}<&-
	done
}

@test "a cut compressed file gives what is whole" {
	needs_perf_events
	toperf "$DATA/s.bin" | gzip >whole.gz
	head -c -20 whole.gz >cut.gz
	warns 'cut.gz is cut short' samples_in cut.gz >count
	[[ $(cat count) -gt 0 && $(cat count) -le $(samples_in whole.gz) ]]
	head -c 9 whole.gz >stump.gz
	fails_with 1 'stump.gz: its compressed data is cut' histogram stump.gz
}

@test "a file that unpacks without end is refused" {
	needs_perf_events
	{
		toperf "$DATA/s.bin"
		printf 'G\0\0\0\0\0\x10\0\0\0\0\0\0\0\0\1' # a trace of 2^56 bytes follows
	} | zstd >bomb.zst
	head -c 64M /dev/zero | zstd >zeros.zst
	for _ in {1..40}; do cat zeros.zst; done >>bomb.zst
	fails_with 1 'bomb.zst: it unpacks to over 1 GiB' histogram bomb.zst
}

@test "perf record -z is read" {
	needs_perf_events
	perf record -N -q -z -m 4 -e cpu-clock:u -c 100003 --no-bpf-event -o z.data -- split3 50ms
	perf_counts z.data >expected
	[[ -s expected ]]
	counts z.data | spinners | diff expected -
}

@test "the directories of perf record --threads are read" {
	needs_perf_events
	for options in '' -z; do
		rm -rf folder
		perf record -N -q --threads=cpu $options -e cpu-clock:u -c 100003 --no-bpf-event -o folder \
			-- sh -c 'split3 15ms & split3 15ms; wait'
		perf_counts folder >expected
		[[ -s expected ]]
		counts folder | spinners | diff expected -
		fails_with 1 'part of a directory' histogram "$(find folder -name 'data.*' -size +0 -print -quit)"
	done
	fails_with 1 'is also an input' toperf -o folder/data.0 folder
	fails_with 1 'part of a directory' toperf - < <(cat folder/data)
}

@test "a bare file of the original dumper may have its size line at either end" {
	needs_perf_events
	counts "$DATA/fixed.bin" "$DATA/fixed" >expected
	echo 'size 65536' | cat - "$DATA/fixed.bin" >first.bin
	echo 'size 65536' | cat "$DATA/fixed.bin" - >last.bin
	same_counts expected first.bin "$DATA/fixed"
	same_counts expected last.bin "$DATA/fixed"
}

@test "a bare file may end within a sample" {
	needs_perf_events
	head -c 805 "$DATA/fixed.bin" >odd.bin
	warns 'last 5 bytes are not a whole sample' samples_in odd.bin "$DATA/fixed" >count
	[[ $(cat count) == 100 ]]
}

@test "saved text is read however it was saved" {
	needs_perf_events
	counts "$DATA/fixed.bin" "$DATA/fixed" >expected
	as_text "$DATA/fixed.bin" >plain
	sed '1i size 65536
		0~7a dump 7' plain >original
	sed 's/$/\r/; 0~5G' original >crlf
	sed 's/: /:\t0x/' plain | tr '[:lower:]' '[:upper:]' >capitals
	printf '\xef\xbb\xbfdumper: sampling r1c2:pp\n' | cat - plain >marked
	iconv -t UTF-16 crlf >wide
	{ echo '# 🙂 café'; yes '#' | head -n 200000; cat plain; } | iconv -f UTF-8 -t UTF-16 >long-wide
	printf '# caf\xe9\n' | cat - plain >latin
	sed '$p' plain | tail -n +2 | head -c -1 >unended
	for file in plain original crlf capitals marked wide long-wide latin; do
		same_counts expected "$file" "$DATA/fixed"
	done
	[[ $(samples_in unended "$DATA/fixed") == $(wc -l <plain) ]]
}

@test "dumper's own text is read back" {
	needs_perf_events
	dumper --source perf -e cpu-clock:u -- "$DATA/fixed" 50 >text 2>&1
	[[ $(samples_in text "$DATA/fixed") == $(grep -c '^[0-9]*: ' text) ]]
}

@test "half an address or a stray line is not taken for a sample" {
	printf '0: 401136\n1: 401140\n0: 401' >half
	warns 'half is cut short' samples_in half "$DATA/fixed" >count
	[[ $(cat count) == 2 ]]
	printf '\xff\xfe0\0:\0 \0001\0\n\0\0\xdc\n\0' >unpaired
	fails_with 1 'line 2 is not valid UTF-16' histogram unpaired "$DATA/fixed"
	printf '0: 401136\n\n1: 40114g\n' >stray
	fails_with 1 "stray: line 3 is not 'CPU: HEX_IP'" histogram stray "$DATA/fixed"
}

@test "the program may come before the recording" {
	needs_perf_events
	counts "$DATA/fixed.bin" "$DATA/fixed" >expected
	same_counts expected "$DATA/fixed" "$DATA/fixed.bin"
}

@test "a position-independent program needs its address where there are no maps" {
	local program
	program=$(command -v split3)
	printf '0: %x\n' $((0x55d0c0a00000 + 0x$(nm "$program" | sed -n 's/ T thirty$//p'))) >text

	fails_with 1 'position-independent.*split3@LOAD_ADDRESS' histogram text "$program"
	[[ $(counts text "$program@0x55d0c0a00000") == $'thirty\t1' ]]
	fails_with 1 'a load address is' histogram text "$program@0x55d0c0a00123"
	cp "$DATA/fixed" twin
	fails_with 1 'have the same addresses' histogram text "$DATA/fixed" twin
}

@test "a kernel needs the address of its _text where there are no maps" {
	echo 'void _text(void) {} void schedule(void) {}' | cc -xc -c -o kernel.o -
	echo 'SECTIONS { . = 0xffffffff81000000; .text : { *(.text) } .notes : { *(.note.*) } }' >script
	ld --build-id -T script -o vmlinux kernel.o
	printf '0: %x\n' $((0x200000 + 0x$(nm vmlinux | sed -n 's/ T schedule$//p'))) >text

	fails_with 1 'is a kernel.*vmlinux@ADDRESS' histogram text vmlinux
	[[ $(counts text vmlinux@0xffffffff81200000) == $'schedule\t1' ]]
	sed 's/^0: \(.*\)/ffffffff81200000 T _text\n\1 T listed/' text >kallsyms
	[[ $(counts --kallsyms kallsyms text) == $'listed\t1' ]]
}

@test "a stripped program may come with its debug file" {
	needs_perf_events
	counts "$DATA/fixed.bin" "$DATA/fixed" >expected
	objcopy --only-keep-debug "$DATA/fixed" debug
	strip -o stripped "$DATA/fixed"
	same_counts expected "$DATA/fixed.bin" debug stripped
}

@test "a program that has moved is found by its build id" {
	needs_perf_events
	# perf may have left a copy of split3 in ~/.debug, where histogram would find it.
	export HOME=$PWD
	cp "$(command -v split3)" before
	dumper --source perf -e cpu-clock:u -b -o s.bin -- ./before 50ms
	counts s.bin >expected
	mv before after
	same_counts expected s.bin after
	quietly toperf s.bin after >perf.data
	perf_counts perf.data | diff - <(spinners <expected)

	cp "$DATA/fixed" before
	run -0 counts s.bin before
	[[ $output == *'before was not used'* && $output != *sixty* ]]
}

@test "a FILE.meta of another capture is not used" {
	needs_perf_events
	counts "$DATA/fixed.bin" "$DATA/fixed" >expected
	cp "$DATA/fixed.bin" s.bin
	cp "$DATA/s.bin.meta" .
	warns 's.bin.meta is not used: it belongs to another' counts s.bin "$DATA/fixed" >actual
	diff expected actual
}

@test "what is no recording gets one line that says so" {
	local fixtures=$ROOT/tests/fixtures/format-1

	touch empty
	echo 'some notes' >notes
	head -c 4096 /dev/zero >zeros
	gzip <"$DATA/fixed" | tail -c 2000 >noise
	head -c 60 "$fixtures/split3.data" >stump
	echo 2ELIFREP >swapped
	fails_with 1 'missing: No such file' toperf missing
	fails_with 1 'empty: it is empty' toperf empty
	fails_with 1 'standard input: it is empty' toperf - </dev/null
	fails_with 1 'it is a directory' toperf .
	fails_with 1 'notes: it is not a recording' toperf notes
	fails_with 1 'zeros: it is not a recording' toperf zeros
	fails_with 1 'noise: it is not a recording' toperf noise
	fails_with 1 'stump: it is cut within its header' toperf stump
	fails_with 1 'big-endian' toperf swapped
	fails_with 1 'it is a program: name a recording too' toperf "$DATA/fixed"
	fails_with 1 'holds only the maps of a bare file' toperf "$fixtures/split3.bin.meta"
	fails_with 1 'notes: it is not a recording' toperf "$fixtures/split3.bin" notes
}

@test "recordings of the first format are still read" {
	cd "$ROOT/tests/fixtures/format-1"
	for file in split3.bin split3.data split3.pipe split3.txt fields.data; do
		histogram --format tsv --by event,dso --min-percent 0 "$file" 2>/dev/null |
			tail -n +2 | cut -f 1-3 | sed "s/^/$file\t/"
	done | diff expected.tsv -
}
