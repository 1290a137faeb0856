#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Allocation sites, types and fields, with page faults for samples.

load common

SOURCES=$ROOT/tests/cli/data
JEMALLOC=/usr/lib/x86_64-linux-gnu/libjemalloc.so.2
TCMALLOC=/usr/lib/x86_64-linux-gnu/libtcmalloc_minimal.so.4

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -D_GNU_SOURCE -pthread -o lives "$SOURCES/lives.c"
	cc -O2 -g -D_GNU_SOURCE -pthread -o turns "$SOURCES/turns.c" -ldl
	cc -O2 -g -D_GNU_SOURCE -o fields "$SOURCES/fields.c"
	PATH=$PWD:$PATH
}

# record [OPTION...] -- COMMAND...: to perf.data, with the command's output in "answers".
record() {
	needs_perf_events
	dumper --heap --source perf -e page-faults:u -c 1 -o perf.data "$@" >answers 2>messages
}

is_right() {
	samples -i perf.data -F addr,alloc,field >named
	awk -f "$SOURCES/score.awk" answers named
}

# knows_answers SOURCE COMPILER FLAG...
knows_answers() {
	command -v "$2" >/dev/null || skip "needs $2"
	"${@:2}" -g -D_GNU_SOURCE -o program "$SOURCES/$1"
	record -- ./program
	is_right
}

# uses [FILE]: prints "USER MAKER SAMPLES" for the functions of kinds.h that use memory.
uses() {
	histogram -q --format tsv --by sym,alloc "${1:-perf.data}" |
		awk -F '\t' '$1 ~ /^use_/ {
				sub(/\..*/, "", $1); sub(/ .*/, "", $2); sub(/^\[.*/, "none", $2)
				n[$1 " " $2] += $3
			}
			END { for (pair in n) print pair, n[pair] }' | sort | xargs | tee -a /dev/stderr
}

@test "C by gcc: every site and field is right" {
	knows_answers fields.c gcc -O0
	knows_answers fields.c gcc -O2
	knows_answers fields.c gcc -O2 -gdwarf-4 -fno-pie -no-pie
	knows_answers fields.c gcc -O2 -fdebug-types-section
}

@test "C by clang: every site and field is right" {
	knows_answers fields.c clang -O0
	knows_answers fields.c clang -O2
}

@test "functions that gcc has folded give way to their callers, which have the right types" {
	knows_answers twins.c gcc -O2
	[[ $(nm program | awk '/ new_(point|span)$/ { print $1 }' | uniq | wc -l) == 1 ]]
	knows_answers twins.c gcc -O2 -DINLINING=
	[[ $(nm program) != *new_* ]]
}

@test "what clang has merged from two branches takes the type of neither" {
	command -v clang >/dev/null || skip "needs clang"
	clang -O2 -g -D_GNU_SOURCE -o program "$SOURCES/merged.c"
	record -- ./program
	is_right
}

@test "C++ by gcc: every site and field is right, also in front of jemalloc" {
	knows_answers classes.cpp g++ -std=c++17 -O0
	knows_answers classes.cpp g++ -std=c++17 -O2 -flto
	knows_answers classes.cpp g++ -std=c++17 -O2
	[[ -e $JEMALLOC ]] || skip "needs jemalloc"
	LD_PRELOAD=$JEMALLOC record -- ./program
	is_right
}

@test "sites are right in front of tcmalloc, preloaded or linked" {
	[[ -e $TCMALLOC ]] || skip "needs tcmalloc"
	knows_answers classes.cpp g++ -std=c++17 -O2 -Wl,--no-as-needed "$TCMALLOC"
	LD_PRELOAD=$TCMALLOC record -- lives threads
	[[ $(uses) == "use_a make_a 4000 use_b make_b 4000" ]]
	LD_PRELOAD=$TCMALLOC record -- lives cut
	[[ $(uses) == "use_a make_map 1 use_b make_map 1 use_nothing none 1" ]]
}

