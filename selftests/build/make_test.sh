#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the tests demand is not demanded of someone who only builds and installs.
. selftests/lib/tap.sh

unset WERROR
make --dry-run --always-make tools >"$tmp/tools"
make --dry-run --always-make test-programs >"$tmp/tests"

for demand in -Werror 'tools/vm/kernel source'; do
	check "the tests use $demand" grep -q -e "$demand" "$tmp/tests"
	check_equal "the tools do not" 0 "$(grep -c -e "$demand" "$tmp/tools")"
done
finish
