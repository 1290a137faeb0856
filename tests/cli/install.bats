#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# "make install" and its relatives. tests/guest/install.sh runs the main job from the result.

load common

# Nothing is rebuilt under the other tests, and there are no kernel headers.
run_make() {
	MAKEFLAGS='' make -s -C "$ROOT" -o user KDIR=/nonexistent "$@"
}

@test "each command is installed with its man page, and uninstall leaves no file" {
	local stage="$PWD/with space" command

	command -v scdoc >/dev/null || skip "needs scdoc"
	(umask 077 && run_make install DESTDIR="$stage" prefix=/opt/pebs)
	for command in pebs dumper samples histogram toperf; do
		"$stage/opt/pebs/bin/$command" --help | grep "^usage: $command"
	done
	for command in $(pebs --help | sed -n 's/^  \([a-z]*\)  .*/\1/p' | grep -vx help); do
		[[ -e $stage/opt/pebs/bin/$command ]] || command=pebs-$command
		grep -i "^.TH \"$command\"" "$stage/opt/pebs/share/man/man1/$command.1"
	done
	[[ -z $(find "$stage/opt" ! -perm -004) ]]
	run_make uninstall DESTDIR="$stage" prefix=/opt/pebs
	[[ -z $(find "$stage" ! -type d) ]]
}

@test "without scdoc, install says what it left out" {
	run -0 run_make install prefix="$PWD" SCDOC=no-such-program
	[[ $output == *'man pages were left out'* && -x bin/pebs && ! -e share/man ]]
}

@test "the installed examples build with pkg-config's flags alone" {
	local example flags

	run_make install DESTDIR="$PWD" prefix=/opt/pebs
	export PKG_CONFIG_PATH=$PWD/opt/pebs/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$PWD
	[[ $(pebs --version) == "simple-pebs $(pkg-config --modversion libpebs)" ]]
	read -ra flags < <(pkg-config --cflags --libs libpebs)
	for example in opt/pebs/share/doc/simple-pebs/examples/*.c; do
		cc -Werror "$example" "${flags[@]}"
	done
	# Whichever parts of the library a program uses, the flags must be enough.
	echo $'#include <pebs.h>\nint main(void) { return puts(pebs_version()) < 0; }' >version.c
	cc -std=c11 -Wall -Werror version.c -Wl,--whole-archive opt/pebs/lib/libpebs.a \
		-Wl,--no-whole-archive "${flags[@]}"
	[[ $(./a.out) == "$(pkg-config --modversion libpebs)" ]]
}

@test "the shared library exports the functions of pebs.h, and nothing else" {
	echo '#include <pebs.h>' | cc -E -P -I"$ROOT/include" - | grep -oP '\bpebs_\w+(?=\()' | sort >public
	[[ $(wc -l <public) -ge 96 ]]
	nm -D --defined-only "$ROOT/build/lib/libpebs.so.0" |
		awk '$2 != "A" { sub(/@@LIBPEBS_[0-9.]+$/, "", $3); print $3 }' | sort | diff public -
}

@test "a program finds the shared library under any prefix" {
	local flags

	run_make install prefix="$PWD/opt"
	read -ra flags < <(PKG_CONFIG_PATH=$PWD/opt/lib/pkgconfig pkg-config --cflags --libs libpebs)
	cc opt/share/doc/simple-pebs/examples/read-recording.c "${flags[@]}"
	ldd a.out | grep -F "libpebs.so.0 => $PWD/opt/lib/libpebs.so.0"
	./a.out "$ROOT/tests/fixtures/format-1/split3.data" nonesuch | grep -E '^0 of [1-9][0-9]* samples'
}

@test "the module's source goes where DKMS looks, and every version number agrees" {
	local version

	version=$(pebs --version)
	version=${version#* }
	run_make install-dkms DESTDIR="$PWD"
	grep -x "PACKAGE_VERSION=\"$version\"" "usr/src/simple-pebs-$version/dkms.conf"
	cmp "$ROOT/module/main.c" "usr/src/simple-pebs-$version/module/main.c"
	run_make uninstall-dkms DESTDIR="$PWD"
	[[ -z $(find . ! -type d) ]]
	head -n 1 "$ROOT/debian/changelog" | grep -F "($version)"
	[[ $(grep -oP 'simple-pebs/\K[0-9.]+' "$ROOT/docs/install.md" | sort -u) == "$version" ]]
}
