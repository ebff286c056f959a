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

#ifndef __CHECKER__	/* sparse has no vector types */

#define VEC_KEYS	16
#define VECS		(VSIMT_KEY_SLOTS / VEC_KEYS)
#define SLOT_MASK	(VSIMT_KEY_SLOTS - 1)
#define for_each_vec(i)	_Pragma("GCC unroll 2") for (u32 i = 0; i < VECS; i++)

typedef short vsimt_keys __attribute__((vector_size(32), may_alias));
typedef short vsimt_half_keys __attribute__((vector_size(16), may_alias)) __aligned(2);
typedef int vsimt_key_words __attribute__((vector_size(16)));
typedef char vsimt_key_bytes __attribute__((vector_size(32), may_alias));
typedef s64 vsimt_key_quarters __attribute__((vector_size(32)));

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
	vsimt_keys both;

	/* The compiler would load and then permute, which takes twice as long. */
	asm("vbroadcasti128 %1, %0" : "=x" (both) : "m" (*(const vsimt_half_keys *)keys));
	return both;
}

static __always_inline vsimt_half_keys high_half(vsimt_keys keys)
{
	vsimt_half_keys half;

	asm("vextracti128 $1, %1, %0" : "=x" (half) : "x" (keys));
	return half;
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

	for_each_vec(i) {
		vsimt_keys order = (slot_numbers(i) - splat(first)) & SLOT_MASK;

		keys[i] = earliest(agenda, i) | order | (slot_numbers(i) == splat(except));
	}
	least = __builtin_ia32_pminuw256(keys[0], keys[1]);
	half = __builtin_ia32_pminuw128(low_half(least), high_half(least));
	return (u16)((vsimt_key_words)__builtin_ia32_phminposuw128(half))[0];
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
	u32 slot = (others + first) & SLOT_MASK;

	/* Nothing predicts which of the two wins, so it must not become a branch. */
	OPTIMIZER_HIDE_VAR(slot);
	if (__builtin_expect_with_probability(others < own, true, 0.5))
		last->slot = slot;
	return min(own, others) & ~SLOT_MASK;
}

static __always_inline u64 key_cycle(const struct vsimt_scheduler *scheduler, u32 key)
{
	return scheduler->base + (key >> VSIMT_KEY_SLOT_BITS);
}

/* When the scheduler can next issue to @unit. */
static __always_inline u32 unit_key(const struct vsimt_scheduler *scheduler, u32 unit)
{
	return vsimt_key(max(scheduler->unit_free[unit], scheduler->since), scheduler->base);
}

static __always_inline struct incumbent find_incumbent(const struct vsimt_scheduler *scheduler)
{
	u32 slot = __builtin_ctzll(scheduler->last | BIT_ULL(SLOT_MASK));
	u32 key = max_t(u32, scheduler->wake_keys[slot],
			unit_key(scheduler, scheduler->unit[slot]));

	return scheduler->last ? (struct incumbent){ slot, key } :
				 (struct incumbent){ U32_MAX, U32_MAX };
}

/* Issue the instruction at @entry, and return the key at which its warp could go on. */
static __always_inline u32 pass(const struct vsimt_rules *rules, struct vsimt_scheduler *scheduler,
				u32 slot, const union vsimt_entry *entry, u64 now, u32 *next_unit)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);
	const struct vsimt_decoded *op = vsimt_entry_op(warp, entry);
	const struct vsimt_decoded *next = vsimt_entry_op(warp, entry + 1);
	u32 unit = scheduler->unit[slot];
	const struct vsimt_unit_timing *timing = &rules->units[unit];
	u64 wake, floor = vsimt_stamp(now, 0) + timing->gap;

	*next_unit = next->unit;
	vsimt_board_write(warp, op, vsimt_stamp(now, 0) + timing->result);
	wake = vsimt_board_ready(warp, next, floor);
	count_issue(rules, scheduler, warp, slot, entry, now);
	warp->cursor = entry + 1;
	warp->floor = floor;
	scheduler->unit_free[unit] = now + timing->interval;
	scheduler->last = BIT_ULL(slot);
	scheduler->wake[slot] = wake;
	scheduler->reason[slot] = vsimt_stamp_reason(wake);
	scheduler->unit[slot] = *next_unit;
	return min_t(u64, vsimt_stamp_cycle(wake) - scheduler->base, VSIMT_KEY_REACH) <<
	       VSIMT_KEY_SLOT_BITS;
}

