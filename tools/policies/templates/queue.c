// SPDX-License-Identifier: GPL-2.0-only
/* A queue policy: which grid places its next block. */
#include "uapi/vsimt_policy.h"

/* Returns a grid's index, VSIMT_IDLE or VSIMT_IDLE_UNTIL(cycle). */
VSIMT_CALLBACK(__s64, my_pick, struct vsimt_env *env)
{
	__u64 fewest = VSIMT_FOREVER;
	__u32 i, best = 0;

	vsimt_for(i, env->count) {
		const struct vsimt_grid_view *grid = vsimt_grid(env, i);

		if (grid->blocks - grid->placed < fewest && vsimt_grid_fits(env, i)) {
			fewest = grid->blocks - grid->placed;
			best = i;
		}
	}
	return best;
}

VSIMT_POLICY(queue, my_ops) = {
	.name = "POLICY_NAME",
	.summary = "of the grids that fit, the one with the fewest blocks left",
	.pick = my_pick,
};

MODULE_DESCRIPTION("vsimt queue policy: POLICY_NAME");
MODULE_LICENSE("GPL");
