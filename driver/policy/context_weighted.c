// SPDX-License-Identifier: GPL-2.0-only
/*
 * Weighted fair sharing. A context's virtual time is its run time over its
 * weight, and each slice goes to the one that is furthest behind.
 */
#include <linux/minmax.h>

#include "policy/builtin.h"
#include "policy/slices.h"

/* Words of a context's scratch space. */
enum { VTIME, CHARGED_CYCLES, SEEN };

struct weighted {
	struct vsimt_slices slices;
	/* The least virtual time of those with work. Sleepers return to it: they save no credit. */
	u64 floor;
};

static u64 *floor_of(struct vsimt_env *env)
{
	struct weighted *weighted = vsimt_state(env, sizeof(*weighted));

	return &weighted->floor;
}

static s64 vtime_rank(struct vsimt_env *env, const struct vsimt_context_view *context)
{
	return vsimt_context_scratch(env, context)->word[VTIME] - *floor_of(env);
}

static void charge(struct vsimt_env *env, const struct vsimt_context_view *context)
{
	u64 *word = vsimt_context_scratch(env, context)->word;

	if (word[SEEN])
		word[VTIME] += (context->run_cycles - word[CHARGED_CYCLES]) *
			       VSIMT_WEIGHT_DEFAULT / context->weight;
	word[VTIME] = max(word[VTIME], *floor_of(env));
	word[CHARGED_CYCLES] = context->run_cycles;
	word[SEEN] = true;
}

static u64 weighted_schedule(struct vsimt_env *env)
{
	s64 least = S64_MAX;

	for (u32 i = 0; i < env->count; i++) {
		charge(env, vsimt_context(env, i));
		least = min(least, vtime_rank(env, vsimt_context(env, i)));
	}
	*floor_of(env) += least;
	return vsimt_slices_schedule(env, vtime_rank, false);
}

const struct vsimt_context_ops vsimt_context_weighted = {
	.name = "weighted",
	.summary = "time slices in proportion to weight, by virtual time",
	.params = { VSIMT_SLICE_PARAM },
	.schedule = weighted_schedule,
};
