// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Sprints
 *
 * Most instructions concern their own scheduler alone, so it can issue them
 * without waiting for its turn. This loop does, with no branch that depends on
 * the program: the earliest cycle of all 32 slots, and the policy's order among
 * equals, is one minimum over 16-bit keys. It gives what take_turn() gives.
 */
#include "sm/issue.h"

#define VEC_KEYS	16
#define VECS		(VSIMT_KEY_SLOTS / VEC_KEYS)
#define SLOT_MASK	(VSIMT_KEY_SLOTS - 1)
#define for_each_vec(i)	_Pragma("GCC unroll 2") for (u32 i = 0; i < VECS; i++)

typedef short vsimt_keys __attribute__((vector_size(32), may_alias));
typedef short vsimt_half_keys __attribute__((vector_size(16), may_alias, aligned(2)));
typedef char vsimt_key_bytes __attribute__((vector_size(32)));

/* A scheduler's keys, in registers. Each half of @units has all of them. */
struct agenda {
	vsimt_keys wake[VECS];
	vsimt_keys selectors[VECS];
	vsimt_keys units;
};

static __always_inline vsimt_keys splat(u32 key)
{
	return (vsimt_keys){} + (short)key;
}

static __always_inline vsimt_keys slot_numbers(u32 i)
{
	return (vsimt_keys){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 } +
	       (short)(i * VEC_KEYS);
}

static __always_inline vsimt_keys in_both_halves(const u16 *keys)
{
	vsimt_half_keys half = *(const vsimt_half_keys *)keys;

	return __builtin_shufflevector(half, half, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7);
}

static __always_inline vsimt_half_keys low_half(vsimt_keys keys)
{
	return __builtin_shufflevector(keys, keys, 0, 1, 2, 3, 4, 5, 6, 7);
}

static __always_inline vsimt_keys later(vsimt_keys a, vsimt_keys b)
{
	return __builtin_ia32_pmaxuw256(a, b);
}

static __always_inline void load_agenda(struct agenda *agenda,
					const struct vsimt_scheduler *scheduler)
{
	for_each_vec(i) {
		agenda->wake[i] = ((const vsimt_keys *)scheduler->wake_keys)[i];
		agenda->selectors[i] = ((const vsimt_keys *)scheduler->selectors)[i];
	}
	agenda->units = later(in_both_halves(scheduler->unit_keys),
			      splat(vsimt_key(scheduler->since, scheduler->base)));
}

static __always_inline void store_agenda(const struct agenda *agenda,
					 struct vsimt_scheduler *scheduler)
{
	for_each_vec(i) {
		((vsimt_keys *)scheduler->wake_keys)[i] = agenda->wake[i];
		((vsimt_keys *)scheduler->selectors)[i] = agenda->selectors[i];
	}
	*(vsimt_half_keys *)scheduler->unit_keys = low_half(agenda->units);
}

static __always_inline vsimt_keys earliest(const struct agenda *agenda, u32 i)
{
	vsimt_key_bytes free = __builtin_ia32_pshufb256((vsimt_key_bytes)agenda->units,
							(vsimt_key_bytes)agenda->selectors[i]);

	return later(agenda->wake[i], (vsimt_keys)free);
}

/* The least key of any slot but @except, with the slot, counted from @first, in its low bits. */
static __always_inline u32 least_key(const struct agenda *agenda, u32 first, u32 except)
{
	vsimt_keys keys[VECS], least;
	vsimt_half_keys half;

	for_each_vec(i)
		keys[i] = earliest(agenda, i) | ((slot_numbers(i) - splat(first)) & SLOT_MASK) |
			  (slot_numbers(i) == splat(except));
	least = __builtin_ia32_pminuw256(keys[0], keys[1]);
	half = __builtin_shufflevector(least, least, 8, 9, 10, 11, 12, 13, 14, 15);
	half = __builtin_ia32_pminuw128(half, low_half(least));
	return (u16)__builtin_ia32_phminposuw128(half)[0];
}

static __always_inline void set_slot(struct agenda *agenda, u32 slot, u32 key, u32 unit)
{
	for_each_vec(i) {
		vsimt_keys here = slot_numbers(i) == splat(slot);

		agenda->wake[i] = (agenda->wake[i] & ~here) | (splat(key) & here);
		agenda->selectors[i] = (agenda->selectors[i] & ~here) |
				       (splat(vsimt_selector(unit)) & here);
	}
}

/* The warp that issued last. It is weighed apart, so the others need not wait for its operands. */
struct incumbent {
	u32 slot;
	u32 key;
};

