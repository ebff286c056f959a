// SPDX-License-Identifier: GPL-2.0-only
/*
 * Weighted fair sharing. A context's virtual time is its run time over its
 * weight, and each slice goes to the one that is furthest behind.
 */
#include <linux/minmax.h>

#include "policy/builtin.h"
#include "policy/slices.h"

/* Words of a context's scratch space. */
enum { VTIME, CHARGED_CYCLES, LAST_ROUND };

struct weighted {
	struct vsimt_slices slices;
	u64 round;				/* calls of schedule() */
	u64 floor;				/* the least virtual time of those with work */
};

static u64 virtual(const struct vsimt_context_view *context, u64 cycles)
{
	return cycles * VSIMT_WEIGHT_DEFAULT / context->weight;
}

static s64 vtime_rank(struct vsimt_env *env, const struct vsimt_context_view *context)
{
	return vsimt_context_scratch(env, context)->word[VTIME];
}

/* Charge each for the time that it has run. Returns the least of those that never left. */
static u64 charge(struct vsimt_env *env, u64 last_round)
{
	u64 least = U64_MAX;

	for (u32 i = 0; i < env->count; i++) {
		const struct vsimt_context_view *context = vsimt_context(env, i);
		u64 *word = vsimt_context_scratch(env, context)->word;

		if (word[LAST_ROUND]) {
			word[VTIME] += virtual(context, context->run_cycles - word[CHARGED_CYCLES]);
			if (word[LAST_ROUND] == last_round)
				least = min(least, word[VTIME]);
		}
		word[CHARGED_CYCLES] = context->run_cycles;
	}
	return least;
}

static u64 weighted_schedule(struct vsimt_env *env)
{
	struct weighted *weighted = vsimt_state(env, sizeof(*weighted));
	u64 least = charge(env, weighted->round);

	if (least != U64_MAX)
		weighted->floor = least;
	for (u32 i = 0; i < env->count; i++) {
		const struct vsimt_context_view *context = vsimt_context(env, i);
		u64 *word = vsimt_context_scratch(env, context)->word;
		u64 ceiling = weighted->floor + virtual(context, vsimt_slice_cycles(env));

		/* One that returns has saved no credit, and owes a slice at most. */
		if (word[LAST_ROUND] != weighted->round)
			word[VTIME] = clamp(word[VTIME], weighted->floor, ceiling);
		word[LAST_ROUND] = weighted->round + 1;
	}
	weighted->round++;
	return vsimt_slices_schedule(env, vtime_rank, false);
}

const struct vsimt_context_ops vsimt_context_weighted = {
	.name = "weighted",
	.summary = "time slices in proportion to weight, by virtual time",
	.params = { VSIMT_SLICE_PARAM },
	.schedule = weighted_schedule,
};
