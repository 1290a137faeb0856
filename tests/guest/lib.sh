# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests in this folder can use; tests/guest/run loads it for them.
# shellcheck shell=bash

fail() {
	local frame=1

	while [[ ${BASH_SOURCE[frame]} == "${BASH_SOURCE[0]}" ]]; do
		frame=$((frame + 1))
	done
	echo "${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}: $*" >&2
	exit 1
}

# skip REASON
skip() {
	echo "skip: $*" >&2
	exit 77
}

# defer COMMAND...: runs the command when the test ends, however it ends; the last comes first.
deferred=()
defer() {
	deferred=("${*@Q}" "${deferred[@]}")
}

run_deferred() {
	local status=$? command

	for command in "${deferred[@]}"; do
		eval "$command" >/dev/null || status=1
	done
	exit "$status"
}

# set_file FILE VALUE: writes a sysctl or a sysfs file for the length of the test.
set_file() {
	defer write_file "$1" "$(<"$1")"
	write_file "$1" "$2"
}

write_file() {
	echo "$2" >"$1"
}

# wait_until COMMAND...: tries the command until it succeeds, for at most a minute.
wait_until() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || fail "waited in vain for: $*"
		sleep 0.1
	done
}

# hide_kernel_symbols: for the length of the test. perf reads them several times even to record
# user code, which takes seconds in the emulated machine.
hide_kernel_symbols() {
	on_model || return 0
	"$BUSYBOX" mount --bind /dev/null /proc/kallsyms
	defer "$BUSYBOX" umount -l /proc/kallsyms
}

# Assertions. The last argument, WHAT, is optional and names the value in the message.

# assert_eq ACTUAL EXPECTED WHAT
assert_eq() {
	[[ $1 == "$2" ]] || fail "${3:-value} is '$1', not '$2'"
}

# assert_between ACTUAL LOW HIGH WHAT: whole numbers, both ends included.
assert_between() {
	[[ $1 =~ ^-?[0-9]+$ ]] || fail "${4:-value} is '$1', not a whole number"
	(($1 >= $2 && $1 <= $3)) || fail "${4:-value} is $1, not between $2 and $3"
}

# assert_ge ACTUAL LOW WHAT
assert_ge() {
	assert_between "$1" "$2" $((1 << 62)) "${3:-}"
}

# assert_le ACTUAL HIGH WHAT
assert_le() {
	assert_between "$1" $((-1 << 62)) "$2" "${3:-}"
}

# assert_near ACTUAL EXPECTED PERCENT WHAT: whole numbers.
assert_near() {
	local slack=$((($2) * $3 / 100))

	assert_between "$1" $(($2 - slack)) $(($2 + slack)) "${4:-}"
}

# assert_match TEXT REGEX
assert_match() {
	[[ $1 =~ $2 ]] || fail "'$1' does not match '$2'"
}

# assert_grep REGEX FILE
assert_grep() {
	grep -aEq -- "$1" "$2" || fail "$2 lacks '$1':"$'\n'"$(head -n 20 "$2")"
}

# refute_grep REGEX FILE
refute_grep() {
	[[ -r $2 ]] || fail "$2 cannot be read"
	! grep -aE -m5 -- "$1" "$2" || fail "$2 has '$1'"
}

# fails_with STATUS REGEX COMMAND...: the command exits with STATUS after one line on standard
# error, which matches.
fails_with() {
	local expected=$1 pattern=$2 status=0 errors

	shift 2
	errors=$("$@" 2>&1 >/dev/null) || status=$?
	[[ $status == "$expected" && $errors != *$'\n'* && $errors =~ $pattern ]] ||
		fail "$*: expected status $expected and one line like '$pattern', got $status: $errors"
}

# The module. Each test starts without it, and the runner unloads it afterwards.
# The emulated machine sets BUSYBOX, whose commands start several times faster there.

# shellcheck disable=SC2120 # the arguments are the module's parameters
load_module() {
	[[ -d /sys/module/simple_pebs ]] || ${BUSYBOX:-} insmod "$MODULE" "$@"
}

unload_module() {
	[[ ! -d /sys/module/simple_pebs ]] || ${BUSYBOX:-} rmmod simple_pebs
}

# With PMU_MODE=shared, dumper and the device's own tests share the PMU unless they say otherwise.
needs_direct() {
	[[ $PMU_MODE == direct ]] || skip "needs the PMU to itself"
}

# load_test_module NAME [PARAMETER...]: loads tests/guest/modules/NAME.c for the test's length.
load_test_module() {
	${BUSYBOX:-} insmod "$MODULE_DIR/$1.ko" "${@:2}"
	defer unload_test_module "${1//-/_}"
}

unload_test_module() {
	[[ ! -d /sys/module/$1 ]] || ${BUSYBOX:-} rmmod "$1"
}

# The PMU model. tests/machine/model/control.h lists its tallies and knobs.

on_model() {
	[[ ${CHIP:-} ]]
}

needs_model() {
	on_model || skip "needs the emulated PMU"
}

# needs_chip NAME...
needs_chip() {
	[[ " $* " == *" ${CHIP:-none} "* ]] || skip "needs an emulated $*"
}

needs_two_nodes() {
	[[ -d /sys/devices/system/node/node1 ]] || skip "needs two NUMA nodes"
}

needs_cpus() {
	(($(nproc) >= $1)) || skip "needs $1 CPUs"
}

# tally COMMAND...: runs a command or function, and leaves what the model saw meanwhile in TALLY,
# as in ${TALLY[records]}. For work in the background, use tally_start and tally_stop.
declare -gA TALLY=()
tally() {
	tally_start
	"$@"
	tally_stop
}

tally_start() {
	needs_model
	tally_before=$(command tally)
}

tally_stop() {
	local pair

	for pair in $(command tally); do
		TALLY[${pair%=*}]=${pair#*=}
	done
	for pair in $tally_before; do
		TALLY[${pair%=*}]=$((TALLY[${pair%=*}] - ${pair#*=}))
	done
}

# model_set KNOB=VALUE...: turns knobs of the model for the length of the test.
model_set() {
	local previous

	needs_model
	previous=$(command tally --set "$@")
	# shellcheck disable=SC2086 # a list of words
	defer command tally --set $previous
}

# For poke-msr.
allow_msr_writes() {
	[[ -e /dev/cpu/0/msr ]] || insmod "$KERNEL_DIR"/modules/kernel/arch/x86/kernel/msr.ko*
	write_file /sys/module/msr/parameters/allow_writes on
}

# After this, "echo mem >/sys/power/state" goes through every step of a suspend, has the model
# wipe the PMU, and comes straight back.
prepare_suspend() {
	model_set suspend=1
	load_test_module stay-awake
	set_file /sys/module/suspend/parameters/pm_test_delay 0
	defer write_file /sys/power/pm_test none
	write_file /sys/power/pm_test core
}
