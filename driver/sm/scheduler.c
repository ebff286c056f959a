// SPDX-License-Identifier: GPL-2.0-only
/* Ranking a scheduler's warps, and finding which can issue next. */
#include <linux/bitops.h>
#include <linux/string.h>

#include "sm/scheduler.h"

/* Polls between two rounds for the warps that are being passed over. */
#define POLLS_PER_ROUND 16

void vsimt_scheduler_init(struct vsimt_scheduler *scheduler, const struct vsimt_profile *profile,
			  bool timed)
{
	bool few = profile->sm_warps <= VSIMT_KEY_SLOTS * profile->schedulers;

	scheduler->next = VSIMT_UNKNOWN;
	scheduler->timed = timed;
	scheduler->nr_slots = few ? VSIMT_KEY_SLOTS : VSIMT_SLOTS;
	scheduler->view.warps = scheduler->warps;
	vsimt_scheduler_rebase(scheduler, 0);
}

/* Work out every key anew. */
void vsimt_scheduler_rebase(struct vsimt_scheduler *scheduler, u64 base)
{
	u32 unit;

	scheduler->base = base;
	scheduler->picked = -1;
	memset(scheduler->wake_keys, 0xff, sizeof(scheduler->wake_keys));
	vsimt_for_each_bit(slot, scheduler->resident)
		vsimt_scheduler_set_slot(scheduler, slot, scheduler->wake[slot],
					 scheduler->unit[slot]);
	for (unit = 0; unit < VSIMT_UNIT_COUNT; unit++)
		vsimt_scheduler_set_unit(scheduler, unit, scheduler->unit_free[unit]);
}

static bool ranks_before(const struct vsimt_warp *a, const struct vsimt_warp *b)
{
	return a->key != b->key ? a->key < b->key : a->view.arrival < b->view.arrival;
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
	u64 wake[VSIMT_SLOTS];
	u8 unit[VSIMT_SLOTS];
	u32 i;

	for (i = 0; i < count; i++) {
		wake[i] = scheduler->wake[order[i]->slot];
		unit[i] = scheduler->unit[order[i]->slot];
		order[i]->slot = first + i * step;
	}
	scheduler->resident = renumber(scheduler, scheduler->resident);
	scheduler->last = renumber(scheduler, scheduler->last);
	scheduler->owed = renumber(scheduler, scheduler->owed);
	scheduler->refused = renumber(scheduler, scheduler->refused);
	for (i = 0; i < count; i++) {
		scheduler->warps[order[i]->slot] = &order[i]->view;
		scheduler->wake[order[i]->slot] = wake[i];
		scheduler->unit[order[i]->slot] = unit[i];
	}
	vsimt_scheduler_rebase(scheduler, scheduler->base);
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
	u32 others = list_in_order(scheduler, order), slots = scheduler->nr_slots;
	u32 rank = add_in_order(order, others, warp), count = others + 1;

	warp->slot = 0;
	if (rank == others)
		spread(scheduler, order, count, 0, 1);
	else if (!rank)
		spread(scheduler, order, count, slots - count, 1);
	else
		spread(scheduler, order, count, slots / count / 2, slots / count);
}

/* A free slot between the warps that rank on either side of @warp, or -1. */
static int find_slot(const struct vsimt_scheduler *scheduler, const struct vsimt_warp *warp)
{
	int low = -1, high = scheduler->nr_slots;
	u64 before;

	if (!scheduler->resident)
		return high / 2;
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
	if (low < 0)
		return high - 1;
	return high == scheduler->nr_slots ? low + 1 : (low + high) / 2;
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
}

void vsimt_scheduler_remove(struct vsimt_warp *warp)
{
	struct vsimt_scheduler *scheduler = warp->scheduler;
	u64 others = ~BIT_ULL(warp->slot);

	scheduler->resident &= others;
	scheduler->last &= others;
	scheduler->owed &= others;
	scheduler->wake_keys[warp->slot] = U16_MAX;
	if (!scheduler->resident)
		scheduler->next = VSIMT_UNKNOWN;
	warp->scheduler = NULL;
}

/* Queue the instruction at a warp's cursor, from the stamp @floor on. */
void vsimt_scheduler_resume(struct vsimt_warp *warp, u64 floor)
{
	const struct vsimt_decoded *op = vsimt_entry_op(warp, warp->cursor);
	bool uses_board = warp->scheduler->timed && vsimt_stamp_cycle(floor) < VSIMT_UNKNOWN;
	u64 wake = uses_board ? vsimt_board_ready(warp, op, floor) : floor;

	warp->floor = floor;
	vsimt_scheduler_set_slot(warp->scheduler, warp->slot, wake, op->unit);
	vsimt_scheduler_poke(warp->scheduler, vsimt_stamp_cycle(wake));
}

static u64 earliest(const struct vsimt_scheduler *scheduler, u32 slot)
{
	return max(vsimt_stamp_cycle(scheduler->wake[slot]),
		   scheduler->unit_free[scheduler->unit[slot]]);
}

/* The next cycle in which a warp is eligible that the policy has not turned down. */
u64 vsimt_scheduler_next_chance(const struct vsimt_scheduler *scheduler)
{
	u64 cycle = scheduler->refused ? scheduler->refused_until : VSIMT_UNKNOWN;

	vsimt_for_each_bit(slot, scheduler->resident & ~scheduler->refused)
		cycle = min(cycle, earliest(scheduler, slot));
	return max(cycle, scheduler->since);
}

/* Fill in the masks for @survey->cycle. */
void vsimt_scheduler_survey(const struct vsimt_scheduler *scheduler, struct vsimt_survey *survey)
{
	u64 waiting[BIT(VSIMT_REASON_BITS)] = {}, eligible = 0, now = survey->cycle;

	vsimt_for_each_bit(slot, scheduler->resident) {
		u64 wake = scheduler->wake[slot];

		eligible |= (u64)(earliest(scheduler, slot) <= now) << slot;
		waiting[vsimt_stamp_reason(wake)] |= (u64)(vsimt_stamp_cycle(wake) > now) << slot;
	}
	survey->eligible = eligible;
	survey->memory = waiting[VSIMT_FOR_MEMORY];
	survey->barrier = waiting[VSIMT_FOR_BARRIER];
	survey->asleep = waiting[VSIMT_FOR_CLOCK];
}

/*
 * A warp made a volatile or atomic read, so it may be spinning until another
 * one writes. Under a strict order or a throttle that one might never issue.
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
