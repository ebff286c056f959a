/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A "vec" holds one 32-bit word for each of VEC_LANES lanes: sixteen in an object built
 * for AVX-512, eight for AVX2, and otherwise one, which needs no FPU. C's operators
 * work on all. Whatever else the inline forms need is defined here for each.
 */
#ifndef VSIMT_ISA_VECTOR_H
#define VSIMT_ISA_VECTOR_H

#include <linux/types.h>

#include "isa/operand.h"
#include "isa/path.h"

#if defined(__AVX2__) && defined(__FMA__) && !defined(__CHECKER__)
#include "isa/vector_x86.h"
#else
#include "isa/vector_scalar.h"
#endif

#define ROW_VECS	(VSIMT_WARP_SIZE / VEC_LANES)

/* Unrolled, a row of results stays in registers. */
#define for_each_vec(i)	VEC_UNROLL for (u32 i = 0; i < ROW_VECS; i++)

/* These two evaluate an expression in "i" for each vec of a row. */
#define ROW_SET(result, value)	({ for_each_vec(i) (result)[i] = (value); })
#define ROW_WHERE(mask)	({ u32 set = 0; for_each_vec(i) set |= vec_to_lanes(mask, i); set; })

/* The lanes in which two such expressions are equal, less or less_signed. */
#ifdef vec_where_equal
#define ROW_COMPARE(test, a, b) \
	({ u32 set = 0; for_each_vec(i) set |= vec_where_##test(a, b, i); set; })
#else
#define ROW_COMPARE(test, a, b)	ROW_WHERE(vec_##test(a, b))
#endif

static __always_inline vec vec_of(const struct vsimt_row *row, u32 i)
{
	return vec_load(&row->lane[i * VEC_LANES]);
}

/* Bits of @a where @mask is set, and of @b elsewhere. */
static __always_inline vec vec_pick(vec mask, vec a, vec b)
{
	return b ^ ((a ^ b) & mask);
}

static __always_inline vec vec_count_ones(vec a)
{
	a -= a >> 1 & 0x55555555;
	a = (a & 0x33333333) + (a >> 2 & 0x33333333);
	return ((a + (a >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* The @bits of @a from bit @at up, extended. */
static __always_inline vec vec_field(vec a, u32 at, u32 bits, bool is_signed)
{
	a <<= 32 - bits - at;
	return is_signed ? vec_sar(a, vec_splat(32 - bits)) : a >> (32 - bits);
}

static __always_inline void row_store(struct vsimt_row *row, const vec *values, u32 lanes)
{
	if (likely(lanes == VSIMT_ALL_LANES)) {
		for_each_vec(i)
			vec_store(&row->lane[i * VEC_LANES], values[i]);
	} else {
		for_each_vec(i)
			vec_store(&row->lane[i * VEC_LANES],
				  vec_merge(lanes, i, values[i], vec_of(row, i)));
	}
}

struct row_result {
	vec low[ROW_VECS];
	vec high[ROW_VECS];
	u32 pred;
};

/* Returns true, for the callers that say whether they have run an instruction. */
static __always_inline bool row_commit(struct vsimt_warp_state *warp,
				       const struct vsimt_decoded *op, u32 lanes,
				       const struct row_result *result)
{
	if (op->insn.op == VSIMT_OPC_SETP) {
		vsimt_set_pred(warp, op->insn.d, lanes, result->pred);
		return true;
	}
	row_store(vsimt_dest(warp, op), result->low, lanes);
	if (op->traits & VSIMT_TRAIT_WIDE_D)
		row_store(vsimt_dest(warp, op) + 1, result->high, lanes);
	return true;
}

#endif /* VSIMT_ISA_VECTOR_H */
