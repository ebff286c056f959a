/* SPDX-License-Identifier: GPL-2.0-only */
/**
 * DOC: Scouts
 *
 * A window visits every SM, so little of one is left in the host's cache by its next. The
 * host drops prefetches once some two dozen are under way. So while one SM runs, a scout
 * fetches the next ones, a few lines at each turn of a scheduler.
 */
#ifndef VSIMT_SM_SCOUT_H
#define VSIMT_SM_SCOUT_H

#include "sm/sm.h"

/**
 * struct vsimt_scout - what is left to fetch
 * @steps: how many there are
 * @step: the next
 * @pace: the steps for each turn, so that they are over with the running SM
 * @sm: the next SM but two, whose fixed parts are fetched; or NULL
 * @queues: the next but one, of which what those point to is fetched; or NULL
 * @tags: of the next, L1's ring of requests, which its tags follow
 * @tag_bytes: how much of those to fetch
 * @count: entries in @warps
 * @idle: by their place there, those that will not issue but may be blamed for a stall
 * @block: the last that was fetched
 * @warps: of the next SM, those that the window is likely to touch
 */
struct vsimt_scout {
	u32 steps;
	u32 step;
	u32 pace;
	const struct vsimt_sm *sm;
	const struct vsimt_sm *queues;
	const void *tags;
	u32 tag_bytes;
	u32 count;
	u64 idle;
	const struct vsimt_sm_block *block;
	const struct vsimt_warp *warps[VSIMT_MAX_SM_WARPS];
};

void vsimt_scout_begin(struct vsimt_scout *scout, const struct vsimt_sm *next,
		       const struct vsimt_sm *second, const struct vsimt_sm *third, u32 turns);
void vsimt_scout_advance(struct vsimt_scout *scout);
void vsimt_scout_finish(struct vsimt_scout *scout);

/* A scheduler of @sm has had a turn. */
static __always_inline void vsimt_scout_keep_up(struct vsimt_sm *sm)
{
	sm->turns++;
	if (sm->scout->step < sm->scout->steps)
		vsimt_scout_advance(sm->scout);
}

#endif
