// SPDX-License-Identifier: GPL-2.0-only
/* Contexts take the whole device in turn, as processes do on a real GPU. */
#include "policy/builtin.h"
#include "policy/slices.h"

static s64 equal_rank(struct vsimt_env *env, const struct vsimt_context_view *context)
{
	return 0;
}

static u64 timeslice_schedule(struct vsimt_env *env)
{
	return vsimt_slices_schedule(env, equal_rank, false);
}

const struct vsimt_context_ops vsimt_context_timeslice = {
	.name = "timeslice",
	.summary = "contexts take the whole device in turn",
	.params = { VSIMT_SLICE_PARAM },
	.schedule = timeslice_schedule,
};
