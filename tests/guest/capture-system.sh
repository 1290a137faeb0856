# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# dumper beside perf, other dumpers, signals, hotplug and a slow or failing output.
# machines: skylake/6.12
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

needs_watchdog() {
	hide_kernel_symbols
	set_file $WATCHDOG 1
	load_module
}

watchdog_is_back() {
	[[ $(<$WATCHDOG) == 1 ]]
}

test_perf_that_came_first_is_named() {
	needs_watchdog
	fails_with 1 'PMU is in use by perf' pebs stat -o counts -e cycles -- dumper --no-share -- true
	wait_until watchdog_is_back
	watchdog_runs
}

test_two_dumpers_and_perf_meanwhile() {
	local first

	needs_direct
	needs_cpus 2
	needs_watchdog
	start_dumper first -C 0 -e instructions:u -c 10007
	first=$DUMPER
	fails_with 1 'another capture is sampling CPU 0' dumper -- true
	start_dumper second -C 1 -e instructions:u -c 10007
	perf stat -e cycles -- true 2>perf.log || true
	assert_grep 'busy|not counted|not supported' perf.log
	taskset -c 0 split3 10
	stop_dumper first "$first"
	assert_eq "$(<$WATCHDOG)" 0 "the watchdog while one is left"
	taskset -c 1 split3 10
	stop_dumper second
	watchdog_runs
	count_by sym first
	assert_split3 1000
	count_by sym second
	assert_split3 1000
}

has_all_samples() {
	count_by sym 2>/dev/null
	(($(samples_in sixty) >= 594))
}

# The pipe shows that nothing keeps dumper's files open after it.
test_sigkill_leaves_a_readable_file_and_the_watchdog_on() {
	needs_watchdog
	setsid sh -c 'echo $$ >pid; exec dumper -o data -e instructions:u -c 10007' 2>&1 | cat &
	wait_until test -s data
	split3 10
	wait_until has_all_samples
	sleep 0.5
	kill -KILL -- "-$(<pid)"
	wait
	wait_until watchdog_is_back
	watchdog_runs
	unload_module
	perf script -i data -F ip,sym >lines
	assert_near "$(grep -cw sixty lines)" 600 1 sixty
}

test_the_watchdog_comes_back_after_a_whole_cgroup_is_killed() {
	local cgroup=/sys/fs/cgroup/pebs-test

	[[ -e /sys/fs/cgroup/cgroup.controllers ]] || skip "needs version 2 of cgroups"
	needs_watchdog
	mkdir $cgroup
	defer wait_until rmdir $cgroup
	(
		write_file $cgroup/cgroup.procs $BASHPID
		exec dumper -o data -e instructions:u
	) &
	wait_until test -s data
	write_file $cgroup/cgroup.kill 1
	wait
	wait_until watchdog_is_back
	watchdog_runs
}

test_names_survive_hotplug_and_suspend() {
	local online=/sys/devices/system/cpu/cpu1/online

	needs_model
	needs_cpus 2
	cp "$SPLIT3" replugged
	cp "$SPLIT3" resumed
	defer write_file $online 1
	prepare_suspend
	start_dumper data -e instructions:u -c 10007

	write_file $online 0
	write_file $online 1
	await_rounds
	taskset -c 1 ./replugged 10
	write_file /sys/power/state mem
	await_rounds
	taskset -c 1 ./resumed 10
	stop_dumper data
	assert_match "$SUMMARY" 'paused [0-9.]+ s'
	assert_grep 'CPU 1 has come online, and its first maps went unseen' data.log
	assert_grep 'map_gaps=2' data
	count_by cpu,dso,sym
	assert_split3 1000 '1 replugged '
	assert_split3 1000 '1 resumed '
}

count_events() {
	find "/proc/$DUMPER/fd" -lname '*perf_event*' 2>/dev/null | wc -l
}

has_events() {
	(($(count_events) == $1))
}

test_perf_as_the_source_survives_hotplug() {
	local online=/sys/devices/system/cpu/cpu1/online open

	needs_model
	needs_cpus 2
	defer write_file $online 1
	start_dumper data --source perf -e instructions:u -e stores:u -c 10007
	open=$(count_events)
	write_file $online 0
	wait_until grep -q 'CPU 1 went offline' data.log
	wait_until has_events $((open - open / $(nproc --all)))
	write_file $online 1
	wait_until has_events "$open"
	await_rounds
	stay_on 1
	split3 10
	stop_dumper data
	count_by cpu,event,sym
	assert_split3 1000 '1 instructions:u '
	assert_eq "$(grep -c 'went offline' data.log)" 1 "the number of times that it went offline"
}

