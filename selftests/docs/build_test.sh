#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The manual builds without a warning, and covers every command.
. selftests/lib/tap.sh

check "Sphinx and kernel-doc" make docs
check "man pages" make man

for command in $(vsimt help | awk '/^  [a-z]/ { print $1 }'); do
	check "a man page describes vsimt $command" \
		grep -rEq "vsimt[* -]+$command\b|^\**$command\b" Documentation/man
done
finish
