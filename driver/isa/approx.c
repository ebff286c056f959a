// SPDX-License-Identifier: GPL-2.0-only
/*
 * The approximate functions, as power series in fixed point. "Qn" says that a
 * number has n bits after the point; most are Q62.
 */
#include <linux/bits.h>
#include <linux/kernel.h>

#include "isa/real.h"

#define ONE		((s64)BIT_ULL(62))
#define LN_2		0x2c5c85fdf473de6bLL
#define LOG2_E		0x5c551d94ae0bf85eLL
#define HALF_PI		0x6487ed5110b4611aLL
#define TURNS_Q64	0x28be60db9391054aULL	/* in a radian */
#define SQRT_2_Q63	0xb504f333f9de6484ULL

/* Below 2 to this power, the sine and tanh of an f32 round to the number itself. */
#define LINEAR_ORDER	(-13)

static const s64 inverse_factorials[] = {
	ONE, ONE, ONE / 2, ONE / 6, ONE / 24, ONE / 120, ONE / 720, ONE / 5040, ONE / 40320,
	ONE / 362880, ONE / 3628800, ONE / 39916800,
};

static const s64 inverse_odds[] = { ONE, ONE / 3, ONE / 5, ONE / 7, ONE / 9, ONE / 11 };

static s64 times(s64 a, s64 b)
{
	return (__int128_t)a * b >> 62;
}

/* The polynomial in @x whose coefficients are every @stride-th of @count. */
static __always_inline s64 series(s64 x, const s64 *coefficients, int count, int stride)
{
	s64 sum = 0;

	for (int i = (count - 1) / stride * stride; i >= 0; i -= stride)
		sum = times(sum, x) + coefficients[i];
	return sum;
}

static struct vsimt_real from_fixed(s64 value, int point)
{
	return vsimt_real_make(value < 0, abs(value), -point);
}

/* @x in Q48; it must be less than 2^14. */
static s64 to_q48(struct vsimt_real x)
{
	int shift = -48 - x.exp;
	s64 magnitude = x.kind == VSIMT_REAL_FINITE && shift < 64 ? x.sig >> shift : 0;

	return x.negative ? -magnitude : magnitude;
}

static bool at_least_order(struct vsimt_real x, s32 order)
{
	return x.kind == VSIMT_REAL_INFINITE ||
	       (x.kind == VSIMT_REAL_FINITE && vsimt_real_order(x) >= order);
}

/* 2^@x_q48 is the result times 2^@whole. */
static s64 power_of_two(s64 x_q48, s32 *whole)
{
	*whole = (x_q48 + (1LL << 47)) >> 48;
	return series(times((x_q48 - *whole * (1LL << 48)) * (1 << 14), LN_2),
		      inverse_factorials, 10, 1);
}

struct vsimt_real vsimt_real_ex2(struct vsimt_real x)
{
	s32 whole;
	s64 sig;

	if (x.kind == VSIMT_REAL_NAN)
		return x;
	if (at_least_order(x, 9))
		return x.negative ? VSIMT_REAL(ZERO, false) : VSIMT_REAL(INFINITE, false);
	sig = power_of_two(to_q48(x), &whole);
	return from_fixed(sig, 62 - whole);
}

/* ln m = 2 atanh((m - 1) / (m + 1)). Keeping m - 1 a factor keeps the precision near 1. */
struct vsimt_real vsimt_real_lg2(struct vsimt_real x)
{
	bool halve = x.sig > SQRT_2_Q63;
	s64 m_q24 = x.sig >> (39 + halve);
	s64 above = m_q24 - (1 << 24), below = m_q24 + (1 << 24);
	s64 z, slope_q37;

	if (x.kind == VSIMT_REAL_ZERO)
		return VSIMT_REAL(INFINITE, true);
	if (x.negative)
		return VSIMT_REAL(NAN, false);
	if (x.kind != VSIMT_REAL_FINITE)
		return x;

	z = above * (ONE / below);
	slope_q37 = times(series(times(z, z), inverse_odds, 6, 1), LOG2_E) / below;
	return from_fixed((vsimt_real_order(x) + halve) * (1LL << 54) + (slope_q37 * above >> 7),
			  54);
}

/* |@x| as a fraction of a turn, in Q64. Whole turns fall off the top. */
static u64 to_turns(struct vsimt_real x)
{
	__uint128_t turns = (__uint128_t)x.sig * TURNS_Q64;

	if (x.kind == VSIMT_REAL_ZERO || x.exp <= -128 || x.exp >= 64)
		return 0;
	return x.exp < 0 ? turns >> -x.exp : turns << x.exp;
}

static s64 sine(u64 turns)
{
	u64 quadrant = (turns + BIT_ULL(61)) >> 62;
	s64 angle = times(turns - (quadrant << 62), HALF_PI);
	s64 square = -times(angle, angle), value;

	if (quadrant & 1)
		value = series(square, inverse_factorials, 11, 2);
	else
		value = times(series(square, inverse_factorials + 1, 11, 2), angle);
	return quadrant & 2 ? -value : value;
}

struct vsimt_real vsimt_real_sin(struct vsimt_real x)
{
	if (x.kind >= VSIMT_REAL_INFINITE)
		return VSIMT_REAL(NAN, false);
	if (!at_least_order(x, LINEAR_ORDER))
		return x;
	return from_fixed(sine(x.negative ? -to_turns(x) : to_turns(x)), 62);
}

struct vsimt_real vsimt_real_cos(struct vsimt_real x)
{
	if (x.kind >= VSIMT_REAL_INFINITE)
		return VSIMT_REAL(NAN, false);
	return from_fixed(sine(to_turns(x) + BIT_ULL(62)), 62);
}

/* tanh |x| = (1 - e) / (1 + e), where e = exp(-2 |x|). */
struct vsimt_real vsimt_real_tanh(struct vsimt_real x)
{
	s64 e_q52 = 0;
	s32 whole;

	if (!at_least_order(x, LINEAR_ORDER))
		return x;
	if (!at_least_order(x, 4)) {
		e_q52 = power_of_two(times(-2 * abs(to_q48(x)), LOG2_E), &whole);
		e_q52 >>= 10 - whole;
	}
	return vsimt_real_div(vsimt_real_make(x.negative, BIT_ULL(52) - e_q52, 0),
			      vsimt_real_make(false, BIT_ULL(52) + e_q52, 0));
}
