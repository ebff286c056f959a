// SPDX-License-Identifier: GPL-2.0-only
/* Each grid has a shuffle of its own, fixed by the device's seed and this policy's. */
#include "policy/builtin.h"

static u64 random_order(struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	return VSIMT_ORDER_SHUFFLE(vsimt_random(env) + env->param[0]);
}

const struct vsimt_place_ops vsimt_place_random = {
	.name = "random",
	.summary = "as most-room, with the blocks in a seeded random order",
	.params = { { "seed", 0, 0, U32_MAX } },
	.order = random_order,
};
