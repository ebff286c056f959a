/* SPDX-License-Identifier: GPL-2.0-only */
/* What the cycles in which a scheduler does not issue are charged to. */
#ifndef VSIMT_SM_STALL_H
#define VSIMT_SM_STALL_H

#include "sm/lanes.h"
#include "sm/scheduler.h"

#define VSIMT_COUNTER_INDEX(name)	(offsetof(struct vsimt_counters, name) / sizeof(u64))

/* Which counter takes the cycles that are lost for @reason. */
static __always_inline u8 vsimt_stall_index(enum vsimt_reason reason)
{
	static const u8 indices[VSIMT_REASONS] = {
		[VSIMT_FOR_DEPENDENCY] = VSIMT_COUNTER_INDEX(stall_dependency),
		[VSIMT_FOR_MEMORY] = VSIMT_COUNTER_INDEX(stall_memory),
		[VSIMT_FOR_BARRIER] = VSIMT_COUNTER_INDEX(stall_barrier),
		[VSIMT_FOR_UNIT] = VSIMT_COUNTER_INDEX(stall_unit),
		[VSIMT_FOR_POLICY] = VSIMT_COUNTER_INDEX(stall_policy),
		[VSIMT_FOR_CLOCK] = VSIMT_COUNTER_INDEX(stall_no_warp),
		[VSIMT_FOR_TENSOR] = VSIMT_COUNTER_INDEX(stall_tensor),
	};

	return indices[reason];
}

static __always_inline u64 *vsimt_stall_counter(struct vsimt_counters *counters,
						enum vsimt_reason reason)
{
	return (u64 *)counters + vsimt_stall_index(reason);
}

/*
 * No warp could issue until the one at *@slot had its operands. Return why, and
 * move *@slot to a warp that is to blame. A short wait shows only because no other
 * warp is there to hide it, so memory is to blame if it holds as many warps.
 */
static __always_inline enum vsimt_reason vsimt_stall_cause(const struct vsimt_scheduler *scheduler,
							   u32 *slot)
{
	enum vsimt_reason reason = vsimt_stamp_reason(scheduler->wake[*slot]);
	u64 memory = scheduler->held_by[VSIMT_FOR_MEMORY], alike;

	if (scheduler->gate_open >= vsimt_stamp_cycle(scheduler->wake[*slot]))
		memory |= scheduler->for_lsu;
	memory &= scheduler->resident & -(u64)(reason != VSIMT_FOR_MEMORY);
	if (!memory && likely(reason != VSIMT_FOR_CLOCK))
		return reason;
	alike = scheduler->held_by[reason] & scheduler->resident & ~memory;
	if (unlikely(reason == VSIMT_FOR_CLOCK)) {
		/* A sleeper is to blame only if no warp is awake. */
		reason = scheduler->held_by[VSIMT_FOR_DEPENDENCY] & scheduler->resident ?
			 VSIMT_FOR_DEPENDENCY : VSIMT_FOR_BARRIER;
		alike = scheduler->held_by[reason] & scheduler->resident & ~memory;
		if (!alike && !memory)
			return VSIMT_FOR_CLOCK;
		*slot = __builtin_ctzll(alike ?: memory);
	}
	memory &= -(u64)(vsimt_count_bits(memory) >= vsimt_count_bits(alike));
	/* Arithmetic, since the host cannot predict it. */
	*slot ^= (*slot ^ (fls64(memory | 1) - 1)) & -!!memory;
	return reason ^ ((reason ^ VSIMT_FOR_MEMORY) & -!!memory);
}

/* The warp at @slot ends a stall at @now: it waited for its operands, and then for its unit. */
static __always_inline void vsimt_stall_charge(const struct vsimt_scheduler *scheduler,
					       struct vsimt_counters *counters, u32 slot, u64 now)
{
	u64 ready = vsimt_stamp_cycle(scheduler->wake[slot]), since = scheduler->since;

	counters->stall_unit += now - max(ready, since);
	if (ready > since) {
		enum vsimt_reason reason = vsimt_stall_cause(scheduler, &slot);

		counters = &vsimt_scheduler_warp(scheduler, slot)->block->cta.counters;
		*vsimt_stall_counter(counters, reason) += ready - since;
	}
}

#endif
