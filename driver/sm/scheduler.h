/* SPDX-License-Identifier: GPL-2.0-only */
/**
 * DOC: Warp schedulers
 *
 * A warp's place in its scheduler, its slot, is its rank under the policy's keys.
 * The scheduler knows when each warp has its operands and when each unit is free,
 * so it can name its next issue at once, however far off: no cycle is visited in
 * which nothing issues. The cycles in between are charged to whatever the issuing
 * warp waited for.
 */
#ifndef VSIMT_SM_SCHEDULER_H
#define VSIMT_SM_SCHEDULER_H

#include "sm/tenant.h"

#define VSIMT_MAX_SCHEDULERS	4
#define VSIMT_SLOTS		64

/* A key is a nearby cycle in 11 bits, with room below for one of 32 slots. */
#define VSIMT_KEY_SLOT_BITS	5
#define VSIMT_KEY_SLOTS		32
#define VSIMT_KEY_REACH		(U16_MAX >> VSIMT_KEY_SLOT_BITS)
#define VSIMT_UNIT_KEYS		8

/**
 * struct vsimt_scheduler - a warp scheduler; its masks have a bit for each slot
 * @next: no later than the cycle of its next issue
 * @since: the cycle up to which its time is counted, and from which it can issue
 * @base: the cycle that keys count from
 * @resident: slots that have a warp
 * @last: the warp that issued last
 * @owed: warps that go before all others; see vsimt_scheduler_poll()
 * @picked: the slot that issues at @next, if that is settled, or -1
 * @parked: how many of its warps wait at a barrier
 * @timed: false in functional mode, where results take no time
 * @unit_free: when each unit takes another instruction
 * @unit_keys: the same, as keys
 * @wake_keys: @wake, as keys
 * @selectors: for each slot, the two bytes of @unit_keys that it depends on
 * @unit: for each slot, the unit that its next instruction needs
 * @reason: for each slot, the reason in @wake
 * @wake: for each slot, the stamp at which that instruction has its operands
 * @warps: for each slot, its warp's view
 * @nr_slots: slots in use: as few as keys cover, unless it can have more warps
 * @polls: reads of memory that other warps may be about to write
 * @gate: the L1 request that must complete before its next memory instruction
 * @gate_open: when that happens
 * @port_free: when the load/store unit has finished its last instruction
 * @refused: eligible warps that the policy has turned down
 * @refused_until: when to ask again, even if no other has become eligible
 * @idle_since: when a pick() began to refuse
 * @idle_answers: how often it has done so since
 * @view: what pick() sees
 */
struct vsimt_scheduler {
	u64 next;
	u64 since;
	u64 base;
	u64 resident;
	u64 last;
	u64 owed;
	s32 picked;
	u16 parked;
	bool timed;
	u64 unit_free[VSIMT_UNIT_COUNT];
	u16 unit_keys[VSIMT_UNIT_KEYS] __aligned(16);
	u16 wake_keys[VSIMT_SLOTS] __aligned(64);
	u16 selectors[VSIMT_SLOTS];
	u8 unit[VSIMT_SLOTS];
	u8 reason[VSIMT_SLOTS];
	u64 wake[VSIMT_SLOTS];
	struct vsimt_warp_view *warps[VSIMT_SLOTS];
	u32 nr_slots;
	u32 polls;
	u64 gate;
	u64 gate_open;
	u64 port_free;
	u64 refused;
	u64 refused_until;
	u64 idle_since;
	u32 idle_answers;
	struct vsimt_scheduler_view view;
};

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

void vsimt_scheduler_init(struct vsimt_scheduler *scheduler, const struct vsimt_profile *profile,
			  bool timed);
void vsimt_scheduler_insert(struct vsimt_scheduler *scheduler, struct vsimt_warp *warp);
void vsimt_scheduler_sort(struct vsimt_scheduler *scheduler);
void vsimt_scheduler_remove(struct vsimt_warp *warp);
void vsimt_scheduler_resume(struct vsimt_warp *warp, u64 floor);
void vsimt_scheduler_rebase(struct vsimt_scheduler *scheduler, u64 base);
u64 vsimt_scheduler_next_chance(const struct vsimt_scheduler *scheduler);
void vsimt_scheduler_survey(const struct vsimt_scheduler *scheduler, struct vsimt_survey *survey);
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

/* A cycle before @base counts as @base, and one out of reach as the last within it. */
static __always_inline u32 vsimt_key(u64 cycle, u64 base)
{
	return min_t(u64, max(cycle, base) - base, VSIMT_KEY_REACH) << VSIMT_KEY_SLOT_BITS;
}

static __always_inline u16 vsimt_selector(u32 unit)
{
	return unit * 0x0202 + 0x0100;
}

/* Something has changed that may let the scheduler issue from @cycle on. */
static __always_inline void vsimt_scheduler_poke(struct vsimt_scheduler *scheduler, u64 cycle)
{
	cycle = max(cycle, scheduler->since);
	scheduler->picked = cycle > scheduler->next ? scheduler->picked : -1;
	scheduler->next = min(scheduler->next, cycle);
}

static __always_inline void vsimt_scheduler_set_unit(struct vsimt_scheduler *scheduler, u32 unit,
						     u64 free)
{
	scheduler->unit_free[unit] = free;
	scheduler->unit_keys[unit] = vsimt_key(free, scheduler->base);
}

static __always_inline void vsimt_scheduler_set_slot(struct vsimt_scheduler *scheduler, u32 slot,
						     u64 wake, u32 unit)
{
	scheduler->wake[slot] = wake;
	scheduler->wake_keys[slot] = vsimt_key(vsimt_stamp_cycle(wake), scheduler->base);
	scheduler->reason[slot] = vsimt_stamp_reason(wake);
	scheduler->unit[slot] = unit;
	scheduler->selectors[slot] = vsimt_selector(unit);
}

/* @warp, at @slot, ends a stall at @now: it waited for its operands, and then for its unit. */
static __always_inline void vsimt_scheduler_charge(const struct vsimt_scheduler *scheduler,
						   const struct vsimt_warp *warp, u32 slot, u64 now)
{
	struct vsimt_tenant *block = warp->block;
	u64 wake = scheduler->wake[slot], since = scheduler->since;
	u64 ready = max(vsimt_stamp_cycle(wake), since);

	*vsimt_tenant_stalls(block, vsimt_stamp_reason(wake)) += ready - since;
	*vsimt_tenant_stalls(block, VSIMT_FOR_UNIT) += now - ready;
}

#endif
