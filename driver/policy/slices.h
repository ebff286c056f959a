/* SPDX-License-Identifier: GPL-2.0-only */
/* What the context policies that give the whole device to one context at a time share. */
#ifndef VSIMT_POLICY_SLICES_H
#define VSIMT_POLICY_SLICES_H

#include "uapi/vsimt_policy.h"

/* Their first parameter. Zero takes the profile's. */
#define VSIMT_SLICE_PARAM { "slice_us", 0, 0, 1 << 24 }

/* The start of their state. */
struct vsimt_slices {
	u64 end;
	u32 holder;				/* its id */
	bool held;
};

u64 vsimt_slice_cycles(struct vsimt_env *env);

typedef s64 vsimt_rank_fn(struct vsimt_env *env, const struct vsimt_context_view *context);

/*
 * Give the device to a context of the lowest rank. Equals take turns, and the
 * holder keeps it to the end of its slice unless @preempt and another outranks it.
 */
u64 vsimt_slices_schedule(struct vsimt_env *env, vsimt_rank_fn *rank, bool preempt);

#endif
