// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Running ahead
 *
 * An SM's schedulers take turns in order of cycle, but most instructions concern
 * their own scheduler alone. So one goes on issuing out of turn until it comes to
 * an instruction that others could notice, or until the earliest cycle at which
 * another could release its warps from a barrier. The cycles are the same as if
 * it had waited.
 */
#include "sm/issue.h"
#include "sm/scout.h"

/* Among fewer warps than this, the host guesses well enough which is next. */
#define CROWD	6

/* A search for the next issue, in the policy's order. */
struct election {
	u64 rest;	/* the slots that are still to be looked at */
	u64 cycle;
	size_t slot;
};

/* A warp that can issue at once ends the search. */
static __always_inline void consider(const struct vsimt_scheduler *scheduler,
				     struct election *best, size_t slot)
{
	u64 cycle = max(vsimt_scheduler_earliest(scheduler, slot), scheduler->since);

	if (cycle < best->cycle) {
		/* As a branch, this lets the host go on with the warp before it knows. */
		OPTIMIZER_HIDE_VAR(cycle);
		best->cycle = cycle;
		best->slot = slot;
	}
	best->rest &= ~BIT_ULL(slot);
	if (best->rest && cycle == scheduler->since)
		best->rest = 0;
}

/* Issue the instruction of the warp at @slot if it has no event, or else only pick it. */
static __always_inline bool try_pass(const struct vsimt_rules *rules,
				     struct vsimt_scheduler *scheduler, size_t slot, u64 now)
{
	struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);

	if (unlikely(vsimt_entry_kind(warp->cursor))) {
		scheduler->picked = slot;
		return false;
	}
	pass(&rules->costs[scheduler->cost[slot]], scheduler, warp, slot, now);
	return true;
}

/* Run ahead under a policy of keys, whose flags are masks like those of the rules. */
static __always_inline void run_ahead(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
				      u64 limit, u64 greedy, u64 yields, u64 rotate)
{
	const struct vsimt_rules *rules = sm->rules;
	struct election best = { .slot = scheduler->last ? __builtin_ctzll(scheduler->last) : 0 };
	u32 count;

	scheduler->lined_up = false;
	for (count = 0;; count++) {
		u64 after = vsimt_scheduler_after(scheduler) & rotate;

		best.rest = scheduler->due;
		best.cycle = VSIMT_UNKNOWN;
		if (best.rest & scheduler->last & greedy &&
		    (!yields || vsimt_scheduler_earliest(scheduler, best.slot) <= scheduler->since))
			consider(scheduler, &best, best.slot);
		while (best.rest)
			consider(scheduler, &best, __builtin_ctzll(best.rest & after ?: best.rest));
		if (best.cycle >= limit)
			break;
		if (!try_pass(rules, scheduler, best.slot, best.cycle))
			break;
	}
	note_progress(sm, scheduler, count, best.cycle);
}

/* The commonest policy has a copy of its own. */
static noinline void run_greedily(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 limit)
{
	run_ahead(sm, scheduler, limit, U64_MAX, 0, 0);
}

static noinline void run_by_flags(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 limit)
{
	run_ahead(sm, scheduler, limit, sm->rules->greedy, sm->rules->yields, sm->rules->rotate);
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

/* Issue by the general rules. Those can tell when a barrier opens, and a watch sees all. */
static noinline void walk(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 until)
{
	struct vsimt_survey survey;
	u32 count = 0;
	int slot;

	scheduler->lined_up = false;
	if (scheduler->parked || sm->watch)
		until = min(until, end_of_turn(sm, scheduler->view.index));
	while ((survey.cycle = next_chance(scheduler)) < until) {
		take_survey(scheduler, &survey);
		slot = vsimt_sm_choose(sm, scheduler, &survey);
		if (slot < 0)
			continue;
		if (!try_pass(sm->rules, scheduler, slot, survey.cycle))
			break;
		vsimt_scheduler_file(scheduler, slot);
		count++;
	}
	note_progress(sm, scheduler, count, survey.cycle);
}

static __always_inline bool is_crowded(const struct vsimt_scheduler *scheduler)
{
	return __is_defined(__POPCNT__) && vsimt_count_bits(scheduler->due) >= CROWD &&
	       vsimt_count_bits(scheduler->due) <= VSIMT_LINEUP;
}

/* Go on until the next issue is too late, or is picked and has an event that needs its turn. */
static __always_inline void go_on(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 until)
{
	const struct vsimt_rules *rules = sm->rules;

	if (unlikely(scheduler->governed || scheduler->owed) && scheduler->due) {
		walk(sm, scheduler, until);
		return;
	}
	do {
		if (!scheduler->due)
			scheduler->next = max(scheduler->later, scheduler->since);
		else if (is_crowded(scheduler))
			ON_THIS_PATH(run_lineup)(sm, scheduler, horizon(sm, scheduler, until));
		else if (rules->greedy && !(rules->yields | rules->rotate))
			run_greedily(sm, scheduler, horizon(sm, scheduler, until));
		else
			run_by_flags(sm, scheduler, horizon(sm, scheduler, until));
	} while (scheduler->picked >= 0 && pass_event(sm, scheduler));
}

/* Issue all that comes before @until. */
void ON_THIS_PATH(issue)(struct vsimt_sm *sm, u64 until)
{
	struct vsimt_scheduler *scheduler;

	while ((scheduler = whose_turn(sm, until))) {
		if (scheduler->picked >= 0)
			issue(sm, scheduler, scheduler->picked, scheduler->next);
		go_on(sm, scheduler, until);
		vsimt_scout_keep_up(sm);
	}
}
