// SPDX-License-Identifier: GPL-2.0-only
#include "bad.h"

VSIMT_CALLBACK(__u64, bad_schedule, struct vsimt_env *env)
{
	__s64 answer;

	if (too_early(env, env->now)) {
		vsimt_grant(env, 0, 0, env->profile->sms);
		return env->param[1];
	}
	answer = bad_answer(env, env->now, 0);
	if (answer < 0)
		return VSIMT_IDLE_UNTIL(0) - answer;
	vsimt_grant(env, 0, 0, env->profile->sms + 1);
	return VSIMT_FOREVER;
}

VSIMT_POLICY(context, bad_ops) = {
	.name = "bad",
	.params = BAD_PARAMS,
	.init = bad_init,
	.schedule = bad_schedule,
};

MODULE_DESCRIPTION("A deliberately bad vsimt context policy");
MODULE_LICENSE("GPL");
