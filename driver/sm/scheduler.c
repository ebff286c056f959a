// SPDX-License-Identifier: GPL-2.0-only
/* Ranking a scheduler's warps, and the rarer ways in which they become ready. */
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "sm/scheduler.h"

/* Polls between two rounds for the warps that are being passed over. */
#define POLLS_PER_ROUND 16

void vsimt_scheduler_init(struct vsimt_scheduler *scheduler, u64 *idle)
{
	scheduler->next = VSIMT_UNKNOWN;
	scheduler->far_next = VSIMT_UNKNOWN;
	scheduler->charge = idle;
	scheduler->view.warps = scheduler->warps;
}

static bool ranks_before(const struct vsimt_warp *a, const struct vsimt_warp *b)
{
	return a->key != b->key ? a->key < b->key : a->view.arrival < b->view.arrival;
}

/* @mask, once each warp has moved from its place in @scheduler->warps to its slot. */
static u64 renumber(const struct vsimt_scheduler *scheduler, u64 mask)
{
	u64 moved = 0;

	vsimt_for_each_bit(slot, mask & scheduler->resident)
		moved |= BIT_ULL(vsimt_scheduler_warp(scheduler, slot)->slot);
	return moved;
}

/* Give the warps of @order, all the resident ones and perhaps one more, evenly spaced slots. */
static void spread(struct vsimt_scheduler *scheduler, struct vsimt_warp **order, u32 count,
		   u32 first, u32 step)
{
	u32 i;

	for (i = 0; i < count; i++)
		order[i]->slot = first + i * step;
	vsimt_for_each_bit(delay, scheduler->soon) {
		u64 *warps = &scheduler->wheel[(scheduler->clock + delay) % VSIMT_WHEEL_SIZE];

		*warps = renumber(scheduler, *warps);
	}
	/* Resident is the first mask, and is needed until the end. */
	for (i = ARRAY_SIZE(scheduler->masks); i--;)
		scheduler->masks[i] = renumber(scheduler, scheduler->masks[i]);
	for (i = 0; i < count; i++)
		scheduler->warps[order[i]->slot] = &order[i]->view;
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

/* Rank the warps again, now that their keys have changed. */
void vsimt_scheduler_sort(struct vsimt_scheduler *scheduler)
{
	struct vsimt_warp *order[VSIMT_SLOTS];

	spread(scheduler, order, list_in_order(scheduler, order), 0, 1);
}

/* Leave the free slots where this warp needed one, since the next is likely to as well. */
static noinline void make_room(struct vsimt_scheduler *scheduler, struct vsimt_warp *warp)
{
	struct vsimt_warp *order[VSIMT_SLOTS];
	u32 others = list_in_order(scheduler, order);
	u32 rank = add_in_order(order, others, warp), count = others + 1;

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
	u64 before = scheduler->resident;
	int low, high = VSIMT_SLOTS;

	if (!before)
		return VSIMT_SLOTS / 2;
	if (ranks_before(warp, vsimt_scheduler_warp(scheduler, __ffs64(before))))
		return (int)__ffs64(before) - 1;
	for (;;) {
		low = fls64(before) - 1;
		if (!ranks_before(warp, vsimt_scheduler_warp(scheduler, low)))
			break;
		before &= ~BIT_ULL(low);
		high = low;
	}
	if (low + 1 == high)
		return -1;
	return high == VSIMT_SLOTS ? low + 1 : (low + high) / 2;
}

/* Add a warp, which stays held until it is resumed. */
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
}

/* Remove a warp that has just issued, and so is in no other mask. */
void vsimt_scheduler_remove(struct vsimt_warp *warp)
{
	struct vsimt_scheduler *scheduler = warp->scheduler;

	scheduler->resident &= ~BIT_ULL(warp->slot);
	scheduler->last &= ~BIT_ULL(warp->slot);
	if (!scheduler->resident)
		scheduler->next = VSIMT_UNKNOWN;
	warp->scheduler = NULL;
}

/* Remove a warp, whatever it is doing. */
void vsimt_scheduler_withdraw(struct vsimt_warp *warp)
{
	struct vsimt_scheduler *scheduler = warp->scheduler;
	u64 others = ~BIT_ULL(warp->slot);
	u32 i;

	for (i = 0; i < ARRAY_SIZE(scheduler->masks); i++)
		scheduler->masks[i] &= others;
	scheduler->wheel[warp->wake % VSIMT_WHEEL_SIZE] &= others;
	vsimt_scheduler_remove(warp);
}

/* Gather the warps that became ready while an issue was still in progress. */
void vsimt_scheduler_catch_up(struct vsimt_scheduler *scheduler, u64 missed)
{
	vsimt_for_each_bit(delay, missed) {
		u64 *warps = &scheduler->wheel[(scheduler->clock + delay) % VSIMT_WHEEL_SIZE];

		scheduler->ready |= *warps;
		*warps = 0;
	}
}

/* A far warp is due. Those that follow it closely move to the wheel, so this is rare. */
void vsimt_scheduler_wake_far(struct vsimt_scheduler *scheduler)
{
	u64 far = scheduler->far;

	scheduler->far = 0;
	scheduler->far_next = VSIMT_UNKNOWN;
	vsimt_for_each_bit(slot, far) {
		struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);

		if (warp->wake <= scheduler->clock)
			scheduler->ready |= BIT_ULL(slot);
		else
			vsimt_scheduler_file(scheduler, warp, BIT_ULL(slot), warp->wake);
	}
}

/* Queue a warp whose wake was unknown. True if a load delays it. */
bool vsimt_scheduler_resume(struct vsimt_warp *warp, u64 floor)
{
	bool memory = vsimt_scheduler_queue(warp->scheduler, warp, BIT_ULL(warp->slot), floor);

	vsimt_scheduler_poke(warp->scheduler, warp->wake);
	return memory;
}

/*
 * A warp made a volatile or atomic read, so it may be spinning until another
 * one writes. Under a strict order or a throttle that one might never issue.
 * So now and then, every ready warp gets an instruction ahead of the policy.
 */
void vsimt_scheduler_poll(struct vsimt_scheduler *scheduler)
{
	if (++scheduler->polls % POLLS_PER_ROUND == 0 && !scheduler->owed)
		scheduler->owed = scheduler->ready;
}
