# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# pebs stat on software events, with perf stat as the judge.

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_perf_events
}

# A command whose page faults dwarf those of starting it.
FAULTY=(dd if=/dev/zero of=/dev/null bs=64M count=1 status=none)

# column FILE EVENT NUMBER: a field of the CSV rows for EVENT, which may have gained ":u".
column() {
	awk -F, -v event="$2" -v n="$3" '$3 == event || $3 == event ":u" { print $n }' "$1"
}

needs_root() {
	((EUID == 0)) || skip "needs root"
}

@test "stat agrees with perf stat within 0.1%, in the same columns" {
	needs_root
	pebs stat -x, -o ours -e '{page-faults,task-clock}' -- setarch -R "${FAULTY[@]}"
	perf stat -x, -o theirs -e '{page-faults,task-clock}' -- setarch -R "${FAULTY[@]}"
	cat ours theirs
	local ours theirs
	ours=$(column ours page-faults 1) theirs=$(column theirs page-faults 1)
	((theirs > 100 && (ours - theirs) ** 2 <= (theirs / 1000 + 2) ** 2))
	diff <(cut -d, -f2,3,5 ours) <(grep , theirs | cut -d, -f2,3,5)
	[[ $(column ours task-clock 7) == "$(column theirs task-clock 7)" ]]
}

@test "stat counts children unless told not to" {
	local command=(sh -c 'for i in 1 2 3 4 5 6 7 8; do /bin/true; done; exit 0')

	pebs stat -x, -o all -e faults -- "${command[@]}"
	pebs stat -x, -o alone -i -e faults -- "${command[@]}"
	(($(column all faults 1) > 2 * $(column alone faults 1)))
}

@test "stat prints a table on standard error, and passes on output and status" {
	run -7 --separate-stderr pebs stat -- sh -c 'echo hello; exit 7'
	[[ $output == hello ]]
	# shellcheck disable=SC2154 # set by run
	[[ $stderr =~ msec\ task-clock.*page-faults.*cycles.*seconds\ elapsed ]]
	run -143 pebs stat -e cs -- sh -c 'kill $$'
}

@test "an event that the machine lacks is a state, not a count of 0" {
	pebs stat -x, -e faults,software/config=999/ -- true 2>counts
	[[ $(column counts software/config=999/ 1) == '<not supported>' ]]
	[[ $(wc -l <counts) == 2 ]]
}

@test "intervals hold what each added" {
	pebs stat -x, -o counts -I 20 -e faults -- sleep 1
	cat counts
	grep -Eq '^ +[0-9]+\.[0-9]{9},[1-9][0-9]*,,faults' counts
	grep -q ',<not counted>,,faults' counts
}

@test "stat follows a running process to its end" {
	mkfifo go
	(read -r <go && exec /bin/true) 3>&- &
	pebs stat -x, -o counts -I 10 -e faults -p $! 3>&- &
	until [[ -s counts ]]; do
		kill -0 $!
		sleep 0.02
	done
	echo >go
	wait $!
	(($(awk -F, '{ sum += $2 } END { print sum }' counts) > 10))
}

@test "stat counts CPUs, each by itself" {
	needs_root
	pebs stat -x, -o all -A -e cpu-clock --duration 0.05
	[[ $(wc -l <all) == "$(getconf _NPROCESSORS_ONLN)" ]]
	pebs stat -x, -o one -A -C 0 -e cpu-clock -- sleep 0.1
	[[ $(<one) =~ ^CPU0,[1-9][0-9]{2,}\.[0-9]{2},msec,cpu-clock,[^$'\n']*$ ]]
}