@test "new and delete still reach what a program or its library has replaced" {
	local source=$SOURCES/replaced.cpp parts

	command -v g++ >/dev/null || skip "needs g++"
	g++ -DOWN_NEW -shared -fPIC -o libown.so "$source"
	for parts in -DOWN_NEW -DOWN_MALLOC "$PWD/libown.so"; do
		g++ -DMAIN -o program "$source" "$parts"
		record -- ./program
		[[ $(<answers) == "3 allocations, 3 releases" ]]
	done
}

@test "types come from separate debug files that dwz has packed, as Debian's are" {
	command -v dwz >/dev/null || skip "needs dwz"
	cc -O2 -g -D_GNU_SOURCE -o program "$SOURCES/fields.c"
	cp program twin
	dwz -m common.debug -M "$PWD/common.debug" program twin
	objcopy --only-keep-debug --compress-debug-sections program program.debug
	objcopy --strip-all --add-gnu-debuglink program.debug program
	record -- ./program
	is_right
}

@test "C++ by clang: every site and field is right" {
	knows_answers classes.cpp clang++ -std=c++17 -O0
	knows_answers classes.cpp clang++ -std=c++17 -O2
}

@test "the preloaded library also works if clang has built it" {
	local library=$PWD/lib/simple-pebs/libpebs-heap.so

	command -v clang >/dev/null || skip "needs clang"
	MAKEFLAGS='' make -s -C "$ROOT" CC=clang CFLAGS=-O2 PRELOAD="$library" "$library"
	install -D "$(command -v dumper)" bin/dumper
	PATH=$PWD/bin:$PATH record -- lives dirty
	grep -aqF "$library" perf.data
	[[ $(uses) == "use_a make_a 500 use_b make_b 500" ]]
}

@test "a reused address belongs to the allocation of the sample's time, in any thread" {
	record -- lives reuse
	[[ $(uses) == "use_a make_a 500 use_b make_b 500" ]]
	record -- lives threads
	[[ $(uses) == "use_a make_a 4000 use_b make_b 4000" ]]
}

@test "an address keeps the right site as it passes between blocks, and between threads" {
	record -- turns blocks
	[[ $(uses) == "use_a make_a 5000 use_b make_b 5000" ]]
	record -- turns threads
	[[ $(uses) == "use_a make_a 100 use_b make_b 100" ]]
}

@test "sites are right where the kernel's clock is not the time-stamp counter" {
	local source=/sys/devices/system/clocksource/clocksource0/current_clocksource

	echo hpet >clock
	unshare --mount mount --bind clock $source || skip "may not hide the clock source"
	dumper() {
		unshare --mount sh -ec "mount --bind clock $source; exec dumper \"\$@\"" - "$@"
	}
	record -- sh -c "turns blocks; turns threads; cat $source"
	[[ $(tail -n 1 answers) == hpet ]]
	[[ $(uses) == "use_a make_a 5100 use_b make_b 5100" ]]
}

