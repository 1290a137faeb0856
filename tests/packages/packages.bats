#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The packages that "make deb" built. They are unpacked into a scratch folder, never installed.

load ../cli/common

setup_file() {
	local package

	export TREE=$BATS_FILE_TMPDIR/root
	for package in "$ROOT"/build/*.deb; do
		dpkg-deb --extract "$package" "$TREE"
	done
}

@test "lintian finds no error" {
	lintian --fail-on error --suppress-tags bogus-mail-host "$ROOT"/build/*.deb
}

@test "the tools come with their man pages and completion" {
	local name

	for name in pebs dumper samples histogram toperf; do
		"$TREE/usr/bin/$name" --help
		zgrep -q '^.TH' "$TREE/usr/share/man/man1/$name.1.gz"
		grep -q '^complete' "$TREE/usr/share/bash-completion/completions/$name"
	done
}

@test "the examples build against the library's package" {
	local example flags

	read -ra flags < <(PKG_CONFIG_PATH=$TREE/usr/lib/x86_64-linux-gnu/pkgconfig \
		PKG_CONFIG_SYSROOT_DIR=$TREE pkg-config --cflags --libs libpebs)
	for example in "$TREE"/usr/share/doc/libpebs-dev/examples/*.c; do
		cc -Werror "$example" "${flags[@]}"
	done
	LD_LIBRARY_PATH=$TREE/usr/lib/x86_64-linux-gnu ldd a.out | grep "libpebs.so.0 => $TREE"
}

@test "the module's package hands its source to DKMS" {
	dpkg-deb --field "$ROOT"/build/simple-pebs-dkms_*.deb Depends | grep -w dkms
	dpkg-deb --info "$ROOT"/build/simple-pebs-dkms_*.deb postinst | grep '^DKMS_NAME=simple-pebs$'
}

# use_tools_of KERNEL_FOLDER: gives make the compiler that comes with a kernel on its own system.
use_tools_of() {
	mkdir tools
	ln -s /usr/bin/gcc-12 tools/gcc-10
	[[ ! -d $1/toolchain ]] || install /dev/stdin tools/make <<-END
		#!/bin/sh
		exec env -u LD_PRELOAD unshare --map-root-user --mount sh -c \\
			'mount --bind "\$0/usr" /usr && PATH=/usr/bin exec make "\$@"' '$1/toolchain' "\$@" \\
			CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0
	END
	PATH=$PWD/tools:$PATH:/usr/sbin
}

# dkms_module_samples KERNEL: builds in a tree of our own, and runs only in the emulated machine.
dkms_module_samples() {
	local kernel release source=("$TREE"/usr/src/simple-pebs-*)

	kernel=$("$ROOT/tests/machine/kernel" "$1")
	release=$(basename "$(readlink "$kernel/modules")")
	use_tools_of "$kernel"
	mkdir -p dkms "modules/$release"
	fakeroot dkms install "simple-pebs/${source[0]##*-}" -k "$release" --no-depmod \
		--dkmstree "$PWD/dkms" --sourcetree "$TREE/usr/src" --installtree "$PWD/modules" \
		--kernelsourcedir "$kernel/build" || { find dkms -name make.log -exec cat {} + && false; }
	cp -r "$TREE"/usr/share/doc/*/examples/kernel example
	make -C "$kernel/build" M="$PWD/example" CONFIG_DEBUG_INFO_BTF_MODULES= \
		pebs_dkms="$PWD/dkms/simple-pebs/kernel-$release-x86_64"
	grep -a depends=simple-pebs example/page-counts.ko
	PATH=${PATH#*:}
	tar -cf tools.tar -C "$TREE" usr/bin
	# shellcheck disable=SC2016 # the guest's shell expands them
	"$ROOT/tests/machine/run" --kernel "$1" \
		--module "$(find modules -name 'simple-pebs.ko*')" -- bash -ec '
		tar -xf "$0"
		cp "$TOP/build/tests/bin/split3" "$TOP/tests/packages/main-job" .
		insmod "$MODULE"
		export PATH=$PWD/usr/bin:/usr/bin:/bin
		unshare --mount sh -c "mount -t tmpfs none \"\$TOP\" && ./main-job ./split3"' "$PWD/tools.tar"
}

@test "the module that DKMS builds for Linux 5.10 samples, with the packaged tools" {
	dkms_module_samples 5.10
}

@test "the module that DKMS builds for Linux 6.1 samples, with the packaged tools" {
	dkms_module_samples 6.1
}

@test "the module that DKMS builds for Linux 6.12 samples, with the packaged tools" {
	dkms_module_samples 6.12
}

@test "the module that DKMS builds for Linux 7.2 samples, with the packaged tools" {
	dkms_module_samples 7.2
}

@test "the module that DKMS builds for Linux 7.3 samples, with the packaged tools" {
	dkms_module_samples 7.3
}
