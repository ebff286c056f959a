// SPDX-License-Identifier: GPL-2.0-only
/*
 * Running ahead among many warps, on the vector paths. Which of them issues next is more
 * than the host can predict, so all are compared at once, with no branch. The warp that has
 * just issued is kept out of that, since its key is known last.
 */
#include "isa/vector.h"
#include "sm/issue.h"

#ifndef __CHECKER__

typedef u16 vec_keys __attribute__((vector_size(2 * VSIMT_LINEUP))) __aligned(2);
typedef s16 vec_slots __attribute__((vector_size(2 * VSIMT_LINEUP)));
typedef u8 vec_units __attribute__((vector_size(2 * VSIMT_LINEUP)));

static __always_inline vec_keys splat(u16 value)
{
	return (vec_keys){} + value;
}

static __always_inline vec_keys splat_unit(u8 unit)
{
	vec_units none = {};

	return (vec_keys)(none + unit);
}

static __always_inline vec_keys pick(vec_keys mask, vec_keys a, vec_keys b)
{
	return b ^ ((a ^ b) & mask);
}

static __always_inline vec_keys later(vec_keys a, vec_keys b)
{
	return X86_2("vpmaxuw", a, b);
}

static __always_inline u32 least(vec_keys all)
{
	typeof(SHUFFLE(all, all, 0, 1, 2, 3, 4, 5, 6, 7)) half =
		X86_2("vpminuw", SHUFFLE(all, all, 0, 1, 2, 3, 4, 5, 6, 7),
		      SHUFFLE(all, all, 8, 9, 10, 11, 12, 13, 14, 15));

	asm("vphminposuw %1, %0" : "=x" (half) : "x" (half));
	return half[0];
}

/* The key of @cycle, or of the first at which the scheduler can issue. */
static __always_inline u32 key_from(const struct vsimt_scheduler *scheduler, u64 cycle, u64 start)
{
	return vsimt_key_of(max3(cycle, scheduler->since, start) - start);
}

static noinline void line_up(struct vsimt_scheduler *scheduler, u64 start)
{
	struct vsimt_lineup *lineup = &scheduler->lineup;
	u32 place = 0;

	*(vec_keys *)lineup->ready = splat(U16_MAX);
	*(vec_keys *)lineup->slot = splat(U16_MAX);
	vsimt_for_each_bit(slot, scheduler->due) {
		u32 key = key_from(scheduler, vsimt_scheduler_earliest(scheduler, slot), start);

		lineup->ready[place] = key;
		lineup->unit[place] = scheduler->unit[slot] * 0x101;
		lineup->slot[place++] = slot;
	}
	scheduler->lined_up = true;
}

/* At most VSIMT_LINEUP warps are due. */
void ON_THIS_PATH(run_lineup)(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 limit)
{
	struct vsimt_lineup *lineup = &scheduler->lineup;
	const struct vsimt_rules *rules = sm->rules;
	size_t last = scheduler->last ? __builtin_ctzll(scheduler->last) : 0;
	vec_keys ready, unit, slots, self, taken, busy, since, tries = splat(rules->tries.after);
	u64 start = rules->start, wake = VSIMT_UNKNOWN, now;
	u32 count;

	/* At the top of the loop, self has just issued, and has made the unit taken busy. */
	if (!scheduler->lined_up)
		line_up(scheduler, start);
	ready = *(vec_keys *)lineup->ready;
	unit = *(vec_keys *)lineup->unit;
	slots = *(vec_keys *)lineup->slot;
	self = splat(scheduler->last ? last : VSIMT_SLOTS);
	taken = splat_unit(scheduler->last_unit);
	busy = splat(key_from(scheduler, scheduler->unit_free[scheduler->last_unit], start));
	since = splat(key_from(scheduler, 0, start));
	if (scheduler->last & scheduler->due)
		wake = vsimt_stamp_cycle(scheduler->wake[last]);

	for (count = 0;; count++) {
		vec_keys is_self = (vec_keys)(slots == self), order = splat(VSIMT_KEY_SECOND_TRY);
		const struct vsimt_cost *cost;
		struct vsimt_warp *warp;
		u32 key, own;

		ready = later(ready, pick((vec_keys)(unit == taken), busy, since));
		if (likely(scheduler->since < scheduler->restart))
			order = pick((vec_keys)((vec_slots)slots > (vec_slots)self), tries, order);
		key = least(ready | is_self | slots | order);

		wake = max(wake, scheduler->unit_free[scheduler->unit[last]]);
		own = vsimt_key_of(max(wake, scheduler->since) - start);
		ready = pick(is_self, splat(own), ready);
		unit = pick(is_self, splat_unit(scheduler->unit[last]), unit);
		own |= rules->tries.own[wake > scheduler->since] | last;
		if (own < key) {
			/* As a branch, this lets the host go on before it knows. */
			OPTIMIZER_HIDE_VAR(own);
			key = own;
		} else {
			last = key % VSIMT_SLOTS;
		}
		now = start + (key >> VSIMT_KEY_CYCLE_SHIFT);
		if (now >= limit)
			break;

		warp = vsimt_scheduler_warp(scheduler, last);
		self = splat(last);
		if (unlikely(vsimt_entry_kind(warp->cursor))) {
			/* It may be about to exit. */
			ready |= (vec_keys)(slots == self);
			scheduler->picked = last;
			scheduler->last_unit = scheduler->unit[last];
			break;
		}
		cost = &rules->costs[scheduler->cost[last]];
		since = splat(key) >> VSIMT_KEY_CYCLE_SHIFT << VSIMT_KEY_CYCLE_SHIFT;
		busy = X86_2("vpaddusw", since, splat(cost->busy_key));
		since = X86_2("vpaddusw", since, splat(cost->issue_key));
		taken = splat_unit(scheduler->unit[last]);
		wake = pass(cost, scheduler, warp, last, now);
	}
	*(vec_keys *)lineup->ready = ready;
	*(vec_keys *)lineup->unit = unit;
	if (now == start + VSIMT_KEY_FAR)
		now = next_chance(scheduler);
	note_progress(sm, scheduler, count, now);
}

#endif