/* Issue while the instructions are the scheduler's own affair, and before @limit. */
static noinline void sprint(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 limit)
{
	u32 key, count = 0, end = vsimt_key(limit, scheduler->base);
	struct incumbent last = find_incumbent(scheduler);
	const struct vsimt_rules *rules = sm->rules;
	struct agenda agenda;

	load_agenda(&agenda, scheduler);
	for (key = elect(rules, &agenda, &last); key < end; count++) {
		u32 slot = last.slot, wake, unit;
		const union vsimt_entry *entry = vsimt_scheduler_warp(scheduler, slot)->cursor;
		vsimt_keys busy = in_both_halves(rules->units[scheduler->unit[slot]].busy);

		if (vsimt_entry_kind(entry)) {
			scheduler->picked = slot;
			break;
		}
		agenda.units = later(agenda.units, __builtin_ia32_paddusw256(splat(key), busy));
		wake = pass(rules, scheduler, slot, entry, key_cycle(scheduler, key), &unit);
		last.key = max(wake, unit_key(scheduler, unit));
		key = elect(rules, &agenda, &last);
		set_slot(&agenda, slot, wake, unit);
	}
	store_agenda(&agenda, scheduler);
	scheduler->next = key >> VSIMT_KEY_SLOT_BITS < VSIMT_KEY_REACH ?
			  key_cycle(scheduler, key) : vsimt_scheduler_next_chance(scheduler);
	sm->work += count;
	vsimt_sm_exert(sm, count * VSIMT_ISSUE_EFFORT);
}

/* The slots whose @keys are not after @key. */
static __always_inline u32 slots_by(const vsimt_keys *keys, u32 key)
{
	vsimt_keys bound = splat(key | SLOT_MASK);
	vsimt_key_bytes packed = __builtin_ia32_packsswb256(later(keys[0], bound) == bound,
							    later(keys[1], bound) == bound);

	/* Packing leaves the middle two quarters swapped. */
	packed = (vsimt_key_bytes)__builtin_ia32_permdi256((vsimt_key_quarters)packed, 0xd8);
	return __builtin_ia32_pmovmskb256(packed);
}

static __always_inline u32 slots_for(const struct vsimt_scheduler *scheduler, char reason)
{
	return __builtin_ia32_pmovmskb256((vsimt_key_bytes)
					  (*(const vsimt_key_bytes *)scheduler->reason == reason));
}

/* take_turn(), from the keys where they reach. */
static noinline void take_keyed_turn(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
				     u64 until)
{
	struct vsimt_survey survey;
	vsimt_keys keys[VECS];
	struct agenda agenda;
	u32 key, waiting;

	load_agenda(&agenda, scheduler);
	key = least_key(&agenda, 0, U32_MAX);
	if (scheduler->refused || scheduler->nr_slots > VSIMT_KEY_SLOTS ||
	    key >> VSIMT_KEY_SLOT_BITS == VSIMT_KEY_REACH) {
		take_turn(sm, scheduler, until);
		return;
	}
	survey.cycle = key_cycle(scheduler, key);
	if (!comes_first(sm, scheduler, survey.cycle, until))
		return;
	for_each_vec(i)
		keys[i] = earliest(&agenda, i);
	waiting = scheduler->resident & ~slots_by(agenda.wake, key);
	survey.eligible = slots_by(keys, key);
	survey.memory = waiting & slots_for(scheduler, VSIMT_FOR_MEMORY);
	survey.barrier = waiting & slots_for(scheduler, VSIMT_FOR_BARRIER);
	survey.asleep = waiting & slots_for(scheduler, VSIMT_FOR_CLOCK);
	choose_and_issue(sm, scheduler, &survey);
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
			take_keyed_turn(sm, scheduler, until);
		if (may_sprint(sm, scheduler))
			sprint(sm, scheduler, horizon(sm, scheduler, until));
	}
}

#endif /* __CHECKER__ */
