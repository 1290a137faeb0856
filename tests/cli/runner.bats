# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The test runner never takes a broken test for a passed one.

load common

# Makes a project whose machine is a stand-in that runs the given shell code.
project_with_machine() {
	mkdir -p tests/machine tests/guest
	cp "$ROOT"/tests/{run,jobs.sh} tests
	printf '#!/bin/sh\n%s\n' "$1" >tests/machine/run
	chmod +x tests/machine/run
	printf '# machines: skylake/6.12\ntest_a() { :; }\n' >tests/guest/a.sh
}

@test "passes, failures and skips are added up" {
	project_with_machine 'printf "1..3\nok 1 - a\nnot ok 2 - b\nok 3 - c # SKIP why\n"; exit 1'
	run -1 tests/run guest
	[[ ${lines[-1]} == "1 passed, 1 failed, 1 skipped" ]]
}

@test "a machine that fails after its tests have passed is a failure" {
	project_with_machine 'printf "1..1\nok 1 - a\n"; exit 125'
	run -1 tests/run guest
	[[ ${lines[-1]} == "1 passed, 1 failed, 0 skipped" ]]
}

@test "a job that breaks off, or says nothing, is a failure" {
	project_with_machine 'printf "1..2\nok 1 - a\n"'
	run -1 tests/run guest
	[[ ${lines[-1]} == "1 passed, 1 failed, 0 skipped" ]]
	project_with_machine true
	run -1 tests/run guest
	[[ ${lines[-1]} == "0 passed, 1 failed, 0 skipped" ]]
}

@test "only a race in the emulator gets a machine another boot" {
	project_with_machine '[ -e once ] || { touch once; echo "Oops: int3"; exit 125; }
		printf "1..1\nok 1 - a\n"'
	run -0 tests/run guest
	[[ $output == *"booted again after: Oops: int3"* ]]
	project_with_machine 'echo >>boots; echo "Oops: 0002"; exit 125'
	run -1 tests/run guest
	[[ $(wc -l <boots) == 1 ]]
	project_with_machine 'echo "Oops: int3"; exit 125'
	run -1 tests/run guest
}

@test "another boot does not hide a test that had already failed" {
	project_with_machine '[ -e once ] || { touch once; printf "1..2\nnot ok 1 - a\nOops: int3\n"; exit 125; }
		printf "1..2\nok 1 - a\nok 2 - b\n"'
	run -1 tests/run guest
	[[ $output == *"not ok 1 - a"* && $output != *"booted again"* ]]
}

@test "a run in which everything skips is no success" {
	project_with_machine 'printf "1..1\nok 1 - a # SKIP why\n"'
	run -1 tests/run guest
	[[ ${lines[-1]} == "0 passed, 0 failed, 1 skipped" ]]
}

@test "files that name one machine share its boot" {
	project_with_machine 'echo "$*" >>boots; printf "1..1\nok 1 - a\n"'
	printf '# machines: skylake/6.12 icelake/6.1/pti=off/format=9\ntest_b() { :; }\n' \
		>tests/guest/b.sh
	run -0 tests/run guest
	[[ ${lines[-1]} == "2 passed, 0 failed, 0 skipped" ]]
	grep -q -- '--chip skylake --kernel 6.12 .* tests/guest/a.sh tests/guest/b.sh$' boots
	grep -q -- '--chip icelake --kernel 6.1 .* --pti off --model format=9 tests/guest/b.sh$' boots
}

@test "a file that names no machine is refused" {
	project_with_machine true
	echo 'test_b() { :; }' >tests/guest/b.sh
	fails_with 2 "b.sh has no '# machines:' line" tests/run guest
}

@test "the machine refuses bad options in one line" {
	fails_with 125 "no chip 'z80': choose from .*skylake" "$ROOT/tests/machine/run" --chip z80 -- true
	fails_with 125 "no kernel '2.6'" "$ROOT/tests/machine/run" --kernel 2.6 -- true
	fails_with 125 'on or off' "$ROOT/tests/machine/run" --pti maybe -- true
	fails_with 125 'no such file' "$ROOT/tests/machine/run" missing.sh
}
