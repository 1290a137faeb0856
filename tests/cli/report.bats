#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# pebs report, with headless Chromium as the reader of its pages.

# shellcheck disable=SC2016 # the steps are JavaScript
load common
load report

HOSTILE='"><img src=x onerror=alert(1)><script>document.title=1<\script>&amp;'

# browse PAGE [STEPS [CHROMIUM OPTION]...]: leaves what report-probe.js saw of the page in "seen".
# STEPS is a script that calls its functions. The page is as wide as $WIDTH, in a frame, since a
# window cannot be as narrow as a phone.
browse() {
	local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --allow-file-access-from-files)

	command -v chromium >/dev/null || skip "needs chromium"
	[[ $EUID != 0 ]] || options+=(--no-sandbox)
	printf '%s\n' "$(<"$1")" '<script>' "$(<"$BATS_TEST_DIRNAME/report-probe.js")" \
		"window.steps = () => { ${2:-} };" '</script>' >probed.html
	echo "<iframe src=probed.html width=${WIDTH:-1200} height=900></iframe>" >frame.html
	timeout 300 chromium "${options[@]}" "${@:3}" --user-data-dir="$PWD/profile" \
		--dump-dom "file://$PWD/frame.html" 2>chromium.log |
		sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' >seen
	cut -c-300 seen
	[[ $(grep -c '^error: ' seen) == 0 ]]
}

saw() {
	grep -qxF -- "$1" seen
}

# saw_among WHAT TEXT: TEXT is one of that list, at whatever place the samples have given it.
saw_among() {
	sed -n "s/^$1: //p" seen | tr '|' '\n' | grep -xF -- "$2"
}

# bare FILE COUNT...: a bare recording with COUNT samples in each of sixty, thirty and ten.
bare() {
	local file=$1 symbol bytes

	for symbol in sixty thirty ten; do
		shift
		bytes=$(nm "$ROOT/build/tests/bin/split3" | awk -v name="$symbol" '$3 == name {
			for (i = 15; i > 0; i -= 2) printf "\\x%s", i == 5 ? "55" : substr($1, i, 2) }')
		# shellcheck disable=SC2046,SC2059 # the format repeats for each word
		printf "$bytes%.0s" $(seq "$1")
	done >"$file"
	program=$ROOT/build/tests/bin/split3@0x550000000000
}

@test "the symbols are there, and sort by name and by number" {
	bare s.bin 6000 900 1000
	pebs report -o page.html s.bin "$program"
	browse page.html 'for (const [what, column] of [["name", 3], ["name again", 3],
		["samples", 2], ["samples again", 2]]) {
		click(`.symbols th:nth-child(${column}) button`);
		see(`by ${what}`, texts(".symbols td.name"));
	}'
	saw 'totals: 7,900|unknown'
	saw 'symbols: sixty|ten|thirty'
	saw 'by name: sixty|ten|thirty'
	saw 'by name again: thirty|ten|sixty'
	saw 'by samples: sixty|ten|thirty'
	saw 'by samples again: thirty|ten|sixty'
	saw 'requests: 0'
	saw 'background: rgb(245, 246, 248)'
	grep -q 'carry no time' page.html
}

@test "a memory profile shows its losses, CPUs, mappings and latencies, also in the dark" {
	made-up-loads 4000 3 2 1 array | pebs report -o page.html -
	WIDTH=390 browse page.html '' --force-dark-mode
	saw 'totals: 4,000|7|4 ms'
	saw 'lanes: CPU 0|CPU 1|CPU 2'
	saw 'drawn lanes: 3'
	saw 'bands: array-1|array-0' || saw 'bands: array-0|array-1'
	saw 'drawn bands: 2'
	saw 'levels: L1 hit|75.00%|3,000|5.0|5|5|5|Local RAM hit|25.00%|1,000|200.0|200|200|200'
	saw 'width: 390'
	saw 'overflow: false'
	saw 'names out of view: 0'
	saw 'background: rgb(17, 20, 26)'
}

@test "two recordings get the verdict of pebs compare" {
	bare a.bin 1200 600 200
	bare b.bin 1000 800 200
	pebs report -o page.html a.bin b.bin "$program"
	run -1 pebs compare a.bin b.bin "$program"
	WIDTH=390 browse page.html 'see("files", texts("td.file"))'
	saw "verdict: DIFFER ${lines[-1]#DIFFER: }"
	saw 'files: split3|split3|split3'
	saw 'names out of view: 0'
	saw 'differing: sixty|thirty'
	pebs report -o - a.bin a.bin "$program" | grep -q '<strong>AGREE<'
}

