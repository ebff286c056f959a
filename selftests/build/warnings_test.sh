#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module builds for every kernel without a word from the compiler (W=1),
# objtool, modpost or sparse.
. selftests/lib/tap.sh

silent()
{
	local output

	output=$("$@" 2>&1) || ! echo "$output" || return
	! grep -Ei -A4 '(warning|error):' <<<"$output"
}

# Unlike make, ccache repeats an unchanged file's warnings, and as quickly.
export VSIMT_BUILD=$tmp
for kernel in uml 6.1 6.12; do
	check "W=1 on $kernel" silent tools/scripts/module $kernel
done
# Sparse follows the kernel's own headers best on x86, and only debug has the KUnit suites there.
check "W=1 and sparse on debug" silent tools/scripts/module debug C=2
finish
