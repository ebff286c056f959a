// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "forms.h"

#define IS(name)	(!strcmp(form->op, name))
#define A		value_of(form->type, in.a)
#define B		value_of(form->type, in.b)
#define BITS		(form->type->bits)

/* Define a reference that is one expression. */
#define REFERENCE(name, result) \
	static uint64_t ref_##name(const struct form *form, struct operands in) \
	{ \
		uint64_t d = (result); \
		return d; \
	}

static __int128_t product(__int128_t a, __int128_t b)
{
	return (__uint128_t)a * b;
}

static __int128_t low_24(const struct form *form, uint64_t bits)
{
	return value_of(&(struct type){ .bits = 24, .is_signed = form->type->is_signed }, bits);
}

static unsigned int count_of(uint32_t count, unsigned int most)
{
	return count < most ? count : most;
}

/* Multiplications add c if the variant is 1. */
#define ADDEND	(form->variant ? in.c : 0)

REFERENCE(add, form->sat ? clamp_to(form->type, A + B) : A + B)
REFERENCE(sub, form->sat ? clamp_to(form->type, A - B) : A - B)
REFERENCE(lo, product(A, B) + ADDEND)
REFERENCE(hi, (product(A, B) >> BITS) + ADDEND)
REFERENCE(hi_sat, clamp_to(S32, (product(A, B) >> 32) + (int32_t)in.c))
REFERENCE(lo24, low_24(form, in.a) * low_24(form, in.b) + ADDEND)
REFERENCE(hi24, (low_24(form, in.a) * low_24(form, in.b) >> 16) + ADDEND)
REFERENCE(div, B ? A / B : -1)
REFERENCE(rem, B ? A % B : A)
REFERENCE(min, A < B ? A : B)
REFERENCE(max, A < B ? B : A)
REFERENCE(abs, A < 0 ? -A : A)
REFERENCE(neg, -A)
REFERENCE(sad, in.c + ref_max(form, in) - ref_min(form, in))
REFERENCE(and, in.a & in.b)
REFERENCE(or, in.a | in.b)
REFERENCE(xor, in.a ^ in.b)
REFERENCE(not, ~in.a)
REFERENCE(cnot, !A)
REFERENCE(shl, (__uint128_t)A << count_of(in.b, BITS))
REFERENCE(shr, A >> count_of(in.b, BITS))
REFERENCE(selp, in.c & 1 ? in.a : in.b)
REFERENCE(slct, (int32_t)in.c >= 0 ? in.a : in.b)
REFERENCE(popc, __builtin_popcountll(A))
REFERENCE(cvt, value_of(form->to, form->sat ? clamp_to(form->to, A) : A))

static uint64_t ref_setp(const struct form *form, struct operands in)
{
	const bool results[] = { A == B, A != B, A < B, A <= B, A > B, A >= B };

	return results[form->variant];
}

REFERENCE(set, -ref_setp(form, in))
REFERENCE(setp_xor, ref_setp(form, in) ^ !(in.c & 1))

/* The carry of a + b, or the borrow of a - b, goes into c and e, and on out. */
static uint64_t ref_chain(const struct form *form, struct operands in)
{
	__int128_t c = value_of(form->type, in.c), e = value_of(form->type, in.e);
	__int128_t sum = IS("add") ? c + e + (A + B >= (__int128_t)1 << BITS) : c - e - (A < B);

	return form->variant ? sum >> BITS : sum;
}

static uint64_t ref_madc(const struct form *form, struct operands in)
{
	__int128_t low = value_of(form->type, product(A, B)) + value_of(form->type, in.c);

	return (product(A, B) >> BITS) + in.e + (low >> BITS);
}

static uint64_t ref_bfind(const struct form *form, struct operands in)
{
	for (int i = BITS - 1; i >= 0; i--)
		if ((in.a >> i & 1) != (A >> BITS & 1))
			return form->variant ? BITS - 1 - i : i;
	return IS("clz") ? BITS : -1;
}

static uint64_t ref_brev(const struct form *form, struct operands in)
{
	uint64_t d = 0;

	for (int i = 0; i < BITS; i++)
		d |= (in.a >> (BITS - 1 - i) & 1) << i;
	return d;
}

static uint64_t ref_bfe(const struct form *form, struct operands in)
{
	int pos = in.b & 0xff, len = in.c & 0xff, msb = BITS - 1;
	uint64_t d = 0, sign = 0;

	if (form->type->is_signed && len)
		sign = in.a >> count_of(pos + len - 1, msb) & 1;
	for (int i = 0; i <= msb; i++)
		d |= (i < len && pos + i <= msb ? in.a >> (pos + i) & 1 : sign) << i;
	return d;
}

