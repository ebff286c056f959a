// SPDX-License-Identifier: GPL-2.0-only
/* Lottery scheduling (Waldspurger and Weihl, OSDI 1994): a context's weight is its tickets. */
#include "uapi/vsimt_policy.h"

struct lottery {
	__u64 next_draw;
	__u32 winner;
};

static __u32 draw(struct vsimt_env *env)
{
	__u64 tickets = 0;
	__u32 i, winner = 0;

	/* Each takes the prize from those before it with its share of the tickets so far. */
	vsimt_for(i, env->count) {
		__u32 weight = vsimt_context(env, i)->weight;

		tickets += weight;
		if (vsimt_random(env) % tickets < weight)
			winner = i;
	}
	return winner;
}

VSIMT_CALLBACK(__u64, lottery_schedule, struct vsimt_env *env)
{
	struct lottery *lottery = vsimt_state(env, sizeof(*lottery));
	__u32 i;

	if (!lottery)
		return VSIMT_FOREVER;
	vsimt_for(i, env->count) {
		if (vsimt_context(env, i)->id == lottery->winner &&
		    env->now < lottery->next_draw && !env->expired) {
			vsimt_grant(env, i, 0, env->profile->sms);
			return lottery->next_draw;
		}
	}
	i = draw(env);
	lottery->winner = vsimt_context(env, i)->id;
	lottery->next_draw = env->now + env->param[0] * env->profile->clock_mhz;
	vsimt_grant(env, i, 0, env->profile->sms);
	return lottery->next_draw;
}

VSIMT_POLICY(context, lottery_ops) = {
	.name = "lottery",
	.summary = "a draw for each time slice, with tickets by weight",
	.params = { { "slice_us", 1000, 100, 1000000 } },
	.schedule = lottery_schedule,
};

MODULE_DESCRIPTION("vsimt context policy: lottery scheduling");
MODULE_LICENSE("GPL");
