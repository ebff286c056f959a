// SPDX-License-Identifier: GPL-2.0-only
/* The built-in context policy "shared", with a limit on the contexts that run at once. */
#include "uapi/vsimt_policy.h"

VSIMT_CALLBACK(__u64, shared_schedule, struct vsimt_env *env)
{
	__u64 places = env->param[0];
	__u32 i;

	/* Those that are running keep their places, so nothing is ever preempted. */
	vsimt_for(i, env->count) {
		if (places && vsimt_context(env, i)->held_sms) {
			vsimt_grant(env, i, 0, env->profile->sms);
			places--;
		}
	}
	vsimt_for(i, env->count) {
		if (places && !vsimt_context(env, i)->held_sms) {
			vsimt_grant(env, i, 0, env->profile->sms);
			places--;
		}
	}
	return VSIMT_FOREVER;
}

VSIMT_POLICY(context, shared_ops) = {
	.name = "bpf-shared",
	.summary = "up to a number of contexts share the SMs at once",
	.params = { { "contexts", 48, 1, 65536 } },
	.schedule = shared_schedule,
};

MODULE_DESCRIPTION("vsimt context policy: shared, in BPF");
MODULE_LICENSE("GPL");
