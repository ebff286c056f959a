// SPDX-License-Identifier: GPL-2.0-only
/*
 * A window visits every SM, so little of one is left in the host's cache by its
 * next. Issuing would meet the misses one after another; here they overlap.
 */
#include "sm/sm.h"

#define HOST_LINE	64
/* The fields that issuing uses, and the start of the scoreboard after them. */
#define WARP_BYTES	(4 * HOST_LINE)

static __always_inline void fetch(const void *start, size_t bytes)
{
	size_t offset;

	for (offset = 0; offset < bytes; offset += HOST_LINE)
		__builtin_prefetch(start + offset);
}

/* This reads nothing, so another worker may be running @sm. */
void vsimt_sm_prefetch(const struct vsimt_sm *sm)
{
	u32 i;

	fetch(sm, offsetof(struct vsimt_sm, schedulers));
	for (i = 0; i < VSIMT_MAX_SCHEDULERS; i++)
		fetch(&sm->schedulers[i], offsetof(struct vsimt_scheduler, wake));
}

void vsimt_sm_prefetch_loads(const struct vsimt_sm *sm)
{
	u32 i;

	for (i = 0; i < sm->nr_loads; i++)
		if (sm->loads[i].warp)
			fetch(&sm->loads[i].warp->scheduler, WARP_BYTES);
}

/* The warps that may issue in this window, and then their traces. */
void vsimt_sm_prefetch_warps(const struct vsimt_scheduler *scheduler)
{
	vsimt_for_each_bit(slot, scheduler->due)
		fetch(&vsimt_scheduler_warp(scheduler, slot)->scheduler, WARP_BYTES);
	vsimt_for_each_bit(slot, scheduler->due) {
		const struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);

		fetch(warp->cursor, 2 * HOST_LINE);
		fetch(&warp->block->cta.counters.stall_memory, HOST_LINE);
	}
}
