/* SPDX-License-Identifier: GPL-2.0-only */
/**
 * DOC: Warp schedulers
 *
 * A scheduler keeps sets of warps as 64-bit masks, and a warp's bit, its slot,
 * is its rank under the policy's keys. Picking a warp is therefore finding the
 * lowest bit of a mask. A warp that is not ready sits in a timing wheel, or in
 * a set of far ones if it has long to wait, so nothing is scanned each cycle.
 *
 * A scheduler takes a turn only in a cycle in which something may have changed
 * for it. A turn issues, or else names the next such cycle and the counter
 * that the time until then is charged to.
 */
#ifndef VSIMT_SM_SCHEDULER_H
#define VSIMT_SM_SCHEDULER_H

#include "sm/tenant.h"

#define VSIMT_MAX_SCHEDULERS	4
#define VSIMT_SLOTS		64
#define VSIMT_WHEEL_SIZE	64
#define VSIMT_WHEEL_REACH	(VSIMT_WHEEL_SIZE - 1)

/* A counter's index in &struct vsimt_counters. */
#define VSIMT_COUNTER(name)	(offsetof(struct vsimt_counters, name) / sizeof(u64))

/**
 * struct vsimt_scheduler - a warp scheduler
 * @next: the cycle of its next turn
 * @since: the cycle up to which its time has been counted
 * @charge: the counter that the time from then on goes to
 * @stall: that counter's index, or 0 just after an issue
 * @clock: the cycle of its last turn
 * @soon: bit i is set if @wheel has warps for @clock + i
 * @far_next: the earliest wake among @far
 * @resident: every warp
 * @ready: warps that have their operands
 * @far: warps whose wake is known, but beyond the wheel
 * @memory: of those not ready, the ones that wait for memory
 * @barrier: likewise, at a barrier
 * @asleep: likewise, for the clock
 * @last: the warp that issued last
 * @owed: warps that go before all others; see vsimt_scheduler_poll()
 * @wants: warps by the unit that their next instruction needs
 * @masks: all of those, from @resident on
 * @unit_free: when each unit takes another instruction
 * @wheel: warps by the cycle, modulo its size, at which they become ready
 * @warps: the warps' views, by slot
 * @polls: reads of memory that other warps may be about to write
 * @gate: the L1 request that must complete before its next memory instruction
 * @gate_open: when that happens
 * @port_free: when the load/store unit has finished its last instruction
 * @idle_since: when the policy began to refuse ready warps
 * @idle_answers: how often it has done so since
 * @view: what a policy's pick() sees
 */
struct vsimt_scheduler {
	u64 next;
	u64 since;
	u64 *charge;
	u32 stall;
	u64 clock;
	u64 soon;
	u64 far_next;
	union {
		struct {
			u64 resident;
			u64 ready;
			u64 far;
			u64 memory;
			u64 barrier;
			u64 asleep;
			u64 last;
			u64 owed;
			u64 wants[VSIMT_UNIT_COUNT];
		};
		u64 masks[8 + VSIMT_UNIT_COUNT];
	};
	u64 unit_free[VSIMT_UNIT_COUNT];
	u64 wheel[VSIMT_WHEEL_SIZE];
	struct vsimt_warp_view *warps[VSIMT_SLOTS];
	u32 polls;
	u64 gate;
	u64 gate_open;
	u64 port_free;
	u64 idle_since;
	u32 idle_answers;
	struct vsimt_scheduler_view view;
} __aligned(64);

void vsimt_scheduler_init(struct vsimt_scheduler *scheduler, u64 *idle);
void vsimt_scheduler_insert(struct vsimt_scheduler *scheduler, struct vsimt_warp *warp);
void vsimt_scheduler_sort(struct vsimt_scheduler *scheduler);
void vsimt_scheduler_remove(struct vsimt_warp *warp);
void vsimt_scheduler_withdraw(struct vsimt_warp *warp);
void vsimt_scheduler_catch_up(struct vsimt_scheduler *scheduler, u64 missed);
void vsimt_scheduler_wake_far(struct vsimt_scheduler *scheduler);
bool vsimt_scheduler_resume(struct vsimt_warp *warp, u64 floor);
void vsimt_scheduler_poll(struct vsimt_scheduler *scheduler);

static inline struct vsimt_warp *vsimt_scheduler_warp(const struct vsimt_scheduler *scheduler,
						      u32 slot)
{
	return container_of(scheduler->warps[slot], struct vsimt_warp, view);
}

/* Have a turn at @cycle, or as soon after it as the last issue allows. */
static inline void vsimt_scheduler_poke(struct vsimt_scheduler *scheduler, u64 cycle)
{
	scheduler->next = min(scheduler->next, max(cycle, scheduler->since));
}

/* Make the warp at @bit ready at @wake, which is not before the last turn. */
static __always_inline void vsimt_scheduler_file(struct vsimt_scheduler *scheduler,
						 struct vsimt_warp *warp, u64 bit, u64 wake)
{
	u64 delay = wake - scheduler->clock;