static uint64_t ref_bfi(const struct form *form, struct operands in)
{
	int pos = in.c & 0xff, len = in.e & 0xff;
	uint64_t d = in.b;

	for (int i = 0; i < len && pos + i < BITS; i++)
		d = (d & ~(1ULL << (pos + i))) | (in.a >> i & 1) << (pos + i);
	return d;
}

static uint64_t ref_fns(const struct form *form, struct operands in)
{
	int base = in.b % 32, offset = (int)(in.c % 16) - 8, step = offset < 0 ? -1 : 1;
	int count = offset * step - 1;

	if (!offset)
		return in.a >> base & 1 ? base : -1;
	for (int pos = base; pos >= 0 && pos < 32; pos += step)
		if (in.a >> pos & 1 && !count--)
			return pos;
	return -1;
}

static uint64_t ref_lop3(const struct form *form, struct operands in)
{
	uint64_t d = 0;

	for (int i = 0; i < 32; i++) {
		int row = (in.a >> i & 1) * 4 + (in.b >> i & 1) * 2 + (in.c >> i & 1);

		d |= (uint64_t)(form->variant >> row & 1) << i;
	}
	return d;
}

static uint64_t ref_shf(const struct form *form, struct operands in)
{
	unsigned int n = form->variant ? count_of(in.c, 32) : in.c & 31;

	return IS("l") ? B << n | A >> (32 - n) : B << (32 - n) | A >> n;
}

static uint64_t ref_prmt(const struct form *form, struct operands in)
{
	uint64_t bytes = B << 32 | A, d = 0;
	int s = in.c & 3;

	for (int i = 0; i < 4; i++) {
		const int sources[] = {
			in.c >> 4 * i & 15, s + i, (s - i) & 7, s, i > s ? i : s, i < s ? i : s,
			s % 2 * 2 + i % 2,
		};
		int source = sources[form->variant];
		uint64_t byte = bytes >> source % 8 * 8 & 0xff;

		d |= (source < 8 ? byte : byte / 0x80 * 0xff) << 8 * i;
	}
	return d;
}

/* The variant is the byte of b to start at; "to" is b's type. */
static uint64_t ref_dot(const struct form *form, struct operands in)
{
	int count = IS("dp4a") ? 4 : 2;
	const struct type of_a = { .bits = 32 / count, .is_signed = form->type->is_signed };
	const struct type of_b = { .bits = 8, .is_signed = form->to->is_signed };

	for (int i = 0; i < count; i++)
		in.c += value_of(&of_a, in.a >> i * of_a.bits) *
			value_of(&of_b, in.b >> (i + form->variant) * 8);
	return in.c;
}

#define FORM(ref, ...)	((struct form){ .reference = ref_##ref, .type = type, __VA_ARGS__ })

static void add_arithmetic(const struct type *type)
{
	add_form(FORM(add), "add.T d$, a$, b$");
	add_form(FORM(sub), "sub.T d$, a$, b$");
	add_form(FORM(lo), "mul.lo.T d$, a$, b$");
	add_form(FORM(hi), "mul.hi.T d$, a$, b$");
	add_form(FORM(lo, .variant = 1), "mad.lo.T d$, a$, b$, c$");
	add_form(FORM(hi, .variant = 1), "mad.hi.T d$, a$, b$, c$");
	add_form(FORM(div), "div.T d$, a$, b$");
	add_form(FORM(rem), "rem.T d$, a$, b$");
	add_form(FORM(min), "min.T d$, a$, b$");
	add_form(FORM(max), "max.T d$, a$, b$");
	add_form(FORM(sad), "sad.T d$, a$, b$, c$");
	add_form(FORM(shr), "shr.T d$, a$, b32");
	add_form(FORM(selp), "selp.T d$, a$, b$, cp");
	add_form(FORM(slct), "slct.T.s32 d$, a$, b$, c32");
	if (type->is_signed) {
		add_form(FORM(abs), "abs.T d$, a$");
		add_form(FORM(neg), "neg.T d$, a$");
	}
	if (type->bits < 64) {
		int wide = 2 * type->bits;

		add_form(FORM(lo), "mul.wide.T d%d, a$, b$", wide);
		add_form(FORM(lo, .variant = 1), "mad.wide.T d%d, a$, b$, c%d", wide, wide);
	}
	if (type->bits > 16) {
		add_form(FORM(bfe), "bfe.T d$, a$, b32, c32");
		add_form(FORM(bfind, .op = "bfind"), "bfind.T d32, a$");
		add_form(FORM(bfind, .op = "bfind", .variant = 1), "bfind.shiftamt.T d32, a$");
	}
}

