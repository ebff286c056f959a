// SPDX-License-Identifier: GPL-2.0-only
/*
 * After DYNCTA (Kayiran, Jog, Kandemir and Das, PACT 2013): an SM takes fewer
 * blocks while it mostly waits for memory, and more while it idles or hardly
 * waits. Unlike the original, it does not pause blocks that are over the limit.
 */
#include <linux/minmax.h>

#include "policy/builtin.h"

enum { PERIOD, IDLE_PERCENT, LOW_PERCENT, HIGH_PERCENT };

/* Words of an SM's scratch space. The limit is zero until the SM has seen a block. */
enum { LIMIT, MEMORY_CYCLES, IDLE_CYCLES, SAMPLED_AT };

static void adjust(struct vsimt_env *env, const struct vsimt_sm_view *sm)
{
	u64 *word = vsimt_sm_scratch(env, sm)->word;
	u64 cycles = (env->now - word[SAMPLED_AT]) * env->profile->schedulers;
	u64 memory = (sm->counters.stall_memory - word[MEMORY_CYCLES]) * 100;
	u64 idle = (sm->counters.stall_no_warp - word[IDLE_CYCLES]) * 100;

	word[MEMORY_CYCLES] = sm->counters.stall_memory;
	word[IDLE_CYCLES] = sm->counters.stall_no_warp;
	word[SAMPLED_AT] = env->now;
	if (!word[LIMIT] || !sm->blocks)
		return;

	if (idle > cycles * env->param[IDLE_PERCENT] || memory < cycles * env->param[LOW_PERCENT])
		word[LIMIT] = min_t(u64, word[LIMIT], sm->blocks) + 1;
	else if (memory > cycles * env->param[HIGH_PERCENT] && word[LIMIT] > 1 &&
		 sm->blocks <= word[LIMIT])
		word[LIMIT]--;
}

static u64 dyncta_tick(struct vsimt_env *env)
{
	for (u32 sm = 0; sm < env->profile->sms; sm++)
		adjust(env, vsimt_sm(env, sm));
	return env->param[PERIOD];
}

static s64 dyncta_pick(struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	s64 best = VSIMT_IDLE;
	u32 room = 0;

	for (u32 i = 0; i < env->count; i++) {
		const struct vsimt_option *option = vsimt_option(env, i);
		const struct vsimt_sm_view *sm = vsimt_sm(env, option->sm);
		u64 *limit = &vsimt_sm_scratch(env, sm)->word[LIMIT];

		if (!*limit)
			*limit = DIV_ROUND_UP(grid->blocks_per_sm, 2);
		if (sm->blocks < *limit && option->room > room) {
			room = option->room;
			best = i;
		}
	}
	return best;
}

const struct vsimt_place_ops vsimt_place_dyncta = {
	.name = "dyncta",
	.summary = "as most-room, with fewer blocks on SMs that wait for memory",
	.params = {
		[PERIOD] = { "period", 2048, 256, 1 << 30 },
		[IDLE_PERCENT] = { "idle", 1, 0, 100 },
		[LOW_PERCENT] = { "low", 50, 0, 100 },
		[HIGH_PERCENT] = { "high", 80, 0, 100 },
	},
	.tick = dyncta_tick,
	.pick = dyncta_pick,
};