@test "the names of symbols, commands and files stay text" {
	needs_perf_events
	local command='<marquee>&lt;'

	objcopy --redefine-sym "sixty=$HOSTILE</script>" --redefine-sym $'thirty=a\e[2J\xff' \
		"$ROOT/build/tests/bin/split3" "$command"
	dumper --source perf -e cpu-clock:u -c 100000 -g -o "$HOSTILE" -- \
		sh -c "'./$command' 50ms; split3 50ms"
	pebs report -o page.html "$HOSTILE"
	browse page.html 'see("frames", texts(".frames button"))'
	saw_among frames "${HOSTILE/\\/\\\\}</script>"
	saw "title: ${HOSTILE/\\/\\\\}"
	saw_among symbols "${HOSTILE/\\/\\\\}</script>"
	saw_among symbols 'a\x1b[2J\xff'
	saw_among commands "$command"
	grep '^facts: ' seen | grep -qF "$command"
	saw 'foreign: 0'
	saw 'scripts: 2'
}

@test "the names of mappings stay text, and so does a verdict" {
	local plain=$ROOT/build/tests/bin/split3

	made-up-loads 100 1 1 1 '<marquee>' | pebs report -o - - >loads.html
	grep -qF '<b>&lt;marquee&gt;-0</b>' loads.html
	bare a.bin 1200 600 200
	bare b.bin 1000 800 200
	objcopy --redefine-sym 'sixty=<marquee>' "$plain" renamed
	pebs report -o pair.html a.bin b.bin "renamed${program#"$plain"}"
	grep -q 'class="verdict.*&lt;marquee&gt;' pair.html
	run -1 grep -F '<marquee' loads.html pair.html
}

@test "the page and the memory stay small with many CPUs, mappings and addresses" {
	local name

	name=$(printf '"%.0s' {1..200})
	made-up-loads 600000 4096 3000 100000000 "$name" >wide.data
	made-up-loads 600000 512 8 1000 "$name" >dense.data
	(ulimit -d 200000 && pebs report -o page.html wide.data dense.data)
	(($(stat -c %s page.html) < 5000000))
	grep -q 'CPUs 4088-4095' page.html
	grep -q 'too many mappings' page.html
}

# Two phases of a millisecond. Most samples are brief's, but most events are busy's.
two_phases() {
	program app main brief busy late
	program tool other
	recording <<-END
		event cycles
		program app
		samples 0 0 1000 900 10 first brief main
		samples 0 1 1000 100 510 second busy main
		samples 0 0 3000 100 100 0 late busy main
		samples 0 1 3000 100 100 0 busy main
		program tool
		samples 0 2 3900 100 200 0 other
	END
}

@test "shares go by period, in the tables and the flame graph, and follow the zoom" {
	two_phases >a.data
	pebs report -o page.html a.data
	browse page.html 'const seeTables = (when) => {
			see(`symbols ${when}`, rows(".symbols"));
			see(`libraries ${when}`, rows(".libraries"));
			see(`frames ${when}`, widths());
			see(`total ${when}`, texts(".hot h2"));
		};
		seeTables("at first");
		drag(0.5, 1);
		seeTables("late");
		see("hint", texts(".hint"));
		type("[name=from]", 0);
		type("[name=to]", 0.0015);
		seeTables("early");
		click("nav button");
		seeTables("at last");
		click(".frames button", "busy");
		see("frames of busy", widths());
		click(".libraries td.name", "tool");
		see("symbols of tool", rows(".symbols"));
		see("region", ["", ".levels", ".code"].map((table) =>
			table ? rows(`.heat details:first-of-type ${table}`) : texts(".band b")).join(";"))'
	local when
	for when in 'at first' 'at last'; do
		saw "symbols $when: 61.00% 200 busy app 5.0|20.00% 100 other tool|10.00% 100 late app|9.00% 900 brief app 5.0"
		saw "libraries $when: 80.00% 1,200 app 5.0|20.00% 100 tool"
		saw "frames $when: all 100|app 80|brief 9|busy 71|late 10|main 80|other 20|tool 20"
		saw "total $when: cycles 1,300 samples, with a summed period of 100,000"
	done
	saw 'symbols late: 50.00% 100 other tool|25.00% 100 busy app 5.0|25.00% 100 late app'
	saw 'frames late: all 100|app 50|busy 50|late 25|main 50|other 50|tool 50'
	saw 'total late: cycles 300 samples in this span of time'
	saw 'symbols early: 85.00% 100 busy app 5.0|15.00% 900 brief app 5.0'
	saw 'libraries early: 100.00% 1,000 app 5.0'
	saw 'frames of busy: all 100|app 100|busy 100|late 14|main 100'
	saw 'symbols of tool: 20.00% 100 other tool'
	saw 'region: second|first;L1 hit 100.00% 100 5.0 5 5 5;100.00% 100 busy app 5.0'
	pebs report -o - --time "$(sed -n 's/^hint: .*--time //p' seen)" a.data | grep -q '>300 samples'
}

