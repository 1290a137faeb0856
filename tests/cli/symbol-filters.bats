#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Weights, filters, the formats of samples, and the habits of perf's users.

load common
load file
load symbol

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	has_perf_events || return 0
	build two two.c
	build other two.c -DFIRST=third
	# By frequency, the period of page faults varies a thousandfold.
	perf record -q -N --no-bpf-event --sample-cpu -F 5000 -e cpu-clock:u -e page-faults:u \
		-o perf.data sh -c './two & ./other; wait'
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
	cp "$BATS_FILE_TMPDIR"/* .
}

# like_perf OPTION...: the samples, percentages and periods of each process are perf's. Rows are
# by command too, or perf would filter a whole row by the name that its first sample has.
like_perf() {
	perf report --stdio -q -t ' ' -F sample,overhead,period,pid --sort pid,comm "$@" 2>/dev/null |
		awk '$1 + 0 { gsub(/%|:.*/, ""); sub(/^\.+/, "", $4); print $4, $1, $2, $3 }' | sort >theirs
	histogram -q --format tsv --by event,tid,comm "$@" | awk -F '\t' 'NR > 1 { print $2, $4, $5, $6 }' |
		sort | diff theirs -
	[[ -s theirs ]]
}

# same_samples OPTION...: some pass, not all, and they are those of perf script.
same_samples() {
	perf script -F tid,time,ip "$@" | xargs -L1 >theirs
	pebs script -q -F tid,time,ip "$@" | xargs -L1 | diff theirs -
	[[ $(grep -c . theirs) -gt 0 && $(wc -l <theirs) -lt $(samples -F ip perf.data | wc -l) ]]
}

# time_of NUMBER: that sample's time.
time_of() {
	perf script --ns -F time | sed -n "$1 { s/[ :]//g; p; }"
}

@test "rows are weighed by period" {
	[[ $(samples -F period -e page-faults perf.data | sort -u | wc -l) -gt 1 ]]
	like_perf
	histogram -q --format tsv -e page-faults | awk -F '\t' 'NR > 1 { print $4 }' | sort -c -nr
}

@test "filters by task leave the percentages of all, as in perf" {
	pid=$(histogram --format tsv --by pid -c two -e cpu-clock | sed -n '2s/\t.*//p')
	like_perf --comms two
	like_perf -c two,other --percentage relative
	like_perf --pid "$pid"
	like_perf --tid "$pid,1"
	like_perf --time "$(time_of 20),$(time_of 90)"
	histogram -c two -e cpu-clock | grep -E 'filtered out; these are [0-9.]+% of all'
}

@test "each filter passes the samples that perf script does" {
	same_samples -c other
	same_samples -S first,third
	same_samples --dsos two
	same_samples --dsos "$BATS_FILE_TMPDIR/two" -S second
	same_samples --time "$(time_of 20),$(time_of 30) $(time_of 50),"
	same_samples --time ",$(time_of 5)"
	cpu=$(samples --format tsv -F cpu perf.data | sed -n 2p)
	diff <(perf script -C "$cpu" -F ip | xargs -L1) <(samples -C "$cpu" -F ip perf.data | xargs -L1)
	diff <(samples -F event,ip perf.data | grep page-faults) \
		<(samples -F event,ip -e page-faults -i perf.data)
}

@test "slices of the time share out the samples" {
	samples -F time,ip perf.data >all
	for slice in 25%/1 25%-50% 25%/3,25%/4; do
		samples -F time,ip --time $slice perf.data
	done >slices
	diff all slices
	[[ $(samples -F ip --time 25% perf.data | wc -l) -lt $(wc -l <all) ]]
	fails_with 1 'give seconds' histogram --time 10%/2 - <perf.data
}

@test "a list may come from a file as editors save it, and a name may hold commas" {
	our_rows sym -S first,third >expected
	[[ $(wc -l <expected) == 2 ]]
	printf '\xef\xbb\xbffirst \r\n\r\nthird' >list
	our_rows sym -S file://list | diff expected -
	our_rows sym -S first -S third | diff expected -
	iconv -f UTF-8 -t UTF-16 list >wide
	fails_with 1 'UTF-16' histogram -S file://wide
	objcopy --redefine-sym 'first=pair<int, long>::swap' two
	record ./two
	[[ $(our_rows sym -S 'pair<int, long>::swap,none') == *'|pair<int, long>::swap' ]]
}

@test "bare files and live captures are filtered too" {
	dumper -b -e cpu-clock:u -o s.bin -- ./two
	[[ $(samples -F sym -S second s.bin | wc -l) == $(samples -F sym s.bin | grep -cx ' second') ]]
	[[ $(histogram --format tsv -S second s.bin | cut -f 1 | xargs) == 'sym second' ]]
	[[ $(samples -e cpu-clock:u -F sym -S first -- ./two | sort -u) == ' first' ]]
}

