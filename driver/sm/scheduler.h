/* SPDX-License-Identifier: GPL-2.0-only */
/**
 * DOC: Warp schedulers
 *
 * A warp's place in its scheduler, its slot, is its rank under the policy's keys.
 * The scheduler knows when each warp has its operands and when each unit is free,
 * so it can name its next issue at once, however far off: no cycle is visited in
 * which nothing issues. The cycles in between are charged all at once. Warps that
 * wait beyond the present window are not looked at.
 */
#ifndef VSIMT_SM_SCHEDULER_H
#define VSIMT_SM_SCHEDULER_H

#include "sm/lineup.h"
#include "sm/sm_block.h"

#define VSIMT_MAX_SCHEDULERS	4
#define VSIMT_SLOTS		64
/* How often VSIMT_WARP_RESTART applies. */
#define VSIMT_RESTART_CYCLES	256

/**
 * struct vsimt_scheduler - a warp scheduler; its masks have a bit for each slot
 * @next: no later than the cycle of its next issue
 * @since: the cycle up to which its time is counted, and from which it can issue
 * @resident: slots that have a warp
 * @due: those whose operands are there before @reach; only they are looked at
 * @reach: the end of the last window in which its SM ran
 * @later: no later than the cycle at which another has its operands
 * @last: the warp that issued last
 * @restart: once @since is here, the next change of warp searches from the first slot
 * @loading: about those that have a load which L2 has yet to answer
 * @picked: the slot that issues at @next, if that is settled, or -1
 * @parked: how many of its warps wait at a barrier
 * @governed: the policy or a watch must see each issue
 * @lined_up: @lineup is up to date, but for the warp that issued last and its unit
 * @last_unit: that unit
 * @unit_free: when each unit takes another instruction
 * @owed: warps that go before all others; see vsimt_scheduler_poll()
 * @gate_open: when @gate completes
 * @for_lsu: the slots whose next instruction needs the load/store unit
 * @gate: the L1 request that must complete before its next memory instruction
 * @port_free: when the load/store unit has finished its last instruction
 * @tensor_free: when the tensor unit has finished all that is in its queue
 * @held_by: the slots by what they had to wait for, as it stood when they last issued
 * @holder: for each slot, that reason
 * @unit: for each slot, the unit that its next instruction needs
 * @cost: for each slot, the &vsimt_decoded.cost of that
 * @wake: for each slot, the stamp at which that instruction has its operands
 * @warps: for each slot, its warp's view
 * @lineup: see there
 * @refused: eligible warps that the policy has turned down
 * @refused_until: when to ask again, even if no other has become eligible
 * @idle_since: when a pick() began to refuse
 * @idle_answers: how often it has done so since
 * @polls: reads of memory that other warps may be about to write
 * @by_reason: if it is governed, the slots by the reason in their @wake
 * @view: what pick() sees
 *
 * Beside scheduler.c, only the issue loop (ahead.c, lineup.c, issue.h, choose.c) writes it,
 * but for @gate, @gate_open, @port_free and their unit, which are lsu.c's,
 * and @tensor_free and its unit, which are tensor.c's.
 */
struct vsimt_scheduler {
	u64 next;
	u64 since;
	u64 resident;
	u64 due;
	u64 reach;
	u64 later;
	u64 last;
	u64 restart;
	u64 loading;
	s32 picked;
	u16 parked;
	bool governed;
	bool lined_up;
	u8 last_unit;
	u64 unit_free[VSIMT_UNITS];
	u64 owed;
	u64 gate_open;
	u64 for_lsu;
	u64 gate;
	u64 port_free;
	u64 held_by[VSIMT_REASONS];
	u8 holder[VSIMT_SLOTS];
	u8 unit[VSIMT_SLOTS];
	u8 cost[VSIMT_SLOTS];
	u64 wake[VSIMT_SLOTS] __aligned(64);
	struct vsimt_warp_view *warps[VSIMT_SLOTS];
	struct vsimt_lineup lineup;
	u64 tensor_free;
	u64 refused;
	u64 refused_until;
	u64 idle_since;
	u32 idle_answers;
	u32 polls;
	u64 by_reason[VSIMT_REASONS];
	struct vsimt_scheduler_view view;
} __aligned(64);

/**
 * struct vsimt_survey - a scheduler's next chance to issue
 * @cycle: when, or VSIMT_UNKNOWN
 * @eligible: the warps that could
 * @memory: those that wait for memory then
 * @barrier: those that wait at a barrier
 * @asleep: those that wait for the clock
 */
struct vsimt_survey {
	u64 cycle;
	u64 eligible;
	u64 memory;
	u64 barrier;
	u64 asleep;
};

void vsimt_scheduler_init(struct vsimt_scheduler *scheduler, u32 sm, u32 index);
void vsimt_scheduler_insert(struct vsimt_scheduler *scheduler, struct vsimt_warp *warp);
void vsimt_scheduler_withdraw(struct vsimt_warp *warp);
void vsimt_scheduler_govern(struct vsimt_scheduler *scheduler, bool governed);
void vsimt_scheduler_reconsider(struct vsimt_scheduler *scheduler);
void vsimt_scheduler_open(struct vsimt_scheduler *scheduler, u64 end);
void vsimt_scheduler_poll(struct vsimt_scheduler *scheduler, u64 now);

static __always_inline struct vsimt_warp *
vsimt_scheduler_warp(const struct vsimt_scheduler *scheduler, u32 slot)
{
	return container_of(scheduler->warps[slot], struct vsimt_warp, view);
}

static inline u64 vsimt_warp_wake(const struct vsimt_warp *warp)
{
	return warp->scheduler->wake[warp->slot];
}

