#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Public recordings from many versions of perf. PEBS_CORPUS names a folder that has each
# NAME.data with a NAME.dso.tsv of perf report's counts, and a MANIFEST.tsv.

load common
load file

setup() {
	[[ -d ${PEBS_CORPUS:-} ]] || skip "PEBS_CORPUS does not name a folder of recordings"
	cd "$BATS_TEST_TMPDIR" || return
}

# matches_perf RECORDING EXPECTED
matches_perf() {
	histogram --format tsv --by event,dso --min-percent 0 "$1" | cut -f 1-3 | sort |
		diff <(sort "$2") -
}

@test "each public recording gives perf's counts for every event and DSO" {
	for expected in "$PEBS_CORPUS"/*.dso.tsv; do
		echo "$expected"
		matches_perf "${expected%.dso.tsv}.data" "$expected"
	done
}

# perf_percentages RECORDING [OPTION...]: sorted lines of "DSO SAMPLES PERCENT PERIOD".
perf_percentages() {
	perf report -f -i "$@" --stdio -q --no-children --no-group --no-branch-stack --no-itrace \
		-g none -t $'\t' -F sample,overhead,period,dso --sort dso |
		awk -F '\t' 'NF { gsub(/[ %]/, ""); print $4, $1, $2, $3 }' | sort
}

our_percentages() {
	histogram --format tsv --by event,dso "$@" |
		awk -F '\t' 'NR > 1 { gsub(/ /, ""); print $2, $3, $4, $5 }' | sort
}

@test "each public recording gives perf's percentages and periods" {
	local expected recording

	for expected in "$PEBS_CORPUS"/*.dso.tsv; do
		recording=${expected%.dso.tsv}.data
		echo "$recording"
		our_percentages "$recording" >ours
		[[ -s ours ]]
		# perf 6.1 cannot read every pipe of another version.
		if [[ $recording == */pipe-* ]]; then
			toperf -o file.data "$recording"
			recording=file.data
		fi
		perf_percentages "$recording" | diff - ours
	done
}

@test "each gives perf's counts after toperf too, in both forms" {
	for expected in "$PEBS_CORPUS"/*.dso.tsv; do
		echo "$expected"
		toperf -o file.data "${expected%.dso.tsv}.data"
		matches_perf file.data "$expected"
		toperf file.data | tee pipe.data | matches_perf - "$expected"
		for form in file.data pipe.data; do
			perf report -i "$form" --stats >stats
			[[ $(awk '$1 == "SAMPLE" { print $3; exit }' stats) == \
				$(awk -F '\t' '{ total += $3 } END { print total }' "$expected") ]]
		done
	done
}

@test "perf mem report reads converted load latencies" {
	local recording=$PEBS_CORPUS/pebs-loadlat-5.17.data

	toperf -o out.data "$recording"
	perf mem report -f -i "$recording" --stdio --sort mem,local_weight | grep -v '^#' >expected
	grep -q 'hit' expected
	perf mem report -i out.data --stdio --sort mem,local_weight | grep -v '^#' | diff expected -
}
