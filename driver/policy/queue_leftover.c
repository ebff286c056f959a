// SPDX-License-Identifier: GPL-2.0-only
/* What NVIDIA GPUs do: a grid gets only the room that those ahead of it have no blocks left for. */
#include "policy/builtin.h"
#include "policy/rank.h"

static s64 leftover_pick(struct vsimt_env *env)
{
	return vsimt_lowest_grid(env, NULL, false);
}

const struct vsimt_queue_ops vsimt_queue_leftover = {
	.name = "leftover",
	.summary = "by priority, then first come; a grid that does not fit blocks the rest",
	.pick = leftover_pick,
};