@test "a filter that cannot work says why" {
	fails_with 2 'not a list of process ids' histogram --pid two
	fails_with 2 'not a span of time' histogram --time 1-2
	fails_with 2 'ends before it starts' histogram --time 2,1
	fails_with 2 'not a part of the whole' histogram --time 50%/3
	fails_with 2 'empty' histogram --comms ''
	fails_with 2 'x' histogram --cpu x
	fails_with 1 "no event 'cycles'; it has cpu-clock:u, page-faults:u" histogram -e cycles
	warns 'no sample passes the filters' histogram --comms nobody
	record ./two
	fails_with 1 'no CPU to filter by' histogram -C 0
}

@test "TSV, JSON and npy hold the same samples" {
	local fields=tid,time,period,ip

	samples -q --format tsv -F $fields,sym perf.data >rows.tsv
	[[ $(head -1 rows.tsv) == $'tid\ttime\tperiod\tip\tsym' ]]
	perf script --ns -F $fields | sed -E 's/[.:]//g' |
		awk '{ sub(/^0+/, "", $2); print $1 "\t" $2 "\t" $3 "\t0x" $4 }' >theirs
	tail -n +2 rows.tsv | cut -f 1-4 | diff theirs -
	samples -q --format json -F tid,period,ip,sym perf.data |
		jq -r '.[] | [.tid, .period, .ip, .sym] | @tsv' | diff <(tail -n +2 rows.tsv | cut -f 1,3-) -
	samples --format npy -F time,period perf.data | cat >array.npy
	head -c 128 array.npy | grep -aF "'shape': ($(wc -l <theirs),)"
	od -An -v -j 128 -t u8 array.npy | xargs -n2 | tr ' ' '\t' | diff <(cut -f 2,3 theirs) -
	samples --format npy -F time,period -o direct.npy perf.data
	cmp array.npy direct.npy
	# With dsoff, the rows take the general way. It is the last column.
	samples --format npy -F pid,tid,time,period,event,ip -o fast.npy perf.data
	samples -q --format npy -F pid,tid,time,period,event,ip,dso,dsoff -o general.npy perf.data
	diff <(tail -n +2 fast.npy | od -An -v -w36 -t x4) \
		<(tail -n +2 general.npy | od -An -v -w44 -t x4 | cut -c -81)
	warns "'comm' is no number" samples --format npy -F ip,comm perf.data >/dev/null
	[[ $(samples -q --format json --comms nobody perf.data | jq length) == 0 ]]
	[[ $(samples -q --format tsv -F ip --comms nobody perf.data) == ip ]]
}

@test "a recording is taken with or without -i, and several are one" {
	histogram -q >expected
	histogram -q -i perf.data | diff expected -
	histogram -q --stdio -n --sort symbol perf.data | diff expected -
	diff <(samples -q perf.data) <(samples -q -i perf.data)
	cp perf.data second.data
	[[ $(histogram -q --format json perf.data -i second.data | jq .samples) == \
		$((2 * $(histogram -q --format json | jq .samples))) ]]
	diff <(histogram -q --by srcline) <(histogram -q --by line)
}

@test "-q leaves only rows" {
	histogram -q --by line >rows 2>warnings
	[[ ! -s warnings ]]
	run ! grep -vE '^ *[0-9.]+% ' rows
}

@test "a slip of the finger gets the nearest word" {
	fails_with 2 "did you mean 'histogram'" pebs histgram
	fails_with 2 "did you mean 'compare'" pebs diff
	fails_with 2 "did you mean 'sym'" histogram --by comm,smy
	fails_with 2 "did you mean 'srcline'" histogram --by srclien
	fails_with 2 "did you mean 'brstack'" pebs script -F brstak
	fails_with 2 'did you mean --symbols' histogram --symbls=x
	fails_with 2 "unknown command 'xyzzy' " pebs xyzzy
}

@test "pebs top takes perf's options, and q ends it" {
	pebs top -e cpu-clock:u -F 2000 -d 0.2 -s comm,symbol -- ./two | grep -E ' two +first$'
	pebs top -e cpu-clock:u -g -- ./two | grep '^children'
	sleep 100 3>&- &
	{
		until grep -q samples screen 2>/dev/null; do sleep 0.1; done
		printf q
	} | TERM=xterm timeout 90 script -qefc "pebs top -e cpu-clock:u -p $!; stty -a" screen
	kill $!
	grep -E ' icanon .* echo ' screen
}
