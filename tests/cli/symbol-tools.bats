#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The output of histogram and samples, and the example that reads a recording.

load common
load file
load symbol

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	has_perf_events || return 0
	build two two.c
	# Many rounds, in rings that could hold the whole run.
	record --sample-cpu --no-buffering bash -c './two & ./two; wait'
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
	cp "$BATS_FILE_TMPDIR"/{two,perf.data} .
	total=$(samples -i perf.data -F ip | wc -l)
	lost=$(perf report -i perf.data --stdio 2>/dev/null | sed -n 's/^# Total Lost Samples: //p')
}

# same_lines FIELDS [PERF_OPTION...]
same_lines() {
	perf script -i perf.data -F "$@" >theirs
	samples -i perf.data -F "$1" >ours
	[[ -s ours && $(wc -l <ours) == $(wc -l <theirs) ]]
	# The layout is that of perf 6.1. Later ones have wider ids, and more fields in a branch.
	[[ $(perf --version) == *' 6.1.'* ]] || sed -Ei 's/ +/ /g; s/^ //; s|//-|/|g' ours theirs
	paste -d '\n' ours theirs | awk '
		NR % 2 { ours = $0; next }
		ours != $0 && ours $0 !~ /@plt| _init|\[unknown\]/ { print ours "\n" $0; wrong = 1 }
		END { exit wrong }'
}

@test "samples prints the lines of perf script" {
	same_lines ip,sym
	same_lines comm,pid,tid,cpu,time,period,event,ip,sym,symoff,dso
	same_lines tid,time,ip,dso
}

@test "samples prints registers as perf script does" {
	record -Iax,sp,ip,flags,r8,r15 ./two
	same_lines ip,iregs
}

@test "the default fields, and changes to them" {
	samples -i perf.data | grep -m1 -E \
		'^ +two +[0-9]+ \[[0-9]{3}\] +[0-9]+\.[0-9]{6}: cpu-clock:u: +[0-9a-f]+ first\+0x[0-9a-f]+ \(/.*/two\)$'
	samples -i perf.data -F -time,-cpu,-tid,-dso,+period | grep -m1 -E \
		'^ +two +100000 cpu-clock:u: +[0-9a-f]+ first\+0x[0-9a-f]+$'
}

@test "each key gives perf's counts" {
	diff <(perf_rows comm) <(our_rows comm)
	for key in pid tid; do
		diff <(perf script -i perf.data -F $key | sort | uniq -c | awk '{ print $1 "|" $2 }' | sort) \
			<(our_rows $key)
	done
	diff <(perf_rows cpu | sed -E 's/\|0*([0-9])/|\1/') <(our_rows cpu)
	diff <(perf script -i perf.data -F ip | sort | uniq -c | awk '{ print $1 "|0x" $2 }' | sort) \
		<(our_rows ip)
}

@test "a table has the hottest rows first, with bars, and tells what it leaves out" {
	histogram --min-percent 20 perf.data >table
	cat table
	[[ $(head -1 table) == "$total samples of cpu-clock:u, $lost lost" ]]
	sed -n 4p table | grep -E '^ *[0-9.]+% +[0-9]+  #{20}  (first|second)$'
	LC_ALL=C.UTF-8 histogram perf.data | grep -F '████████████████████'
	histogram --min-percent 100 perf.data | grep -E "^ +$total  in [0-9]+ more rows"
}

@test "TSV and JSON have the keys in order, and every sample" {
	histogram --format tsv --by dso,sym perf.data >rows.tsv
	[[ $(head -1 rows.tsv) == $'dso\tsym\tsamples\tpercent\tperiod' ]]
	[[ $(awk -F '\t' '{ n += $3 } END { print n }' rows.tsv) == "$total" ]]
	tail -n +2 rows.tsv | sort -c -s -t $'\t' -k 3,3nr
	histogram --format json --by dso,sym perf.data >rows.json
	[[ $(jq .samples rows.json) == "$total" ]]
	jq -r '.rows[] | [.dso, .sym, .samples] | @tsv' rows.json | diff - <(tail -n +2 rows.tsv | cut -f 1-3)
}

@test "several events stay apart, or are added up with a note" {
	record -e page-faults:u -c 1 -e cpu-clock/period=100000/u ./two
	histogram --by event,dso --format tsv perf.data | awk -F '\t' '
		NR > 1 { percent[$1] += $4 }
		END { for (event in percent) if (percent[event] < 99.9 || percent[event] > 100.1) exit 1 }'
	histogram perf.data 2>&1 >/dev/null | grep -F 'events are added up; --by event,sym'
}

