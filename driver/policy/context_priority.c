// SPDX-License-Identifier: GPL-2.0-only
/* Strict priority: a better context preempts at once, and a worse one may starve. */
#include "policy/builtin.h"
#include "policy/slices.h"

static s64 priority_rank(struct vsimt_env *env, const struct vsimt_context_view *context)
{
	return context->priority;
}

static u64 priority_schedule(struct vsimt_env *env)
{
	return vsimt_slices_schedule(env, priority_rank, true);
}

const struct vsimt_context_ops vsimt_context_priority = {
	.name = "priority",
	.summary = "the best priority preempts the others; equals take turns",
	.params = { VSIMT_SLICE_PARAM },
	.schedule = priority_schedule,
};
