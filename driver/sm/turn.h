/* SPDX-License-Identifier: GPL-2.0-only */
/* An SM's schedulers take turns in (cycle, scheduler) order. */
#ifndef VSIMT_SM_TURN_H
#define VSIMT_SM_TURN_H

#include "sm/sm.h"

/* A scheduler's place in that order. */
static __always_inline u64 turn_of(u64 cycle, u32 index)
{
	return cycle * VSIMT_MAX_SCHEDULERS + index;
}

static __always_inline u64 turn_cycle(u64 turn)
{
	return turn / VSIMT_MAX_SCHEDULERS;
}

/* The first turn of the schedulers, leaving out number @except. */
static __always_inline u64 first_turn(const struct vsimt_sm *sm, u32 except)
{
	u64 first = U64_MAX;
	u32 i;

#pragma GCC unroll 4
	for (i = 0; i < VSIMT_MAX_SCHEDULERS; i++)
		first = min(first, turn_of(sm->schedulers[i].next, i) | -(u64)(i == except));
	return first;
}

/* The first cycle in which another scheduler comes before number @index. */
static __always_inline u64 end_of_turn(const struct vsimt_sm *sm, u32 index)
{
	return turn_cycle(first_turn(sm, index) + VSIMT_MAX_SCHEDULERS - index);
}

/* The scheduler whose turn it is, or NULL if that is not before @until. */
static __always_inline struct vsimt_scheduler *whose_turn(struct vsimt_sm *sm, u64 until)
{
	u64 turn = first_turn(sm, VSIMT_MAX_SCHEDULERS);
	struct vsimt_scheduler *scheduler = &sm->schedulers[turn % VSIMT_MAX_SCHEDULERS];

	/* Or the compiler works the address out again at each use. */
	OPTIMIZER_HIDE_VAR(scheduler);
	return turn_cycle(turn) < until ? scheduler : NULL;
}

#endif
