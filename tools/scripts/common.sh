# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Shared by the scripts in tools/scripts and tools/vm.

# shellcheck disable=SC2034 # for the scripts that source this file
top=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=${VSIMT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vsimt}

[[ :$PATH: == *:/sbin:* ]] || PATH+=:/usr/sbin:/sbin

# A calling make must not leak its variables or job slots into the ones run here.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES KBUILD_OUTPUT

note()
{
	echo "vsimt: $*" >&2
}

die()
{
	note "$@"
	exit "${failure_status:-1}"
}

digest()
{
	sha256sum | cut -c1-12
}

# Print the comment that opens the calling script.
usage()
{
	sed -n "4,/^[^#]/{ /^# shellcheck/d; s/usage: [^ ]*/Usage: ${VSIMT_USAGE_NAME:-${0##*/}}/; s/^# \?//p }" "$0"
}
