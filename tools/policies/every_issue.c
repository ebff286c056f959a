// SPDX-License-Identifier: GPL-2.0-only
/* The every-issue form, here with the same choices as the built-in gto. */
#include "uapi/vsimt_policy.h"

VSIMT_CALLBACK(__s64, every_issue_pick, struct vsimt_env *env,
	       const struct vsimt_scheduler_view *scheduler)
{
	if (scheduler->last >= 0 && scheduler->ready >> scheduler->last & 1)
		return scheduler->last;
	return vsimt_first_slot(scheduler->ready);
}

VSIMT_POLICY(warp, every_issue_ops) = {
	.name = "every-issue",
	.summary = "gto, asked at every issue",
	.pick = every_issue_pick,
};

MODULE_DESCRIPTION("vsimt warp policy: gto in the every-issue form");
MODULE_LICENSE("GPL");
