/* SPDX-License-Identifier: GPL-2.0-only */
/* Issuing instructions from traces. Each lane path compiles this. */
#ifndef VSIMT_SM_ISSUE_H
#define VSIMT_SM_ISSUE_H

#include "sm/lanes.h"
#include "sm/turn.h"

/* Count the instruction at @entry of @warp, which is at @slot, and the stall before it. */
static __always_inline void count_issue(const struct vsimt_rules *rules,
					struct vsimt_scheduler *scheduler, struct vsimt_warp *warp,
					u32 slot, const union vsimt_entry *entry, u64 now)
{
	vsimt_scheduler_charge(scheduler, warp, slot, now);
	scheduler->since = now + rules->issue_interval;
	warp->issued++;
	warp->lanes += vsimt_count_lanes(entry->lanes);
}

/* Waiting for room among the L1 misses is waiting for memory, not for a unit. */
static __always_inline void blame_gate(struct vsimt_scheduler *scheduler, u32 slot)
{
	if (scheduler->unit[slot] == VSIMT_UNIT_LSU)
		scheduler->wake[slot] = max(scheduler->wake[slot],
					    vsimt_stamp(scheduler->gate_open, VSIMT_FOR_MEMORY));
}

/* Issue any instruction. No scheduler has an earlier turn. */
static noinline void issue(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u32 slot,
			   u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	const struct vsimt_decoded *op = vsimt_entry_op(warp, warp->cursor);
	const struct vsimt_unit_timing *timing = &sm->rules->units[op->unit];
	u64 stamp = vsimt_stamp(now, 0) + timing->result;
	const union vsimt_entry *entry;
	enum vsimt_event event;

	vsimt_sm_exert(sm, 2 * VSIMT_ISSUE_EFFORT);
	sm->work += 2;
	scheduler->last = BIT_ULL(slot);
	scheduler->picked = -1;
	if (vsimt_entry_kind(warp->cursor) == VSIMT_PENDING)
		vsimt_sm_on_path(execute, sm, warp, now);
	entry = warp->cursor;
	event = vsimt_entry_kind(entry);
	if (event)
		blame_gate(scheduler, slot);
	count_issue(sm->rules, scheduler, warp, slot, entry, now);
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

/* A scheduler can next issue at @cycle. True if nothing comes before that. */
static __always_inline bool comes_first(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
					u64 cycle, u64 until)
{
	u32 index = scheduler->view.index;

	scheduler->next = cycle;
	return cycle < until && turn_of(cycle, index) < first_turn(sm, index);
}

static __always_inline void choose_and_issue(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
					     const struct vsimt_survey *survey)
{
	int slot = vsimt_sm_choose(sm, scheduler, survey);

	if (slot >= 0)
		issue(sm, scheduler, slot, survey->cycle);
}

static __always_inline void take_turn(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
				      u64 until)
{
	struct vsimt_survey survey = { .cycle = vsimt_scheduler_next_chance(scheduler) };

	if (!comes_first(sm, scheduler, survey.cycle, until))
		return;
	vsimt_scheduler_survey(scheduler, &survey);
	choose_and_issue(sm, scheduler, &survey);
}

#endif
