// SPDX-License-Identifier: GPL-2.0-only
/* The values tried: every pair of a type's edge values, then seeded random ones. */
#include <stdlib.h>

#include "forms.h"

#define EDGES	40

const struct type int_types[] = {
	{ "u8", 8 }, { "s8", 8, true }, { "u16", 16 }, { "s16", 16, true },
	{ "u32", 32 }, { "s32", 32, true }, { "u64", 64 }, { "s64", 64, true },
};

const struct type float_types[] = {
	{ "f16", 16, true, 10 }, { "f32", 32, true, 23 }, { "f64", 64, true, 52 },
	{ "f16x2", 32, true, 10, true },
};

static unsigned short seed[3];

static uint64_t random_bits(void)
{
	uint64_t high = jrand48(seed);

	return high << 32 | (uint32_t)jrand48(seed);
}

static unsigned int below(unsigned int limit)
{
	return nrand48(seed) % limit;
}

static uint64_t integer_edge(const struct type *type, unsigned int n)
{
	const uint64_t top = 1ULL << (type->bits - 1);
	const uint64_t edges[EDGES / 2] = {
		0, 1, 2, 3, 7, 15, 16, 31, 32, 33, 63, 64, 255, 256, 0x7fffff, 0x1000001,
		0x1000080000001, top / 2, top - 2, top - 1,
	};

	return n % 2 ? ~edges[n / 2] : edges[n / 2];
}

static uint64_t float_edge(const struct type *type, unsigned int n)
{
	const uint64_t unit = 1ULL << type->fraction_bits, sign = 1ULL << (type->bits - 1);
	const uint64_t infinity = sign - unit, one = sign / 2 - unit;
	const uint64_t edges[EDGES / 2] = {
		0, 1, unit - 1, unit, unit + 1, one - (type->fraction_bits + 1) * unit, one - unit,
		one - 1, one, one + 1, one + unit / 2, one + unit + unit / 4, one + 15 * unit,
		one + 31 * unit, one + 63 * unit, infinity - 2 * unit + 1, infinity - 1, infinity,
		infinity + 1, infinity + unit / 2,
	};

	return edges[n / 2] % sign | (n % 2 ? sign : 0);
}

/* Few significant bits make ties, and a narrow range of exponents cancellation. */
static uint64_t random_float(const struct type *type)
{
	uint64_t unit = 1ULL << type->fraction_bits, sign = 1ULL << (type->bits - 1);
	uint64_t exponents = sign / unit, fraction = random_bits() % unit;
	const uint64_t choices[] = {
		below(exponents), below(4), exponents / 2 - 3 + below(6),
		exponents / 2 - 16 + below(32), exponents / 2 + below(66),
		exponents / 2 - 152 + below(32), exponents / 4 - 8 + below(12),
	};

	if (below(2))
		fraction &= -1ULL << below(type->fraction_bits + 1);
	return below(2) * sign | choices[below(COUNT(choices))] % exponents * unit | fraction;
}

static uint64_t random_integer(void)
{
	uint64_t bits = random_bits();

	if (below(4))
		bits >>= below(64);
	return below(4) ? bits : -bits;
}

/* Edge value @n, or a random one past the last. */
static uint64_t pick(const struct type *type, unsigned int n)
{
	if (type->packed)
		return pick(F16, n) | pick(F16, below(2 * EDGES)) << 16;
	if (n < EDGES)
		return type->fraction_bits ? float_edge(type, n) : integer_edge(type, n);
	return type->fraction_bits ? random_float(type) : random_integer();
}

void make_operands(const struct type *type, struct operands *operands, size_t count)
{
	seed[0] = type->bits;
	seed[1] = type->fraction_bits;
	seed[2] = 1;

	for (size_t i = 0; i < count; i++) {
		bool edges = i < EDGES * EDGES;

		operands[i].a = pick(type, edges ? i / EDGES : EDGES);
		operands[i].b = pick(type, edges ? i % EDGES : EDGES);
		operands[i].c = pick(type, below(edges ? EDGES : 4 * EDGES));
		operands[i].e = pick(type, below(2 * EDGES));
	}
}
