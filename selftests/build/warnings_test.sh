#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module builds for every kernel without a word from the compiler (W=1),
# objtool, modpost, kernel-doc or sparse.
. selftests/lib/tap.sh

complaint='(warning|error):'

silent()
{
	local status=0

	"$@" >"$tmp/log" 2>&1 || status=$?
	! grep -Ei -m 40 "$complaint" "$tmp/log" && return "$status"
}

# An incremental build repeats no warning, so start afresh if there has ever been one.
builds_silently()
{
	silent tools/scripts/module "$1" || return
	if grep -Eiq "$complaint" "build/module/$1/build.log"; then
		VSIMT_BUILD=$tmp silent tools/scripts/module "$1"
	fi
}

for kernel in uml debug 6.1 6.12; do
	check "W=1 on $kernel" builds_silently "$kernel"
done
check "sparse and kernel-doc" silent tools/scripts/module debug C=2
finish
