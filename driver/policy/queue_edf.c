// SPDX-License-Identifier: GPL-2.0-only
/* Earliest deadline first, at block boundaries: running blocks are not preempted. */
#include "policy/builtin.h"
#include "policy/rank.h"

static u64 deadline(const struct vsimt_grid_view *grid)
{
	return grid->deadline ?: U64_MAX;
}

static s64 edf_pick(struct vsimt_env *env)
{
	return vsimt_lowest_grid(env, deadline, false);
}

const struct vsimt_queue_ops vsimt_queue_edf = {
	.name = "edf",
	.summary = "earliest deadline first; grids without one go last",
	.pick = edf_pick,
};
