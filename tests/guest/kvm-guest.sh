# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# An Ice Lake as KVM shows it to a guest, as in the cloud.
# machines: icelake/6.1/kvm_guest=1
# shellcheck shell=bash source=support/capture.sh
. "$TOP/tests/guest/support/capture.sh"

prepare() {
	needs_chip icelake
	model_set kvm_guest=1
	hide_kernel_symbols
}

test_dumper_gets_samples() {
	needs_direct # Linux refuses this event where there are only basic records
	prepare
	dump -e r02c2:u -c 10007 -- split3 10
	count_by sym
	assert_split3 1000
}

test_the_original_protocol_gets_samples() {
	prepare
	set_file $WATCHDOG 0
	load_module period=1009
	device-legacy more_than_a_window
}
