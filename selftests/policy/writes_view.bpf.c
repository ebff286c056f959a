// SPDX-License-Identifier: GPL-2.0-only
#include "uapi/vsimt_policy.h"

VSIMT_CALLBACK(__s64, writing_pick, struct vsimt_env *env)
{
	((struct vsimt_grid_view *)vsimt_grid(env, 0))->priority = -1;
	return 0;
}

VSIMT_POLICY(queue, writing_ops) = {
	.name = "writes-view",
	.pick = writing_pick,
};

MODULE_DESCRIPTION("A BPF policy that the verifier must refuse");
MODULE_LICENSE("GPL");
