// SPDX-License-Identifier: GPL-2.0-only
/* Nothing is reserved for the head of the queue, so small blocks can keep it waiting. */
#include "policy/builtin.h"
#include "policy/rank.h"

static s64 backfill_pick(struct vsimt_env *env)
{
	s64 fitting = vsimt_lowest_grid(env, NULL, true);

	/* Naming the head, rather than idling, has its wait put down to what it lacks. */
	return fitting >= 0 ? fitting : vsimt_lowest_grid(env, NULL, false);
}

const struct vsimt_queue_ops vsimt_queue_backfill = {
	.name = "backfill",
	.summary = "as leftover, but later grids take the room that the head cannot use",
	.pick = backfill_pick,
};
