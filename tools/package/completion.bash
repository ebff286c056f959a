# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Completion for vsimt. The words come from the command itself, so they keep up with it.

_vsimt_words()
{
	local vsimt=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}

	if ((COMP_CWORD == 1)) || [ "$command" = help ]; then
		"$vsimt" help | awk '/^  [a-z]/ { print $1 }'
	elif [ "$previous" = --profile ] || [ "$command" = profiles ]; then
		"$vsimt" profiles | awk '!NF { exit } NR > 1 { print $1 }'
	elif [ "$command $previous" = "sandbox --kernel" ]; then
		echo uml smp debug kcsan 6.1 6.12
	elif [[ $current == -* ]]; then
		"$vsimt" "$command" --help | grep -oE -- '--[a-z][-a-z0-9]*' | sort -u
	fi
}

_vsimt()
{
	local i

	# What follows "--" is a command line of its own.
	for ((i = 2; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" = -- ] || continue
		! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
		return
	done
	mapfile -t COMPREPLY < <(compgen -W "$(_vsimt_words "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _vsimt vsimt