@test "what the allocator touches is in no allocation, calloc too" {
	record -- turns allocator
	samples -i perf.data -F addr,alloc,dso | awk '
		NR == FNR && $2 == "start" { start = $1; next }
		NR == FNR { is_watched[$1]; next }
		$1 "" == start "" { has_started = 1 }
		has_started && $1 in is_watched {
			n[($NF ~ /libc\.so/ ? "libc " : "own ") ($2 ~ /^\[/ ? "none" : $2)]++
		}
		END { for (pair in n) print pair, n[pair] }' answers - | sort | xargs | tee touches
	grep -Eqx 'libc none [0-9]{3,} own make_a 50' touches
}

@test "memory that is mapped or allocated past us takes no name from the block before or after" {
	record -- turns mapping
	[[ $(uses) == "use_a make_huge 50 use_nothing none 50" ]]
	record -- turns libc
	[[ $(uses) == "use_a make_a 50 use_nothing none 50" ]]
}

@test "stacks that start alike keep their own sites" {
	record -- lives alike
	[[ $(uses) == "use_a make_near 500 use_b make_far 500" ]]
}

@test "the first function of a thread, a coroutine or the exit is a site" {
	record -- lives starts
	[[ $(uses) == "use_a make_in_thread 1 use_a make_outermost 1 use_b make_by_call 500 \
use_nothing make_at_exit 1" ]]
}

@test "each file of a series, and of a flight recorder, has the sites of its samples" {
	for option in --switch-output --overwrite; do
		rm -f perf.data*
		record "$option" -- lives switch
		set -- perf.data.2*
		(($# >= 3))
		for file in "${@:1:3}"; do
			[[ $(uses "$file") == "use_a make_a 1 use_b make_b 1" ]]
		done
	done
}

@test "a flight recorder that has dropped the start still has the sites" {
	record --overwrite=0.5s -- lives wait
	[[ $(uses) == "use_b make_a 1" ]]
}

@test "a child inherits its parent's allocations, and is followed through exec" {
	record -- "$BATS_FILE_TMPDIR/lives" fork
	[[ $(uses) == "use_a make_a 501 use_b make_b 501" ]]
}

@test "a mapping keeps its site where it is not unmapped" {
	record -- lives cut
	[[ $(uses) == "use_a make_map 1 use_b make_map 1 use_nothing none 1" ]]
}

@test "a block that outlives its library takes no name from the next one there" {
	for name in first other; do
		cc -g -w -shared -fPIC -o $name.so -x c - <<<"#include <stdlib.h>
			char *make_$name(void *(*allocate)(size_t), size_t size) { return allocate(size); }"
	done
	record -- lives unload
	[[ $(uses) == "use_a make_first 1 use_b make_other 1 use_nothing none 2" ]]
}

@test "an error waits for dlerror() while the program allocates" {
	record -- lives dlerror
	grep -F missing.so answers
}

@test "a C program starts with an untouched heap" {
	record -- lives idle
	[[ $(<answers) == "a heap of 0 bytes" ]]
}

@test "lost allocation records are counted, and give no name rather than a wrong one" {
	record -- lives stall
	grep -E '[0-9]{6} allocation records were lost' messages
	uses | grep -Ex "use_a make_a 1 use_b make_b [0-9]+( use_b none [0-9]+)? use_nothing none 2"
}

@test "the recording's size follows the samples, and not the allocations" {
	record -- lives churn
	run ! grep "were lost" messages
	(($(stat -c %s perf.data) < 100000))
}

@test "the recorder's memory follows the live allocations" {
	# shellcheck disable=SC2016 # for the inner shell
	record -- sh -c 'for i in $(seq 25); do lives churn; done; grep VmHWM /proc/$PPID/status'
	grep -aq 'allocations=500[0-9][0-9][0-9][0-9]' perf.data
	(($(tr -dc 0-9 <answers) < 80000))
}

@test "perf reads the recording without a word, and a pipe keeps the sites" {
	record -- lives reuse
	perf script -i perf.data -F addr 2>errors | wc -l >count
	[[ ! -s errors && $(<count) == $(samples -i perf.data -F addr | wc -l) ]]
	toperf perf.data | cat >piped
	mv piped perf.data
	[[ $(uses) == "use_a make_a 500 use_b make_b 500" ]]
}

@test "a static program, or -p, gets one line, and the rest still works" {
	cc -O2 -g -static -D_GNU_SOURCE -pthread -o static "$SOURCES/lives.c"
	record -- ./static reuse
	[[ $(grep -c 'no allocation sites: ./static is linked statically' messages) == 1 ]]
	[[ $(uses) == "use_a none 500 use_b none 500" ]]
	record -p $$ -- true
	[[ $(grep -c 'no allocation sites' messages) == 1 ]]
}

@test "a setuid program gets one line, and as a child it keeps none of its parent's sites" {
	((EUID == 0)) || skip "needs root"
	install -o nobody -m 4755 "$BATS_FILE_TMPDIR/lives" setuid
	record -- ./setuid reuse
	[[ $(grep -c 'no allocation sites' messages) == 1 ]]
	grep -F 'no allocation sites: ./setuid is setuid' messages
	[[ $(uses) != *make* ]]
	[[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "needs a file system with setuid"
	record -- sh -c './setuid alike; lives reuse'
	run ! grep -F ld.so messages
	[[ $(uses | sed -E 's/use_. none [0-9]+ ?//g') =~ ^use_a\ make_a\ 500\ use_b\ make_b\ 500\ ?$ ]]
}

@test "variables have types and fields in a recording of perf's" {
	needs_perf_events
	perf record -q -N --no-bpf-event -d -e page-faults:u -c 1 -o perf.data fields >all
	grep -E $'\t(book\t|cells\t|start$)' all >answers
	is_right
}

@test "layout shows each member's share, the holes and the cache lines" {
	record -- fields
	pebs layout perf.data 'struct order' | tr -s ' ' | tee layout
	grep -Ex ' double price; /\* 8 8 [0-9.]+% \*/ hot' layout
	grep -Ex ' short int sizes\[4\]; /\* 48 8 [0-9.]+% \*/ hot' layout
	grep -Fx '}; /* 64 bytes */' layout
	pebs layout cell | tr -s ' ' | tee layout
	grep -F 'unsigned int is_late:1; /* 4 1' layout
	grep -F 'union { number; ratio; }; /* 8 8' layout
	grep -Fx ' /* hole of 3 bytes */' layout
	pebs layout -i perf.data book | grep -F -- '--- cache line 2, from byte 128 ---'
	fails_with 1 "no sample is in a struct called 'odrer'" pebs layout perf.data odrer
	fails_with 2 "name a recording and a type" pebs layout
}

# layout_of TYPE: its members, then those of the better order, as "NAME@OFFSET", hot ones with "!".
layout_of() {
	pebs layout perf.data "$1" | sed -nE 's/^}; .. ([0-9]+) bytes.*/=\1/p; s/\*\/ hot.*/!/
		s/^ (.*[ *])?([^ ]*[a-z])(\[[0-9]+\]|:[0-9]+)?; +.. +([0-9]+)[^!]*/\2@\4/p' |
		xargs | tee -a /dev/stderr
}

# lays_out COMPILER
lays_out() {
	command -v "$1" >/dev/null || skip "needs $1"
	"$1" -O0 -g -D_GNU_SOURCE -o program "$SOURCES/layouts.cpp" -x c "$SOURCES/namesake.c"
	record -- ./program
	[[ $(layout_of logger) == "first@0! out@8 last@520! =528 first@0! last@8! out@16 =528" ]]
	[[ $(layout_of failure) == *"=136 std::runtime_error@0 first@16! last@24! cold@32 =136" ]]
	[[ $(layout_of aligned) == *"=192 last@0! first@8! cold@16 =128" ]]
	[[ $(layout_of packed) == *"=113 first@0! last@8! tag@12 cold@13 =113" ]]
	[[ $(layout_of bits) == *"=120 first@0! second@0! last@1! wide@4"*" end@8 cold@16 =120" ]]
	[[ $(layout_of loose) == *" first@0! last@8! run@16 event@48 phase@60 cold@68 =168" ]]
	[[ $(layout_of diamond) == *"last@120! =136" ]]
	pebs layout diamond | grep 'No other order is tried'
	[[ $(layout_of body) == "x@0! y@8! mass@16 name@24! after_name@32 =40" ]]
	[[ $(layout_of copied) == "name@0! after_name@8! =16" ]]
	[[ $(layout_of stub) == "kept@0! missing@8 =16" ]]
	[[ $(layout_of node) == "key@0 value@8! =16" ]]
	pebs layout node 2>&1 | grep 'left out [12] samples in another type of that name'
	samples -i perf.data -F field >named
	grep -F '.seven.{live|dirty|generation|count}' named
	grep -F '.ten.{before|after}' named
}

@test "layout counts all that an access touches, and finds only orders that gcc would give" {
	lays_out g++
}

@test "the same goes for clang" {
	lays_out clang++
}

@test "layout and sharing say what a recording lacks" {
	needs_perf_events
	dumper --source perf -e page-faults:u -c 1 -o plain.data -- true
	fails_with 1 "data address" pebs layout plain.data order
	fails_with 1 "data address" pebs sharing plain.data
	record -- true
	pebs sharing | grep 'there are no stores to judge by'
}
