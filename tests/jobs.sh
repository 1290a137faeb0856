# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Runs jobs that speak TAP, two at a time, and adds up their results.
# shellcheck shell=bash

JOBS_AT_ONCE=2

# Faults of QEMU itself; see docs/testing.md.
EMULATOR_RACES='Oops: int3|qemu_plugin_vcpu_mem_cb: code should not be reached|QEMU ended with status 139'
BOOT_TRIES=4

# run_machine ARGUMENT...: tests/machine/run, booted again if it dies of one of those races
# before any test has failed.
run_machine() {
	local tries=1 output status race

	output=$(mktemp "$logs/boot.XXXXXX")
	trap 'kill $! 2>/dev/null; exit 130' TERM
	while :; do
		status=0
		tests/machine/run "$@" &>"$output" &
		wait $! || status=$?
		race=$(grep -aEom1 "$EMULATOR_RACES" "$output") || break
		! grep -aq '^not ok' "$output" || break
		((status && tries++ < BOOT_TRIES)) || break
		echo "# booted again after: $race"
	done
	cat "$output"
	rm "$output"
	return "$status"
}

# jobs_begin FOLDER: where the logs go.
jobs_begin() {
	logs=$1
	rm -rf "$logs"
	mkdir -p "$logs"
	# An interrupt reaches no background job by itself.
	trap 'kill $(jobs -p) 2>/dev/null; exit 130' INT TERM
}

# Prints "PASSED FAILED SKIPPED" for a log. A job that died, or broke off, has failed once more.
count_results() {
	awk -v status="$2" '
		/^1\.\.[0-9]+/ { planned += substr($1, 4) }
		/^(not )?ok / {
			if (toupper($0) ~ / # SKIP/) skipped++
			else if ($1 == "ok") passed++
			else failed++
		}
		END {
			ran = passed + failed + skipped
			if (!ran || ran != planned || (status && !failed)) failed++
			print passed + 0, failed + 0, skipped + 0
		}' "$1"
}

report_job() {
	local name=$1 log=$2 status=$3 passed failed skipped

	read -r passed failed skipped <"$log.count"
	printf '%-4s %-44s %3d of %3d %5d s\n' "$( ((failed)) && echo FAIL || echo ok)" "$name" \
		"$passed" $((passed + failed + skipped)) "$SECONDS"
	grep -aiE '^(not )?ok .* # skip' "$log" | sed -E 's/^(not )?ok [0-9]+ (- )?/     skipped: /'
	sed -n 's/^# booted again/     booted again/p' "$log"
	((failed)) || return 0
	{
		grep -avE '^(ok |1\.\.)' "$log" | head -n 150 || true
		echo "$name ended with status $status. The whole log is $log"
	} | tee "$log.failure" | sed 's/^/     /'
}

run_job() {
	local name=$1 log status=0 report

	log=$(log_of "$name")
	SECONDS=0
	"${@:2}" </dev/null &>"$log" &
	trap 'kill $! 2>/dev/null; exit 130' TERM
	wait $! || status=$?
	count_results "$log" "$status" >"$log.count"
	# In one piece, so that two jobs' lines do not mix.
	report=$(report_job "$name" "$log" "$status" || true)
	echo "$report"
}

log_of() {
	echo "$logs/${1//[ \/]/-}.log"
}

# job NAME COMMAND...
job() {
	while (($(jobs -rp | wc -l) >= JOBS_AT_ONCE)); do
		wait -n || true
	done
	# This stands unless the job gets to its end.
	echo 0 1 0 >"$(log_of "$1").count"
	run_job "$@" &
}

# Tells once more what failed, for those who see only the end of a long output.
repeat_failures() {
	local failure

	for failure in "$logs"/*.failure; do
		[[ ! -e $failure ]] || { head -n -1 "$failure" | head -n 20 && tail -n 1 "$failure"; }
	done
}

# Prints the totals of files like those that count_results makes; fails unless all went well and
# something passed.
summarize() {
	awk '{ passed += $1; failed += $2; skipped += $3 }
		END {
			printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
			exit failed || !passed
		}' "$@"
}
