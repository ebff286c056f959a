// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functional mode. A warp's whole burst happens at once, and then keeps its
 * scheduler for a cycle an instruction. Warps take turns whatever the policy.
 */
#include <linux/bitops.h>

#include "sm/turn.h"

/* The next warp in rotation that is awake at @now, or -1. */
static int next_awake(const struct vsimt_scheduler *scheduler, u64 now)
{
	u32 first = scheduler->last ? __builtin_ctzll(scheduler->last) + 1 : 0;

	vsimt_for_each_bit(place, ror64(scheduler->resident, first)) {
		u32 slot = (first + place) % VSIMT_SLOTS;

		if (vsimt_stamp_cycle(scheduler->wake[slot]) <= now)
			return slot;
	}
	return -1;
}

static void run_burst(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u32 slot, u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	u64 before = warp->issued;
	enum vsimt_event event;

	vsimt_scheduler_charge(scheduler, warp, slot, now);
	event = vsimt_sm_on_path(burst, sm, warp, now);
	sm->work += (warp->issued - before) / 4 + 1;
	scheduler->last = BIT_ULL(slot);
	scheduler->since = now + warp->issued - before;
	scheduler->next = scheduler->since;
	vsimt_sm_event(sm, warp, vsimt_entry_op(warp, warp->cursor), event, now);
}

void vsimt_sm_issue_functional(struct vsimt_sm *sm, u64 until)
{
	struct vsimt_scheduler *scheduler;

	while ((scheduler = whose_turn(sm, until))) {
		int slot = next_awake(scheduler, scheduler->next);

		if (slot < 0)
			scheduler->next = vsimt_scheduler_next_chance(scheduler);
		else
			run_burst(sm, scheduler, slot, scheduler->next);
	}
}
