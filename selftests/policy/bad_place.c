// SPDX-License-Identifier: GPL-2.0-only
#include "bad.h"

VSIMT_CALLBACK(__s64, bad_pick, struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	return too_early(env, env->now) ? 0 : bad_answer(env, env->now, 1LL << 32);
}

/* A grid that has begun keeps its order after the eviction. */
VSIMT_CALLBACK(__u64, bad_order, struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	return VSIMT_ORDER_STRIDE(5);
}

VSIMT_POLICY(place, bad_ops) = {
	.name = "bad",
	.params = BAD_PARAMS,
	.init = bad_init,
	.pick = bad_pick,
	.order = bad_order,
};

MODULE_DESCRIPTION("A deliberately bad vsimt place policy");
MODULE_LICENSE("GPL");
