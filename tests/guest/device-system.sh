# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# A capture beside the rest of the system.
# machines: skylake/6.12 icelake/6.1 lunarlake/6.12 pantherlake/7.3 icelake/6.1/pmu=shared
# shellcheck shell=bash
# shellcheck source=support/device.sh
. "$TOP/tests/guest/support/device.sh"
# shellcheck source=support/kernels.sh
. "$TOP/tests/guest/support/kernels.sh"

test_perf_that_came_first_keeps_the_pmu() {
	needs_direct
	needs_linux_pebs
	on_device device-system perf_first
}

test_perf_cannot_disturb_a_capture() {
	needs_direct
	needs_linux_pebs
	on_device device-system perf_meanwhile
}

test_perf_cannot_lie_in_wait() {
	needs_direct
	needs_cpus 2
	on_device device-system perf_waits_on_another_cpu
}

test_each_cpu_has_one_capture() {
	on_device device-system one_capture_for_each_cpu
}

test_rmmod_is_refused_while_open_or_mapped() {
	on_device device-system unload_is_refused
}

test_sampling_goes_on_after_hotplug() {
	needs_cpus 2
	defer write_file /sys/devices/system/cpu/cpu1/online 1
	on_device device-system hotplug
}

# Linux 7.3 does not set PEBS_BASE again on the boot CPU after a suspend. So with Architectural
# PEBS, perf cannot sample there for the rest of this boot.
test_sampling_goes_on_after_suspend() {
	prepare_suspend
	on_device device-system suspend
}

test_pebs_is_off_while_a_guest_runs() {
	load_witness
	on_device device-system guest
}

test_kvm_may_load_during_a_capture() {
	[[ -f $MODULE_DIR/witness.ko ]] || skip "needs the test modules"
	defer unload_test_module witness
	on_device device-system kvm_comes_and_goes
}

test_other_nmis_are_left_to_their_owners() {
	load_witness
	on_device device-system other_nmis
}

test_a_counter_that_perf_zeroes_is_reloaded() {
	needs_direct
	on_device device-system rdpmc_for_all
}
