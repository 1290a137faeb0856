# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The interface for other modules, through tests/guest/modules/taker.c.
# machines: skylake/6.12
# shellcheck shell=bash source=support/tiering.sh
. "$TOP/tests/guest/support/tiering.sh"

TAKER=/sys/module/taker/parameters
CPU1=/sys/devices/system/cpu/cpu1/online
SHARE=16 THREADS=32

# Flushes, and leaves the consumer's totals in SEEN.
declare -gA SEEN=()
look() {
	local pair

	for pair in $(<$TAKER/report); do
		SEEN[${pair%=*}]=${pair#*=}
	done
	assert_eq "${SEEN[wrong]}" 0 "the samples and calls that make no sense"
}

# Starts a process. Once it gets a line, it makes a million loads and a few more.
prepare_loads() {
	coproc { read -r && exec "$BUSYBOX" taskset -c 0 split3 5; }
	LOADER=$COPROC_PID
}

make_loads() {
	echo >&"${COPROC[1]}"
	wait "$LOADER"
}

# assert_sampled CPU: a million loads there bring samples.
assert_sampled() {
	local before key=cpu$1

	look
	before=${SEEN[$key]}
	"$BUSYBOX" taskset -c "$1" split3 5
	look
	assert_ge $((${SEEN[$key]} - before)) 950 "the samples of CPU $1"
}

takes_every_sample() {
	hold_pmu "$1"
	prepare_loads
	tally_start
	load_test_module taker pid="$LOADER"
	assert_held "$1"
	fails_with 1 . "$BUSYBOX" rmmod simple_pebs
	write_file $TAKER/set_period 2003
	make_loads
	look
	tally_stop
	assert_eq "${SEEN[samples]} ${SEEN[drained]}" "${TALLY[records]} ${TALLY[records]}" "the samples"
	assert_eq "${SEEN[others]}" 0 "the samples of other processes"
	assert_eq "${SEEN[period]} ${SEEN[last_period]}" "2003 2003" "the period"
	assert_between "${SEEN[events]}" 990000 1300000 "the sum of the periods"
	assert_ge "${SEEN[translated]}" 490 "the physical addresses"
}

test_a_consumer_takes_every_sample_of_its_process() {
	takes_every_sample direct
}

test_a_consumer_takes_every_sample_of_its_process_beside_perf() {
	takes_every_sample shared
}

has_samples() {
	(($(<$TAKER/samples) >= $1))
}

test_samples_come_unasked_and_take_may_sleep_and_set_the_period() {
	hold_pmu direct
	load_test_module taker flags=$SHARE sleep_ms=1 next_period=503
	assert_held shared
	split3 1
	wait_until has_samples 190
	split3 1
	look
	assert_eq "${SEEN[last_period]}" 503 "the period"
}

test_closing_brings_the_last_samples() {
	hold_pmu direct
	tally_start
	load_test_module taker
	split3 1
	unload_test_module taker
	tally_stop
	assert_match "$(dmesg | grep 'taker: closed' | tail -n 1)" "with ${TALLY[records]} samples"
}

test_a_scope_may_be_a_cgroup_or_a_thread() {
	local group=/sys/fs/cgroup/taken

	hold_pmu direct
	mkdir $group
	defer rmdir $group
	load_test_module taker cgroup=/taken
	split3 1
	look
	assert_eq "${SEEN[samples]}" 0 "the samples outside the cgroup"
	(write_file $group/cgroup.procs 0 && exec split3 5)
	look
	assert_between "${SEEN[samples]}" 990 1300 "the samples inside"
	unload_test_module taker

	load_test_module taker pid=$BASHPID flags=$THREADS
	split3 5
	look
	assert_eq "${SEEN[others]}" 0 "the samples of the thread's children"
	assert_ge "${SEEN[samples]}" 1 "its own"
}

test_wrong_requests_are_refused_and_hold_nothing() {
	needs_cpus 2
	hold_pmu direct
	load_test_module taker cpu=1
	write_file $TAKER/try_wrong_requests 1 || fail "$(dmesg | grep taker:)"
	assert_sampled 1
	assert_eq "${SEEN[cpu0]}" 0 "the samples of a CPU that was not asked for"
	unload_test_module taker
	load_test_module taker cpu=0
}

has_any_from_cpu_1() {
	"$BUSYBOX" taskset -c 1 split3 1
	look
	((SEEN[cpu1]))
}

follows_hotplug() {
	needs_cpus 2
	hold_pmu "$1"
	set_file $CPU1 0
	load_test_module taker
	write_file $TAKER/set_period 997
	write_file $CPU1 1
	wait_until has_any_from_cpu_1
	write_file $CPU1 0
	write_file $TAKER/set_period 991
	look
	write_file $CPU1 1
	assert_sampled 1
	assert_eq "${SEEN[period]}" 991 "the longest period"
	write_file $CPU1 0
	unload_test_module taker
	unload_module
}

test_cpus_come_and_go() {
	follows_hotplug direct
}

test_cpus_come_and_go_beside_perf() {
	follows_hotplug shared
}

is_taking() {
	[[ $(<$TAKER/taking) == Y ]]
}

# The driver closes such a consumer a moment after its module has gone.
pmu_is_free() {
	"$BUSYBOX" insmod "$MODULE_DIR/taker.ko" "$@" 2>/dev/null
}

outlasts_careless_modules() {
	hold_pmu "$1"
	defer unload_test_module taker
	fails_with 125 . "$BUSYBOX" insmod "$MODULE_DIR/taker.ko" fail=1
	wait_until pmu_is_free forget=1 sleep_ms=100
	wait_until is_taking
	unload_test_module taker
	assert_match "$(dmesg | tail -n 3)" 'taker is unloading without simple_pebs_close'
	unload_module
}

test_a_module_that_leaves_without_closing_does_no_harm() {
	outlasts_careless_modules direct
}

test_a_module_that_leaves_without_closing_does_no_harm_beside_perf() {
	outlasts_careless_modules shared
}
