// SPDX-License-Identifier: GPL-2.0-only
/* Best fit, which keeps whole SMs free for large blocks. */
#include "policy/builtin.h"

static s64 pack_pick(struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	u32 best = 0;

	for (u32 i = 1; i < env->count; i++)
		if (vsimt_option(env, i)->room < vsimt_option(env, best)->room)
			best = i;
	return best;
}

const struct vsimt_place_ops vsimt_place_pack = {
	.name = "pack",
	.summary = "the fullest SM that has room",
	.pick = pack_pick,
};
