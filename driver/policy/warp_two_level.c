// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two-level round-robin (after Narasiman et al., MICRO 2011). A small group of
 * warps takes turns, and a member gives up its place when it waits for memory
 * or a barrier. Groups thus reach their loads at different times, and one
 * computes while another waits. The others only fill cycles that would be idle.
 */
#include <linux/bitops.h>

#include "policy/builtin.h"

/* The scheduler's scratch: the group, and the resident slots that it was chosen from. */
enum { GROUP, RESIDENT };

/* The first of @warps after the one that issued last, going round. */
static u32 next_in_turn(const struct vsimt_scheduler_view *scheduler, u64 warps)
{
	u64 later = scheduler->last < 0 ? 0 : warps & -(2ULL << scheduler->last);

	return __ffs64(later ?: warps);
}

/* Slots move only when warps come or go, so then the group is found again by its marks. */
static u64 find_group(struct vsimt_env *env, const struct vsimt_scheduler_view *scheduler)
{
	u64 rest, group = 0;

	for (rest = scheduler->resident; rest; rest &= rest - 1)
		if (vsimt_warp_scratch(vsimt_warp(env, scheduler, __ffs64(rest)))->word[0])
			group |= rest & -rest;
	return group;
}

static void mark(struct vsimt_env *env, const struct vsimt_scheduler_view *scheduler, u64 warps,
		 bool member)
{
	for (; warps; warps &= warps - 1)
		vsimt_warp_scratch(vsimt_warp(env, scheduler, __ffs64(warps)))->word[0] = member;
}

static s64 two_level_pick(struct vsimt_env *env, const struct vsimt_scheduler_view *scheduler)
{
	u64 *state = vsimt_scheduler_scratch(scheduler)->word;
	u64 waiting = scheduler->memory | scheduler->barrier;
	u32 slot;

	if (state[RESIDENT] != scheduler->resident)
		state[GROUP] = find_group(env, scheduler);
	state[RESIDENT] = scheduler->resident;
	mark(env, scheduler, state[GROUP] & waiting, false);
	state[GROUP] &= ~waiting;

	if (scheduler->ready & state[GROUP])
		return next_in_turn(scheduler, scheduler->ready & state[GROUP]);
	slot = __ffs64(scheduler->ready);
	if (hweight64(state[GROUP]) < env->param[0]) {
		state[GROUP] |= BIT_ULL(slot);
		mark(env, scheduler, BIT_ULL(slot), true);
	}
	return slot;
}

const struct vsimt_warp_ops vsimt_warp_two_level = {
	.name = "two-level",
	.summary = "round-robin in a small group, whose members leave when they wait for memory",
	.params = { { "warps", 4, 1, VSIMT_MAX_SM_WARPS } },
	.pick = two_level_pick,
};
