# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# What the tests of files share.

# make_recordings: records split3 into the test file's own folder, $DATA.
make_recordings() {
	export DATA=$BATS_FILE_TMPDIR
	cd "$DATA" || return
	cc -O2 -no-pie -I"$ROOT/tests" "$ROOT/tests/machine/workloads/split3.c" -o fixed
	has_perf_events || return 0
	dumper --source perf -e cpu-clock:u -b -- split3 50ms >s.bin 2>/dev/null
	dumper --source perf -e cpu-clock:u -b -- ./fixed 50ms 2>/dev/null | cat >fixed.bin
}

# counts FILE [ELF...]: "SYMBOL SAMPLES" for each symbol, as histogram has them.
counts() {
	histogram --format tsv --min-percent 0 "$@" | tail -n +2 | cut -f 1,2 | sort
}

# spinners: keeps the rows of split3's three functions.
spinners() {
	grep -E '^(sixty|thirty|ten)\b'
}

# perf_counts FILE: the same from perf report, for split3's three functions.
perf_counts() {
	perf report -i "$1" --stdio -q --no-children -g none -F sym,sample |
		awk '{ print $2 "\t" $3 }' | spinners | sort
}

# Under load some kernels drop a few of perf's samples although the ring has room. That is the one
# loss that a test of a live capture allows. NO_LOSS matches a summary with no other.
NO_LOSS='(0 lost|[0-9]+ lost \([0-9]+ dropped by the kernel\))'
export NO_LOSS

# lost_only_to_kernel: the test's recordings and logs tell of such a loss, and of no other.
lost_only_to_kernel() {
	local file found=1 stats

	for file in "$BATS_TEST_TMPDIR"/* "$BATS_FILE_TMPDIR"/*; do
		[[ -f $file ]] || continue
		if grep -aEq 'lost_(ring_full|ambiguous|malformed)=|[0-9] ring full' "$file"; then
			return 1
		elif grep -aEq 'lost_dropped=|[0-9] dropped by the kernel' "$file"; then
			found=0
		elif stats=$(perf report --stats -i "$file" 2>/dev/null); then
			[[ $stats != *' LOST events'* ]] || return 1
			[[ $stats != *' LOST_SAMPLES events'* ]] || found=0
		fi
	done
	return "$found"
}

# forgive_drops FILE: removes our note or perf's of that loss from FILE. A file of a series may
# hold nothing else.
forgive_drops() {
	local note=': the recording lost [0-9]+ samples?$|^Processed [0-9]+ samples and lost '

	if grep -Eq "$note" "$1" && lost_only_to_kernel; then
		sed -Ei "/$note|^Warning:\$|^\$|: the recording has no samples;/d" "$1"
	fi
}

# quietly COMMAND...: the command succeeds with nothing on standard error.
quietly() {
	local errors=$BATS_TEST_TMPDIR/quietly status=0

	"$@" 2>"$errors" || status=$?
	cat "$errors" >&2
	forgive_drops "$errors"
	[[ $status == 0 && ! -s $errors ]]
}

# warns PATTERN COMMAND...: the command succeeds after one line on standard error, which matches.
warns() {
	local pattern=$1 errors=$BATS_TEST_TMPDIR/warns
	shift

	"$@" 2>"$errors" || return
	cat "$errors" >&2
	grep -Eq -- "$pattern" <<<'the recording lost 1 sample' || forgive_drops "$errors"
	[[ $(wc -l <"$errors") == 1 ]] && grep -Eq -- "$pattern" "$errors"
}

samples_in() {
	counts "$@" | awk -F '\t' '{ total += $2 } END { print total }'
}
