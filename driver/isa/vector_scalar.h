/* SPDX-License-Identifier: GPL-2.0-only */
/* Vectors of one lane. Include vector.h rather than this. */
#ifndef VSIMT_ISA_VECTOR_SCALAR_H
#define VSIMT_ISA_VECTOR_SCALAR_H

#include "isa/scalar.h"

#define VEC_LANES	1
#define VEC_IS_X86	false
#define VEC_UNROLL
#define vec		u32

static __always_inline vec vec_load(const void *at)
{
	return *(const u32 *)at;
}

static __always_inline void vec_store(void *at, vec value)
{
	*(u32 *)at = value;
}

/* The halves of 64-bit elements. */
static __always_inline void vec_load_pairs(const u32 *at, vec *low, vec *high)
{
	*low = at[0];
	*high = at[1];
}

static __always_inline void vec_store_pairs(u32 *at, vec low, vec high)
{
	at[0] = low;
	at[1] = high;
}

/* The @i-th vec of a row in which each four lanes lie at the next of @quads. */
static __always_inline vec vec_load_quads(void *const *quads, u32 i)
{
	return ((const u32 *)quads[i / 4])[i % 4];
}

/* The @i-th vec of a row that repeats @quad. */
static __always_inline vec vec_load_quad(const u32 *quad, u32 i)
{
	return quad[i % 4];
}

/* The @i-th vec of @row, if each four lanes all had the word of their @w-th. */
static __always_inline vec vec_quad_word(const struct vsimt_row *row, u32 i, u32 w)
{
	return row->lane[i / 4 * 4 + w % 4];
}

/* The four @words of the quad that each lane has in @quads. */
static __always_inline void vec_split_quads(void *const *quads, vec *words)
{
	for (u32 w = 0; w < 4; w++)
		words[w] = ((const u32 *)*quads)[w];
}

static __always_inline vec vec_splat(u32 value)
{
	return value;
}

static __always_inline vec vec_load_splat(const u32 *at)
{
	return *at;
}

/* The lane numbers of the @i-th vec of a row. */
static __always_inline vec vec_lane_ids(u32 i)
{
	return i;
}

/* Those of the @i-th vec's lanes in which @mask has its sign set. */
static __always_inline u32 vec_to_lanes(vec mask, u32 i)
{
	return mask >> 31 << i;
}

/* @a in those of the @i-th vec's lanes that are in @lanes, and @b in the others. */
static __always_inline vec vec_merge(u32 lanes, u32 i, vec a, vec b)
{
	return lanes >> i & 1 ? a : b;
}

static __always_inline bool vec_is_zero(vec a)
{
	return !a;
}

/* The bits that any lane has. */
static __always_inline u32 vec_any_bits(vec a)
{
	return a;
}

static __always_inline vec vec_gather(const struct vsimt_row *row, vec lanes)
{
	return row->lane[lanes];
}

/* Comparisons give all ones or zero. */
static __always_inline vec vec_equal(vec a, vec b)
{
	return -(u32)(a == b);
}

static __always_inline vec vec_less_signed(vec a, vec b)
{
	return -(u32)((s32)a < (s32)b);
}

static __always_inline vec vec_less(vec a, vec b)
{
	return -(u32)(a < b);
}

/* Counts of 32 and more shift everything out. */
static __always_inline vec vec_shl(vec a, vec count)
{
	return count < 32 ? a << count : 0;
}

static __always_inline vec vec_shr(vec a, vec count)
{
	return count < 32 ? a >> count : 0;
}

static __always_inline vec vec_sar(vec a, vec count)
{
	return (s32)a >> (count < 32 ? count : 31);
}

static __always_inline vec vec_mul_high(vec a, vec b)
{
	return (u64)a * b >> 32;
}

static __always_inline vec vec_mul_high_signed(vec a, vec b)
{
	return (s64)(s32)a * (s32)b >> 32;
}

/* f32, rounded to nearest. Every NaN becomes 0x7fffffff. */
static __always_inline vec vec_float(u8 opcode, vec a, vec b, vec c)
{
	return vsimt_float_op(&(struct vsimt_insn){ .op = opcode, .type = VSIMT_T_F32 }, a, b, c);
}

#define vec_fadd(a, b)		vec_float(VSIMT_OPC_ADD, a, b, 0)
#define vec_fsub(a, b)		vec_float(VSIMT_OPC_SUB, a, b, 0)
#define vec_fmul(a, b)		vec_float(VSIMT_OPC_MUL, a, b, 0)
#define vec_fdiv(a, b)		vec_float(VSIMT_OPC_DIV, a, b, 0)
#define vec_fma(a, b, c)	vec_float(VSIMT_OPC_MAD, a, b, c)

#endif /* VSIMT_ISA_VECTOR_SCALAR_H */
