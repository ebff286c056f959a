// SPDX-License-Identifier: GPL-2.0-only
/* Ranking a scheduler's warps. */
#include <linux/bitops.h>

#include "sm/scheduler.h"

/* Polls between two rounds for the warps that are being passed over. */
#define POLLS_PER_ROUND 16

void vsimt_scheduler_init(struct vsimt_scheduler *scheduler, u32 sm, u32 index)
{
	scheduler->next = VSIMT_UNKNOWN;
	scheduler->later = VSIMT_UNKNOWN;
	scheduler->picked = -1;
	scheduler->held_by[VSIMT_FOR_DEPENDENCY] = U64_MAX;
	scheduler->view.sm = sm;
	scheduler->view.index = index;
	scheduler->view.warps = scheduler->warps;
}

/* Start a window, and find the warps that have their operands before its @end. */
void vsimt_scheduler_open(struct vsimt_scheduler *scheduler, u64 end)
{
	u64 due = scheduler->due, later = VSIMT_UNKNOWN;

	scheduler->reach = end;
	scheduler->lined_up = false;
	if (scheduler->later >= end)
		return;
	vsimt_for_each_bit(slot, scheduler->resident & ~due) {
		u64 wake = vsimt_stamp_cycle(scheduler->wake[slot]);
		u64 soon = wake < end;

		due |= soon << slot;
		later = min(later, wake | -soon);
	}
	scheduler->due = due;
	scheduler->later = later;
}

static bool ranks_before(const struct vsimt_warp *a, const struct vsimt_warp *b)
{
	return a->key != b->key ? a->key < b->key : a->age < b->age;
}

/* @mask, once each warp has moved from its place in @scheduler->warps to its slot. */
static u64 renumber(const struct vsimt_scheduler *scheduler, u64 mask)
{
	u64 moved = 0;

	vsimt_for_each_bit(slot, mask)
		moved |= BIT_ULL(vsimt_scheduler_warp(scheduler, slot)->slot);
	return moved;
}

/* Give the warps of @order, all the resident ones and perhaps one more, evenly spaced slots. */
static noinline void spread(struct vsimt_scheduler *scheduler, struct vsimt_warp **order, u32 count,
			    u32 first, u32 step)
{
	u8 unit[VSIMT_SLOTS], holder[VSIMT_SLOTS], cost[VSIMT_SLOTS];
	u64 wake[VSIMT_SLOTS];
	u32 i;

	for (i = 0; i < count; i++) {
		wake[i] = scheduler->wake[order[i]->slot];
		unit[i] = scheduler->unit[order[i]->slot];
		cost[i] = scheduler->cost[order[i]->slot];
		holder[i] = scheduler->holder[order[i]->slot];
		order[i]->slot = first + i * step;
	}
	scheduler->resident = renumber(scheduler, scheduler->resident);
	scheduler->due = renumber(scheduler, scheduler->due);
	scheduler->last = renumber(scheduler, scheduler->last);
	scheduler->owed = renumber(scheduler, scheduler->owed);
	scheduler->refused = renumber(scheduler, scheduler->refused);
	for (i = 0; i < count; i++) {
		scheduler->warps[order[i]->slot] = &order[i]->view;
		scheduler->wake[order[i]->slot] = wake[i];
		scheduler->cost[order[i]->slot] = cost[i];
		vsimt_scheduler_set_unit(scheduler, order[i]->slot, unit[i]);
		vsimt_scheduler_set_holder(scheduler, order[i]->slot, holder[i]);
		vsimt_scheduler_file(scheduler, order[i]->slot);
	}
	scheduler->picked = -1;
	scheduler->lined_up = false;
}

/* Add @warp to the @count sorted ones of @order, and return its rank. */
static u32 add_in_order(struct vsimt_warp **order, u32 count, struct vsimt_warp *warp)
{
	for (; count && ranks_before(warp, order[count - 1]); count--)
		order[count] = order[count - 1];
	order[count] = warp;
	return count;
}

