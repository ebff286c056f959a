/* SPDX-License-Identifier: GPL-2.0-only */
/**
 * DOC: Running ahead
 *
 * An SM's schedulers take turns in order of cycle, but most instructions concern
 * their own scheduler alone. So one goes on issuing out of turn until it comes to
 * an instruction that others could notice, or until the earliest cycle at which
 * another could release its warps from a barrier. The cycles are the same as if
 * it had waited.
 */
#ifndef VSIMT_SM_ISSUE_H
#define VSIMT_SM_ISSUE_H

#include "sm/barrier.h"
#include "sm/lanes.h"
#include "sm/turn.h"

/* Count the instruction at @entry of @warp, which is at @slot, and the stall before it. */
static __always_inline void count_issue(const struct vsimt_rules *rules,
					struct vsimt_scheduler *scheduler, struct vsimt_warp *warp,
					u32 slot, const union vsimt_entry *entry, u64 now)
{
	vsimt_scheduler_charge(scheduler, warp, slot, now);
	scheduler->since = now + rules->issue_interval;
	scheduler->last = BIT_ULL(slot);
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
static __always_inline void issue(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u32 slot,
				  u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	const struct vsimt_decoded *op = vsimt_entry_op(warp, warp->cursor);
	const struct vsimt_rules *rules = sm->rules;
	u64 stamp = vsimt_stamp(now, 0) + rules->result[op->unit];
	const union vsimt_entry *entry;
	u32 event;

	vsimt_sm_exert(sm, 2 * VSIMT_ISSUE_EFFORT);
	sm->work += 2;
	scheduler->picked = -1;
	if (vsimt_entry_kind(warp->cursor) == VSIMT_PENDING)
		vsimt_sm_on_path(execute, sm, warp->block, BIT(warp->index), now);
	entry = warp->cursor;
	event = vsimt_entry_kind(entry);
	if (event)
		blame_gate(scheduler, slot);
	count_issue(rules, scheduler, warp, slot, entry, now);
	scheduler->next = scheduler->since;
	scheduler->unit_free[op->unit] = now + rules->interval[op->unit];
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
	vsimt_scheduler_resume(warp, vsimt_stamp(now, 0) + rules->gap[op->unit]);
}

/* The cycle before which no other scheduler can release this one's warps from a barrier. */
static __always_inline u64 horizon(const struct vsimt_sm *sm,
				   const struct vsimt_scheduler *scheduler, u64 until)
{
	if (!scheduler->parked)
		return until;
	return min(until, turn_cycle(first_turn(sm, scheduler->view.index)) +
			  sm->rules->barrier_latency);
}

/*
 * Issue the instruction of the warp at @slot out of turn, or return false if it
 * must wait for that. An arrival at a barrier need not if there is a @limit to lower.
 */
static __always_inline bool pass(struct vsimt_sm *sm, const struct vsimt_rules *rules,
				 struct vsimt_scheduler *scheduler, size_t slot, u64 now,
				 u64 *limit)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	const union vsimt_entry *entry = warp->cursor;
	size_t unit = scheduler->unit[slot];
	u64 floor;

	if (unlikely(vsimt_entry_kind(entry))) {
		if (!limit || vsimt_entry_kind(entry) != VSIMT_SYNC || !vsimt_barrier_can_wait(warp))
			return false;
		vsimt_barrier_count(warp->block, warp->index, VSIMT_SYNC_ARRIVAL, now);
		if (!scheduler->parked++)
			*limit = horizon(sm, scheduler, *limit);
		floor = vsimt_stamp(VSIMT_UNKNOWN, VSIMT_FOR_BARRIER);
	} else {
		vsimt_board_write(warp, vsimt_entry_op(warp, entry),
				  vsimt_stamp(now, 0) + rules->result[unit]);
		floor = vsimt_stamp(now, 0) + rules->gap[unit];
	}
	scheduler->unit_free[unit] = now + rules->interval[unit];
	count_issue(rules, scheduler, warp, slot, entry, now);
	warp->cursor = entry + 1;
	vsimt_scheduler_queue(scheduler, warp, slot, vsimt_entry_op(warp, entry + 1), floor);
	return true;
}

/* @count instructions have issued out of turn. The next is not before @now. */
static __always_inline void catch_breath(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
					 u32 count, u64 now)
{
	scheduler->next = min(now, max(scheduler->later, scheduler->since));
	sm->work += count;
	vsimt_sm_exert(sm, count * VSIMT_ISSUE_EFFORT);
}

/* A search for the next issue, in the policy's order. */
struct election {
	u64 rest;	/* the slots that are still to be looked at */
	u64 cycle;
	size_t slot;
};

/* Once a unit is as late as the best so far, no other warp that needs it can be earlier. */
static __always_inline void consider(const struct vsimt_scheduler *scheduler,
				     struct election *best, size_t slot)
{
	u32 unit = scheduler->unit[slot];
	u64 free = max(scheduler->unit_free[unit], scheduler->since);
	u64 cycle = max(vsimt_stamp_cycle(scheduler->wake[slot]), free);

