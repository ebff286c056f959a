#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Building demands less than testing does, and changes nothing of the kernel's.
. selftests/lib/tap.sh

unset WERROR ONLY
make --dry-run --always-make tools >"$tmp/tools"
make --dry-run --always-make test-programs >"$tmp/tests"

for demand in -Werror 'tools/vm/kernel source'; do
	check "the tests use $demand" grep -q -e "$demand" "$tmp/tests"
	check_equal "the tools do not" 0 "$(grep -c -e "$demand" "$tmp/tools")"
done

# The test kernels are too old for this: from 6.13 on, kbuild writes to MO, or else
# to the directory that it starts in, unless that is the kernel's own.
mkdir "$tmp/kernel"
echo kernel >"$tmp/kernel/Module.symvers"
cat >"$tmp/kernel/Makefile" <<'END'
all: ; @echo module >$(or $(MO),.)/Module.symvers
END
built=$(VSIMT_BUILD=$tmp/build tools/scripts/module "$tmp/kernel")
check_equal "a newer kbuild writes in the module's folder" module "$(cat "$built/Module.symvers")"
check_equal "and not in the kernel's" kernel "$(<"$tmp/kernel/Module.symvers")"
finish
