#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The builds go by what a system's headers have, not by the version that they claim.

load common

@test "it builds against a new kernel that calls itself 5.14, as RHEL 9's does" {
	local kdir

	kdir=$("$ROOT/tests/machine/kernel" 6.12)/build
	cp -r "$ROOT"/{Kbuild,include,module} .
	cat >version.h <<-END
		#include <linux/version.h>
		#undef LINUX_VERSION_CODE
		#define LINUX_VERSION_CODE KERNEL_VERSION(5, 14, 0)
	END
	MAKEFLAGS='' make -s -C "$kdir" M="$PWD" KERNELRELEASE=5.14.0 VERSION=5 PATCHLEVEL=14 \
		KCFLAGS="-include $PWD/version.h -Werror -g0" -j2 simple-pebs.o
	run ! grep -rE 'LINUX_VERSION_CODE|KERNEL_VERSION' Kbuild module --include=Kbuild --include='*.[ch]'
}

@test "the tools build with Linux 5.10's perf_event.h and no Zydis" {
	mkdir -p old/linux
	cp "$("$ROOT/tests/machine/kernel" 5.10)"/root/usr/src/*-common/include/uapi/linux/perf_event.h old/linux
	cp -r "$ROOT"/{Makefile,mk,include,user} .
	MAKEFLAGS='' make -s -j2 CPPFLAGS='-isystem old' CFLAGS=-Werror ZYDIS= build/bin/pebs
	run ! grep -i zydis < <(ldd build/bin/pebs)
	samples -i "$ROOT/tests/fixtures/format-1/split3.data" -F ip,time,tid >expected
	build/bin/pebs samples -i "$ROOT/tests/fixtures/format-1/split3.data" -F ip,time,tid | cmp expected -
}

@test "a kernel that is too old gets one line" {
	run -2 make -s -f "$ROOT/Kbuild" srctree="$PWD" KERNELRELEASE=5.4.0
	[[ ${#lines[@]} == 1 && $output == *'needs Linux 5.10 or later, and these headers are of 5.4.0'* ]]
}

@test "DKMS builds for every kernel from 5.10" {
	local pattern release

	pattern=$(sed -n 's/^BUILD_EXCLUSIVE_KERNEL="\(.*\)"/\1/p' "$ROOT/debian/simple-pebs-dkms.dkms")
	for release in 5.10.0-46-amd64 5.14.0-427.el9.x86_64 5.15.0-91-generic 6.0.0 6.8.0 7.3.4 10.1.0; do
		[[ $release =~ $pattern ]]
	done
	for release in 4.19.0 5.4.0-150-generic 5.9.1; do
		[[ ! $release =~ $pattern ]]
	done
}
