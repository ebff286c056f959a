// SPDX-License-Identifier: GPL-2.0-only
/* Equal shares of the device for the queued grids, each measured by the resource that limits it. */
#include "policy/builtin.h"
#include "policy/rank.h"

/* The SMs that its resident blocks would fill, in 65536ths. */
static u64 share(const struct vsimt_grid_view *grid)
{
	return ((grid->placed - grid->ended) << 16) / grid->blocks_per_sm;
}

static s64 fair_pick(struct vsimt_env *env)
{
	return vsimt_lowest_grid(env, share, false);
}

const struct vsimt_queue_ops vsimt_queue_fair = {
	.name = "fair",
	.summary = "the grid that holds the least of the device goes next",
	.pick = fair_pick,
};
