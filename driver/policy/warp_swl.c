// SPDX-License-Identifier: GPL-2.0-only
/*
 * Static wavefront limiting (Rogers, O'Connor and Aamodt, MICRO 2012): greedy
 * then oldest among so few warps that their data fits in L1 together.
 */
#include "policy/builtin.h"

static u32 swl_throttle(struct vsimt_env *env, const struct vsimt_sm_view *sm)
{
	return env->param[0];
}

const struct vsimt_warp_ops vsimt_warp_swl = {
	.name = "swl",
	.summary = "gto, among only the oldest few warps of each scheduler",
	.params = { { "warps", 4, 1, VSIMT_MAX_SM_WARPS } },
	.flags = VSIMT_WARP_GREEDY,
	.throttle = swl_throttle,
};
