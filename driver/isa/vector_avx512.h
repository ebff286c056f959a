/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of vector_x86.h that is particular to sixteen lanes. */
#ifndef VSIMT_ISA_VECTOR_AVX512_H
#define VSIMT_ISA_VECTOR_AVX512_H

#define VEC_ROUND_F64	"vrndscalepd"

static __always_inline vec vec_lane_ids(u32 i)
{
	return (vec){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 } + i * VEC_LANES;
}

static __always_inline vec vec_permute(vec first, vec second, vec lanes)
{
	asm("vpermt2d %2, %1, %0" : "+v" (first) : "v" (lanes), "v" (second));
	return first;
}

static __always_inline void vec_load_pairs(const u32 *at, vec *low, vec *high)
{
	vec first = vec_load(at), second = vec_load(at + VEC_LANES);

	*low = vec_permute(first, second, 2 * vec_lane_ids(0));
	*high = vec_permute(first, second, 2 * vec_lane_ids(0) + 1);
}

static __always_inline void vec_store_pairs(u32 *at, vec low, vec high)
{
	vec lanes = vec_lane_ids(0) / 2 + vec_lane_ids(0) % 2 * VEC_LANES;

	vec_store(at, vec_permute(low, high, lanes));
	vec_store(at + VEC_LANES, vec_permute(low, high, lanes + VEC_LANES / 2));
}

static __always_inline vec vec_load_quad(const u32 *quad, u32 i)
{
	vec all;

	asm("vbroadcasti32x4 %1, %0" : "=v" (all) : "m" (QUAD_AT(quad)));
	return all;
}

static __always_inline vec vec_join_quads(void *const *quads, u32 step)
{
	vec all;

	asm("vmovdqu32 %1, %x0; vinserti32x4 $1, %2, %0, %0; vinserti32x4 $2, %3, %0, %0\n"
	    "vinserti32x4 $3, %4, %0, %0" : "=&v" (all)
	    : "m" (QUAD_AT(quads[0])), "m" (QUAD_AT(quads[step])), "m" (QUAD_AT(quads[2 * step])),
	      "m" (QUAD_AT(quads[3 * step])));
	return all;
}

static __always_inline u32 vec_to_lanes(vec mask, u32 i)
{
	return (u32)__builtin_ia32_cvtd2mask512((vec_s32)mask) << i * VEC_LANES;
}

#define VEC_WHERE(sign, a, b, test, i) \
	((u32)__builtin_ia32_##sign##cmpd512_mask((vec_s32)(a), (vec_s32)(b), test, U16_MAX) << \
	 (i) * VEC_LANES)
#define vec_where_equal(a, b, i)	VEC_WHERE(, a, b, 0, i)
#define vec_where_less(a, b, i)		VEC_WHERE(u, a, b, 1, i)
#define vec_where_less_signed(a, b, i)	VEC_WHERE(, a, b, 1, i)

static __always_inline vec vec_merge(u32 lanes, u32 i, vec a, vec b)
{
	asm("vpblendmd %2, %1, %0%{%3%}" : "=v" (a)
	    : "v" (b), "v" (a), "Yk" ((u16)(lanes >> i * VEC_LANES)));
	return a;
}

static __always_inline bool vec_is_zero(vec a)
{
	u16 set;

	asm("vptestmd %1, %1, %0" : "=k" (set) : "v" (a));
	return !set;
}

static __always_inline vec vec_gather(const struct vsimt_row *row, vec lanes)
{
	return vec_permute(vec_load(row->lane), vec_load(row->lane + VEC_LANES), lanes);
}

static __always_inline vec vec_from_float(vec_f32 x)
{
	vec result = vec_splat(S32_MAX);

	/* The table takes the source for every class of number but the two of NaNs. */
	asm("vfixupimmps $0, %2, %1, %0" : "+v" (result) : "v" (x), "v" (vec_splat(0x11111100)));
	return result;
}

static __always_inline vec_half vec_shorten(vec a)
{
	return X86_1("vpmovdw", vec_half, a);
}

static __always_inline vec_half vec_half_of(vec a, bool second)
{
	return second ? SHUFFLE(a, a, 2, 3, 6, 7, 10, 11, 14, 15) :
			SHUFFLE(a, a, 0, 1, 4, 5, 8, 9, 12, 13);
}

static __always_inline vec vec_from_halves(vec_half first, vec_half second)
{
	return SHUFFLE(first, second, 0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
}

#endif /* VSIMT_ISA_VECTOR_AVX512_H */
