# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of dumper share.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the tests

WATCHDOG=/proc/sys/kernel/nmi_watchdog
PARANOID=/proc/sys/kernel/perf_event_paranoid
SPLIT3=$TOP/build/tests/bin/split3

# read_summary [LOG]: sets SAMPLES, LOST and SUMMARY from dumper's last line.
read_summary() {
	local line

	while read -r line; do SUMMARY=$line; done <"${1:-log}"
	assert_match "$SUMMARY" '^dumper: ([0-9]+) samples, ([0-9]+) lost.*, source (driver|perf)$'
	SAMPLES=${BASH_REMATCH[1]} LOST=${BASH_REMATCH[2]}
}

# dump OPTION...: records to "data". The command's output goes to "out", and dumper's to "log".
dump() {
	load_module
	dumper -o data "$@" >out 2>log || fail "dumper $*: status $?: $(<log)"
	read_summary
}

# start_dumper FILE OPTION...: returns once it samples, with its pid in DUMPER.
start_dumper() {
	load_module
	dumper -o "$@" 2>"$1.log" &
	DUMPER=$!
	wait_until has_started "$1"
}

has_started() {
	[[ -d /proc/$DUMPER ]] || fail "dumper has ended: $(<"$1.log")"
	[[ -s $1 ]]
}

# stop_dumper FILE [PID]
stop_dumper() {
	kill -INT "${2:-$DUMPER}"
	wait "${2:-$DUMPER}" || fail "dumper: status $?: $(<"$1.log")"
	read_summary "$1.log"
}

# stay_on CPU: with all that the test starts from now on. perf drains a whole CPU's records at a
# task's last switch, and gives them pid -1 if a parent on another CPU has reaped it by then.
stay_on() {
	local test=$BASHPID

	taskset -pc "$1" "$test" >/dev/null
}

# count_by KEYS [FILE]: reads a histogram for samples_in.
count_by() {
	mapfile -t ROWS < <(histogram --format tsv --by "$1" "${2:-data}")
	ROW_KEYS=${1//[^,]/},
	[[ ${ROWS[0]} == *samples* ]] || fail "histogram --by $1 failed"
}

# samples_in REGEX: sums the rows whose keys, with spaces between them, match as a whole.
samples_in() {
	local row columns sum=0

	for row in "${ROWS[@]:1}"; do
		IFS=$'\t' read -ra columns <<<"$row"
		[[ ! ${columns[*]:0:${#ROW_KEYS}} =~ ^($1)$ ]] || sum=$((sum + columns[${#ROW_KEYS}]))
	done
	echo "$sum"
}

# assert_split3 SAMPLES [PREFIX]: the last histogram, whose last key is sym, shows 60/30/10, each
# within one point.
assert_split3() {
	local share

	for share in sixty=60 thirty=30 ten=10; do
		assert_between "$(samples_in "${2:-}${share%=*}")" $(($1 * (${share#*=} - 1) / 100)) \
			$(($1 * (${share#*=} + 1) / 100)) "${2:-}${share%=*}"
	done
}

# Loads what the workload landmarks printed into AT, as numbers.
declare -gA AT=()
read_landmarks() {
	local name address

	while IFS='=' read -r name address; do
		AT[$name]=$((address))
	done <out
}

is_hybrid() {
	[[ -d /sys/devices/cpu_atom || " alderlake meteorlake lunarlake pantherlake " == *" $CHIP "* ]]
}

# The watchdog is on, and holds the PMU as only a running one does.
watchdog_runs() {
	assert_eq "$(<$WATCHDOG)" 1 "the watchdog"
	set_file $PARANOID 2
	fails_with 1 'NMI watchdog' as_user +perfmon dumper --no-share -- true
}

# as_user +CAPABILITY|-all COMMAND...
as_user() {
	setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps "$1" --ambient-caps "$1" "${@:2}"
}
