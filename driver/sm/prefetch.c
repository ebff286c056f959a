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
void vsimt_sm_prefetch_warps(const struct vsimt_sm *sm)
{
	const struct vsimt_warp *due[VSIMT_MAX_SM_WARPS + 1];
	const struct vsimt_scheduler *scheduler;
	u32 i, count = 0;

	if (list_empty(&sm->running))
		return;
	vsimt_for_each_scheduler(scheduler, sm) {
		vsimt_for_each_bit(slot, scheduler->resident) {
			due[count] = vsimt_scheduler_warp(scheduler, slot);
			count += vsimt_stamp_cycle(scheduler->wake[slot]) < sm->rules->end;
		}
	}
	for (i = 0; i < count; i++)
		fetch(&due[i]->scheduler, WARP_BYTES);
	for (i = 0; i < count; i++) {
		fetch(due[i]->cursor, 2 * HOST_LINE);
		fetch(&due[i]->block->cta.counters.stall_memory, HOST_LINE);
	}
}
