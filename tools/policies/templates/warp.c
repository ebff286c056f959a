// SPDX-License-Identifier: GPL-2.0-only
/* A warp policy: which ready warp issues. */
#include "uapi/vsimt_policy.h"

/* The lowest key issues first, and the oldest of equals. */
VSIMT_CALLBACK(__u64, my_key, struct vsimt_env *env, const struct vsimt_warp_view *warp)
{
	return warp->index;
}

/* How many warps of each scheduler may issue; zero means all. */
VSIMT_CALLBACK(__u32, my_throttle, struct vsimt_env *env, const struct vsimt_sm_view *sm)
{
	return env->param[0];
}

VSIMT_POLICY(warp, my_ops) = {
	.name = "POLICY_NAME",
	.summary = "greedy, then the first warp of any block",
	.params = { { "warps", 2, 0, VSIMT_MAX_SM_WARPS } },
	.flags = VSIMT_WARP_GREEDY,
	.key = my_key,
	.throttle = my_throttle,
};

MODULE_DESCRIPTION("vsimt warp policy: POLICY_NAME");
MODULE_LICENSE("GPL");
