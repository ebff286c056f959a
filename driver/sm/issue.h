/* SPDX-License-Identifier: GPL-2.0-only */
/* Issuing one instruction from an issue list. Each lane path compiles this. */
#ifndef VSIMT_SM_ISSUE_H
#define VSIMT_SM_ISSUE_H

#include "core/prefetch.h"
#include "sm/barrier.h"
#include "sm/stall.h"
#include "sm/turn.h"

void ON_THIS_PATH(run_lineup)(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 limit);

/* Count the instruction at @entry of @warp, which is at @slot, and the stall before it. */
static __always_inline void count_issue(const struct vsimt_cost *cost,
					struct vsimt_scheduler *scheduler, struct vsimt_warp *warp,
					size_t slot, const union vsimt_entry *entry, u64 now)
{
	struct vsimt_counters *counters = &warp->block->cta.counters;
	u64 issue;

	if (unlikely(scheduler->since >= scheduler->restart) && scheduler->last != BIT_ULL(slot))
		scheduler->restart = round_up(now + 1, VSIMT_RESTART_CYCLES);
	vsimt_stall_charge(scheduler, counters, slot, now);
	issue = cost->issue;
	scheduler->since = now + issue;
	counters->issue_cycles += issue;
	scheduler->last = BIT_ULL(slot);
	warp->issued++;
	warp->lanes += vsimt_count_bits(entry->lanes);
}

static __always_inline void use_unit(const struct vsimt_cost *cost,
				     struct vsimt_scheduler *scheduler, struct vsimt_warp *warp,
				     size_t unit, u64 now)
{
	u64 interval = cost->interval;

	warp->block->cta.use.busy[unit] += interval;
	scheduler->unit_free[unit] = now + interval;
}

/* A due warp has issued, and its next instruction is at @entry. Returns when that wakes. */
static __always_inline u64 move_on(struct vsimt_scheduler *scheduler, struct vsimt_warp *warp,
				   size_t slot, const union vsimt_entry *entry, u64 not_before)
{
	u64 wake;

	warp->cursor = entry;
	__builtin_prefetch((void *)entry + VSIMT_HOST_LINE);
	wake = vsimt_scheduler_queue(scheduler, warp, slot, vsimt_entry_op(warp, entry),
				     not_before);
	vsimt_scheduler_set_holder(scheduler, slot, vsimt_stamp_reason(wake));
	return vsimt_stamp_cycle(wake);
}

/* Waiting for room among the L1 misses, or for the tensor unit, has a reason of its own. */
static __always_inline void blame_gate(struct vsimt_scheduler *scheduler, u32 slot)
{
	if (scheduler->unit[slot] == VSIMT_UNIT_LSU)
		scheduler->wake[slot] = max(scheduler->wake[slot],
					    vsimt_stamp(scheduler->gate_open, VSIMT_FOR_MEMORY));
	else if (scheduler->unit[slot] == VSIMT_UNIT_TENSOR)
		scheduler->wake[slot] = max(scheduler->wake[slot],
					    vsimt_stamp(scheduler->unit_free[VSIMT_UNIT_TENSOR],
							VSIMT_FOR_TENSOR));
}

