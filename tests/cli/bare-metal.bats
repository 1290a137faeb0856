#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The minimal driver and the portable core, on the PMU model with no operating system.

load common

IMAGES=$ROOT/build/bare-metal

boot() {
	"$ROOT/bare-metal/run" "$IMAGES/$1.elf" "$2"
}

# The workload retires 40 million instructions, and a record comes every 10,007 or 10,008.
is_split3() {
	awk '{ samples[$1] = $2; total += $2; print }
		function near(name, percent) { return (100 * samples[name] / total - percent) ^ 2 < 0.25 }
		END { exit !(total >= 3996 && total <= 3998 &&
			near("sixty", 60) && near("thirty", 30) && near("ten", 10)) }'
}

counts() {
	histogram --format tsv "$@" | tail -n +2 | cut -f 1,2
}

@test "the minimal driver finds 60, 30 and 10% with each record format" {
	for chip in nehalem haswell skylake icelake graniterapids; do
		boot text $chip >samples.txt
		counts samples.txt "$IMAGES/text.elf" | is_split3
	done
}

# build_edited SED_SCRIPT: builds a copy of the driver here.
build_edited() {
	cp -r "$ROOT"/{Makefile,mk,bare-metal} .
	ln -s "$ROOT/tests" .
	sed -i "$1" bare-metal/minimal.c
	MAKEFLAGS='' make -s build/bare-metal/text.elf
}

@test "the model takes ring 0 for the kernel, though its addresses are low" {
	build_edited 's/ | SELECT_KERNEL//'
	run -0 "$ROOT/bare-metal/run" build/bare-metal/text.elf
	[[ $output == '' ]]
}

@test "the page's line adds a second event, with samples of its own" {
	grep '^set_up_event(' "$ROOT/docs/porting.md" >line.c
	build_edited '/Further events go here/r line.c'
	for chip in skylake icelake; do
		"$ROOT/bare-metal/run" build/bare-metal/text.elf $chip >samples.txt
		grep '^1:' samples.txt >instructions.txt
		counts instructions.txt build/bare-metal/text.elf | is_split3
		grep -c '^0:' samples.txt | grep -x 799
	done
}

@test "late records and late interrupts cost it nothing" {
	boot text skylake,late_records=50,skid=300 >samples.txt
	counts samples.txt "$IMAGES/text.elf" | is_split3
	boot text icelake,late_records=50,skid=300 >samples.txt
	counts samples.txt "$IMAGES/text.elf" | is_split3
}

@test "it samples on after a full buffer, and says that there was one" {
	run -1 --separate-stderr boot text skylake,late_pmis=100
	# shellcheck disable=SC2154 # bats sets it
	[[ $stderr == 'the buffer was full, so samples are missing' ]]
	((${#lines[@]} > 3500 && ${#lines[@]} < 3996))
}

@test "it says why a CPU cannot sample" {
	run -1 boot text nopebs
	[[ $output == 'this CPU has no '* ]]
	run -1 boot text lunarlake
	[[ $output == *"does not know the CPU's record format" ]]
}

@test "through the portable core, its records open in our tools and in perf" {
	for chip in skylake icelake; do
		boot perf-data $chip >perf.data
		counts perf.data 2>errors | sort >ours
		is_split3 <ours
		perf report -i - --stdio -q -F sym,sample <perf.data 2>>errors |
			awk 'NF { print $2 "\t" $3 }' | sort | diff ours -
		diff /dev/null errors
	done
}

@test "the portable core's constants are those of Linux" {
	{
		echo '#include <linux/perf_event.h>'
		sed -En 's/^#define (PERF_[A-Z0-9_]+)\s+(.*)/_Static_assert(\1 == \2, "\1");/p' \
			"$ROOT/module/portable/perf-abi.h"
	} >check.c
	[[ $(wc -l <check.c) -gt 20 ]]
	cc -c check.c
}

@test "the page on porting names every file of the module" {
	for file in "$ROOT"/module/*.c "$ROOT"/module/portable/*.c; do
		grep -qF "\`${file##*/}\`" "$ROOT/docs/porting.md" || { echo "$file" && false; }
	done
}
