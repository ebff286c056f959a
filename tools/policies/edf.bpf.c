// SPDX-License-Identifier: GPL-2.0-only
/* The built-in queue policy "edf". */
#include "uapi/vsimt_policy.h"

VSIMT_CALLBACK(__s64, edf_pick, struct vsimt_env *env)
{
	__u64 earliest = VSIMT_FOREVER;
	__s32 priority = __INT_MAX__;
	__u32 i, best = 0;

	vsimt_for(i, env->count) {
		const struct vsimt_grid_view *grid = vsimt_grid(env, i);
		__u64 deadline = grid->deadline ?: VSIMT_FOREVER;

		if (deadline < earliest || (deadline == earliest && grid->priority < priority)) {
			earliest = deadline;
			priority = grid->priority;
			best = i;
		}
	}
	return best;
}

VSIMT_POLICY(queue, edf_ops) = {
	.name = "bpf-edf",
	.summary = "earliest deadline first",
	.pick = edf_pick,
};

MODULE_DESCRIPTION("vsimt queue policy: edf, in BPF");
MODULE_LICENSE("GPL");