/* The slots that a rotating search looks at first. */
static __always_inline u64 vsimt_scheduler_after(const struct vsimt_scheduler *scheduler)
{
	return scheduler->since < scheduler->restart ? -(scheduler->last << 1) : 0;
}

/* When the warp at @slot has both its operands and its unit. */
static __always_inline u64 vsimt_scheduler_earliest(const struct vsimt_scheduler *scheduler,
						    u32 slot)
{
	return max(vsimt_stamp_cycle(scheduler->wake[slot]),
		   scheduler->unit_free[scheduler->unit[slot]]);
}

/* Something has changed that may let the scheduler issue from @cycle on. */
static __always_inline void vsimt_scheduler_poke(struct vsimt_scheduler *scheduler, u64 cycle)
{
	cycle = max(cycle, scheduler->since);
	scheduler->picked = cycle > scheduler->next ? scheduler->picked : -1;
	scheduler->next = min(scheduler->next, cycle);
}

/* Its time up to @cycle has been counted, and it issues nothing before that. */
static inline void vsimt_scheduler_skip(struct vsimt_scheduler *scheduler, u64 cycle)
{
	scheduler->since = cycle;
	scheduler->next = max(scheduler->next, cycle);
}

/* Bring @slot up to date in the masks by reason that the general rules read. */
static __always_inline void vsimt_scheduler_file(struct vsimt_scheduler *scheduler, u32 slot)
{
	scheduler->by_reason[VSIMT_FOR_MEMORY] &= ~BIT_ULL(slot);
	scheduler->by_reason[VSIMT_FOR_BARRIER] &= ~BIT_ULL(slot);
	scheduler->by_reason[VSIMT_FOR_CLOCK] &= ~BIT_ULL(slot);
	scheduler->by_reason[vsimt_stamp_reason(scheduler->wake[slot])] |= BIT_ULL(slot);
}

static __always_inline void vsimt_scheduler_set_unit(struct vsimt_scheduler *scheduler, size_t slot,
						     u32 unit)
{
	scheduler->for_lsu = (scheduler->for_lsu & ~BIT_ULL(slot)) |
			     (u64)(unit == VSIMT_UNIT_LSU) << slot;
	scheduler->unit[slot] = unit;
}

static __always_inline void vsimt_scheduler_set_holder(struct vsimt_scheduler *scheduler,
						       size_t slot, enum vsimt_reason reason)
{
	scheduler->held_by[scheduler->holder[slot]] ^= BIT_ULL(slot);
	scheduler->held_by[reason] ^= BIT_ULL(slot);
	scheduler->holder[slot] = reason;
}

/* Queue @op, the next of a due @warp at @slot, from the stamp @not_before on. Returns its wake. */
static __always_inline u64 vsimt_scheduler_queue(struct vsimt_scheduler *scheduler,
						 struct vsimt_warp *warp, size_t slot,
						 const struct vsimt_decoded *op, u64 not_before)
{
	u64 wake = vsimt_board_ready(warp, op, not_before), cycle = vsimt_stamp_cycle(wake);

	vsimt_scheduler_set_unit(scheduler, slot, op->unit);
	scheduler->cost[slot] = op->cost;
	scheduler->wake[slot] = wake;
	if (unlikely(cycle >= scheduler->reach)) {
		scheduler->due &= ~BIT_ULL(slot);
		scheduler->later = min(scheduler->later, cycle);
		warp->not_before = not_before;
	}
	return wake;
}

/* Queue the instruction at any warp's cursor, from the stamp @not_before on. */
static __always_inline void vsimt_scheduler_resume(struct vsimt_warp *warp, u64 not_before)
{
	const struct vsimt_decoded *op = vsimt_entry_op(warp, warp->cursor);
	struct vsimt_scheduler *scheduler = warp->scheduler;
	u32 slot = warp->slot;
	u64 wake;

	scheduler->lined_up = false;
	scheduler->due |= BIT_ULL(slot);
	wake = vsimt_scheduler_queue(scheduler, warp, slot, op, not_before);
	vsimt_scheduler_poke(scheduler, vsimt_stamp_cycle(wake));
	if (unlikely(scheduler->governed))
		vsimt_scheduler_file(scheduler, slot);
}

/* The same for a warp that has just come or issued. */
static __always_inline void vsimt_scheduler_advance(struct vsimt_warp *warp, u64 not_before)
{
	vsimt_scheduler_resume(warp, not_before);
	vsimt_scheduler_set_holder(warp->scheduler, warp->slot,
				   vsimt_stamp_reason(vsimt_warp_wake(warp)));
}

/* A warp has begun to wait at a barrier. */
static __always_inline void vsimt_scheduler_park(struct vsimt_scheduler *scheduler)
{
	scheduler->parked++;
}

static inline void vsimt_scheduler_unpark(struct vsimt_warp *warp, u64 release)
{
	warp->scheduler->parked--;
	vsimt_scheduler_resume(warp, vsimt_stamp(release, VSIMT_FOR_BARRIER));
}

static inline void vsimt_scheduler_remove(struct vsimt_warp *warp)
{
	struct vsimt_scheduler *scheduler = warp->scheduler;
	u64 others = ~BIT_ULL(warp->slot);

	scheduler->resident &= others;
	scheduler->due &= others;
	scheduler->last &= others;
	scheduler->owed &= others;
	if (!scheduler->resident) {
		scheduler->next = VSIMT_UNKNOWN;
		scheduler->later = VSIMT_UNKNOWN;
	}
	warp->scheduler = NULL;
}

#endif
