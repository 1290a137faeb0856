# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of the PMU model share. Linux's own perf driver is the judge in all of them.
# shellcheck shell=bash source=kernels.sh
. "$TOP/tests/guest/support/kernels.sh"

# Sets "pmus" to the core PMUs, and skips the test where Linux cannot drive this chip's PEBS.
prepare_perf() {
	local pmu

	needs_model
	hide_kernel_symbols
	pmus=()
	for pmu in cpu cpu_core cpu_atom; do
		[[ ! -d /sys/devices/$pmu ]] || pmus+=("$pmu")
	done
	needs_linux_pebs
}

# Prints a CPU that belongs to a PMU.
cpu_of() {
	local cpus=0

	[[ $1 == cpu ]] || read -r cpus <"/sys/devices/$1/cpus"
	echo "${cpus%%[-,]*}"
}

# Prints perf's terms for a precise event that the model counts once for each instruction.
every_instruction() {
	case $CHIP in
	nehalem | ivybridge | haswell | skylake) echo config=0x01c2 ;;
	*) echo config=0x00c0 ;;
	esac
}

# record PMU PERF_OPTION... -- COMMAND...: leaves perf.data, TALLY, and the command's output in "out".
record() {
	local cpu

	cpu=$(cpu_of "$1")
	shift
	tally taskset -c "$cpu" perf record -q -B --no-bpf-event -o perf.data "$@" >out
}

# assert_profile FILE SAMPLES: split3's three functions have their shares of the lines of FILE.
assert_profile() {
	assert_near "$(grep -cw sixty "$1")" $(($2 * 6 / 10)) 2 sixty
	assert_near "$(grep -cw thirty "$1")" $(($2 * 3 / 10)) 2 thirty
	assert_near "$(grep -cw ten "$1")" $(($2 / 10)) 2 ten
}

# Prints the stacks of perf.data's samples in nest's own functions: "leaf middle in_parent main".
nest_stacks() {
	perf script -F ip,sym | awk -v RS= '{
		stack = ""
		for (i = 2; i <= NF; i += 2)
			if ($i ~ /^(leaf|middle|in_[a-z]+|main|abyss|descend|after)$/)
				stack = stack " " $i
		if ($2 ~ /^(leaf|abyss|after)$/)
			print substr(stack, 2)
	}'
}

# Loads what landmarks printed into AT, in hexadecimal as perf script spells it.
declare -gA AT=()
read_landmarks() {
	local name address

	while IFS='=' read -r name address; do
		# shellcheck disable=SC2034 # for the tests
		AT[$name]=${address#0x}
	done <out
}
