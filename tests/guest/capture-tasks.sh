# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Which tasks a capture takes in, and what it calls them.
# machines: icelake/6.1
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

test_a_pid_takes_in_its_family_and_nobody_else() {
	local name

	mkfifo input
	family 5 <input >ready &
	exec 9>input
	wait_until test -s ready
	start_dumper data -p $! -e instructions:u -c 10007 9>&-
	split3 5 9>&-
	exec 9>&-
	wait "$DUMPER"
	count_by comm,sym
	for name in old_thread old_child new_thread new_child; do
		assert_near "$(samples_in "family $name")" 500 3 $name
	done
	assert_eq "$(samples_in 'family .*')" "$(samples_in '.*')" "the family's samples"
	refute_grep split3 data
}

test_short_lived_children_get_their_names() {
	dump -e instructions:u -c 1009 -- sh -c 'split3 1; split3 1 & split3 1; wait'
	count_by comm,sym
	assert_split3 2970 'split3 '
	count_by dso
	assert_eq "$(samples_in '\[unknown\]')" 0 "the samples without a file"
}

# shellcheck disable=SC2016 # the command expands it
test_pids_are_those_of_the_callers_namespace() {
	load_module
	unshare --pid --fork --mount-proc \
		dumper -o data -e instructions:u -c 10007 -- sh -c 'echo $$ >pid; exec split3 10'
	count_by pid,sym
	assert_le "$(<pid)" 9 "the pid in the namespace"
	assert_split3 1000 "$(<pid) "
}

# shellcheck disable=SC2016 # the command expands it
test_kernel_samples_name_the_kernel_and_its_modules() {
	dump -e instructions:k -c 503 -- sh -c 'for i in $(seq 300); do : </dev/simple-pebs; done'
	count_by dso,sym
	assert_ge "$(samples_in '\[kernel.kallsyms\] do_syscall_64')" 1 "the samples in the kernel"
	assert_ge "$(samples_in '\[simple_pebs\] [a-z_]+')" 1 "the samples in the module"
}

# timeout forks at once, so its child has started by the time that dumper follows.
test_a_setgid_program_and_its_child_get_their_names() {
	hide_kernel_symbols
	install -g 5 -m 2755 /usr/bin/timeout guarded
	dump -e instructions:u -c 10007 -- ./guarded 600 split3 1000ms
	count_by comm,sym
	assert_ge "$(samples_in 'split3 (sixty|thirty|ten)')" $((SAMPLES * 8 / 10)) "the named samples"
	assert_eq "$(samples_in 'guarded (sixty|thirty|ten)')" 0 "the samples under the parent's name"
}

test_a_delay_leaves_out_the_start() {
	hide_kernel_symbols
	dump -D 600000 -e instructions:u -c 10007 -- split3 5
	assert_eq "$SAMPLES" 0 "the samples within the delay"
	dump -D 1 -e instructions:u -c 10007 -- sh -c 'sleep 2; split3 10'
	count_by sym
	assert_split3 1000
}

test_a_series_of_bare_files_has_every_sample_with_its_name() {
	local file named=0

	hide_kernel_symbols
	dump -b --switch-output=1B -e instructions:u -c 10007 -- \
		sh -c 'split3 5; until grep -q wrote log; do sleep 0.2; done; split3 5'
	for file in data.*[0-9]; do
		count_by sym "$file" 2>/dev/null
		named=$((named + $(samples_in 'sixty|thirty|ten')))
	done
	assert_near $named 1000 1 "the named samples"
	assert_eq "$(cat data.*[0-9] | wc -c)" $((8 * SAMPLES)) "the size of all files"
}

test_pebs_record_takes_perf_for_what_the_driver_lacks() {
	hide_kernel_symbols
	load_module
	pebs record -e instructions:u -c 10007 split3 5 2>log
	assert_grep 'source driver$' log
	pebs record -e cpu-clock:u -F 200 split3 5 2>log
	assert_grep 'source perf$' log
	dump --call-graph fp -e instructions:u -c 100k -- split3 5
	assert_match "$SUMMARY" 'source perf$'
}
