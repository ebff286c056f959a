// SPDX-License-Identifier: GPL-2.0-only
#include "bad.h"

VSIMT_CALLBACK(__s64, bad_pick, struct vsimt_env *env)
{
	return too_early(env, env->now) ? 0 : bad_answer(env, env->now, env->count);
}

VSIMT_POLICY(queue, bad_ops) = {
	.name = "bad",
	.params = BAD_PARAMS,
	.init = bad_init,
	.pick = bad_pick,
};

MODULE_DESCRIPTION("A deliberately bad vsimt queue policy");
MODULE_LICENSE("GPL");
