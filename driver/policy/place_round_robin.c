// SPDX-License-Identifier: GPL-2.0-only
/* What most simulators assume. */
#include "policy/builtin.h"

static s64 round_robin_pick(struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	u32 *next = vsimt_state(env, sizeof(*next));
	u32 best = 0;

	/* The subtraction wraps, which puts the SMs before @next last. */
	for (u32 i = 1; i < env->count; i++)
		if (vsimt_option(env, i)->sm - *next < vsimt_option(env, best)->sm - *next)
			best = i;
	*next = vsimt_option(env, best)->sm + 1;
	return best;
}

const struct vsimt_place_ops vsimt_place_round_robin = {
	.name = "round-robin",
	.summary = "the next SM in turn that has room",
	.pick = round_robin_pick,
};
