// SPDX-License-Identifier: GPL-2.0-only
/* The built-in warp policy "lrr", in the every-issue form. */
#include "uapi/vsimt_policy.h"

VSIMT_CALLBACK(__s64, lrr_pick, struct vsimt_env *env, const struct vsimt_scheduler_view *scheduler)
{
	__u64 after_last = 0;

	if (scheduler->last >= 0)
		after_last = scheduler->ready & ~1ULL << scheduler->last;
	return vsimt_first_slot(after_last ?: scheduler->ready);
}

VSIMT_POLICY(warp, lrr_ops) = {
	.name = "bpf-lrr",
	.summary = "the next ready warp in turn",
	.pick = lrr_pick,
};

MODULE_DESCRIPTION("vsimt warp policy: lrr, in BPF");
MODULE_LICENSE("GPL");
