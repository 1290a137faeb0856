#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Bash completion.

load common

# offers WORD...: prints what completing the last word offers, on one line.
offers() {
	bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _pebs "$1"; echo "${COMPREPLY[*]}"' \
		"$ROOT/user/completion/pebs.bash" "$@"
}

commands() {
	sed -n 's/^COMMAND("\([a-z]*\)".*/\1/p' "$ROOT"/user/tools/*.c | sort
}

@test "every command is offered" {
	[[ $(offers pebs '') == "$(commands | xargs) --help --version" ]]
	[[ $(offers pebs hi) == histogram ]]
}

@test "each command takes all the options that are offered for it" {
	local command option

	for command in $(commands | grep -vx help); do
		for option in $(offers pebs "$command" -); do
			# The first --help may be the option's value.
			run pebs "$command" "$option" --help --help
			[[ $status -le 2 && $output != *'unknown option'* ]]
		done
	done
}

@test "each command's own long options are all offered" {
	local command option offered

	for command in $(commands | grep -vx help); do
		offered=" $(offers pebs "$command" --) "
		echo "$command:$offered"
		while read -r option; do
			[[ $offered == *" --$option "* ]]
		done < <(grep -l "^COMMAND(\"$command\"" "$ROOT"/user/tools/*.c |
			xargs grep -ohP '\{ "\K[a-z-]+(?=", [a-z]+_argument)' |
			grep -vxE 'sort|percent-limit|no-children|stdio') # perf's words
	done
	[[ $(offers dumper --b) == '--binary --branch-filter --budget --buffer-size' ]]
}

@test "values are offered, also after = and after a comma" {
	[[ $(offers dumper --source '') == 'auto driver perf' ]]
	[[ $(offers dumper --source = d) == driver ]]
	[[ $(offers histogram --by sym,d) == 'sym,dso sym,data sym,dso_from sym,dso_to' ]]
	[[ $(offers dumper -e cpu-cl) == cpu-clock ]]
}

@test "the keys and fields that are offered exist" {
	local word

	made-up-loads 10 1 1 1 x >loads.data
	for word in $(offers histogram --by ''); do
		histogram --by "$word" loads.data 2>errors || grep -E 'no (branch stack|physical|page size)' errors
	done
	for word in $(offers samples -F ''); do
		samples -F "ip,sym,$word" -i loads.data 2>errors || grep 'these samples have no' errors
	done
	[[ $(offers samples -F ip,da) == 'ip,data ip,data_src ip,data_page_size' ]]
}

@test "a program is offered after --, and files are left to bash" {
	[[ $(offers dumper -b -- split3) == split3* ]]
	[[ -z $(offers dumper -- split3 --) ]]
	[[ -z $(offers histogram s) ]]
}

@test "bash-completion finds the script for each name" {
	local name

	[[ -f /usr/share/bash-completion/bash_completion ]] || skip "needs bash-completion"
	MAKEFLAGS='' make -s -C "$ROOT" -o user install-tools prefix="$PWD"
	for name in pebs dumper samples histogram toperf; do
		XDG_DATA_DIRS=$PWD/share bash -c '. /usr/share/bash-completion/bash_completion
			_completion_loader "$0"; complete -p "$0"' "$name" | grep -- '-F _pebs '
	done
}
