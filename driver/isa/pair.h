/* SPDX-License-Identifier: GPL-2.0-only */
/* Integers of 64 bits, whose words lie in two rows. */
#ifndef VSIMT_ISA_PAIR_H
#define VSIMT_ISA_PAIR_H

#include "isa/vector.h"

struct pair {
	vec low;
	vec high;
};

/* Like ROW_SET(), for the @lows and @highs of a struct pair. */
#define PAIRS_SET(lows, highs, value) \
	do { \
		for_each_vec(i) { \
			struct pair pair = (value); \
			(lows)[i] = pair.low; \
			(highs)[i] = pair.high; \
		} \
	} while (0)

static __always_inline struct pair pair_of(const struct vsimt_row *rows, u32 i)
{
	return (struct pair){ vec_of(rows, i), vec_of(rows + 1, i) };
}

static __always_inline struct pair pair_add(struct pair a, struct pair b)
{
	return (struct pair){ a.low + b.low, a.high + b.high - vec_less(a.low + b.low, a.low) };
}

static __always_inline struct pair pair_mul(struct pair a, struct pair b)
{
	return (struct pair){ a.low * b.low,
			      vec_mul_high(a.low, b.low) + a.low * b.high + a.high * b.low };
}

/* A negative count is a huge one, so each term vanishes outside its own range. */
static __always_inline struct pair pair_shl(struct pair a, vec n)
{
	return (struct pair){ vec_shl(a.low, n), vec_shl(a.high, n) | vec_shr(a.low, 32 - n) |
						 vec_shl(a.low, n - 32) };
}

static __always_inline struct pair pair_shr(struct pair a, vec n, bool is_signed)
{
	vec sign = vec_less_signed(a.high, vec_splat(0)) & -(u32)is_signed;
	vec low = a.low ^ sign, high = a.high ^ sign;

	low = vec_shr(low, n) | vec_shl(high, 32 - n) | vec_shr(high, n - 32);
	return (struct pair){ low ^ sign, vec_shr(high, n) ^ sign };
}

static __always_inline vec pair_less(struct pair a, struct pair b, bool is_signed)
{
	u32 bias = (u32)is_signed << 31;

	return vec_pick(vec_equal(a.high, b.high), vec_less(a.low, b.low),
			vec_less(a.high ^ bias, b.high ^ bias));
}

#endif
