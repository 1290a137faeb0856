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

# dkms_module_samples KERNEL: builds in a tree of our own, and runs only in the emulated machine.
dkms_module_samples() {
	local kernel release source=("$TREE"/usr/src/simple-pebs-*)

	kernel=$("$ROOT/tests/machine/kernel" "$1")
	release=$(basename "$(readlink "$kernel/modules")")
	mkdir dkms
	PATH=$PATH:/usr/sbin fakeroot dkms build "simple-pebs/${source[0]##*-}" -k "$release" \
		--dkmstree "$PWD/dkms" --sourcetree "$TREE/usr/src" --installtree "$PWD/modules" \
		--kernelsourcedir "$kernel/build" || { find dkms -name make.log -exec cat {} + && false; }
	tar -cf tools.tar -C "$TREE" usr/bin
	# shellcheck disable=SC2016 # the guest's shell expands them
	"$ROOT/tests/machine/run" --kernel "$1" \
		--module "$(find dkms -path "*/$release/*" -name 'simple-pebs.ko*')" -- bash -ec '
		tar -xf "$0"
		cp "$TOP/build/tests/bin/split3" "$TOP/tests/packages/main-job" .
		insmod "$MODULE"
		export PATH=$PWD/usr/bin:/usr/bin:/bin
		unshare --mount sh -c "mount -t tmpfs none \"\$TOP\" && ./main-job ./split3"' "$PWD/tools.tar"
}

@test "the module that DKMS builds for Linux 6.1 samples, with the packaged tools" {
	dkms_module_samples 6.1
}

@test "the module that DKMS builds for Linux 6.12 samples, with the packaged tools" {
	dkms_module_samples 6.12
}