# Each round reads the list of online CPUs, among a few other files.
await_rounds() {
	local _ reads

	read -r _ reads < <(grep syscr "/proc/$DUMPER/io")
	wait_until has_read $((reads + 16))
}

has_read() {
	local _ reads

	read -r _ reads < <(grep syscr "/proc/$DUMPER/io")
	((reads >= $1))
}

test_a_stalled_reader_loses_nothing_silently() {
	needs_model
	hide_kernel_symbols
	tally_start
	start_dumper data -m 4 -e instructions:u -c 1009
	kill -STOP "$DUMPER"
	split3 5
	kill -CONT "$DUMPER"
	stop_dumper data
	tally_stop
	assert_ge "$LOST" 4000 "the losses"
	assert_match "$SUMMARY" "$LOST lost \($LOST ring full\)"
	assert_eq $((SAMPLES + LOST)) "${TALLY[records]}" "samples and losses"
	perf report -i data --stdio --sort cpu >table 2>/dev/null
	assert_grep "^# Total Lost Samples: $LOST$" table
}

test_a_full_hardware_buffer_is_reported() {
	needs_model
	dump -e instructions:u -c 1009 -- sh -c \
		'tally --set hold_pmi=1; split3 5; tally --set hold_pmi=0'
	assert_match "$SUMMARY" '([0-9]+) missed \(hardware buffer full [0-9]+ times?\)'
	assert_ge $((SAMPLES + BASH_REMATCH[1])) 4950 "samples taken and missed"
}

test_the_budget_pauses_and_says_so() {
	needs_model
	set_file /proc/sys/kernel/perf_cpu_time_max_percent 1
	# perf lowers this to match, if it gets an interrupt.
	defer write_file /proc/sys/kernel/perf_event_max_sample_rate "$(</proc/sys/kernel/perf_event_max_sample_rate)"
	dump -I -e instructions:u -c 128 -- split3 5
	assert_match "$SUMMARY" 'paused [0-9.]+ s \(over budget [0-9]+ times?\)'
	assert_grep 'throttles=[1-9]' data
	dump --budget 0 -I -e instructions:u -c 128 -- split3 1
	assert_ge "$SAMPLES" 7751 "the samples without a budget"
}

test_a_full_disk_or_a_closed_pipe_ends_the_capture() {
	local status=0

	needs_watchdog
	mkdir small
	mount -t tmpfs -o size=64k tmpfs small
	defer umount small
	dumper -o small/data -e instructions:u -c 1009 -- split3 100000 2>log || status=$?
	assert_eq $status 1 "the status"
	assert_grep 'small/data: No space left on device' log
	count_by sym small/data 2>/dev/null
	assert_ge "$(samples_in sixty)" 500 "the samples that were written"

	dumper -b -e instructions:u -c 1009 -- split3 100000 2>log | head -c 8 >one
	assert_eq "${PIPESTATUS[0]}" 1 "the status"
	assert_grep 'Broken pipe' log
	watchdog_runs
}

test_it_takes_cap_perfmon_and_no_more() {
	load_module
	fails_with 1 'needs CAP_PERFMON: run as root' as_user -all dumper -- true
	set_file $WATCHDOG 0
	if on_model; then
		set_file $PARANOID 3
		fails_with 1 'perf_event_paranoid=2' as_user +perfmon dumper -- true
	fi
	set_file $PARANOID 2
	cp "$SPLIT3" . # the checkout may be private
	as_user +perfmon dumper -e instructions:u -c 10007 -- ./split3 10 >text 2>log || fail "$(<log)"
	read_summary
	assert_near "$SAMPLES" 1010 2 "the number of samples"
}

# shellcheck disable=SC2016 # the inner shell expands it
beside_module() {
	unshare --mount sh -c 'mount -t tmpfs none /sys/module && mkdir -p "/sys/module/${1%/*}" &&
		echo Y >"/sys/module/$1" && exec dumper -- true' sh "$1"
}

test_hypervisors_that_the_driver_cannot_watch_are_refused() {
	load_module
	fails_with 1 "'rmmod vboxdrv' first" beside_module vboxdrv/refcnt
	fails_with 1 'enable_mediated_pmu=0' beside_module kvm_intel/parameters/enable_mediated_pmu
}