@test "a user who may not measure the kernel gets user space" {
	needs_root
	[[ $(</proc/sys/kernel/perf_event_paranoid) == 2 ]] || skip "needs perf_event_paranoid 2"
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/5)

	run -0 "${nobody[@]}" stat -x, -e faults -- /bin/true 5<"$ROOT/build/bin/pebs"
	[[ $output =~ ^[1-9][0-9]*,,faults:u, ]]
	fails_with 1 'perf_event_paranoid is 2.*whole CPUs' \
		"${nobody[@]}" stat -a -e faults -- /bin/true 5<"$ROOT/build/bin/pebs"
}

@test "stat names what is wrong, and runs nothing" {
	fails_with 1 "no event has this name" pebs stat -e nonsense -- touch ran
	fails_with 2 "closing '}'" pebs stat -e '{cs' -- touch ran
	fails_with 1 'no such PMU' pebs stat -e software/type=9999/u -- touch ran
	fails_with 2 'leader can be pinned' pebs stat -e '{cs:u,faults:uD}' -- touch ran
	fails_with 2 'not a list of CPUs' pebs stat -e cs -C 1- -- touch ran
	fails_with 1 'CPU 8000 is not online' pebs stat -e cs -C 8000 -- touch ran
	fails_with 1 'no process 2147483647' pebs stat -e cs -p 2147483647
	fails_with 1 'absent/counts' pebs stat -e cs -o absent/counts -- touch ran
	fails_with 2 'does not go with' pebs stat -a -p 1
	[[ ! -e ran ]]
	fails_with 1 'command not found' pebs stat -e cs -- no-such-command
	seq 1000 | tee before >counts
	fails_with 1 nonesuch pebs stat -e cs -o counts -- nonesuch
	cmp before counts
	pebs stat -x, -e cs -o counts -- true
	[[ $(wc -l <counts) == 1 ]]
	fails_with 1 'cannot write' pebs stat -e cs -o /dev/full -- true
}

@test "the example self-count counts its own faults" {
	run -0 "$ROOT/build/examples/self-count"
	[[ ${lines[0]} =~ ^\ +100[0-9]\ page-faults && ${lines[1]} =~ [1-9][0-9]*\ task-clock ]]
}

@test "stat -r prints means and their standard error, in the columns of perf stat" {
	# Each run fills a megabyte more than the last.
	# shellcheck disable=SC2016 # the command expands it
	local grow=(bash -c 'echo >>runs; printf -v text "%$(($(wc -l <runs) << 20))s" ""; exit 3')
	local mean error

	for _ in 1 2 3; do
		run -3 pebs stat -x, -o one -e faults -- "${grow[@]}"
		column one faults 1 >>each
	done
	rm runs
	run -3 pebs stat -x, -o ours -r 3 -e faults -- "${grow[@]}"
	[[ $(wc -l <runs) == 3 && $(wc -l <ours) == 1 ]]
	mean=$(column ours faults 1) error=$(column ours faults 4)
	cat each ours
	awk -v mean="$mean" -v error="${error%\%}" '{ sum += $1; squares += $1 * $1 } END {
		due = 100 * sqrt((squares - sum * sum / 3) / 2 / 3) / (sum / 3)
		exit !(due > 5 && (mean * 3 / sum - 1) ^ 2 < 0.03 ^ 2 && (error - due) ^ 2 < 1) }' each
	perf stat -x, -o theirs -r 3 -e faults -- true
	[[ $(column theirs faults 4) == *% && $(column ours faults 6) == "$(column theirs faults 6)" ]]

	run -0 pebs stat -r 2 -e faults -- true
	[[ $output == *faults*'( +- '*' +- '*'the mean of 2 runs' ]]
	fails_with 2 'needs a command' pebs stat -r 2 -e faults
}

@test "stat -r 0 runs until interrupted" {
	# shellcheck disable=SC2016 # the command expands it
	run -130 pebs stat -x, -o counts -r 0 -e faults -- \
		sh -c 'echo >>runs; [ "$(wc -l <runs)" -lt 4 ] || kill -INT $PPID'
	[[ $(wc -l <runs) == 4 && $(wc -l <counts) == 4 ]]
}