	if (cycle < best->cycle) {
		/* As a branch, this lets the host go on with the warp before it knows. */
		OPTIMIZER_HIDE_VAR(cycle);
		best->cycle = cycle;
		best->slot = slot;
	}
	best->rest &= ~BIT_ULL(slot);
	if (best->rest && free >= best->cycle)
		best->rest &= ~scheduler->by_unit[unit];
}

/* Run ahead under a policy of keys, whose flags are masks like those of the rules. */
static __always_inline void run_ahead(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
				      u64 limit, u64 greedy, u64 rotate)
{
	const struct vsimt_rules *rules = sm->rules;
	struct election best = { .slot = __builtin_ctzll(scheduler->last | BIT_ULL(63)) };
	u32 count;

	for (count = 0;; count++) {
		u64 after = -(scheduler->last << 1) & rotate;

		best.rest = scheduler->due;
		best.cycle = VSIMT_UNKNOWN;
		if (best.rest & scheduler->last & greedy)
			consider(scheduler, &best, best.slot);
		while (best.rest)
			consider(scheduler, &best, __builtin_ctzll(best.rest & after ?: best.rest));
		if (best.cycle >= limit)
			break;
		if (!pass(sm, rules, scheduler, best.slot, best.cycle, &limit)) {
			scheduler->picked = best.slot;
			break;
		}
	}
	catch_breath(sm, scheduler, count, best.cycle);
}

/* The default policy has a copy of its own. */
static noinline void run_greedily(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 limit)
{
	run_ahead(sm, scheduler, limit, U64_MAX, 0);
}

static noinline void run_by_flags(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 limit)
{
	run_ahead(sm, scheduler, limit, sm->rules->greedy, sm->rules->rotate);
}

/* The next cycle in which a warp is eligible that the policy has not turned down. */
static __always_inline u64 next_chance(const struct vsimt_scheduler *scheduler)
{
	u64 cycle = scheduler->refused ? scheduler->refused_until : VSIMT_UNKNOWN;

	vsimt_for_each_bit(slot, scheduler->due & ~scheduler->refused)
		cycle = min(cycle, vsimt_scheduler_earliest(scheduler, slot));
	return max(cycle, scheduler->since);
}

/* Fill in the masks for @survey->cycle. */
static __always_inline void take_survey(const struct vsimt_scheduler *scheduler,
					struct vsimt_survey *survey)
{
	u64 eligible = 0, awake = 0, waiting, now = survey->cycle;

	vsimt_for_each_bit(slot, scheduler->due) {
		eligible |= (u64)(vsimt_scheduler_earliest(scheduler, slot) <= now) << slot;
		awake |= (u64)(vsimt_stamp_cycle(scheduler->wake[slot]) <= now) << slot;
	}
	waiting = scheduler->resident & ~awake;
	survey->eligible = eligible;
	survey->memory = waiting & scheduler->by_reason[VSIMT_FOR_MEMORY];
	survey->barrier = waiting & scheduler->by_reason[VSIMT_FOR_BARRIER];
	survey->asleep = waiting & scheduler->by_reason[VSIMT_FOR_CLOCK];
}

/* Issue by the general rules. What they see of a barrier, and a watch, must be in order. */
static noinline void walk(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 until)
{
	u32 count = 0, index = scheduler->view.index;
	struct vsimt_survey survey;
	int slot;

	if (scheduler->parked || sm->watch)
		until = min(until, turn_cycle(first_turn(sm, index) + VSIMT_MAX_SCHEDULERS - index));
	while ((survey.cycle = next_chance(scheduler)) < until) {
		take_survey(scheduler, &survey);
		slot = vsimt_sm_choose(sm, scheduler, &survey);
		if (slot < 0)
			continue;
		if (!pass(sm, sm->rules, scheduler, slot, survey.cycle, NULL)) {
			scheduler->picked = slot;
			break;
		}
		vsimt_scheduler_file(scheduler, slot);
		count++;
	}
	catch_breath(sm, scheduler, count, survey.cycle);
}

/* Issue all that comes before @until. */
static __always_inline void vsimt_sm_issue(struct vsimt_sm *sm, u64 until)
{
	const struct vsimt_rules *rules = sm->rules;
	struct vsimt_scheduler *scheduler;

	while ((scheduler = whose_turn(sm, until))) {
		if (scheduler->picked >= 0)
			issue(sm, scheduler, scheduler->picked, scheduler->next);
		if (!scheduler->due)
			scheduler->next = scheduler->resident ? max(scheduler->later, scheduler->since) : VSIMT_UNKNOWN;
		else if (unlikely(scheduler->governed || scheduler->owed))
			walk(sm, scheduler, until);
		else if (likely(rules->greedy && !rules->rotate))
			run_greedily(sm, scheduler, horizon(sm, scheduler, until));
		else
			run_by_flags(sm, scheduler, horizon(sm, scheduler, until));
	}
}

#endif
