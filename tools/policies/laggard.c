// SPDX-License-Identifier: GPL-2.0-only
/* The key form. A block ends with its slowest warp, so serve the one that has issued least. */
#include "uapi/vsimt_policy.h"

VSIMT_CALLBACK(__u64, laggard_key, struct vsimt_env *env, const struct vsimt_warp_view *warp)
{
	return warp->issued;
}

/* Keys are asked for again after each tick. */
VSIMT_CALLBACK(__u64, laggard_tick, struct vsimt_env *env)
{
	return env->param[0];
}

VSIMT_POLICY(warp, laggard_ops) = {
	.name = "laggard",
	.summary = "greedy, then the warp that has issued least",
	.params = { { "period", 4096, 256, 1 << 30 } },
	.flags = VSIMT_WARP_GREEDY,
	.tick = laggard_tick,
	.key = laggard_key,
};

MODULE_DESCRIPTION("vsimt warp policy: the slowest warp first");
MODULE_LICENSE("GPL");
