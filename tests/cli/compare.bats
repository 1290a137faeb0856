# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# pebs compare on recordings with planted profiles.

load common
load report

BASE=0x10000000

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	SPLIT3=$ROOT/build/tests/bin/split3
	ELF=$SPLIT3@$BASE
}

# plant FILE SIXTY THIRTY TEN: a bare file with so many samples in each of split3's functions.
plant() {
	local file=$1 name address bytes shift

	shift
	for name in sixty thirty ten; do
		address=$((BASE + 0x$(nm "$SPLIT3" | awk -v name=$name '$3 == name { print $1 }')))
		bytes=
		for shift in 0 8 16 24 32 40 48 56; do
			bytes+=$(printf '\\x%02x' $((address >> shift & 255)))
		done
		# shellcheck disable=SC2046,SC2059 # the format repeats for each word
		printf "$bytes%.0s" $(seq "$1")
		shift
	done >"$file"
}

@test "profiles within noise of each other AGREE" {
	plant a 1200 600 200
	plant b 1180 630 190
	run -0 pebs compare a b "$ELF"
	[[ $output =~ samples\ +2000\ +2000 ]]
	[[ $output =~ 60\.00%\ +59\.00%\ +-1\.00\ +[0-9.]+\ +sixty ]]
	[[ ${lines[-1]} == AGREE:* ]]
}

@test "a shift of 10 points at 2,000 samples is DIFFER, and names its functions" {
	plant a 1200 600 200
	plant b 1000 800 200
	run -1 pebs compare a b "$ELF"
	[[ ${lines[-1]} == DIFFER:*'sixty (-10.0 points)'* ]]
	[[ ${lines[-1]} == *'thirty (+10.0 points)'* && ${lines[-1]} != *ten* ]]
	run -0 pebs compare --tolerance 15 a b "$ELF"
}

@test "too few samples are INCONCLUSIVE" {
	plant a 60 30 10
	run -3 pebs compare a a "$ELF"
	[[ ${lines[-1]} == 'INCONCLUSIVE: too few samples (100 '* ]]
}

@test "JSON has the verdict, both sides and every symbol" {
	plant 'a"1' 1200 600 200
	plant b 1000 800 200
	run -1 --separate-stderr pebs compare 'a"1' b "$ELF" --format json
	jq -en 'input | .verdict == "DIFFER" and .plain == null and .sides[0].name == "a\"1" and
		[.sides[].samples] == [2000, 2000] and .symbols[1].difference == 10 and
		[.symbols[] | [.symbol, .differs]] ==
			[["sixty", true], ["thirty", true], ["ten", false]]' <<<"$output"
}

@test "a bare file, a perf.data and a pipe can be compared" {
	plant a 1200 600 200
	toperf -o a.data a "$ELF"
	run -0 pebs compare a a.data "$ELF"
	toperf -o - a "$ELF" | pebs compare - a.data
}

@test "perf's own recording is read, with its true sample count" {
	needs_perf_events
	perf record -q -B -e cpu-clock:u -c 100000 -o perf.data -- split3 50ms
	local samples name counts=()
	samples=$(perf script -F ip -i perf.data | wc -l)
	for name in sixty thirty ten; do
		counts+=("$(perf script -F ip,sym -i perf.data | grep -c " $name$")")
	done
	plant twin "${counts[@]}"
	run --separate-stderr pebs compare --format json perf.data twin "$ELF"
	[[ $status == [03] ]]
	jq -en --argjson n "$samples" --argjson sixty "${counts[0]}" 'input | .verdict != "DIFFER" and
		any(.symbols[]; .symbol == "sixty" and .samples == [$sixty, $sixty]) and
		.sides[0].samples == $n and .sides[0].samples_x_period == $n * 100000' <<<"$output"
}

# namesakes PROGRAM [CODE]: builds one with two static functions called work, after CODE.
namesakes() {
	echo "${2:-} static void work(void) {} void first(void) { work(); }" >first.c
	echo 'static void work(void) {} int main(void) { work(); }' >second.c
	cc -no-pie -Wl,--build-id -o "$1" first.c second.c
}

# plant_work FILE PROGRAM MAIN WORK WORK: a perf.data with so many samples in those functions.
plant_work() {
	local file=$1 program=$2 address

	shift 2
	for address in $(nm "$program" | awk '$3 ~ /^(main|work)$/ { print $3, $1 }' | sort | cut -d' ' -f2); do
		seq "$1" | sed "s/.*/0: $address/"
		shift
	done | toperf -o "$file" - "$program"
}

@test "functions of one name keep their own rows, in the comparison and on the page" {
	namesakes app
	plant_work a app 8190 360 1450
	plant_work b app 8190 1450 360
	run -1 --separate-stderr pebs compare --format json a b
	jq -en 'input | [.symbols[] | select(.symbol == "work") | .samples] | sort ==
		[[360, 1450], [1450, 360]]' <<<"$output"
	pebs report -o - a b | grep -q '<strong>DIFFER<'
	plant_work c app 0 600 400
	[[ $(pebs report -o - c | grep '"name">work<' | grep -oE '[0-9.]+%' | xargs) == '60.00% 40.00%' ]]
	plant_work d app 0 1000 0
	plant_work e app 0 0 1000
	run -1 pebs compare d e
}

