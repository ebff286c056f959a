/* SPDX-License-Identifier: GPL-2.0-only */
/* Issuing instructions from traces, in (cycle, scheduler) order. Each lane path compiles this. */
#ifndef VSIMT_SM_ISSUE_H
#define VSIMT_SM_ISSUE_H

#include "sm/lanes.h"
#include "sm/sm.h"

/* A scheduler's place in that order. */
static __always_inline u64 turn_of(u64 cycle, u32 index)
{
	return cycle * VSIMT_MAX_SCHEDULERS + index;
}

static __always_inline u64 turn_cycle(u64 turn)
{
	return turn / VSIMT_MAX_SCHEDULERS;
}

/* The first turn of the schedulers, leaving out number @except. */
static __always_inline u64 first_turn(const struct vsimt_sm *sm, u32 except)
{
	u64 first = U64_MAX;
	u32 i;

#pragma GCC unroll 4
	for (i = 0; i < VSIMT_MAX_SCHEDULERS; i++)
		first = min(first, turn_of(sm->schedulers[i].next, i) | -(u64)(i == except));
	return first;
}

/* Count the instruction at the cursor of the warp at @slot, and the stall before it. */
static __always_inline void count_issue(const struct vsimt_rules *rules,
					struct vsimt_scheduler *scheduler, u32 slot, u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	u32 lanes = vsimt_count_lanes(warp->cursor->lanes);

	vsimt_scheduler_charge(scheduler, slot, now);
	scheduler->since = now + rules->issue_interval;
	warp->issued++;
	warp->lanes += lanes;
}

/* Whatever the other schedulers do before then, their misses kept this one waiting. */
static __always_inline void blame_gate(struct vsimt_scheduler *scheduler, u32 slot)
{
	if (scheduler->unit[slot] == VSIMT_UNIT_LSU)
		scheduler->wake[slot] = max(scheduler->wake[slot],
					    vsimt_stamp(scheduler->gate_open, VSIMT_FOR_MEMORY));
}

static __always_inline void issue_timed(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
					u32 slot, u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	const struct vsimt_decoded *op = vsimt_entry_op(warp, warp->cursor);
	const struct vsimt_unit_timing *timing = &sm->rules->units[op->unit];
	u64 stamp = vsimt_stamp(now, 0) + timing->result;
	const union vsimt_entry *entry;
	enum vsimt_event event;

	if (vsimt_entry_kind(warp->cursor) == VSIMT_PENDING)
		vsimt_sm_on_path(execute, sm, warp, now);
	entry = warp->cursor;
	event = vsimt_entry_kind(entry);
	if (event)
		blame_gate(scheduler, slot);
	count_issue(sm->rules, scheduler, slot, now);
	scheduler->next = scheduler->since;
	vsimt_scheduler_set_unit(scheduler, op->unit, now + timing->interval);
	warp->cursor++;
	if (event && event <= VSIMT_EVENT_ORDERED) {
		stamp = vsimt_lsu_access(sm, warp, entry, now);
		warp->cursor += 1 + (vsimt_event_has_lines(event) ? entry[1].passes : 0);
	}
	if (event >= VSIMT_EVENT_ORDERED) {
		vsimt_sm_event(sm, warp, op, event, now);
		return;
	}
	vsimt_board_write(warp, op, stamp);
	vsimt_scheduler_resume(warp, vsimt_stamp(now, 0) + timing->gap);
}

/* A whole burst happens at once, and then keeps the scheduler for a cycle an instruction. */
static __always_inline void issue_burst(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
					u32 slot, u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	u64 before = warp->issued;
	enum vsimt_event event;

	vsimt_scheduler_charge(scheduler, slot, now);
	event = vsimt_sm_on_path(burst, sm, warp, now);
	sm->work += (warp->issued - before) / 2;
	scheduler->since = now + warp->issued - before;
	scheduler->next = scheduler->since;
	vsimt_sm_event(sm, warp, vsimt_entry_op(warp, warp->cursor), event, now);
}

/* Issue any instruction. No scheduler has an earlier turn. */
static noinline void issue(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u32 slot,
			   u64 now)
{
	vsimt_sm_exert(sm, 2 * VSIMT_ISSUE_EFFORT);
	sm->work += 2;
	scheduler->last = BIT_ULL(slot);
	scheduler->picked = -1;
	if (sm->rules->functional)
		issue_burst(sm, scheduler, slot, now);
	else
		issue_timed(sm, scheduler, slot, now);
}

/* Find a scheduler's next issue, and make it if nothing comes before. */
static __always_inline void take_turn(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
				      u64 until)
{
	struct vsimt_survey survey = { .cycle = vsimt_scheduler_next_chance(scheduler) };
	u32 index = scheduler->view.index;
	int slot;

	scheduler->next = survey.cycle;
	if (survey.cycle >= until || turn_of(survey.cycle, index) > first_turn(sm, index))
		return;
	vsimt_scheduler_survey(scheduler, &survey);
	slot = vsimt_sm_choose(sm, scheduler, &survey);
	if (slot >= 0)
		issue(sm, scheduler, slot, survey.cycle);
}

/* The scheduler whose turn it is, or NULL if that is not before @until. */
static __always_inline struct vsimt_scheduler *whose_turn(struct vsimt_sm *sm, u64 until)
{
	u64 turn = first_turn(sm, VSIMT_MAX_SCHEDULERS);
	struct vsimt_scheduler *scheduler = &sm->schedulers[turn % VSIMT_MAX_SCHEDULERS];

	/* Or the compiler works the address out again at each use. */
	OPTIMIZER_HIDE_VAR(scheduler);
	return turn_cycle(turn) < until ? scheduler : NULL;
}

#endif