@test "a pipe, a bare file and a live capture are named too" {
	our_rows dso,sym >expected
	toperf perf.data | histogram --format tsv --by dso,sym - |
		awk -F '\t' 'NR > 1 { print $3 "|" $1 "|" $2 }' | sort | diff expected -
	dumper -b -e cpu-clock:u -o s.bin -- ./two
	histogram s.bin | grep -E ' first$'
	samples -i s.bin | grep -m1 -E ' second\+0x'
	samples -e cpu-clock:u -F comm,sym -- ./two >live 2>summary
	grep -qE '^ +two  first$' live
	grep -E "^samples: $(wc -l <live) samples, $NO_LOSS" summary
	run -3 samples -e cpu-clock:u -- sh -c 'exit 3'
}

@test "names cannot steer the terminal or break a row" {
	name=$'a\e[2J\tb\n"c\\\xff\xc2\x9b'
	objcopy --redefine-sym "first=$name" two "$name"
	record "./$name"
	safe='a\x1b[2J\tb\n"c\\\xff\xc2\x9b'
	histogram --format tsv --by comm,dso,sym perf.data >rows.tsv
	grep -F "$safe"$'\t'"$safe"$'\t'"$safe"$'\t' rows.tsv
	histogram --format json perf.data | jq -e '.rows | any(.sym == "a\u001b[2J\tb\n\"c\\\ufffd\u009b")'
	{
		histogram --by comm,dso,sym perf.data
		samples -i perf.data
		rm "$name"
		histogram perf.data
	} >all 2>&1
	run ! grep -P '[\x00-\x1f]|\xc2\x9b' all
}

@test "colour is for terminals, and never with NO_COLOR" {
	unset NO_COLOR
	on_terminal 'histogram perf.data' | grep -q $'\e\\[31m#'
	NO_COLOR=1 on_terminal 'histogram perf.data' >plain
	TERM=xterm histogram perf.data >>plain
	grep -q first plain
	run ! grep $'\e\\[[0-9]*m' plain
}

@test "a long read shows its progress, and erases it" {
	# A FIFO in the place of kallsyms holds the reader up at its first sample, for longer than the
	# first line waits. A slow host only adds to that.
	mkfifo kallsyms
	printf '\x10\x20\x30\x81\xff\xff\xff\xff%.0s' {1..125000} >s.bin
	timeout 60 sh -c 'exec >kallsyms; sleep 0.6' 3>&- &
	on_terminal 'histogram --by sym,ip --kallsyms kallsyms s.bin' >screen
	grep -E $'histogram: reading, [0-9]+%\r\e\\[K' screen
}

@test "samples --top refreshes a view that fits the terminal" {
	build a-program-with-a-name-too-long-for-the-line two.c
	NO_COLOR=1 on_terminal 'samples --top --by dso,sym -e cpu-clock:u -- \
		sh -c "./a-prog*; until grep -q a-program screen; do sleep 0.1; done" 2>errors' >screen
	[[ $(grep -c $'\e\\[H\e\\[J' screen) -ge 2 ]]
	grep -E '  a-program-with-a-nam.$' screen
	tr -d '\r' <screen | awk '/\033/ { lines = 0; next } length > 60 || ++lines > 10 { exit 1 }'
	samples --top --by comm -i perf.data | grep -E ' two$'
}

@test "a closed pipe ends each tool quietly" {
	mkfifo pipe
	exec 4<>pipe
	exec 5>pipe 4<&-
	for command in 'histogram perf.data' 'samples -i perf.data' 'samples --top -i perf.data' \
		'samples -e cpu-clock:u -- ./two'; do
		$command >&5 2>errors
		run ! grep -vE 'is stripped|sampling |the recording lost' errors
	done
}

@test "a full disk is a failure" {
	for command in 'samples -i perf.data -F ip' 'histogram --by dso perf.data'; do
		fails_with 1 'standard output: No space' bash -c "$command >/dev/full"
	done
}

