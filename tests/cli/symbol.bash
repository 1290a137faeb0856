# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Builds small programs, records them with perf, and holds our names against perf's.

SOURCES=$ROOT/tests/cli/symbol
# perf keeps its cache of programs in the home folder.
export LC_ALL=C HOME=${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}

# build OUTPUT SOURCE [FLAG...]
build() {
	cc -O1 -Wl,--build-id -o "$1" "$SOURCES/$2" "${@:3}"
}

# Leaves a stripped "two", and its symbols in two.debug.
build_stripped() {
	build two two.c -g "$@"
	objcopy --only-keep-debug two two.debug
	strip two
}

# record [PERF_OPTION...] COMMAND...: to perf.data; by default user code, 10,000 times a second.
record() {
	perf record -q -N --no-bpf-event -e "${EVENT:-cpu-clock:u}" -c "${PERIOD:-100000}" \
		-o perf.data "$@"
}

# record_for_a_while PID: until it has run for another fifth of a second, however busy the host is.
record_for_a_while() {
	# shellcheck disable=SC2016 # The inner shell expands it.
	record -p "$1" -- bash -c 'ticks() { cut -d" " -f14 "/proc/$0/stat"; }
		end=$(($(ticks) + 20)); while (($(ticks) < end)); do sleep 0.05; done' "$1"
}

needs_namespaces() {
	unshare -Urmpf --mount-proc true || skip "cannot make namespaces"
}

needs_kernel_samples() {
	grep -qv '^0* ' /proc/kallsyms || skip "kernel addresses are hidden"
	perf stat -e cpu-clock:k true 2>/dev/null || skip "may not sample the kernel"
}

# our_rows KEYS [ARGUMENT...]: sorted lines of "SAMPLES|KEY|KEY...".
our_rows() {
	histogram --format tsv --by "$1" perf.data "${@:2}" | awk -F '\t' '
		NR == 1 { while ($(keys + 1) != "samples") keys++; next }
		{ line = $(keys + 1); for (i = 1; i <= keys; i++) line = line "|" $i; print line }' |
		sort
}

# perf_rows KEYS [OPTION...]: the same from perf report.
perf_rows() {
	perf report -i perf.data --stdio -q -t '|' -F "sample,$1" --sort "$1" "${@:2}" |
		sed -E 's/^ +//; s/ *\| */|/g; s/\|\[[.k]\] /|/; s/ +$//; /^$/d' | sort
}

# perf gives the stubs of a PLT their names by position, which is wrong for the C library's and
# for most linkers but GNU ld, and lets _init reach over them. Stubs have tests of their own.
only_functions() {
	grep -vE '@plt$|\|_init$|[|+]0x[0-9a-f]+$' || true
}

by_dso() {
	awk -F '|' '{ samples[$2] += $1 } END { for (dso in samples) print samples[dso] "|" dso }' | sort
}

# agrees_with_perf [OPTION...]: on every DSO and every function.
agrees_with_perf() {
	local unnamed='|no such file|'

	# perf has another name for the vdso of a 32-bit process, in which we give only offsets.
	perf_rows dso,sym "$@" | sed 's/|\[vdso32\]|.*/|[vdso]|0x0/' >theirs
	diff <(by_dso <theirs) <(our_rows dso "$@")
	# Without its cache perf may name nothing in the vdso, where a stray sample can fall.
	if grep -qF '|[vdso]|0x' theirs && ! grep -qE '\|\[vdso\]\|[a-z_]' theirs; then
		unnamed='|[vdso]|'
	fi
	diff <(only_functions <theirs) <(our_rows dso,sym "$@" | only_functions | grep -vF "$unnamed")
}

# has_rows "DSO|SYMBOL"... [-- ARGUMENT...]: each has samples.
has_rows() {
	local wanted=() row

	while [[ $# != 0 && $1 != -- ]]; do
		wanted+=("$1")
		shift
	done
	our_rows dso,sym "${@:2}" | cut -d '|' -f 2- >rows
	for row in "${wanted[@]}"; do
		grep -qFx -- "$row" rows || { cat rows; echo "no row '$row'"; return 1; }
	done
}

# has_no_names DSO PATTERN [ARGUMENT...]: its samples show as DSO+OFFSET, after one such warning.
has_no_names() {
	our_rows dso,sym "${@:3}" 2>warnings | grep -F "|$1|" >rows
	cat warnings
	if grep -vF "|$1|$1+0x" rows; then
		return 1
	fi
	[[ $(grep -F -- "$1" warnings | grep -Ec -- "no names for .*$2") == 1 ]]
}

# on_terminal COMMAND: runs a shell command on a terminal of 60 columns and 12 lines.
on_terminal() {
	TERM=xterm timeout 120 script -qec "stty cols 60 rows 12; $1" /dev/null </dev/null
}
