#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Tests of the module that end the emulated machine, and so are judged from outside it.

load common

# goes_down_without_pebs COMMANDS [MESSAGE]: they run a capture and take the machine down under it.
goes_down_without_pebs() {
	# shellcheck disable=SC2016 # for the guest's shell
	run "$ROOT/tests/machine/run" --kernel 6.1 --append loglevel=6 --out out -- bash -ec '
		echo 0 >/proc/sys/kernel/nmi_watchdog
		insmod "$MODULE"
		insmod "$MODULE_DIR/witness.ko"
		'"$1"' && exit 1'
	[[ $output == *"${2:-the machine stopped before the command ended}"* ]]
	grep -q 'witness: going down with PEBS off' out/console.log
}

@test "lockdown forbids registers, and a reboot stops sampling" {
	goes_down_without_pebs 'mount -t securityfs none /sys/kernel/security
		device-guards lockdown
		device-system reboot_machine'
}

@test "kexec stops sampling" {
	goes_down_without_pebs 'device-system kexec_machine'
	grep -q 'kexec_core: Starting new kernel' out/console.log
}

@test "an oops stops sampling before a crash kernel could start" {
	goes_down_without_pebs 'device-system oops' 'the kernel complained'
}
