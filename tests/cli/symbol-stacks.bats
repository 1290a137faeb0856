#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Call stacks and branch stacks in histogram, samples and pebs export.

load common
load symbol

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build stacks stacks.c -g -fno-omit-frame-pointer -no-pie
	python3 "$SOURCES/branches.py" "$PWD/stacks" calls >calls.data
	python3 "$SOURCES/branches.py" "$PWD/stacks" any >branches.data
	has_perf_events || return 0
	record -g --user-callchains ./stacks
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/* .
}

# column NAME...: those columns of a TSV on standard input, with spaces between them.
column() {
	awk -F '\t' -v names="$*" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, name, " "); next }
		{ for (i = 1; i <= count; i++) printf "%s%s", $at[name[i]], i < count ? " " : "\n" }'
}

own_functions() {
	grep -E '^(main|often|descend|busy|middle|inner) '
}

@test "--children gives perf's percentages" {
	needs_perf_events
	perf report --stdio -q -g none --no-inline --children --sort sym |
		awk 'NF { gsub(/%/, ""); print $4, $1, $2 }' | own_functions | sort >theirs
	[[ $(wc -l <theirs) == 4 ]]
	histogram --children --no-inline --format tsv >rows
	column sym children_percent percent <rows | own_functions | sort | diff theirs -
	column children_period <rows | sort -c -nr
	histogram --children | grep -E '^children +self +samples'
}

@test "--callers splits a function's samples among those who call it" {
	needs_perf_events
	pebs export --no-inline >folded
	# Until busy has made its frame, a stack lacks its caller. So main may be a third.
	sed -nE 's/.*;([a-z]+);busy(;.*)? ([0-9]+)$/\1 \3/p' folded |
		awk '{ n[$1] += $2 } END { for (caller in n) print caller, n[caller] }' | sort -r >expected
	[[ $(grep -Ec '^(often|descend) ' expected) == 2 ]]
	histogram --callers busy --format tsv | column sym period | sort -r | diff expected -
	[[ $(histogram --callers descend --format tsv | column sym | grep -v ^__libc_start) == main ]]
	[[ $(histogram --callers inner --format tsv | column sym) == 'middle (inlined)' ]]
	histogram --callers busy --children --percentage relative --format tsv |
		column sym children_percent | grep -x 'main 100.00'
	histogram --callers nobody 2>&1 | grep "no call stack has a function 'nobody'"
}

@test "call chains have the layout of perf script" {
	needs_perf_events
	# Later versions of perf have wider ids, and give a frame's address in place of its offset.
	local alike='s/ +/ /g'
	if perf script --no-inline -F ip,sym | grep -Eq ' 40[0-9a-f]{4} main$'; then
		alike+='; s/^\t ?[0-9a-f]+ /\t /'
	fi
	same() {
		diff <(perf script --no-inline "$@" | sed -E "$alike") \
			<(pebs script --no-inline "$@" | sed -E "$alike")
	}
	same -S busy
	same -S busy -F comm,tid,ip,sym
	same -S busy -G
	diff <(pebs script) <(samples perf.data)
	[[ $(samples -S busy -F sym,callchain perf.data | xargs) == \
		*'inner (inlined) middle (inlined) busy often main'* ]]
}

@test "inlined functions are in lines and in stacks" {
	needs_perf_events
	histogram --by line --format tsv 2>/dev/null | column line inlined | grep -x 'stacks.c:14 inner'
	histogram --by line 2>/dev/null | grep -E 'stacks.c:14 +inner$'
	histogram --children --by sym,line --format tsv 2>/dev/null | column sym line >rows
	grep -x 'middle (inlined) stacks.c:19' rows
	grep -x 'busy stacks.c:26' rows
	# The line of the call, not that to which it returns.
	grep -x 'main stacks.c:49' rows
	pebs export | grep -E '^stacks;.*;main;often;busy;middle;inner [0-9]+$'
}

@test "a copied stack is unwound, and a chain at the kernel's limit is marked" {
	needs_perf_events
	record -g --user-callchains ./stacks 200
	pebs export --no-inline | grep -E '^stacks;\[truncated\](;descend){126};busy [0-9]+$'
	build stacks stacks.c -g -O2 -fomit-frame-pointer
	PERIOD=1000000 record --call-graph dwarf ./stacks
	pebs export | grep -E '^stacks;_start;.*;main(;descend){4};busy;middle;inner [0-9]+$'
}

@test "branch records give stacks, also from the kernel and where they are cut" {
	pebs export -q --kallsyms /dev/null calls.data stacks | sort >folded
	sort <<-END | diff - folded
		a_b:c;main;often;busy 500
		a_b:c;main;often;busy;[kernel.kallsyms] 100
		a_b:c;main;descend;descend;busy 200
		a_b:c;[truncated];descend;busy 120
		a_b:c;[truncated]$(printf ';descend%.0s' {1..33}) 80
	END
	histogram -q --children --format tsv calls.data stacks |
		column sym children_percent percent | own_functions | xargs >rows
	[[ $(<rows) == 'busy 92.00 82.00 main 80.00 0.00 often 60.00 0.00 descend 40.00 8.00' ]]
	[[ $(histogram -q --callers descend --format tsv calls.data stacks | column sym period | xargs) == \
		'[truncated] 200 main 200' ]]
	samples -q calls.data stacks >lines
	grep -F '[truncated]' lines
	run ! grep /0x lines
}

@test "the keys of branches count each branch, and brstacksym names them" {
	histogram --by from,to,mispredict --format tsv branches.data stacks | cut -f 1-5 >rows
	tr ' ' '\t' <<-END | diff - rows
		symbol_from symbol_to mispredict samples percent
		descend descend N 33 82.50
		descend busy N 2 5.00
		main often N 2 5.00
		often busy Y 2 5.00
		main descend N 1 2.50
	END
	histogram --by dso_from branches.data | grep '^40 branches'
	[[ $(samples -F brstacksym branches.data stacks | head -1 | xargs) == \
		'often+0x4/busy+0x0/M/-/-/0/ main+0x4/often+0x0/P/-/-/0/' ]]
}

@test "symoff lists the instructions of a function as perf script does" {
	needs_perf_events
	perf script -G -S busy -F ip,sym,symoff | awk '{ print $2 }' | sort | uniq -c |
		awk '{ print $1 "|" $2 }' | sort >theirs
	[[ -s theirs ]]
	our_rows symoff -S busy | diff theirs -
}

@test "an export has every period, and destroys no recording" {
	needs_perf_events
	[[ $(pebs export | awk '{ n += $NF } END { print n }') == \
		$(histogram --format json | jq .period) ]]
	pebs export --format pprof -o profile.gz
	zgrep -aq descend profile.gz
	fails_with 1 'also an input' pebs export -o perf.data
	fails_with 1 'is a recording' pebs export -o calls.data
	fails_with 1 'No space' pebs export -q -o /dev/full
	on_terminal 'pebs export --format pprof' | grep 'not for a terminal'
	cmp perf.data "$BATS_FILE_TMPDIR/perf.data"
}

@test "without stacks, an export has the functions alone and callers are refused" {
	needs_perf_events
	record -e page-faults:u ./stacks
	pebs export --event cpu-clock | grep -E '^stacks;busy;middle;inner [0-9]+$'
	fails_with 1 'no call chain; record with -g' histogram --children
	fails_with 1 'no call chain; record with -g' histogram --callers busy
	fails_with 1 'no branch stack' histogram --by from
	fails_with 2 'branches have no callers' histogram --by from --children
	PERIOD=1 EVENT=page-faults:u record -e cpu-clock/period=100000/u ./stacks
	pebs export 2>warnings | grep '^page-faults:u;stacks;'
	grep 'each stack starts with its event' warnings
}
