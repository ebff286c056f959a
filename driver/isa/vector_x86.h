/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Vectors for AVX2 and AVX-512. Include vector.h rather than this; vector_scalar.h says
 * what most functions do. The kernel cannot include immintrin.h, and builtins differ
 * between widths and compilers, so what C lacks is named in assembly.
 * Floating point takes MXCSR to be as kernel_fpu_begin() leaves it.
 */
#ifndef VSIMT_ISA_VECTOR_X86_H
#define VSIMT_ISA_VECTOR_X86_H

#ifdef __AVX512F__
#define VEC_LANES	16
#else
#define VEC_LANES	8
#endif
#define VEC_IS_X86	true
#define VEC_UNROLL	_Pragma("GCC unroll 8")

#define vec		vsimt_vec
#define SHUFFLE		__builtin_shufflevector
#define QUAD_AT(at)	(*(const u32 (*)[4])(at))

typedef u32 vsimt_vec __attribute__((vector_size(4 * VEC_LANES)));
typedef u32 vec_half __attribute__((vector_size(2 * VEC_LANES)));
typedef short vec_s16 __attribute__((vector_size(4 * VEC_LANES)));
typedef int vec_s32 __attribute__((vector_size(4 * VEC_LANES)));
typedef s64 vec_s64 __attribute__((vector_size(4 * VEC_LANES)));
typedef float vec_f32 __attribute__((vector_size(4 * VEC_LANES)));
typedef double vec_f64 __attribute__((vector_size(4 * VEC_LANES)));

/* An instruction of one source, whose result is a @type; and one of two. */
#define X86_1(name, type, a) \
	({ type x86; asm(name " %1, %0" : "=v" (x86) : "v" (a)); x86; })
#define X86_2(name, a, b) \
	({ typeof(a) x86; asm(name " %2, %1, %0" : "=v" (x86) : "v" (a), "v" (b)); x86; })

struct vsimt_unaligned_vec {
	vec value;
} __packed;

static __always_inline vec vec_load(const void *at)
{
	return ((const struct vsimt_unaligned_vec *)at)->value;
}

static __always_inline void vec_store(void *at, vec value)
{
	((struct vsimt_unaligned_vec *)at)->value = value;
}

static __always_inline vec vec_splat(u32 value)
{
	return (vec){} + value;
}

static __always_inline vec vec_load_splat(const u32 *at)
{
	vec all;

	/* If the word is also used alone, the compiler goes through a general register. */
	asm("vpbroadcastd %1, %0" : "=v" (all) : "m" (*at));
	return all;
}

#ifdef __AVX512F__
#include "isa/vector_avx512.h"
#else
#include "isa/vector_avx2.h"
#endif

static __always_inline vec vec_load_quads(void *const *quads, u32 i)
{
	return vec_join_quads(quads + i * VEC_LANES / 4, 1);
}

/* Interleave the first or the @second two lanes of each four. They can then be taken as f64. */
static __always_inline vec vec_unpack(vec low, vec high, bool second)
{
	return second ? X86_2("vpunpckhdq", low, high) : X86_2("vpunpckldq", low, high);
}

/* The reverse: the low or the @high words. */
static __always_inline vec vec_pack(vec first, vec second, bool high)
{
	return high ? X86_2("vshufps $0xdd,", first, second) :
		      X86_2("vshufps $0x88,", first, second);
}

static __always_inline void vec_split_quads(void *const *quads, vec *words)
{
	vec a = vec_join_quads(quads, 4), b = vec_join_quads(quads + 1, 4);
	vec c = vec_join_quads(quads + 2, 4), d = vec_join_quads(quads + 3, 4);

#pragma GCC unroll 4
	for (u32 w = 0; w < 4; w++)
		words[w] = vec_unpack(vec_unpack(a, c, w / 2), vec_unpack(b, d, w / 2), w % 2);
}