	warp->wake = wake;
	if (likely(delay < VSIMT_WHEEL_REACH)) {
		scheduler->wheel[wake % VSIMT_WHEEL_SIZE] |= bit;
		scheduler->soon |= BIT_ULL(delay);
	} else if (wake < VSIMT_UNKNOWN) {
		scheduler->far |= bit;
		scheduler->far_next = min(scheduler->far_next, wake);
	}
}

/* Queue a warp for its next instruction, from @floor on. True if a load delays that. */
static __always_inline bool vsimt_scheduler_queue(struct vsimt_scheduler *scheduler,
						  struct vsimt_warp *warp, u64 bit, u64 floor)
{
	bool memory;

	warp->floor = floor;
	scheduler->wants[warp->state.op->unit] |= bit;
	vsimt_scheduler_file(scheduler, warp, bit, vsimt_board_ready(warp, floor, &memory));
	return memory;
}

/* Begin a turn: count the time since the last, and gather the warps that have become ready. */
static __always_inline void vsimt_scheduler_advance(struct vsimt_scheduler *scheduler, u64 now)
{
	u64 elapsed = min_t(u64, now - scheduler->clock, VSIMT_WHEEL_REACH);
	u64 missed = scheduler->soon & (BIT_ULL(elapsed) - 1);

	*scheduler->charge += now - scheduler->since;
	if (unlikely(missed))
		vsimt_scheduler_catch_up(scheduler, missed);
	scheduler->clock = now;
	scheduler->soon = scheduler->soon >> elapsed & ~1ULL;
	scheduler->ready |= scheduler->wheel[now % VSIMT_WHEEL_SIZE];
	scheduler->wheel[now % VSIMT_WHEEL_SIZE] = 0;
	if (unlikely(now >= scheduler->far_next))
		vsimt_scheduler_wake_far(scheduler);
}

/* The ready warps whose unit is free. */
static __always_inline u64 vsimt_scheduler_eligible(const struct vsimt_scheduler *scheduler,
						    u64 now)
{
	u64 blocked = 0;
	u32 unit;

#pragma GCC unroll 8
	for (unit = 0; unit < VSIMT_UNIT_CTRL; unit++)
		blocked |= scheduler->wants[unit] & (s64)(now - scheduler->unit_free[unit]) >> 63;
	return scheduler->ready & ~blocked;
}

/* The first cycle after @now at which a warp becomes eligible. */
static __always_inline u64 vsimt_scheduler_next_change(const struct vsimt_scheduler *scheduler,
						       u64 now, u64 blocked)
{
	u64 next = scheduler->far_next;
	u32 unit;

	if (scheduler->soon)
		next = min_t(u64, next, now + __builtin_ctzll(scheduler->soon));
	if (!blocked)
		return next;
#pragma GCC unroll 8
	for (unit = 0; unit < VSIMT_UNIT_CTRL; unit++) {
		u64 unwanted = !(blocked & scheduler->wants[unit]);

		next = min(next, scheduler->unit_free[unit] | -unwanted);
	}
	return next;
}

/* Charge the time from now on to counter @stall of the block of the first of @warps. */
static __always_inline void vsimt_scheduler_blame(struct vsimt_scheduler *scheduler, u64 warps,
						  u32 stall)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, __builtin_ctzll(warps));

	scheduler->stall = stall;
	scheduler->charge = (u64 *)&warp->block->cta.counters + stall;
}

/*
 * End a turn in which no warp is eligible. Of several causes, the one that
 * counts is a busy unit, then memory, a barrier and a dependency, in that order.
 */
static __always_inline void vsimt_scheduler_stall(struct vsimt_scheduler *scheduler, u64 now,
						  u64 *idle)
{
	u64 awake = scheduler->resident & ~scheduler->asleep;
	u64 ready = scheduler->ready;

	scheduler->since = now;
	scheduler->next = vsimt_scheduler_next_change(scheduler, now, ready);
	if (ready) {
		bool gated = scheduler->gate_open > now && ready & scheduler->wants[VSIMT_UNIT_LSU];

		vsimt_scheduler_blame(scheduler, ready, gated ? VSIMT_COUNTER(stall_memory) :
								VSIMT_COUNTER(stall_unit));
	} else if (scheduler->memory) {
		vsimt_scheduler_blame(scheduler, scheduler->memory, VSIMT_COUNTER(stall_memory));
	} else if (scheduler->barrier) {
		vsimt_scheduler_blame(scheduler, scheduler->barrier, VSIMT_COUNTER(stall_barrier));
	} else if (awake) {
		vsimt_scheduler_blame(scheduler, awake, VSIMT_COUNTER(stall_dependency));
	} else {
		scheduler->stall = VSIMT_COUNTER(stall_no_warp);
		scheduler->charge = idle;
	}
}

#endif
