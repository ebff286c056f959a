// SPDX-License-Identifier: GPL-2.0-only
/* A place policy: which SM takes a block, and the order of a grid's blocks. */
#include "uapi/vsimt_policy.h"

/* Returns an option's index, VSIMT_IDLE or VSIMT_IDLE_UNTIL(cycle). */
VSIMT_CALLBACK(__s64, my_pick, struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	__u32 i, fewest = env->param[0];
	__s64 choice = VSIMT_IDLE;

	vsimt_for(i, env->count) {
		const struct vsimt_sm_view *sm = vsimt_sm(env, vsimt_option(env, i)->sm);

		if (sm->blocks < fewest) {
			fewest = sm->blocks;
			choice = i;
		}
	}
	return choice;
}

VSIMT_CALLBACK(__u64, my_order, struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	return VSIMT_ORDER_ASCENDING;
}

VSIMT_POLICY(place, my_ops) = {
	.name = "POLICY_NAME",
	.summary = "the SM with the fewest blocks, up to a limit",
	.params = { { "blocks", 4, 1, VSIMT_MAX_SM_BLOCKS } },
	.pick = my_pick,
	.order = my_order,
};

MODULE_DESCRIPTION("vsimt place policy: POLICY_NAME");
MODULE_LICENSE("GPL");
