// SPDX-License-Identifier: GPL-2.0-only
/* Stream priorities without starvation: a grid gains a level for each step unserved. */
#include "uapi/vsimt_policy.h"

enum { SERVED_AT };

VSIMT_CALLBACK(void, aging_placed, struct vsimt_env *env, const struct vsimt_grid_view *grid,
	       const struct vsimt_sm_view *sm)
{
	vsimt_grid_scratch(env, grid)->word[SERVED_AT] = env->now;
}

VSIMT_CALLBACK(__s64, aging_pick, struct vsimt_env *env)
{
	__u64 step = env->param[0] * env->profile->clock_mhz;
	__s64 best_priority = __INT_MAX__;
	__u32 i, best = 0;

	vsimt_for(i, env->count) {
		const struct vsimt_grid_view *grid = vsimt_grid(env, i);
		__u64 since = vsimt_grid_scratch(env, grid)->word[SERVED_AT] ?: grid->eligible;
		__s64 priority = grid->priority - (__s64)((env->now - since) / step);

		if (priority < best_priority) {
			best_priority = priority;
			best = i;
		}
	}
	return best;
}

VSIMT_POLICY(queue, aging_ops) = {
	.name = "aging",
	.summary = "by priority, which improves while a grid waits",
	.params = { { "step_us", 100, 1, 1000000 } },
	.block_placed = aging_placed,
	.pick = aging_pick,
};

MODULE_DESCRIPTION("vsimt queue policy: priorities that age");
MODULE_LICENSE("GPL");