/* Returns the key of the next issue, and makes its warp the incumbent. */
static __always_inline u32 elect(const struct vsimt_rules *rules, const struct agenda *agenda,
				 struct incumbent *last)
{
	u32 first = (last->slot + 1) & rules->rotate;
	u32 others = least_key(agenda, first, last->slot);
	u32 own = last->key | ((last->slot - first) & SLOT_MASK & ~rules->greedy);
	u32 stays = -(u32)(own <= others);

	last->slot = (last->slot & stays) | ((others + first) & SLOT_MASK & ~stays);
	return min(own, others) & ~SLOT_MASK;
}

static __always_inline u32 key_of(const struct vsimt_scheduler *scheduler, u64 wake, u32 unit)
{
	return vsimt_key(max3(vsimt_stamp_cycle(wake), scheduler->unit_free[unit],
			      scheduler->since), scheduler->base);
}

static __always_inline struct incumbent find_incumbent(const struct vsimt_scheduler *scheduler)
{
	u32 slot = __builtin_ctzll(scheduler->last | BIT_ULL(SLOT_MASK));
	u32 key = key_of(scheduler, scheduler->wake[slot], scheduler->unit[slot]);

	return scheduler->last ? (struct incumbent){ slot, key } :
				 (struct incumbent){ U32_MAX, U32_MAX };
}

/* Issue while the instructions are the scheduler's own affair, and before @limit. */
static noinline void sprint(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 limit)
{
	struct incumbent last = find_incumbent(scheduler);
	const struct vsimt_rules *rules = sm->rules;
	struct agenda agenda;
	u32 key, count = 0;
	u64 now;

	load_agenda(&agenda, scheduler);
	for (key = elect(rules, &agenda, &last);; count++) {
		const struct vsimt_unit_timing *timing;
		const struct vsimt_decoded *op;
		u32 slot = last.slot, unit;
		struct vsimt_warp *warp;
		u64 wake;

		now = scheduler->base + (key >> VSIMT_KEY_SLOT_BITS);
		if (now >= limit)
			break;
		warp = vsimt_scheduler_warp(scheduler, slot);
		if (vsimt_entry_kind(warp->cursor)) {
			scheduler->picked = slot;
			break;
		}
		unit = scheduler->unit[slot];
		timing = &rules->units[unit];
		agenda.units = later(agenda.units,
				     __builtin_ia32_paddusw256(splat(key),
							       in_both_halves(timing->busy)));
		scheduler->unit_free[unit] = now + timing->interval;
		scheduler->last = BIT_ULL(slot);
		count_issue(rules, scheduler, slot, now);
		vsimt_board_write(warp, vsimt_entry_op(warp, warp->cursor),
				  vsimt_stamp(now, 0) + timing->result);

		op = vsimt_entry_op(warp, ++warp->cursor);
		unit = op->unit;
		warp->floor = vsimt_stamp(now, 0) + timing->gap;
		wake = vsimt_board_ready(warp, op, warp->floor);
		scheduler->wake[slot] = wake;
		scheduler->unit[slot] = unit;
		last.key = key_of(scheduler, wake, unit);
		key = elect(rules, &agenda, &last);
		set_slot(&agenda, slot, vsimt_key(vsimt_stamp_cycle(wake), scheduler->base), unit);
	}
	store_agenda(&agenda, scheduler);
	if (key >> VSIMT_KEY_SLOT_BITS == VSIMT_KEY_REACH)
		now = vsimt_scheduler_next_chance(scheduler);
	scheduler->next = now;
	sm->work += count;
	vsimt_sm_exert(sm, count * VSIMT_ISSUE_EFFORT);
}

static __always_inline bool may_sprint(const struct vsimt_sm *sm,
				       const struct vsimt_scheduler *scheduler)
{
	return scheduler->resident && !scheduler->owed && !sm->governed &&
	       scheduler->nr_slots == VSIMT_KEY_SLOTS;
}

/* Only by releasing a barrier can another scheduler change what this one issues. */
static __always_inline u64 horizon(const struct vsimt_sm *sm,
				   const struct vsimt_scheduler *scheduler, u64 until)
{
	u64 release = turn_cycle(first_turn(sm, scheduler->view.index)) +
		      sm->rules->barrier_latency;

	return scheduler->parked ? min(until, release) : until;
}

void vsimt_sm_issue_avx2(struct vsimt_sm *sm, u64 until)
{
	struct vsimt_scheduler *scheduler;

	while ((scheduler = whose_turn(sm, until))) {
		if (unlikely(until - scheduler->base >= VSIMT_KEY_REACH))
			vsimt_scheduler_rebase(scheduler, sm->rules->start);
		if (scheduler->picked >= 0)
			issue(sm, scheduler, scheduler->picked, scheduler->next);
		else if (!may_sprint(sm, scheduler))
			take_turn(sm, scheduler, until);
		if (may_sprint(sm, scheduler))
			sprint(sm, scheduler, horizon(sm, scheduler, until));
	}
}