static __always_inline vec vec_quad_word(const struct vsimt_row *row, u32 i, u32 w)
{
	return X86_2("vpermilps", vec_load(&row->lane[i * VEC_LANES]), vec_splat(w % 4));
}

static __always_inline u32 vec_any_bits(vec a)
{
	typeof(SHUFFLE(a, a, 0, 1, 2, 3)) quad = SHUFFLE(a, a, 0, 1, 2, 3);

	quad |= SHUFFLE(a, a, 4, 5, 6, 7);
#if VEC_LANES == 16
	quad |= SHUFFLE(a, a, 8, 9, 10, 11) | SHUFFLE(a, a, 12, 13, 14, 15);
#endif
	quad |= SHUFFLE(quad, quad, 2, 3, 0, 1);
	return quad[0] | quad[1];
}

static __always_inline vec vec_equal(vec a, vec b)
{
	return (vec)(a == b);
}

static __always_inline vec vec_less_signed(vec a, vec b)
{
	return (vec)((vec_s32)a < (vec_s32)b);
}

static __always_inline vec vec_less(vec a, vec b)
{
	return (vec)(a < b);
}

static __always_inline vec vec_shl(vec a, vec count)
{
	return X86_2("vpsllvd", a, count);
}

static __always_inline vec vec_shr(vec a, vec count)
{
	return X86_2("vpsrlvd", a, count);
}

static __always_inline vec vec_sar(vec a, vec count)
{
	return X86_2("vpsravd", a, count);
}

/* The multiplier takes the even lanes, and gives 64 bits for each. */
static __always_inline vec vec_high_products(vec a, vec b, bool is_signed)
{
	vec products[2];

#pragma GCC unroll 4
	for (u32 half = 0; half < 2; half++) {
		vec x = vec_unpack(a, a, half), y = vec_unpack(b, b, half);

		products[half] = is_signed ? X86_2("vpmuldq", x, y) : X86_2("vpmuludq", x, y);
	}
	return vec_pack(products[0], products[1], true);
}

#define vec_mul_high(a, b)		vec_high_products(a, b, false)
#define vec_mul_high_signed(a, b)	vec_high_products(a, b, true)

static __always_inline vec vec_fadd(vec a, vec b)
{
	return vec_from_float((vec_f32)a + (vec_f32)b);
}

static __always_inline vec vec_fsub(vec a, vec b)
{
	return vec_from_float((vec_f32)a - (vec_f32)b);
}

static __always_inline vec vec_fmul(vec a, vec b)
{
	return vec_from_float(X86_2("vmulps", (vec_f32)a, b));
}

static __always_inline vec vec_fdiv(vec a, vec b)
{
	return vec_from_float((vec_f32)a / (vec_f32)b);
}

static __always_inline vec vec_fma(vec a, vec b, vec c)
{
	asm("vfmadd231ps %2, %1, %0" : "+v" (c) : "v" (a), "v" (b));
	return vec_from_float((vec_f32)c);
}

static __always_inline vec_f64 vec_fma_f64(vec_f64 a, vec_f64 b, vec_f64 c)
{
	asm("vfmadd231pd %2, %1, %0" : "+v" (c) : "v" (a), "v" (b));
	return c;
}

static __always_inline vec vec_f64_is_nan(vec low, vec high)
{
	return vec_less_signed(vec_splat(0x7ff00000),
			       (high & S32_MAX) | (~vec_equal(low, vec_splat(0)) & 1));
}

/* The f16 in the low half of each lane, as an f32. */
static __always_inline vec vec_from_f16(vec a)
{
	return X86_1("vcvtph2ps", vec, vec_shorten(a));
}

/* The reverse, rounded as MXCSR says. */
static __always_inline vec vec_to_f16(vec a)
{
	vec_half halves = X86_1("vcvtps2ph $4,", vec_half, a);

	return X86_1("vpmovzxwd", vec, halves);
}

#endif /* VSIMT_ISA_VECTOR_X86_H */