@test "a band is named by its allocation site and type, and leads to its fields and code" {
	needs_perf_events
	cat >book.c <<-END
		#include <stdlib.h>
		struct order { long id, price; } *bids;
		void fill(void) { for (int i = 0; i < 65536; i++) bids[i].price = i; }
		int main(void) { bids = malloc(65536 * sizeof(*bids)); fill(); }
	END
	cc -g -o book book.c
	dumper --source perf --heap -e page-faults:u -c 1 -o book.data -- ./book
	pebs report -o page.html book.data
	tr -d '\n' <page.html | sed 's/<details>/\n/g' | grep '^<summary[^/]*<b>main ' >band
	grep -qE '<b>main book.c:4</b>[^b]*<code>order</code>' band
	grep -q 'class="fields".*class="name">order\.price<' band
	grep -q 'class="code".*class="name">fill<' band
}

@test "a search finds any of 30,000 functions, and a long name keeps its end" {
	local long
	long=start_$(printf 'middle%.0s' {1..1000})_end

	# shellcheck disable=SC2046 # one word for each function
	program app "$long" $(seq -f 'function_%.0f' 30000)
	{
		printf '%s\n' 'event cycles' 'program app' "samples 0 0 1 500 1 0 $long"
		seq 30000 | awk '{ print "samples 0 0", $1, 1 + ($1 < 200), "1 0 function_" $1 }'
	} | recording | pebs report -o page.html -
	(($(stat -c %s page.html) < 5000000))
	WIDTH=390 browse page.html 'const scroller = find(".symbols")[0].parentElement;
		const end = find(".symbols .short :last-child")[0];
		see("end in view", [textOf(end).slice(-4), end.getBoundingClientRect().right < 390]);
		scroller.scrollTop = 1000;
		see("scrolled", scroller.scrollTop);
		click(".symbols th.name button");
		see("sorted", [scroller.scrollTop, textOf(find(".symbols td.name")[99])]);
		type("[type=search]", "FUNCTION_29999");
		see("found", [rows(".symbols"), texts(".symbols td.name"), textOf(find(".hot .found")[0])])'
	grep -qE '^symbols: start_[a-z]+…[a-z]+_end\|function_1\|' seen
	saw 'end in view: _end,true'
	saw 'scrolled: 1000'
	saw 'sorted: 0,function_100'
	saw 'found: 0.00% 1 function_29999 app,function_29999,Found 1 of 30,001 symbols, with 0.00% together.'
	saw 'names out of view: 0'
	saw 'overflow: false'
}

@test "every event has its table and total, and its gaps are marked by CPU and time" {
	program app work
	{
		seq -f 'event e%.0f' 0 10
		echo program app
		seq 0 9 | awk '{ print "samples", $1, "0 1000", $1 + 1, "7 0 work" }'
		printf '%s\n' 'samples 0 1 1000 1000 7 0 work' 'samples 0 1 4000 1000 7 0 work' \
			'lost 3 1 4000 55' 'pause 2 5 2000 3000'
	} | recording >a.data
	pebs report -o later.html --time 0.0045, a.data
	grep -q '<path class="lost" d="">' later.html
	run -1 grep -e 'class="paused" d=' -e 'Any CPU' later.html
	pebs report -o page.html a.data
	browse page.html 'see("events", texts(".hot .event"));
		see("counts", texts(".hot .total").replace(/ sample[^|]*/g, ""));
		see("tables", find(".hot .symbols").length);
		see("gaps", rows(".gaps"));
		see("marks", find(".lane path:not(.bars)").map((mark) => {
			const box = mark.getBBox(), columns = mark.parentNode.viewBox.baseVal.width;

			return [mark.closest(".lane").querySelector("b").textContent, mark.textContent,
				...[box.x, box.x + box.width].map((x) => (4 * x / columns).toFixed(1))];
		}).join("|"))'
	saw 'events: e0|e1|e2|e3|e4|e5|e6|e7|e8|e9|e10'
	saw 'counts: 2,001|2|3|4|5|6|7|8|9|10|0'
	saw 'tables: 10'
	saw 'gaps: e3 1 ring full 55 samples lost 3 ms|e2 5 throttled 1 pause, 1 ms 1 ms to 2 ms'
	saw 'marks: CPU 1,e3 lost samples: ring full,1.0,3.0|CPU 5,e2 paused: throttled,1.0,2.0'
}

