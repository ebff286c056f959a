/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading and writing the operands of a decoded instruction. */
#ifndef VSIMT_ISA_OPERAND_H
#define VSIMT_ISA_OPERAND_H

#include <linux/limits.h>

#include "isa/warp.h"

#define VSIMT_ALL_LANES	U32_MAX

#define vsimt_for_each_lane(lane, lanes) \
	for (u32 lane##_left = (lanes), lane; \
	     lane##_left && (lane = __builtin_ctz(lane##_left), true); \
	     lane##_left &= lane##_left - 1)

/* The lowest of @lanes. It is a lane even if a test for none was mispredicted. */
static __always_inline u32 vsimt_first_lane(u32 lanes)
{
	return __builtin_ctz(lanes | BIT(VSIMT_WARP_SIZE - 1));
}

/* Predicate operand @pred, as a mask of lanes. */
static __always_inline u32 vsimt_pred(const struct vsimt_warp_state *warp, u8 pred)
{
	return warp->pred[pred % VSIMT_ISA_MAX_PREDS] ^ (s8)pred >> 7;
}

static __always_inline void vsimt_set_pred(struct vsimt_warp_state *warp, u8 pred, u32 lanes,
					   u32 value)
{
	u32 *mask = &warp->pred[pred % VSIMT_ISA_MAX_PREDS];

	*mask ^= (*mask ^ value) & lanes;
	warp->pred[VSIMT_PT] = VSIMT_ALL_LANES;
}

/*
 * The first row of a source. Constants have negative offsets; the choice is
 * arithmetic so that it cannot be mispredicted.
 */
static __always_inline const struct vsimt_row *vsimt_source(const struct vsimt_warp_state *warp,
							    long offset)
{
	return (warp->origins + 1)[offset >> (BITS_PER_LONG - 1)] + offset;
}

static __always_inline struct vsimt_row *vsimt_dest(const struct vsimt_warp_state *warp,
						    const struct vsimt_decoded *op)
{
	return warp->regs + op->d;
}

static __always_inline u64 vsimt_lane_of(const struct vsimt_row *row, u32 lane, bool wide)
{
	return row[0].lane[lane] | (wide ? (u64)row[1].lane[lane] << 32 : 0);
}

static __always_inline u64 vsimt_lane_a(const struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op, u32 lane)
{
	return vsimt_lane_of(vsimt_source(warp, op->a), lane, op->traits & VSIMT_TRAIT_WIDE_A);
}

static __always_inline u64 vsimt_lane_b(const struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op, u32 lane)
{
	return vsimt_lane_of(vsimt_source(warp, op->b), lane, op->traits & VSIMT_TRAIT_WIDE_B);
}

static __always_inline u64 vsimt_lane_c(const struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op, u32 lane)
{
	return vsimt_lane_of(vsimt_source(warp, op->c), lane, op->traits & VSIMT_TRAIT_WIDE_C);
}

static __always_inline u32 vsimt_lane_e(const struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op, u32 lane)
{
	return vsimt_source(warp, op->e)->lane[lane];
}

static __always_inline void vsimt_lane_put(const struct vsimt_warp_state *warp,
					   const struct vsimt_decoded *op, u32 lane, u64 value)
{
	struct vsimt_row *row = vsimt_dest(warp, op);

	row[0].lane[lane] = value;
	if (op->traits & VSIMT_TRAIT_WIDE_D)
		row[1].lane[lane] = value >> 32;
}

#endif /* VSIMT_ISA_OPERAND_H */
