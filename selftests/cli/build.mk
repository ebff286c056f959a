# SPDX-License-Identifier: GPL-2.0-only

CLI_INPUT := selftests/fuzz/json_mutator.c tools/cli/cli.c tools/cli/input.c
CLI_READERS := $(addprefix tools/cli/scenario/,scenario.c native.c examiner.c value.c)

$(call fuzzer,scenario,selftests/fuzz/scenario.c $(CLI_INPUT) $(CLI_READERS),-ljansson -lm,$\
	selftests/cli/data tools/cli/examples)
$(call fuzzer,profile,selftests/fuzz/profile.c $(CLI_INPUT) tools/cli/profile.c,-ljansson -lm,$\
	selftests/cli/data/profile.json)
