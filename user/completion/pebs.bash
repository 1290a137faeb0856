# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Bash completion for pebs and its links. Commands, options, events and keys come from the installed
# program, so they are never out of date.
# shellcheck shell=bash

# _pebs_complete WORDS: completes the current word, or its part after the last comma.
_pebs_complete() {
	local last=${current##*,}

	mapfile -t COMPREPLY < <(compgen -P "${current%"$last"}" -W "$1" -- "$last")
}

_pebs_commands() {
	"$1" --help 2>/dev/null | sed -n 's/^  \([a-z]\{1,\}\)  .*/\1/p'
}

# The lines of the help that describe an option, without the description.
_pebs_option_lines() {
	"${tool[@]}" --help 2>/dev/null | sed -En 's/^ +(-[^ ]+( [^ ]+)*).*/\1/p'
}

_pebs_options() {
	_pebs_option_lines | grep -oE -- '(^|, )--?[A-Za-z][a-z-]*' | tr -d ', '
	echo --help
}

# The words of the help's paragraph KEYS or FIELDS.
_pebs_names() {
	"${tool[@]}" --help 2>/dev/null | sed -n "/^$1:/,/^\$/ { s/^$1://; s/,//g; p; }"
}

_pebs_events() {
	local program=${tool[0]}

	"${program%"${program##*/}"}pebs" list 2>/dev/null |
		sed -En 's/^  ([^ ]+).*/\1/p'
}

# Completes the value of the option $1. Fails if that takes none.
_pebs_value() {
	case $name/$1 in
	histogram/-e | histogram/--event | script/-e | script/--event | export/-e | export/--event) ;;
	*/-e | */--event) _pebs_complete "$(_pebs_events)" ;;
	*/--source) _pebs_complete 'auto driver perf' ;;
	*/-j | */--branch-filter) _pebs_complete 'any any_call any_ret ind_call cond u k' ;;
	*/-p | */--pid) _pebs_complete "$(cd /proc && echo [0-9]*)" ;;
	histogram/--format) _pebs_complete 'table tsv json' ;;
	samples/--format | script/--format) _pebs_complete 'text tsv json npy' ;;
	export/--format) _pebs_complete 'folded pprof' ;;
	*/--call-graph) _pebs_complete 'lbr fp dwarf' ;;
	*/--percentage) _pebs_complete 'absolute relative' ;;
	*/--rank) _pebs_complete 'period latency' ;;
	compare/--format) _pebs_complete 'table json' ;;
	*/-s | */--by | */--sort) _pebs_complete "$(_pebs_names KEYS)" ;;
	samples/-F | script/-F | */--fields) _pebs_complete "$(_pebs_names FIELDS)" ;;
	*) return 1 ;;
	esac
}

# Completes the command to be sampled, which starts at word $1.
_pebs_workload() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	elif ((COMP_CWORD == $1)) && [[ $current != */* ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$current")
	fi
}

_pebs() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local tool=("${1/#\~\//$HOME/}") name=${1##*/} i

	COMPREPLY=()
	if [[ $name == pebs ]]; then
		name=${COMP_WORDS[1]}
		if ((COMP_CWORD == 1)) || [[ $name == help ]]; then
			_pebs_complete "$(_pebs_commands "${tool[0]}") --help --version"
			return
		fi
		tool+=("$name")
	fi
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			_pebs_workload $((i + 1))
			return
		fi
	done

	# Bash makes three words of --option=value.
	if [[ $current == = ]]; then
		current=''
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	if ! _pebs_value "$previous" && [[ $current == -* ]]; then
		_pebs_complete "$(_pebs_options | sort -u)"
	fi
}

# Where nothing is offered, bash completes file names.
complete -o default -F _pebs pebs dumper samples histogram toperf
