/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Arithmetic forms of PTX, each with a reference that shares no code with the
 * driver: it follows the PTX ISA's own pseudo-code, or uses the host's FPU.
 */
#ifndef FORMS_H
#define FORMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array)	(sizeof(array) / sizeof((array)[0]))
#define for_each(item, array) \
	for (typeof(&(array)[0]) item = (array); item < (array) + COUNT(array); item++)

struct type {
	const char *name;
	int bits;
	bool is_signed;
	/* Zero for integers. */
	int fraction_bits;
	bool packed;
};

struct operands {
	uint64_t a, b, c, e;
};

/**
 * struct form - an instruction with all its modifiers
 * @text: its PTX. Operands are a16, a32, a64 and so on, the predicate cp (bit 0
 *	of c), and one of d16, d32, d64 and the predicate dp.
 * @reference: gives the right result
 * @op: the instruction, for a reference that serves several
 * @type: the type of the sources, which decides what values are tried
 * @to: the type of a conversion's result
 * @variant: for the reference
 * @rounding: FE_*
 * @ftz: whether it has .ftz
 * @sat: whether it has .sat
 * @ulps: how far an approximate result may lie from the reference
 */
struct form {
	char text[200];
	uint64_t (*reference)(const struct form *form, struct operands in);
	const char *op;
	const struct type *type;
	const struct type *to;
	int variant;
	int rounding;
	bool ftz;
	bool sat;
	int ulps;
};

extern const struct type int_types[8], float_types[4];

#define U8	(&int_types[0])
#define U32	(&int_types[4])
#define S32	(&int_types[5])
#define F16	(&float_types[0])
#define F32	(&float_types[1])
#define F64	(&float_types[2])
#define F16X2	(&float_types[3])

/* In the text, "T" becomes the type's name and "$" the width of its register. */
__attribute__((format(printf, 2, 3))) void add_form(struct form form, const char *format, ...);
void add_integer_forms(void);
void add_float_forms(void);

void make_operands(const struct type *type, struct operands *operands, size_t count);
bool close_enough(const struct form *form, struct operands in, uint64_t result);

/* The number that the low bits of a register stand for. */
static inline __int128_t value_of(const struct type *type, uint64_t bits)
{
	__int128_t range = (__int128_t)1 << type->bits, value = bits % range;

	return type->is_signed && value >= range / 2 ? value - range : value;
}

static inline __int128_t clamp_to(const struct type *type, __int128_t value)
{
	__int128_t range = (__int128_t)1 << type->bits, least = type->is_signed ? -range / 2 : 0;

	return value < least ? least : value >= least + range ? least + range - 1 : value;
}

#endif /* FORMS_H */