static u32 list_in_order(const struct vsimt_scheduler *scheduler, struct vsimt_warp **order)
{
	u32 count = 0;

	vsimt_for_each_bit(slot, scheduler->resident)
		add_in_order(order, count++, vsimt_scheduler_warp(scheduler, slot));
	return count;
}

/* Say whether each issue is to be seen, and rank the warps by their present keys. */
void vsimt_scheduler_govern(struct vsimt_scheduler *scheduler, bool governed)
{
	struct vsimt_warp *order[VSIMT_SLOTS];

	scheduler->governed = governed;
	spread(scheduler, order, list_in_order(scheduler, order), 0, 1);
}

/* Look at every warp again, those that the policy refused too. */
void vsimt_scheduler_reconsider(struct vsimt_scheduler *scheduler)
{
	scheduler->refused = 0;
	scheduler->picked = -1;
	scheduler->lined_up = false;
	scheduler->next = scheduler->resident ? scheduler->since : VSIMT_UNKNOWN;
}

/* Leave the free slots where this warp needed one, since the next is likely to as well. */
static noinline void make_room(struct vsimt_scheduler *scheduler, struct vsimt_warp *warp)
{
	struct vsimt_warp *order[VSIMT_SLOTS];
	u32 others = list_in_order(scheduler, order);
	u32 rank = add_in_order(order, others, warp), count = others + 1;

	warp->slot = 0;
	if (rank == others)
		spread(scheduler, order, count, 0, 1);
	else if (!rank)
		spread(scheduler, order, count, VSIMT_SLOTS - count, 1);
	else
		spread(scheduler, order, count, VSIMT_SLOTS / count / 2, VSIMT_SLOTS / count);
}

/* A free slot between the warps that rank on either side of @warp, or -1. */
static int find_slot(const struct vsimt_scheduler *scheduler, const struct vsimt_warp *warp)
{
	int low = -1, high = VSIMT_SLOTS;
	u64 before;

	if (!scheduler->resident)
		return warp->key ? high / 2 : 0;
	if (ranks_before(warp, vsimt_scheduler_warp(scheduler, __ffs64(scheduler->resident))))
		return __ffs64(scheduler->resident) - 1;
	for (before = scheduler->resident; before; before &= ~BIT_ULL(high)) {
		int slot = fls64(before) - 1;

		if (!ranks_before(warp, vsimt_scheduler_warp(scheduler, slot))) {
			low = slot;
			break;
		}
		high = slot;
	}
	if (low + 1 == high)
		return -1;
	return high == VSIMT_SLOTS ? low + 1 : (low + high) / 2;
}

/* Add a warp, which must be resumed next. */
void vsimt_scheduler_insert(struct vsimt_scheduler *scheduler, struct vsimt_warp *warp)
{
	int slot = find_slot(scheduler, warp);

	if (slot < 0)
		make_room(scheduler, warp);
	else
		warp->slot = slot;
	warp->scheduler = scheduler;
	scheduler->warps[warp->slot] = &warp->view;
	scheduler->resident |= BIT_ULL(warp->slot);
	scheduler->parked += warp->block->waiting >> warp->index & 1;
}

/* Remove a warp that has not exited. It remembers what it was waiting for. */
void vsimt_scheduler_withdraw(struct vsimt_warp *warp)
{
	warp->scheduler->parked -= warp->block->waiting >> warp->index & 1;
	warp->not_before = vsimt_warp_wake(warp);
	vsimt_scheduler_remove(warp);
}

/*
 * A warp made a volatile or atomic read, or read the clock, so it may be spinning.
 * Under a strict order or a throttle the others might not issue until it stops.
 * So now and then, every ready warp gets an instruction ahead of the policy.
 */
void vsimt_scheduler_poll(struct vsimt_scheduler *scheduler, u64 now)
{
	if (++scheduler->polls % POLLS_PER_ROUND || scheduler->owed)
		return;
	vsimt_for_each_bit(slot, scheduler->resident & ~scheduler->last)
		if (vsimt_stamp_cycle(scheduler->wake[slot]) <= now)
			scheduler->owed |= BIT_ULL(slot);
}
