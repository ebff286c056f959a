/* SPDX-License-Identifier: GPL-2.0-only */
/* The search that the built-in queue policies share. */
#ifndef VSIMT_POLICY_RANK_H
#define VSIMT_POLICY_RANK_H

#include "uapi/vsimt_policy.h"

/*
 * The grid of the lowest rank; among equals the best priority, then the first
 * to come. With @must_fit, only grids that fit now count, and -1 means none.
 */
static __always_inline s64 vsimt_lowest_grid(struct vsimt_env *env,
					     u64 (*rank)(const struct vsimt_grid_view *grid),
					     bool must_fit)
{
	s32 best_priority = 0;
	u64 best_rank = 0;
	s64 best = -1;

	for (u32 i = 0; i < env->count; i++) {
		const struct vsimt_grid_view *grid = vsimt_grid(env, i);
		u64 its_rank = rank ? rank(grid) : 0;

		if (best >= 0 && (its_rank > best_rank ||
				  (its_rank == best_rank && grid->priority >= best_priority)))
			continue;
		if (must_fit && !vsimt_grid_fits(env, i))
			continue;
		best = i;
		best_rank = its_rank;
		best_priority = grid->priority;
	}
	return best;
}

#endif
