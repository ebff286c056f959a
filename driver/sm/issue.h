/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hot loop: an SM's schedulers take their turns in (cycle, scheduler)
 * order, and an instruction runs when it issues. Each lane path compiles this.
 */
#ifndef VSIMT_SM_ISSUE_H
#define VSIMT_SM_ISSUE_H

#include "isa/step.h"
#include "sm/sm.h"

static __always_inline u32 count_lanes(u32 lanes)
{
	return __is_defined(__POPCNT__) ? __builtin_popcount(lanes) : hweight32(lanes);
}

/* Take the warp at @bit out of the sets that it waited in. */
static __always_inline void take(struct vsimt_scheduler *scheduler, u64 bit, u32 unit)
{
	scheduler->last = bit;
	scheduler->ready &= ~bit;
	scheduler->memory &= ~bit;
	scheduler->barrier &= ~bit;
	scheduler->asleep &= ~bit;
	scheduler->wants[unit] &= ~bit;
}

/* Run one instruction, or in functional mode a burst of them. *@op is the last. */
static __always_inline enum vsimt_event execute(struct vsimt_sm *sm,
						struct vsimt_scheduler *scheduler,
						struct vsimt_warp *warp,
						const struct vsimt_decoded **op, u64 now)
{
	const struct vsimt_rules *rules = sm->rules;
	enum vsimt_event event;
	u32 count = 0;

	do {
		sm->step.effort += VSIMT_ISSUE_EFFORT;
		if (unlikely(sm->step.effort > VSIMT_SECTION_EFFORT))
			vsimt_sm_breathe(sm);
		*op = warp->state.op;
		warp->lanes += count_lanes(warp->state.active);
		event = vsimt_step(&warp->state, &sm->step, now);
	} while (++count < rules->burst && event <= rules->untimed);

	warp->view.issued += count;
	scheduler->since = now + count * rules->issue_interval;
	scheduler->next = scheduler->since;
	scheduler->charge = &sm->counters.stall_no_warp;
	scheduler->stall = 0;
	return event;
}

static __always_inline void issue(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u32 slot,
				  u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	const struct vsimt_unit_timing *timing;
	u64 bit = BIT_ULL(slot), stamp;
	const struct vsimt_decoded *op;
	enum vsimt_event event;

	take(scheduler, bit, warp->state.op->unit);
	event = execute(sm, scheduler, warp, &op, now);
	timing = &sm->rules->units[op->unit];
	scheduler->unit_free[op->unit] = now + timing->interval;
	if (likely(event <= sm->rules->untimed)) {
		stamp = now + timing->latency;
	} else if (event == VSIMT_EVENT_SHARED) {
		stamp = vsimt_lsu_shared(sm, scheduler, warp, op, now);
	} else if (event <= VSIMT_EVENT_LOCAL) {
		stamp = vsimt_lsu_access(sm, warp, op, event, now);
	} else {
		vsimt_sm_event(sm, warp, op, event, now);
		return;
	}
	vsimt_board_write(warp, op, stamp);
	scheduler->memory |= bit & -(u64)vsimt_scheduler_queue(scheduler, warp, bit,
							       now + timing->gap);
}

static __always_inline void take_turn(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
				      u64 now)
{
	u64 eligible;
	int slot;

	vsimt_scheduler_advance(scheduler, now);
	eligible = vsimt_scheduler_eligible(scheduler, now);
	if (!eligible) {
		vsimt_scheduler_stall(scheduler, now, &sm->counters.stall_no_warp);
		return;
	}
	if (likely(!(sm->governed | scheduler->owed))) {
		slot = vsimt_sm_first(sm->rules, scheduler, eligible);
	} else {
		slot = vsimt_sm_choose(sm, scheduler, eligible, now);
		if (slot < 0)
			return;
	}
	issue(sm, scheduler, slot, now);
}

static __always_inline void vsimt_sm_issue(struct vsimt_sm *sm, u64 until)
{
	u32 turns;

	for (turns = 0;; turns++) {
		struct vsimt_scheduler *scheduler;
		u64 first = U64_MAX;
		u32 i;

#pragma GCC unroll 4
		for (i = 0; i < VSIMT_MAX_SCHEDULERS; i++)
			first = min(first, sm->schedulers[i].next * VSIMT_MAX_SCHEDULERS + i);
		if (first / VSIMT_MAX_SCHEDULERS >= until)
			break;
		scheduler = &sm->schedulers[first % VSIMT_MAX_SCHEDULERS];
		/* Or the compiler works the address out again at each use. */
		OPTIMIZER_HIDE_VAR(scheduler);
		take_turn(sm, scheduler, first / VSIMT_MAX_SCHEDULERS);
	}
	sm->work += turns * sm->rules->burst;
}

#endif
