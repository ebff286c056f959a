// SPDX-License-Identifier: GPL-2.0-only
#include "bad.h"

VSIMT_CALLBACK(__s64, bad_pick, struct vsimt_env *env, const struct vsimt_scheduler_view *scheduler)
{
	if (too_early(env, scheduler->now))
		return vsimt_first_slot(scheduler->ready);
	return bad_answer(env, scheduler->now, VSIMT_MAX_SM_WARPS);
}

VSIMT_POLICY(warp, bad_ops) = {
	.name = "bad",
	.params = BAD_PARAMS,
	.init = bad_init,
	.pick = bad_pick,
};

MODULE_DESCRIPTION("A deliberately bad vsimt warp policy");
MODULE_LICENSE("GPL");
