# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# CPUs with two core types, and lists of CPUs.
# machines: alderlake/6.12/cpus=4
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

needs_hybrid() {
	needs_model
	is_hybrid || skip "needs a hybrid CPU"
	small_cpu=$(($(nproc) - 1))
}

test_a_task_keeps_its_samples_as_it_moves() {
	needs_hybrid
	load_module
	pebs list >events
	assert_grep '^Precise events of .* Cove \(cpu_core\), CPUs 0' events
	assert_grep "^Precise events of .*mont \(cpu_atom\), CPUs .*$small_cpu" events
	dump -d -e mem-loads:u -c 1009 -- \
		sh -c "taskset -c 0 split3 5 && exec taskset -c $small_cpu split3 5"
	count_by cpu,level,sym
	assert_split3 990 '0 RAM hit '
	assert_split3 990 "$small_cpu RAM hit "
}

test_a_raw_code_can_name_its_core_type() {
	needs_hybrid
	dump -e cpu_atom/event=0xc2/u -c 10007 -- \
		sh -c "taskset -c 0 split3 5 && exec taskset -c $small_cpu split3 10"
	assert_grep 'leaves out CPUs 0.* \(cpu_core, .* Cove\)' log
	count_by cpu,sym
	assert_split3 1000 "$small_cpu "
	assert_eq "$(samples_in '0 .*')" 0 "the samples of the big core"
	fails_with 1 'none of the CPUs to sample' dumper -C 0 -e cpu_atom/event=0xc2/ -- true
}

test_intels_name_has_each_core_types_code() {
	needs_chip alderlake meteorlake lunarlake
	pebs stat -v -e br_inst_retired.near_taken,mem_uops_retired.all_loads -- true 2>attrs
	assert_grep 'cpu_core/br_inst_retired.near_taken/: .*config=0x20c4' attrs
	assert_grep 'cpu_atom/br_inst_retired.near_taken/: .*config=0xc0c4' attrs
	assert_grep 'cpu_atom/mem_uops_retired.all_loads/: .*config=0x81d0' attrs
	refute_grep 'cpu_core/mem_uops' attrs
}

test_a_list_of_cpus_may_have_holes() {
	needs_cpus 4
	# shellcheck disable=SC2016 # the command expands it
	dump -C 0,2-3 -e instructions:u -c 10007 -- \
		sh -c 'for cpu in 0 1 2 3; do taskset -c $cpu split3 5; done'
	count_by cpu,dso
	assert_eq "$(samples_in '1 .*')" 0 "the samples of CPU 1"
	for cpu in 0 2 3; do
		assert_near "$(samples_in "$cpu split3")" 500 1 "the samples of CPU $cpu"
	done
}
