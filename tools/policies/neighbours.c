// SPDX-License-Identifier: GPL-2.0-only
/* Neighbouring blocks often read the same lines, so let them share an L1. */
#include "uapi/vsimt_policy.h"

enum { LAST_SM };

VSIMT_CALLBACK(__s64, neighbours_pick, struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	struct vsimt_scratch *scratch = vsimt_grid_scratch(env, grid);
	bool follows = grid->placed % env->param[0];
	__u32 i, best = 0, room = 0;

	vsimt_for(i, env->count) {
		const struct vsimt_option *option = vsimt_option(env, i);

		if (follows && option->sm == scratch->word[LAST_SM])
			return i;
		if (option->room > room) {
			room = option->room;
			best = i;
		}
	}
	scratch->word[LAST_SM] = vsimt_option(env, best)->sm;
	return best;
}

VSIMT_POLICY(place, neighbours_ops) = {
	.name = "neighbours",
	.summary = "runs of consecutive blocks go to one SM",
	.params = { { "run", 2, 1, VSIMT_MAX_SM_BLOCKS } },
	.pick = neighbours_pick,
};

MODULE_DESCRIPTION("vsimt place policy: neighbouring blocks together");
MODULE_LICENSE("GPL");
