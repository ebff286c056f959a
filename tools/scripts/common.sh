# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# Shared by the scripts in tools/scripts and tools/vm.

top=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=${VSIMT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vsimt}

# The tools are under $prefix. An installed copy lies in its share/vsimt, and builds in the cache.
if [ -e "$top/Makefile" ]; then
	prefix=$top/build
	export VSIMT_BUILD=${VSIMT_BUILD:-$prefix}
else
	prefix=$(readlink -f "$top/../..")
	export VSIMT_BUILD=${VSIMT_BUILD:-$cache/installed-$(cksum <<<"$top" | cut -d' ' -f1)}
fi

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

# cached DIR FUNCTION ARGS...: have FUNCTION fill DIR, once.
cached()
{
	local dir=$1 fill=$2

	shift 2
	if [ ! -e "$dir/.done" ]; then
		mkdir -p "$dir"
		(
			if ! flock -n 9; then
				note "waiting for another process to prepare $dir"
				flock 9
			fi
			[ -e "$dir/.done" ] || "$fill" "$dir" "$@" >&2
			touch "$dir/.done"
		) 9>"$dir.lock"
	fi
}

# Print the comment that opens the calling script.
usage()
{
	sed -n "4,/^[^#]/{ /^# shellcheck/d; s/usage: [^ ]*/Usage: ${VSIMT_USAGE_NAME:-${0##*/}}/; s/^# \?//p }" "$0"
}
