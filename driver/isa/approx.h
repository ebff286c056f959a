/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The approximate f32 functions, as Taylor series over a reduced range. They are
 * written in exactly rounded vec operations, so every build gives the same bits.
 * Constants are bit patterns because the baseline may not name a float.
 */
#ifndef VSIMT_ISA_APPROX_H
#define VSIMT_ISA_APPROX_H

#include <linux/kernel.h>

#include "isa/vector.h"

#define F32_SIGN	0x80000000U
#define F32_INFINITY	0x7f800000
#define F32_NAN		0x7fffffff
#define F32_ONE		0x3f800000
#define F32_POWER(n)	((u32)((n) + 127) << 23)
#define F32_SQRT_HALF	0x3f3504f3
#define F32_2_OVER_PI	0x3f22f983
#define F32_2_LOG2_E	0x4038aa3b

/* Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the low bits. */
#define F32_ROUNDER	0x4b400000

/* The coefficients come highest first. */
static __always_inline vec polynomial(vec x, const u32 *coefficients, size_t count)
{
	vec sum = vec_splat(coefficients[0]);

	for (size_t i = 1; i < count; i++)
		sum = vec_fma(sum, x, vec_splat(coefficients[i]));
	return sum;
}

static __always_inline vec magnitude_below(vec x, u32 limit)
{
	return vec_less_signed(x & ~F32_SIGN, vec_splat(limit));
}

static __always_inline vec approx_ex2(vec x)
{
	/* (ln 2)^k / k! */
	static const u32 terms[] = {
		0x377fe5fe, 0x39218489, 0x3aaec3ff, 0x3c1d955b, 0x3d635847, 0x3e75fdf0,
		0x3f317218, 0x3f800000,
	};
	const u32 limit = 0x43400000;	/* 192 */
	vec huge = magnitude_below(x, F32_INFINITY + 1) & ~magnitude_below(x, limit);
	vec clamped = vec_pick(huge, (x & F32_SIGN) | limit, x);
	vec rounded = vec_fadd(clamped, vec_splat(F32_ROUNDER));
	vec fraction = vec_fsub(clamped, vec_fsub(rounded, vec_splat(F32_ROUNDER)));
	vec whole = rounded - F32_ROUNDER, half = vec_sar(whole, vec_splat(1));
	vec power = polynomial(fraction, terms, ARRAY_SIZE(terms));

	/* Two steps reach subnormals and infinity. */
	return vec_fmul(vec_fmul(power, (half + 127) << 23), (whole - half + 127) << 23);
}

/* ln m = 2 atanh z, where z = (m - 1) / (m + 1). */
static __always_inline vec approx_lg2(vec x)
{
	/* 2 / ((2k + 1) ln 2) */
	static const u32 terms[] = {
		0x3ea4258a, 0x3ed30bb1, 0x3f13bb63, 0x3f76384f, 0x4038aa3b,
	};
	vec tiny = magnitude_below(x, F32_POWER(-126));
	vec normal = vec_fmul(x, vec_pick(tiny, vec_splat(F32_POWER(24)), vec_splat(F32_ONE)));
	vec order = vec_sar(normal - F32_SQRT_HALF, vec_splat(23)), m = normal - (order << 23);
	vec z = vec_fdiv(vec_fsub(m, vec_splat(F32_ONE)), vec_fadd(m, vec_splat(F32_ONE)));
	vec whole = vec_fsub(order - (tiny & 24) + F32_ROUNDER, vec_splat(F32_ROUNDER));
	vec result = vec_fma(z, polynomial(vec_fmul(z, z), terms, ARRAY_SIZE(terms)), whole);

	result = vec_pick(vec_equal(x, vec_splat(F32_INFINITY)), x, result);
	result = vec_pick(vec_less(vec_splat(F32_INFINITY), x), vec_splat(F32_NAN), result);
	return vec_pick(magnitude_below(x, 1), vec_splat(F32_SIGN | F32_INFINITY), result);
}

/* The sine of @x plus @quarters of a turn. An angle of 2^22 or more counts as 0. */
static __always_inline vec sine(vec x, u32 quarters)
{
	/* Pi / 2 as a sum, then (-1)^k / (2k + 1)! and (-1)^k / (2k)!. */
	static const u32 quarter[] = { 0x3fc90fdb, 0xb33bbd2e, 0xa6f72ced };
	static const u32 odd_terms[] = {
		0x3638ef1d, 0xb9500d01, 0x3c088889, 0xbe2aaaab, 0x3f800000,
	};
	static const u32 even_terms[] = {
		0xb493f27e, 0x37d00d01, 0xbab60b61, 0x3d2aaaab, 0xbf000000, 0x3f800000,
	};
	vec angle = x & (magnitude_below(x, F32_POWER(22)) | ~magnitude_below(x, F32_INFINITY));
	vec rounded = vec_fma(angle, vec_splat(F32_2_OVER_PI), vec_splat(F32_ROUNDER));
	vec back = vec_fsub(vec_splat(F32_ROUNDER), rounded), quadrant = rounded + quarters;
	vec square, result;

	for (size_t i = 0; i < ARRAY_SIZE(quarter); i++)
		angle = vec_fma(back, vec_splat(quarter[i]), angle);
	square = vec_fmul(angle, angle);
	result = vec_pick(-(quadrant & 1), polynomial(square, even_terms, ARRAY_SIZE(even_terms)),
			  vec_fmul(angle, polynomial(square, odd_terms, ARRAY_SIZE(odd_terms))));
	return vec_fmul(result, (quadrant & 2) << 30 | F32_ONE);
}

static __always_inline vec approx_tanh(vec x)
{
	/* The series of tanh x / x in x^2. */
	static const u32 terms[] = {
		0x3b6b69e8, 0xbc11371b, 0x3cb327a4, 0xbd5d0dd1, 0x3e088889, 0xbeaaaaab,
		0x3f800000,
	};
	vec near = vec_fmul(x, polynomial(vec_fmul(x, x), terms, ARRAY_SIZE(terms)));
	vec e = approx_ex2(vec_fmul(x | F32_SIGN, vec_splat(F32_2_LOG2_E)));
	vec far = vec_fdiv(vec_fsub(vec_splat(F32_ONE), e), vec_fadd(vec_splat(F32_ONE), e));

	return vec_pick(magnitude_below(x, F32_POWER(-1)), near,
			vec_fmul(far, (x & F32_SIGN) | F32_ONE));
}

static __always_inline vec vsimt_approximate(u8 opcode, vec x)
{
	switch (opcode) {
	case VSIMT_OPC_EX2:
		return approx_ex2(x);
	case VSIMT_OPC_LG2:
		return approx_lg2(x);
	case VSIMT_OPC_TANH:
		return approx_tanh(x);
	default:
		/* Reducing the angle would lose the sign of a zero. */
		return vec_pick(magnitude_below(x, opcode == VSIMT_OPC_SIN), x,
				sine(x, opcode == VSIMT_OPC_COS));
	}
}

#endif /* VSIMT_ISA_APPROX_H */