/* Issue any instruction. No scheduler has an earlier turn. */
static __always_inline void issue(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u32 slot,
				  u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	const struct vsimt_decoded *op = vsimt_entry_op(warp, warp->cursor);
	const struct vsimt_cost *cost = &sm->rules->costs[op->cost];
	u64 stamp = vsimt_stamp(now, 0) + cost->result;
	const union vsimt_entry *entry;
	u32 event;

	vsimt_sm_exert(sm, 2 * VSIMT_ISSUE_EFFORT);
	sm->work += 2;
	scheduler->picked = -1;
	if (vsimt_entry_kind(warp->cursor) == VSIMT_PENDING)
		vsimt_sm_on_path(step, sm, warp, now);
	entry = warp->cursor;
	event = vsimt_entry_kind(entry);
	if (event)
		blame_gate(scheduler, slot);
	count_issue(cost, scheduler, warp, slot, entry, now);
	scheduler->next = scheduler->since;
	if (event != VSIMT_EVENT_TENSOR)
		use_unit(cost, scheduler, warp, op->unit, now);
	warp->cursor++;
	if (event == VSIMT_EVENT_STORE && unlikely(!vsimt_lsu_store(sm, warp, entry)))
		event = VSIMT_EVENT_FAULT;
	if (event && event <= VSIMT_EVENT_ORDERED) {
		stamp = vsimt_lsu_access(sm, warp, entry, now);
		warp->cursor += 1 + (vsimt_event_has_lines(event) ? entry[1].passes : 0);
	}
	if (unlikely(vsimt_insn_reads_clock(&op->insn)))
		vsimt_scheduler_poll(scheduler, now);
	if (event >= VSIMT_EVENT_ORDERED) {
		vsimt_sm_event(sm, warp, op, event, now);
		return;
	}
	vsimt_board_write(warp, op, stamp);
	move_on(scheduler, warp, slot, warp->cursor, vsimt_stamp(now, 0) + cost->gap);
	if (unlikely(scheduler->governed))
		vsimt_scheduler_file(scheduler, slot);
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

/* Issue an instruction that has no event, out of turn. Returns when its warp next wakes. */
static __always_inline u64 pass(const struct vsimt_cost *cost, struct vsimt_scheduler *scheduler,
				struct vsimt_warp *warp, size_t slot, u64 now)
{
	const union vsimt_entry *entry = warp->cursor;

	count_issue(cost, scheduler, warp, slot, entry, now);
	use_unit(cost, scheduler, warp, scheduler->unit[slot], now);
	vsimt_board_write(warp, (const void *)warp->code + entry->code,
			  vsimt_stamp(now, 0) + cost->result);
	return move_on(scheduler, warp, slot, entry + 1, vsimt_stamp(now, 0) + cost->gap);
}

/* Issue the picked instruction out of turn, if its event allows that. */
static __always_inline bool pass_event(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler)
{
	size_t slot = scheduler->picked;
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	const union vsimt_entry *entry = warp->cursor;
	const struct vsimt_cost *cost = &sm->rules->costs[scheduler->cost[slot]];
	u64 now = scheduler->next, not_before;

	if (vsimt_entry_kind(entry) == VSIMT_SYNC && vsimt_barrier_can_wait(warp)) {
		vsimt_barrier_count(warp->block, warp->index, VSIMT_SYNC_ARRIVAL, now);
		vsimt_scheduler_park(scheduler);
		use_unit(cost, scheduler, warp, scheduler->unit[slot], now);
		not_before = vsimt_stamp(VSIMT_UNKNOWN, VSIMT_FOR_BARRIER);
	} else if (vsimt_entry_kind(entry) == VSIMT_EVENT_TENSOR) {
		blame_gate(scheduler, slot);
		not_before = vsimt_tensor_issue(sm, warp, vsimt_entry_op(warp, entry), now);
		/* It may have taken other units too. */
		scheduler->lined_up = false;
	} else {
		return false;
	}
	vsimt_sm_exert(sm, VSIMT_ISSUE_EFFORT);
	sm->work++;
	scheduler->picked = -1;
	count_issue(cost, scheduler, warp, slot, entry, now);
	move_on(scheduler, warp, slot, entry + 1, not_before);
	return true;
}

/* @count instructions have issued out of turn. The next is not before @now. */
static __always_inline void note_progress(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
					  u32 count, u64 now)
{
	scheduler->next = min(now, max(scheduler->later, scheduler->since));
	sm->work += count;
	vsimt_sm_exert(sm, count * VSIMT_ISSUE_EFFORT);
}

/* The next cycle in which a warp is eligible that the policy has not turned down. */
static __always_inline u64 next_chance(const struct vsimt_scheduler *scheduler)
{
	u64 cycle = scheduler->refused ? scheduler->refused_until : VSIMT_UNKNOWN;

	vsimt_for_each_bit(slot, scheduler->due & ~scheduler->refused)
		cycle = min(cycle, vsimt_scheduler_earliest(scheduler, slot));
	return max(cycle, scheduler->since);
}

#endif