@test "mistakes get one line" {
	fails_with 2 'name a recording: there is no perf.data' env -C / histogram
	fails_with 2 "unknown key 'size'; the keys are sym, " histogram --by sym,size perf.data
	fails_with 2 "unknown key ''" histogram --by sym, perf.data
	fails_with 2 'twice' histogram --by sym,sym perf.data
	fails_with 2 'xml' histogram --format xml perf.data
	fails_with 2 '0 to 100' histogram --min-percent 101 perf.data
	fails_with 2 "unknown field 'size'" samples -i perf.data -F size
	fails_with 2 'no command or capture options' samples -i perf.data -c 100
	fails_with 2 'needs --top' samples --by sym
	fails_with 1 'No such file' histogram missing
	fails_with 1 'No such file' histogram --symfs missing perf.data
	fails_with 1 'No such file' samples --kallsyms missing -i perf.data
	fails_with 1 '/etc/passwd' histogram perf.data /etc/passwd
	fails_with 1 'a recording takes no capture options' samples -c 100 perf.data
	fails_with 1 'no data address; record with -d' histogram --by data perf.data
	fails_with 1 'no latency' samples -i perf.data -F weight
	fails_with 1 'no branch stack' samples -i perf.data -F brstack
}

@test "data addresses get their variable or their mapping" {
	build touch touch.c
	start=$(EVENT=page-faults:u PERIOD=1 record -d ./touch)
	same_lines tid,time,addr
	our_rows data >rows
	cat rows
	grep -x '100|in_bss' rows
	grep -x '20|in_data' rows
	grep -x '40|mapped.bin' rows
	grep -E '^20[0-9]\|\[heap\]$' rows
	grep -E '^[56][0-9]\|\[stack\]$' rows
	grep -E '^30[0-9]\|\[anon\]@0x' rows
	histogram --by page --format tsv perf.data | grep -E "^$start"$'\t1\t.*\tin_bss\t1$'
	samples -i perf.data -F data | grep -E '^ in_bss\+0x63000 *$'
}

@test "load latencies and branch stacks of real hardware" {
	[[ -d ${PEBS_CORPUS:-} ]] || skip "PEBS_CORPUS does not name a folder of recordings"
	cp "$PEBS_CORPUS/pebs-branch-4.14.data" perf.data
	same_lines ip,brstack
	cp -f "$PEBS_CORPUS/pebs-loadlat-5.17.data" perf.data
	same_lines comm,tid,cpu,time,addr,weight,ip,dso
	# perf 6.1 says "L1 or L1 hit" where later versions say "L1 hit".
	diff <(perf script -i perf.data -F addr,data_src | sed -E 's/LVL [^|]* or /LVL /; s/ +$//') \
		<(samples -i perf.data -F addr,data_src | sed -E 's/ +$//')
	# The four loads from L1 took 71, 92, 81 and 168 cycles.
	histogram --by level --format tsv perf.data | grep -x $'L1 hit\t4\t28.57\t103.0\t81\t168\t168\t40036'
}

@test "physical addresses and page sizes are those of perf" {
	build touch touch.c
	EVENT=page-faults:u PERIOD=1 record -d --phys-data --data-page-size ./touch ||
		skip "may not record physical addresses"
	diff <(perf script -F phys_addr,data_page_size) <(samples -F phys_addr,data_page_size perf.data)
	diff <(perf script -F data_page_size | sort | uniq -c | awk '{ print $1 "|" $2 }' | sort) \
		<(our_rows data_page_size)
	[[ $(our_rows phys_daddr | wc -l) == $(perf script -F phys_addr | sort -u | wc -l) ]]
	our_rows node | grep -E '\|[0-9]+$'
	toperf -o - perf.data | histogram --by page-size - | grep -w 4K
}

@test "the man pages describe each key and field" {
	local name

	for name in $(samples --help | sed -n '/^KEYS:/,/^$/ { s/^KEYS://; s/,//g; p; }'); do
		grep -F "*$name*" "$ROOT/user/man/histogram.1.scd"
	done
	[[ $name ]]
	for name in $(samples --help | sed -n '/^FIELDS:/,/^$/ { s/^FIELDS://; s/,//g; p; }'); do
		grep -F "*${name//_/\\_}*" "$ROOT/user/man/samples.1.scd" ||
			grep -F "*$name*" "$ROOT/user/man/samples.1.scd"
	done
}

@test "the example reads a recording" {
	"$ROOT/build/examples/read-recording" perf.data first >output
	cat output
	first=$(our_rows sym | sed -n 's/|first$//p')
	[[ $(grep -c '^ *[0-9.]* two .* first+0x' output) == "$first" ]]
	[[ $(tail -1 output) == "$first of $total samples; $lost lost" ]]
	[[ $(wc -l <"$ROOT/user/examples/read-recording.c") -lt 80 ]]
}
