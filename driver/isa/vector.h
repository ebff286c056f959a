/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A "vec" holds one 32-bit word for each of VEC_LANES lanes: eight in an object
 * built for AVX2 and FMA, and otherwise one, which needs no FPU. C's operators
 * work on both. Whatever else the inline forms need is defined here for each.
 */
#ifndef VSIMT_ISA_VECTOR_H
#define VSIMT_ISA_VECTOR_H

#include <linux/types.h>

#include "isa/operand.h"

#if defined(__AVX2__) && defined(__FMA__) && !defined(__CHECKER__)
#include "isa/vector_avx2.h"
#else
#include "isa/vector_scalar.h"
#endif

#define ROW_VECS	(VSIMT_WARP_SIZE / VEC_LANES)

/* Unrolled, a row of results stays in four registers. */
#define for_each_vec(i)	VEC_UNROLL for (u32 i = 0; i < ROW_VECS; i++)

static __always_inline vec vec_of(const struct vsimt_row *row, u32 i)
{
	return vec_load(&row->lane[i * VEC_LANES]);
}

/* Bits of @a where @mask is set, and of @b elsewhere. */
static __always_inline vec vec_pick(vec mask, vec a, vec b)
{
	return b ^ ((a ^ b) & mask);
}

static __always_inline void row_store(struct vsimt_row *row, const vec *values, u32 lanes)
{
	if (likely(lanes == VSIMT_ALL_LANES)) {
		for_each_vec(i)
			vec_store(&row->lane[i * VEC_LANES], values[i]);
	} else {
		for_each_vec(i)
			vec_store(&row->lane[i * VEC_LANES],
				  vec_pick(vec_from_lanes(lanes, i), values[i], vec_of(row, i)));
	}
}

#endif /* VSIMT_ISA_VECTOR_H */
