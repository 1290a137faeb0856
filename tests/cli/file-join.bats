#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Several recordings as one, groups, and toperf's filters, with perf as the judge.

load common
load file

setup_file() {
	make_recordings
	has_perf_events || return 0
	perf record -q -N -e cpu-clock:u -c 300000 -o perf.data -- split3 30ms >/dev/null
	perf record -q -N -e task-clock:u -g -o - -- split3 30ms >perf.pipe
	dumper --source perf -e cpu-clock:u -o - -- split3 30ms >ours.pipe 2>/dev/null
}

# sum_of FILE...: "SYMBOL SAMPLES" for split3's functions, from reading each file by itself.
sum_of() {
	for file; do
		counts "$file"
	done | add_up
}

add_up() {
	spinners | awk '{ sum[$1] += $2 } END { for (name in sum) print name "\t" sum[name] }' | sort
}

# Both give "EVENT SAMPLES PERIOD" for each event.
our_events() {
	histogram --format tsv --by event --min-percent 0 "$@" | awk 'NR > 1 { print $1, $2, $4 }' | sort
}

perf_events() {
	perf script -G -F event,period -i "$1" |
		awk '{ sub(/:$/, "", $2); count[$2]++; sum[$2] += $1 }
		END { for (name in count) printf "%s %d %.0f\n", name, count[name], sum[name] }' | sort
}

@test "recordings of any kinds add up, for us and through toperf" {
	needs_perf_events
	files=("$DATA"/{s.bin,perf.data,perf.pipe,ours.pipe})
	sum_of "${files[@]}" >expected
	grep -q sixty expected
	quietly counts "${files[@]}" | add_up | diff expected -
	quietly toperf -o all.data -i "${files[0]}" "${files[@]:1}"
	quietly perf_counts all.data | add_up | diff expected -
	our_events "${files[@]}" >events
	[[ $(wc -l <events) == 2 ]]
	perf_events all.data | diff events -
	toperf "${files[@]}" | perf_events - | diff events -
	fails_with 1 'perf.data' toperf -o "${files[1]}" "${files[@]}"
}

@test "recordings may be appended, before or after they are compressed" {
	needs_perf_events
	files=("$DATA"/{perf.data,perf.data,perf.pipe,ours.pipe,perf.data})
	sum_of "${files[@]}" >expected
	cat "${files[@]}" >plain
	zstd <plain >whole.zst
	gzip -c "${files[@]}" >each.gz
	for file in plain whole.zst each.gz; do
		quietly counts "$file" | add_up | diff expected -
	done
	quietly counts - < <(cat plain) | add_up | diff expected -

	sum_of "$DATA"/ours.pipe{,,} >expected
	quietly counts - < <(cat "$DATA"/ours.pipe{,,}) | add_up | diff expected -
}

@test "bare files may be appended, and so may their maps" {
	needs_perf_events
	dumper --source perf -e cpu-clock:u -b -o t.bin -- split3 30ms 2>/dev/null
	sum_of "$DATA/s.bin" t.bin >expected
	quietly counts "$DATA"/s.bin* t.bin* | add_up | diff expected -
	cat "$DATA/s.bin" t.bin >both.bin
	cp "$DATA/s.bin.meta" both.bin.meta
	warns "does not cover the last $(samples_in t.bin) samples" counts both.bin
	cat t.bin.meta >>both.bin.meta
	quietly counts both.bin | add_up | diff expected -

	sum_of <(toperf "$DATA/fixed.bin" "$DATA/fixed") <(toperf "$DATA/fixed.bin" "$DATA/fixed") >expected
	for _ in 1 2; do
		cat "$DATA/fixed.bin"
		echo "size 12345"
	done >original.bin
	quietly counts original.bin "$DATA/fixed" | add_up | diff expected -
}

@test "an archive, or bytes after the samples, are never samples" {
	cp "$ROOT"/tests/fixtures/format-1/split3.bin* .
	tar cf both.tar split3.bin split3.bin.meta
	gzip -k both.tar
	ar rc both.a split3.bin split3.bin.meta
	fails_with 1 'it is a tar archive: unpack it first' histogram both.tar
	fails_with 1 'it is a tar archive' histogram both.tar.gz
	fails_with 1 'it is an ar archive' histogram both.a

	cat split3.bin split3.bin.meta >with-meta
	cat split3.bin <(head -c 200 "$ROOT/LICENSE") >with-text
	[[ $(samples_in with-meta 2>errors) == 100 ]]
	grep 'left out what is appended at byte 800: it holds only the maps' errors
	[[ $(samples_in with-text 2>errors) == 100 ]]
	grep 'holds no addresses from byte 800 on' errors
}

@test "a group's members have perf's counts and periods" {
	needs_perf_events
	for rate in -c500000 -F2000; do
		perf record -q -N -e '{cpu-clock:u,page-faults:u,task-clock:u}:S' "$rate" -o group.data \
			-- split3 30ms >/dev/null
		perf_events group.data >expected
		[[ $(wc -l <expected) == 3 ]]
		our_events group.data | diff expected -
		quietly toperf -o converted.data group.data
		perf_events converted.data | diff expected -
		our_events converted.data | diff expected -
		toperf -e task-clock group.data | perf_events - | diff <(grep task-clock expected) -
	done
}

@test "toperf keeps the samples that pass its filters" {
	needs_perf_events
	for file in "$DATA"/{s.bin,perf.pipe}; do
		quietly toperf -o some.data --comms split3 --dsos split3 --symbols sixty,ten "$file"
		counts "$file" | spinners | grep -v thirty >expected
		quietly perf_counts some.data | diff expected -
		counts some.data | diff expected -
	done

	from=$(samples -i "$DATA/perf.data" -F time | sed -n '20s/[ :]//gp')
	perf script -i "$DATA/perf.data" -F time,ip --time "$from," >expected
	toperf --time "$from," "$DATA/perf.data" | quietly perf script -i - -F time,ip | diff expected -
	warns 'no sample passes the filters' toperf -o none.data --pid 1 "$DATA/perf.data"
}