@test "across builds, functions of one name are matched in order, or added up with a warning" {
	namesakes old
	namesakes new 'int more(int a) { return 3 * a; }'
	plant_work a old 8190 360 1450
	plant_work b new 8190 360 1450
	run -0 --separate-stderr pebs compare a b
	# shellcheck disable=SC2154 # bats sets it
	[[ $(grep -c ' work$' <<<"$output") == 2 && -z $stderr ]]
	plant_work b new 8190 1450 360
	run -1 pebs compare a b
	plant_work b new 8190 1810 0
	run -0 --separate-stderr pebs compare a b
	[[ $(grep -c ' work$' <<<"$output") == 1 && $stderr == *'added up for 1 name, such as work' ]]
}

@test "shares go by period, and uneven periods count as fewer samples" {
	program app brief busy
	printf '%s\n' 'event cycles' 'program app' 'samples 0 0 1 9000 100 0 brief' \
		'samples 0 0 1 1000 8100 0 busy' | recording >uneven
	printf '%s\n' 'event cycles' 'program app' 'samples 0 0 1 1000 900 0 brief' \
		'samples 0 0 1 9000 900 0 busy' | recording >even
	run -0 pebs compare --format json uneven even
	jq -en 'input | .sides[0].samples_x_period == 9000000 and (.symbols[0] | .symbol == "busy" and
		.samples == [1000, 9000] and .percent == [90, 90] and .file == "app" and
		.period == [8100000, 8100000])' <<<"$output"
	printf '%s\n' 'event cycles' 'program app' 'samples 0 0 1 9000 1 0 brief' \
		'samples 0 0 1 100 810000 0 busy' | recording >few
	run -3 pebs compare few few
	[[ ${lines[-1]} == *'(9100 on one side, worth 100 for their uneven periods)'* ]]
}

# events FILE NAME:WORK:REST...: a recording with so many samples of each event in two functions.
events() {
	printf '%s\n' "${@:2}" | awk -F: '
		{ print "event", $1; work[NR] = $2; rest[NR] = $3 }
		END {
			print "program app"
			for (i = 1; i <= NR; i++)
				printf "samples %d 0 1 %d %d 0 work\nsamples %d 0 1 %d %d 0 rest\n",
					i - 1, work[i], i, i - 1, rest[i], i
		}' | recording >"$1"
}

@test "each event is compared by itself, and a difference in events gets a warning" {
	program app work rest
	events both cycles:3000:1000 faults:10:10
	events idle faults:0:0 cycles:3000:1000
	run -0 --separate-stderr pebs compare --format json both idle
	[[ $stderr == *'events differ: only the first side has samples of faults'*'leaves out'* ]]
	jq -en 'input | [.symbols[] | [.symbol, .event, .percent]] == [
		["cycles: work", "cycles", [75, 75]], ["cycles: rest", "cycles", [25, 25]],
		["faults: rest", "faults", [50, 0]], ["faults: work", "faults", [50, 0]]]' <<<"$output"
	pebs report -q -o - both idle | grep -q 'Warning: the events differ: only the first'
	events many cycles:3000:1000 faults:2000:2000
	run -3 pebs compare many idle
	[[ ${lines[-1]} == *'too few samples of faults (0 on one side)'* ]]
	events moved faults:3000:1000 cycles:3000:1000
	run -1 pebs compare many moved
	[[ ${lines[-1]} == *'faults: work (+25.0 points)'* && ${lines[-1]} != *cycles* ]]
	events other instructions:3000:1000
	run -0 --separate-stderr pebs compare idle other
	[[ $stderr == *'the events differ: cycles against instructions' ]]
	run -0 --separate-stderr pebs compare -q idle other
	[[ -z $stderr ]]
}

@test "filters apply to both sides, and a side may have several recordings" {
	program app work rest
	events a cycles:3000:1000 faults:2000:2000
	events b cycles:3000:1000 faults:3000:1000
	cp b c
	run -1 pebs compare -i a b
	run -0 pebs compare -e cycles a -i b
	run -0 pebs compare --format json -S work a --against b c
	jq -en 'input | [.sides[] | .name, .samples] == ["a", 5000, "b and 1 more", 12000]' <<<"$output"
}

@test "without the driver, compare says so and runs nothing" {
	[[ ! -e /dev/simple-pebs ]] || skip "the driver is loaded"
	fails_with 1 'driver is not loaded' pebs compare -- touch ran
	[[ ! -e ran ]]
}

@test "compare names what is wrong" {
	plant a 6 3 1
	fails_with 2 'two files, or a command' pebs compare a
	fails_with 2 'two files, or a command' pebs compare --
	fails_with 2 'put --against' pebs compare a a a
	fails_with 2 'not both' pebs compare a a -- true
	fails_with 2 'need a command' pebs compare -r 2 a a
	fails_with 2 'need a command' pebs compare -a a a
	fails_with 2 'both sources' pebs compare --source perf -- true
	fails_with 2 'run again' pebs compare -p 1 -- true
	fails_with 2 'only one recording' pebs compare - -
	fails_with 1 'absent' pebs compare a absent "$ELF"
}

@test "the program may come before the recordings" {
	plant a.bin 6000 3000 1000
	pebs compare "$ELF" a.bin a.bin | grep '^AGREE'
	pebs report -o page.html "$ELF" a.bin
	grep -q '>sixty<' page.html
}
