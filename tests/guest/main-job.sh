# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The main job from end to end: insmod, dumper, histogram, toperf and perf.
# machines: skylake/6.12 skylake/5.10
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

test_bare_samples_give_the_known_profile() {
	local event=r1c2:upp

	on_model && [[ $CHIP == skylake ]] || event=instructions:u
	hide_kernel_symbols
	set_file $WATCHDOG 1
	load_module
	dumper -b -e $event -c 100003 -- split3 200 >s.bin 2>log
	read_summary
	[[ $PMU_MODE == shared ]] || assert_grep 'NMI watchdog is paused' log
	assert_eq "$(<$WATCHDOG)" 1 "the watchdog"
	assert_near "$SAMPLES" 2000 1 "the number of samples"
	assert_eq "$(stat -c %s s.bin)" $((8 * SAMPLES)) "the size"

	histogram s.bin "$SPLIT3" >table
	toperf s.bin "$SPLIT3" >perf.data
	perf report --stdio --sort sym >by_perf 2>warnings
	refute_grep . warnings
	assert_grep "of event '$event'" by_perf
	# Newer versions of perf script name no sample that follows its task's exit.
	perf script -F ip --show-task-events >lines
	assert_match "$(tail -n 1 lines)" PERF_RECORD_EXIT
	for file in table by_perf; do
		assert_grep '(59\.[5-9]|60\.[0-4]).*sixty' $file
		assert_grep '(29\.[5-9]|30\.[0-4]).*thirty' $file
		assert_grep '( 9\.[5-9]|10\.[0-4]).*ten' $file
	done

	unload_module
	perf record -q -B --no-bpf-event -o data -e ${event%:*}:upp -c 10007 -- split3 10
	count_by sym
	assert_split3 1000
}

test_text_goes_on_until_a_signal() {
	load_module
	dumper -c 10007 -e instructions:u >text 2>log &
	wait_until test -s text
	split3 5
	kill -TERM $!
	wait $!
	read_summary
	assert_ge "$SAMPLES" 499 "the number of samples"
	assert_eq "$(grep -Ec '^[0-9]+: [0-9a-f]+$' text)" "$SAMPLES" "the number of lines"
}

test_without_the_driver_perf_steps_in() {
	dumper -o data -c 10007 -- split3 10 2>log
	read_summary
	assert_grep 'sampling [a-z0-9]+:pp? through perf: the driver is not loaded' log
	count_by sym
	assert_near "$(samples_in sixty)" 600 5 sixty
}
