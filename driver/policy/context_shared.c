// SPDX-License-Identifier: GPL-2.0-only
/* All contexts at once, as under NVIDIA's MPS: their grids share one queue. */
#include "policy/builtin.h"

static u64 shared_schedule(struct vsimt_env *env)
{
	for (u32 i = 0; i < env->count; i++)
		vsimt_grant(env, i, 0, env->profile->sms);
	return VSIMT_FOREVER;
}

const struct vsimt_context_ops vsimt_context_shared = {
	.name = "shared",
	.summary = "all contexts share the SMs at once, as under MPS",
	.schedule = shared_schedule,
};
