# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# TAP for shell tests. Source this file, make checks, and end with "finish".
# $tmp is a directory that goes away at exit.

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
tap_count=0
tap_failed=0
echo "TAP version 13"

pass()
{
	echo "ok $((++tap_count)) $1"
}

# fail NAME [DETAIL]...
fail()
{
	echo "not ok $((++tap_count)) $1"
	shift
	printf '%s\n' "$@" | sed 's/^/# /'
	tap_failed=1
}

# skip NAME REASON
skip()
{
	pass "$1 # SKIP $2"
}

# skip_all REASON
skip_all()
{
	skip "$(basename "$0")" "$1"
	finish
}

# check NAME COMMAND...: it succeeds. Its output shows only if not.
check()
{
	local tap_name=$1

	shift
	if ("$@") >"$tmp/.output" 2>&1; then
		pass "$tap_name"
	else
		fail "$tap_name" "status $? from: $*" "$(<"$tmp/.output")"
	fi
}

# check_fails NAME PATTERN COMMAND...: it fails, without a crash, and stderr matches.
check_fails()
{
	local tap_name=$1 tap_pattern=$2 tap_status=0

	shift 2
	("$@") >/dev/null 2>"$tmp/.output" || tap_status=$?
	if ((tap_status > 0 && tap_status < 128)) && grep -Eq -- "$tap_pattern" "$tmp/.output"; then
		pass "$tap_name"
	else
		fail "$tap_name" "status $tap_status from: $*" "wanted: $tap_pattern" "$(<"$tmp/.output")"
	fi
}

# check_equal NAME WANTED GOT
check_equal()
{
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "wanted: $2" "got:    $3"
	fi
}

# check_match NAME PATTERN TEXT
check_match()
{
	if grep -Eq -- "$2" <<<"$3"; then
		pass "$1"
	else
		fail "$1" "wanted: $2" "got:    $3"
	fi
}

finish()
{
	echo "1..$tap_count"
	exit $tap_failed
}
