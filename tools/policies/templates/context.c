// SPDX-License-Identifier: GPL-2.0-only
/* A context policy: which contexts hold which SMs, for how long. */
#include "uapi/vsimt_policy.h"

/* Asked when the contexts with work change, and at the cycle that it returns. */
VSIMT_CALLBACK(__u64, my_schedule, struct vsimt_env *env)
{
	__u64 least = VSIMT_FOREVER;
	__u32 i, best = 0;

	vsimt_for(i, env->count) {
		const struct vsimt_context_view *context = vsimt_context(env, i);

		if (context->run_cycles < least) {
			least = context->run_cycles;
			best = i;
		}
	}
	vsimt_grant(env, best, 0, env->profile->sms);
	return env->now + env->param[0] * env->profile->clock_mhz;
}

VSIMT_POLICY(context, my_ops) = {
	.name = "POLICY_NAME",
	.summary = "the context that has run least takes the device",
	.params = { { "slice_us", 500, 100, 1000000 } },
	.schedule = my_schedule,
};

MODULE_DESCRIPTION("vsimt context policy: POLICY_NAME");
MODULE_LICENSE("GPL");
