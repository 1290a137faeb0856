# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Where the memory is: physical addresses and page sizes.
# machines: skylake/5.10 pantherlake/7.3
# shellcheck shell=bash
# shellcheck source=support/device.sh
. "$TOP/tests/guest/support/device.sh"

test_physical_addresses_are_those_of_pagemap() {
	on_device page-addresses small_pages
}

test_huge_pages_have_their_size() {
	[[ -e /proc/sys/vm/nr_hugepages ]] || skip "this kernel has no huge pages"
	set_file /proc/sys/vm/nr_hugepages $(($(</proc/sys/vm/nr_hugepages) + 2))
	on_device page-addresses huge_pages
}

test_samples_follow_pages_to_another_node() {
	on_device page-addresses moved_pages
}

test_a_page_that_has_gone_is_zero() {
	on_device page-addresses gone_pages
}

test_the_last_batch_before_exit_and_exec_has_its_pages() {
	on_device page-addresses last_batch
}

test_kernel_addresses_have_pages() {
	on_device page-addresses kernel_pages
}

test_physical_addresses_need_the_privilege_of_perf() {
	set_file /proc/sys/kernel/perf_event_paranoid 2
	on_device page-addresses privilege
}
