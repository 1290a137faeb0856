# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Which emulated chips each of the guest kernels knows.
# shellcheck shell=bash

# linux_drives_pebs KERNEL CHIP
linux_drives_pebs() {
	case $1/$2 in
	*/nopebs | [56].*/pantherlake | [56].*/clearwaterforest) false ;;
	5.10/sapphirerapids | 5.10/gracemont | 5.10/alderlake) false ;;
	5.10/meteorlake | 5.10/lunarlake | 5.10/graniterapids) false ;;
	6.1/meteorlake | 6.1/lunarlake | 6.1/graniterapids) false ;;
	esac
}

needs_linux_pebs() {
	local major minor _

	IFS=.- read -r major minor _ </proc/sys/kernel/osrelease
	linux_drives_pebs "$major.$minor" "${CHIP:-}" || skip "Linux $major.$minor has no PEBS for $CHIP"
}