static void add_comparisons(const struct type *type)
{
	static const char *const names[] = { "eq", "ne", "lt", "le", "gt", "ge" };

	for (int i = 0; i < COUNT(names); i++) {
		add_form(FORM(setp, .variant = i), "setp.%s.T dp, a$, b$", names[i]);
		add_form(FORM(setp_xor, .variant = i), "setp.%s.xor.T dp, a$, b$, !cp", names[i]);
		add_form(FORM(set, .variant = i), "set.%s.u32.T d32, a$, b$", names[i]);
	}
}

static void add_untyped(const struct type *type)
{
	add_form(FORM(and), "and.b$ d$, a$, b$");
	add_form(FORM(or), "or.b$ d$, a$, b$");
	add_form(FORM(xor), "xor.b$ d$, a$, b$");
	add_form(FORM(not), "not.b$ d$, a$");
	add_form(FORM(cnot), "cnot.b$ d$, a$");
	add_form(FORM(shl), "shl.b$ d$, a$, b32");
	if (type->bits == 16)
		return;

	add_form(FORM(popc), "popc.b$ d32, a$");
	add_form(FORM(bfind, .op = "clz", .variant = 1), "clz.b$ d32, a$");
	add_form(FORM(brev), "brev.b$ d$, a$");
	add_form(FORM(bfi), "bfi.b$ d$, a$, b$, c32, e32");
	add_form(FORM(madc), "mad.lo.cc.T d$, a$, b$, c$; madc.hi.T d$, a$, b$, e$");
	for (int i = 0; i < 2; i++) {
		const char *op = i ? "sub" : "add";

		add_form(FORM(chain, .op = op), "%s.cc.T d$, a$, b$; %sc.T d$, c$, e$", op, op);
		add_form(FORM(chain, .op = op, .variant = 1),
			 "%s.cc.T d$, a$, b$; %sc.cc.T d$, c$, e$; %sc.T d$, 0, 0", op, op, op);
	}
}

static void add_word_products(const struct type *type)
{
	add_form(FORM(lo24), "mul24.lo.T d$, a$, b$");
	add_form(FORM(hi24), "mul24.hi.T d$, a$, b$");
	add_form(FORM(lo24, .variant = 1), "mad24.lo.T d$, a$, b$, c$");
	add_form(FORM(hi24, .variant = 1), "mad24.hi.T d$, a$, b$, c$");
	for (const struct type *to = U32; to <= S32; to++) {
		add_form(FORM(dot, .op = "dp4a", .to = to), "dp4a.T.%s d$, a$, b$, c$", to->name);
		for (int high = 0; high < 2; high++)
			add_form(FORM(dot, .op = "dp2a", .to = to, .variant = 2 * high),
				 "dp2a.%s.T.%s d$, a$, b$, c$", high ? "hi" : "lo", to->name);
	}
}

static void add_word_only(void)
{
	static const char *const modes[] = { "", ".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16" };
	static const int tables[] = { 0x01, 0x1e, 0x6c, 0x80, 0x96, 0xca, 0xe8 };
	const struct type *type = U32;

	for (int i = 0; i < COUNT(modes); i++)
		add_form(FORM(prmt, .variant = i), "prmt.b32%s d$, a$, b$, c$", modes[i]);
	for_each(table, tables)
		add_form(FORM(lop3, .variant = *table), "lop3.b32 d$, a$, b$, c$, %d", *table);
	for (int i = 0; i < 4; i++)
		add_form(FORM(shf, .op = i % 2 ? "r" : "l", .variant = i / 2),
			 "shf.%c.%s.b32 d$, a$, b$, c$", "lr"[i % 2], i / 2 ? "clamp" : "wrap");
	add_form(FORM(fns),
		 "and.b$ b$, b$, 31; and.b$ c$, c$, 15; sub.T c$, c$, 8; fns.b$ d$, a$, b$, c$");

	type = S32;
	add_form(FORM(add, .sat = true), "add.sat.T d$, a$, b$");
	add_form(FORM(sub, .sat = true), "sub.sat.T d$, a$, b$");
	add_form(FORM(hi_sat), "mad.hi.sat.T d$, a$, b$, c$");
}

static void add_conversions(const struct type *type)
{
	for_each(to, int_types) {
		int width = to->bits < 16 ? 16 : to->bits;

		add_form(FORM(cvt, .to = to), "cvt.%s.T d%d, a$", to->name, width);
		/* PTX has no .sat where the result always fits. */
		if (to->is_signed != type->is_signed ? type->is_signed || to->bits <= type->bits :
						       to->bits < type->bits)
			add_form(FORM(cvt, .to = to, .sat = true), "cvt.sat.%s.T d%d, a$", to->name,
				 width);
	}
}

void add_integer_forms(void)
{
	for_each(type, int_types) {
		add_conversions(type);
		if (type->bits == 8)
			continue;
		add_arithmetic(type);
		add_comparisons(type);
		if (!type->is_signed)
			add_untyped(type);
		if (type->bits == 32)
			add_word_products(type);
	}
	add_word_only();
}
