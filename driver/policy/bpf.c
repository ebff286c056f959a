// SPDX-License-Identifier: GPL-2.0-only
/* Policies as BPF struct_ops. */
#include "policy/internal.h"

const char *vsimt_policy_bpf_missing(void)
{
	return "this build has no BPF support";
}

int vsimt_bpf_init(void)
{
	return 0;
}
