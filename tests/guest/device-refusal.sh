# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# insmod on CPUs that the driver cannot use.
# machines: nopebs/6.1 icelake/6.1/format=9 ivybridge/6.1/signature=132823
# shellcheck shell=bash

test_insmod_fails_with_one_line_that_gives_the_reason() {
	local reason='record format is not supported .*record format 9'

	needs_model
	[[ $CHIP != nopebs ]] || reason='PEBS as unavailable|no 64-bit debug store'
	# That signature is 0x206d7, a Sandy Bridge.
	[[ $CHIP != ivybridge ]] || reason='microcode needs an update'
	fails_with 1 'No such device' insmod "$MODULE"
	dmesg | grep simple_pebs: | grep -v taint >log
	assert_eq "$(wc -l <log)" 1 "the number of log lines"
	assert_grep "cannot use PEBS on this CPU: .*($reason)" log
	[[ ! -e /dev/simple-pebs ]] || fail "the device is there"
}