@test "the warnings are on the page, even with -q, and a cut file's losses are unknown" {
	local whole=$ROOT/tests/fixtures/format-1/split3.data line

	head -c $(($(stat -c %s "$whole") / 2)) "$whole" >cut.data
	pebs report -o loud.html cut.data 2>said
	grep -qE 'cut|ends' said
	run -0 pebs report -q -o page.html cut.data
	[[ -z $output ]]
	while read -r line; do
		grep -qF -- "<li>${line#pebs report: }</li>" page.html
	done <said
	grep -q 'Lost</dt><dd>unknown' page.html
	grep -q 'The recording is incomplete' page.html
	pebs report -q -o - "$whole" | grep -q 'Lost</dt><dd>0<'
}

@test "filters apply, perf.data is the default, and several recordings make one side" {
	two_phases >perf.data
	pebs report -o page.html --dsos tool
	grep -q '>100 samples' page.html
	grep -q '<code>--dsos tool</code>.* 1,300 samples' page.html
	pebs report -o - -i perf.data -C 7 | grep -q 'No sample passes the filters'
	cp perf.data b.data
	cp perf.data c.data
	pebs report -o - --join perf.data -i b.data | grep -q '>2,600 samples'
	pebs report -o - perf.data b.data c.data | grep -q '>3,900 samples'
	pebs report -o page.html perf.data --against b.data c.data
	grep -q '<h1>perf.data against b.data and 1 more<' page.html
	[[ $(grep -o 'Samples</dt><dd>[0-9,]*' page.html | cut -d'>' -f3 | xargs) == '1,300 2,600' ]]
}

@test "-o replaces a page, but no recording" {
	local file

	two_phases >a.data
	cp "$ROOT"/tests/fixtures/format-1/split3.{data,txt,bin,bin.meta} .
	gzip -k split3.data
	cp split3.data misnamed.html
	for file in split3.* misnamed.html; do
		cp "$file" before
		fails_with 1 "$file is no web page" pebs report -o "$file" a.data
		cmp before "$file"
	done
	echo old >page.html
	touch empty
	for file in page.html empty empty; do
		pebs report -o "$file" a.data
		grep -q '>busy<' "$file"
	done
}

@test "samples that are dated by the batch are marked so" {
	needs_perf_events
	dumper --source perf -e cpu-clock:u -c 100000 -b -o s.bin -- split3 50ms
	pebs report -o - s.bin | grep -qE 'dated by the batch|carry no time'
	made-up-loads 100 1 1 1 x | pebs report -o page.html -
	run -1 grep 'dated by the batch' page.html
}

@test "a recording without samples gets a page that says so" {
	made-up-loads 0 1 1 1 idle >none.data
	pebs report -o page.html none.data
	grep -q 'The recording has no samples' page.html
}

@test "bad input gets one line, and leaves the files alone" {
	made-up-loads 10 1 1 1 x >a.data
	cp a.data b.data
	echo old >page.html
	fails_with 2 'name a recording' pebs report -o page.html
	fails_with 2 'name the page' pebs report a.data
	fails_with 2 'before it and one after' pebs report -o page.html a.data --against
	fails_with 2 'only one' pebs report -o page.html - -
	fails_with 1 'missing.*No such file' pebs report -o page.html missing
	fails_with 1 'missing.*No such file' pebs report -o page.html a.data missing
	fails_with 1 'also an input' pebs report -o ./b.data a.data b.data
	mkdir folder
	cp a.data folder/data
	fails_with 1 'also an input' pebs report -o folder/data folder
	fails_with 1 'also an input' pebs report --kallsyms page.html -o page.html a.data
	cp "$ROOT"/tests/fixtures/format-1/split3.bin* .
	gzip split3.bin
	fails_with 1 'also an input' pebs report -o split3.bin.meta split3.bin.gz
	fails_with 1 'No space left' pebs report -o /dev/full a.data
	fails_with 1 'nowhere/page.html: No such' pebs report -o nowhere/page.html a.data
	cmp a.data b.data
	[[ $(<page.html) == old ]]
}
