#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Each export is read by the tool that it is for. "make check-consumers" installs those.

load ../cli/common
load ../cli/symbol

# Any of these characters might break a format.
NAME='"busy<a, b>; x'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	has_perf_events || return 0
	build stacks stacks.c -g -fno-omit-frame-pointer
	objcopy --redefine-sym "often=$NAME" stacks
	perf record -q -N --no-bpf-event -g --user-callchains -F 5000 -e cpu-clock:u ./stacks
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
	cp "$BATS_FILE_TMPDIR/perf.data" .
}

# children_of FUNCTION COLUMN
children_of() {
	histogram -q --children --format json | jq -r --arg name "$1" ".rows[] | select(.sym == \$name) | .$2"
}

# speedscope_shows FILE: the text of its table of functions, a cell to a line.
speedscope_shows() {
	local page=$ROOT/build/consumers/node_modules/speedscope/dist/release/index.html
	local options=(--headless --disable-gpu --no-first-run --disable-background-networking
		--disable-component-update --virtual-time-budget=20000 "--window-size=1200,900")

	[[ $EUID != 0 ]] || options+=(--no-sandbox)
	# As speedscope's own command hands a file over.
	echo "speedscope.loadFileFromBase64('$1', '$(base64 -w0 "$1")')" >profile.js
	timeout 200 chromium "${options[@]}" --user-data-dir="$PWD/profile" --dump-dom \
		"file://$page#view=sandwich&localProfilePath=$PWD/profile.js" 2>chromium.log |
		sed 's/<[^>]*>/\n/g' | grep .
}

@test "flamegraph.pl draws folded stacks" {
	pebs export | perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl >flames.svg 2>warnings
	[[ ! -s warnings ]]
	tr -d , <flames.svg | grep -F "<title>main ($(children_of main children_period) samples"
	# It makes parentheses of angle brackets.
	grep -E '<title>&quot;busy(\(|&lt;)a, b(\)|&gt;): x \(' flames.svg
}

@test "speedscope reads folded stacks, pprof and the lines of samples" {
	pebs export >stacks.folded
	pebs export --format pprof -o stacks.pb.gz
	samples perf.data >stacks.txt
	for file in stacks.folded stacks.pb.gz stacks.txt; do
		speedscope_shows $file >shown
		grep -x main shown
		grep -x descend shown
		# Of a pprof location it shows only the function that is not inlined.
		[[ $file == *.gz ]] || grep -x inner shown
	done
}

@test "go tool pprof has our totals, lines and inlined functions" {
	pebs export --format pprof -o stacks.pb.gz
	go tool pprof -top -nodefraction=0 -unit=ns stacks.pb.gz >top
	cat top
	grep -E " $(children_of descend children_period)ns +[0-9.]+% +descend$" top
	grep -F "$NAME" top
	grep -E ' inner \(inline\)$' top
	go tool pprof -top -sample_index=samples -tagfocus=comm=stacks stacks.pb.gz |
		grep -E " $(children_of main children_samples) +[0-9.]+% +main$"
	go tool pprof -top -lines stacks.pb.gz | grep -F 'inner stacks.c:14'
}

@test "pandas and NumPy read the same samples" {
	samples --format tsv -F +srcline perf.data >rows.tsv
	samples --format json -F +srcline perf.data >rows.json
	samples --format npy -o rows.npy perf.data
	/usr/bin/python3 - "$NAME" "$(histogram --format json | jq .period)" <<-'END'
		import sys, numpy, pandas
		tsv = pandas.read_csv("rows.tsv", sep="\t")
		json = pandas.read_json("rows.json", convert_dates=False)
		array = numpy.load("rows.npy", mmap_mode="r")
		assert list(tsv.columns) == list(json.columns)
		assert tsv.period.sum() == int(sys.argv[2])
		for name in "pid", "tid", "time", "period":
		    assert list(tsv[name]) == list(json[name]) == list(array[name]), name
		assert [int(ip, 16) for ip in tsv.ip] == list(array["ip"])
		assert list(tsv.sym) == list(json.sym) and list(tsv.srcline) == list(json.srcline)
		assert any(sys.argv[1] in stack for stack in json.callchain)
	END
}

@test "llvm-profgen makes a profile of the driver's branch records, and clang takes it" {
	local program=$ROOT/build/consumers/stacks

	clang -O1 -g -o "$program" "$SOURCES/stacks.c" -Wno-unknown-attributes
	"$ROOT/tests/machine/run" --chip icelake --out . -- sh -c \
		"insmod \$MODULE && dumper --source driver -e branches:u -j any,u -o branches.data -- $program"
	PATH=$(llvm-config --bindir):$PATH llvm-profgen --binary="$program" --perfdata=branches.data \
		--format=text --output=stacks.prof
	cat stacks.prof
	[[ $(head -1 stacks.prof) == busy:[1-9]* ]]
	grep -E '^ +[0-9.]+: inner:[1-9]' stacks.prof
	clang -O2 -g -Werror -fprofile-sample-use=stacks.prof -S -emit-llvm -o - "$SOURCES/stacks.c" \
		-Wno-unknown-attributes | grep branch_weights
}
