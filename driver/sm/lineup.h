/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The keys by which lineup.c compares warps. One is the cycle at which a warp could issue,
 * from the window's start; then a bit that is clear if the policy would try the warp before
 * it comes round to the first slot; and then its slot. The least key wins.
 */
#ifndef VSIMT_SM_LINEUP_H
#define VSIMT_SM_LINEUP_H

#include <linux/bits.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/types.h>

#define VSIMT_LINEUP		16
#define VSIMT_KEY_SLOT_BITS	6
#define VSIMT_KEY_SECOND_TRY	BIT(VSIMT_KEY_SLOT_BITS)
#define VSIMT_KEY_CYCLE_SHIFT	(VSIMT_KEY_SLOT_BITS + 1)
/* This cycle stands for all later. */
#define VSIMT_KEY_FAR		(U16_MAX >> VSIMT_KEY_CYCLE_SHIFT)

/**
 * struct vsimt_lineup - a scheduler's due warps, in any order
 * @ready: the key of the cycle at which each has its operands, its unit and the scheduler
 * @unit: the one that it needs, in both bytes
 * @slot: its slot, or all ones where there is no warp
 */
struct vsimt_lineup {
	u16 ready[VSIMT_LINEUP];
	u16 unit[VSIMT_LINEUP];
	u16 slot[VSIMT_LINEUP];
};

/**
 * struct vsimt_tries - where a policy's flags set VSIMT_KEY_SECOND_TRY
 * @own: for the warp that issued last, if it can go on at once, and after a gap
 * @after: for the warps in the slots after it
 */
struct vsimt_tries {
	u32 own[2];
	u32 after;
};

static __always_inline u32 vsimt_key_of(u64 cycles)
{
	return min_t(u64, cycles, VSIMT_KEY_FAR) << VSIMT_KEY_CYCLE_SHIFT;
}

#endif
