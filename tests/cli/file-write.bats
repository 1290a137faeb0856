#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What dumper and toperf write, with the real perf as the judge.

load common
load file

setup_file() {
	make_recordings
}

@test "perf reads a converted bare file without a warning, in both forms" {
	needs_perf_events
	counts "$DATA/s.bin" | spinners >expected
	[[ $(wc -l <expected) == 3 ]]
	quietly toperf "$DATA/s.bin" >perf.data
	quietly toperf -o - "$DATA/s.bin" >pipe.data
	[[ $(od -An -tu8 -j8 -N8 perf.data) -eq 104 && $(od -An -tu8 -j8 -N8 pipe.data) -eq 16 ]]

	for form in perf.data -; do
		quietly perf_counts "$form" < <(cat pipe.data) >actual
		diff expected actual
		quietly perf script -i "$form" < <(cat pipe.data) >actual
		grep -Eq '^ *split3 .* 100003 cpu-clock:u: .* sixty\+0x' actual
		quietly perf annotate --stdio -i "$form" sixty < <(cat pipe.data) >actual
		grep -Eq '[1-9][0-9]*\.[0-9]+ +: +[0-9a-f]+:' actual
		quietly perf buildid-list -i "$form" < <(cat pipe.data) >actual
		grep -Eq '^[0-9a-f]{40} .*/split3$' actual
		quietly perf report --header-only -i "$form" < <(cat pipe.data) >actual
		grep -q "os release : $(uname -r)" actual
	done
}

@test "perf names a bare file that has only its program to go by" {
	needs_perf_events
	quietly toperf "$DATA/fixed.bin" "$DATA/fixed" >perf.data
	quietly perf_counts perf.data >actual
	[[ $(wc -l <actual) == 3 ]]
	counts "$DATA/fixed.bin" "$DATA/fixed" | spinners | diff - actual
}

@test "programs with the same addresses keep their own names in a bare file" {
	needs_perf_events
	cc -O2 -no-pie -Dsixty=other_sixty -I"$ROOT/tests" "$ROOT/tests/machine/workloads/split3.c" \
		-o other
	dumper --source perf -e cpu-clock:u -b -o s.bin -- \
		sh -c "./other 50ms & '$DATA/fixed' 50ms; wait; exec ./other 20ms"
	histogram --format tsv --min-percent 0 --by comm,dso,sym s.bin | grep sixty | cut -f 1-3 |
		sort | diff - <(printf 'fixed\tfixed\tsixty\nother\tother\tother_sixty\n')
}

@test "toperf repairs a cut recording" {
	needs_perf_events
	toperf "$DATA/s.bin" >whole.data
	head -c $(($(stat -c %s whole.data) / 2 + 3)) whole.data >cut.data
	warns 'cut.data is cut short' toperf -o repaired.data cut.data
	quietly perf_counts repaired.data >actual
	[[ -s actual ]]
	counts cut.data | spinners | diff - actual
}

@test "toperf repairs the recording of a killed perf" {
	needs_perf_events
	# shellcheck disable=SC2016 # the inner shell's parent is perf
	run perf record -N -m 4 -e cpu-clock:u -c 100003 -o killed.data --no-bpf-event -- \
		sh -c 'split3 100ms; kill -KILL $PPID'
	warns 'killed.data is (unfinished|cut short)' toperf -o repaired.data killed.data
	[[ $(perf_counts repaired.data | wc -l) == 3 ]]
}

@test "perf opens what a killed dumper leaves" {
	needs_perf_events
	# The command kills its recorder once a round with samples is in the file.
	# shellcheck disable=SC2016
	run dumper --source perf -e cpu-clock:u -o killed.data -- sh -c \
		'until [ $(od -An -tu8 -j48 -N8 killed.data) -gt 30000 ]; do split3 50ms; done
		kill -KILL $PPID'
	[[ $status == 137 ]]
	quietly perf_counts killed.data >actual
	[[ $(wc -l <actual) == 3 ]]
	warns 'unfinished|cut short' toperf -o repaired.data killed.data
}

@test "what a killed dumper -b leaves still has its names" {
	needs_perf_events
	# shellcheck disable=SC2016
	run dumper --source perf -e cpu-clock:u -b -o s.bin -- sh -c \
		'until [ $(stat -c %s s.bin) -gt 4000 ]; do split3 50ms; done; kill -KILL $PPID'
	[[ $status == 137 ]]
	warns 'unfinished|cut short' toperf -o perf.data s.bin
	[[ $(perf_counts perf.data | wc -l) == 3 ]]
}

@test "perf mem report reads dumper's data addresses, in both forms" {
	needs_perf_events
	dumper --source perf -d -e page-faults:u -c 1 -o file.data -- split3 1
	quietly perf mem report -i file.data --stdio --sort symbol_daddr | grep -v '^#' >expected
	grep -qw _start expected
	toperf file.data | quietly perf mem report -i - --stdio --sort symbol_daddr | grep -v '^#' |
		diff expected -
}

@test "toperf keeps call chains, data addresses and several events" {
	needs_perf_events
	perf record -N -q -g --user-callchains -d -e cpu-clock:u,page-faults:u -c 20011 --no-bpf-event \
		-o in.data -- split3 10ms
	quietly toperf -o out.data in.data
	perf script -i in.data -F +addr >expected
	perf script -i out.data -F +addr | diff expected -
	toperf in.data | perf script -i - -F +addr | diff expected -
}

@test "an output never replaces an input" {
	needs_perf_events
	cp "$DATA"/{s.bin,s.bin.meta,fixed} .
	ln s.bin link
	for output in s.bin link s.bin.meta fixed; do
		fails_with 1 "$output is also an input" toperf -o "$output" s.bin fixed
	done
	fails_with 1 'standard output is also an input' sh -c 'toperf s.bin >>s.bin'
	for file in s.bin s.bin.meta fixed; do
		cmp "$file" "$DATA/$file"
	done
}

@test "a conversion that cannot start leaves the old output" {
	echo precious >out
	fails_with 1 'missing: No such file' toperf -o out missing
	[[ $(cat out) == precious ]]
}

@test "an output that cannot be written is one clear error" {
	local input=$ROOT/tests/fixtures/format-1/split3.bin

	fails_with 1 'cannot write to /dev/full: No space left' toperf -o /dev/full "$input"
	fails_with 1 'no/folder: No such file' toperf -o no/folder "$input"
	fails_with 1 'cannot write to out: File too large' \
		bash -c "ulimit -f 2; toperf -o out '$input'"
	run -1 script -qec "toperf '$input'" /dev/null
	[[ $output == *'standard output is a terminal'* ]]
}

@test "toperf explains its usage" {
	run -0 toperf --help
	[[ $output == 'usage: toperf '* ]]
	fails_with 2 'name a recording' toperf
	fails_with 2 'unknown option --fast' toperf --fast file
}
