// SPDX-License-Identifier: GPL-2.0-only
/* Shortest remaining work first. */
#include <linux/overflow.h>

#include "policy/builtin.h"
#include "policy/rank.h"

/* A grid with no hint counts as short until one of its blocks has been timed. */
static u64 remaining_sm_cycles(const struct vsimt_grid_view *grid)
{
	u64 block_cycles = grid->hint ?: grid->ended ? grid->ended_cycles / grid->ended : 1;
	u64 cycles;

	if (check_mul_overflow(grid->blocks - grid->placed, block_cycles, &cycles))
		return U64_MAX;
	return cycles / grid->blocks_per_sm;
}

static s64 shortest_first_pick(struct vsimt_env *env)
{
	return vsimt_lowest_grid(env, remaining_sm_cycles, false);
}

const struct vsimt_queue_ops vsimt_queue_shortest_first = {
	.name = "shortest-first",
	.summary = "the grid with the least work left, by its hint or its blocks so far",
	.pick = shortest_first_pick,
};
