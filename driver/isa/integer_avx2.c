// SPDX-License-Identifier: GPL-2.0-only
/* The common integer instructions that have no inline form, eight lanes at a time. */
#include "isa/opcode.h"
#include "isa/slow.h"
#include "isa/vector.h"

#define VECTOR_EFFORT	15

struct pair {
	vec low;
	vec high;
};

struct sources {
	const struct vsimt_row *a, *b, *c, *e;
	u32 c_pred;
};

/* How to extend a type of at most 32 bits, and to compare it as if it were signed. */
struct width {
	vec spare_bits;
	vec bias;
	bool is_signed;
};

static __always_inline struct width width_of(u8 type)
{
	bool is_signed = vsimt_type_is_signed(type);

	return (struct width){ vec_splat(32 - min(vsimt_type_bits(type), 32U)),
			       vec_splat(is_signed ? 0 : BIT(31)), is_signed };
}

static __always_inline vec shift_right(vec a, vec count, struct width w)
{
	return w.is_signed ? vec_sar(a, count) : vec_shr(a, count);
}

static __always_inline vec extend(vec a, struct width w)
{
	return shift_right(vec_shl(a, w.spare_bits), w.spare_bits, w);
}

static __always_inline vec less(vec a, vec b, struct width w)
{
	return vec_less_signed(a ^ w.bias, b ^ w.bias);
}

static __always_inline vec sign_of(vec a, struct width w)
{
	return w.is_signed ? vec_less_signed(a, vec_splat(0)) : vec_splat(0);
}

static __always_inline vec mul_high(vec a, vec b, struct width w)
{
	return w.is_signed ? vec_mul_high_signed(a, b) : vec_mul_high(a, b);
}

static __always_inline u32 compare(u8 mode, u32 lower, u32 equal)
{
	return (mode & VSIMT_CMP_LT ? lower : 0) | (mode & VSIMT_CMP_EQ ? equal : 0) |
	       (mode & VSIMT_CMP_GT ? ~(lower | equal) : 0);
}

static __always_inline vec truth_table(u8 table, vec a, vec b, vec c)
{
	vec rows[4];

	for (int i = 0; i < 4; i++)
		rows[i] = vec_pick(c, vec_splat(-(table >> (2 * i + 1) & 1)),
				   vec_splat(-(table >> 2 * i & 1)));
	return vec_pick(a, vec_pick(b, rows[3], rows[2]), vec_pick(b, rows[1], rows[0]));
}

static __always_inline vec at_most_32(vec count)
{
	return vec_pick(vec_less(count, vec_splat(32)), count, vec_splat(32));
}

static __always_inline vec funnel(u8 mode, vec low, vec high, vec count)
{
	count = mode >= VSIMT_SHF_L_CLAMP ? at_most_32(count) : count % 32;
	if (mode == VSIMT_SHF_L_WRAP || mode == VSIMT_SHF_L_CLAMP)
		count = 32 - count;
	return vec_shr(low, count) | vec_shl(high, 32 - count);
}

static __always_inline vec extract(vec a, vec position, vec length, struct width w)
{
	w.spare_bits = 32 - at_most_32(length & 0xff);
	return extend(shift_right(a, position & 0xff, w), w);
}

static __always_inline vec insert(vec field, vec into, vec position, vec length)
{
	vec mask = vec_shl(~vec_shl(vec_splat(U32_MAX), length & 0xff), position & 0xff);

	return vec_pick(mask, vec_shl(field, position & 0xff), into);
}

static __always_inline vec count_ones(vec a)
{
	a -= a >> 1 & 0x55555555;
	a = (a & 0x33333333) + (a >> 2 & 0x33333333);
	return ((a + (a >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static __always_inline vec leading_zeros(vec a)
{
	for (u32 shift = 1; shift < 32; shift *= 2)
		a |= a >> shift;
	return count_ones(~a);
}

static __always_inline vec permute(vec low, vec high, vec selector)
{
	vec result = vec_splat(0);

	for (u32 i = 0; i < 4; i++, selector >>= 4) {
		vec top = vec_shl(vec_pick(-(selector >> 2 & 1), high, low), 24 - selector % 4 * 8);

		result = result >> 8 | (vec_sar(top, selector & 8) & 0xff000000);
	}
	return result;
}

#define A	a[i]
#define B	b[i]
#define C	vec_of(s->c, i)

/* Instructions that exist for 32 bits but not for 16. */
static __always_inline bool run_word(const struct vsimt_insn *insn, const struct sources *s,
				     const vec *a, const vec *b, struct width w, vec *low)
{
	switch (insn->op) {
	case VSIMT_OPC_MULHI:
		ROW_SET(low, mul_high(A, B, w));
		return true;
	case VSIMT_OPC_LOP3:
		ROW_SET(low, truth_table(insn->mode, A, B, C));
		return true;
	case VSIMT_OPC_SHF:
		ROW_SET(low, funnel(insn->mode, A, B, C));
		return true;
	case VSIMT_OPC_BFE:
		ROW_SET(low, extract(A, B, C, w));
		return true;
	case VSIMT_OPC_BFI:
		ROW_SET(low, insert(A, B, C, vec_of(s->e, i)));
		return true;
	case VSIMT_OPC_POPC:
		ROW_SET(low, count_ones(A));
		return true;
	case VSIMT_OPC_CLZ:
		ROW_SET(low, leading_zeros(A));
		return true;
	case VSIMT_OPC_PRMT:
		ROW_SET(low, permute(A, B, C));
		return insn->mode == VSIMT_PRMT_INDEX;
	default:
		return false;
	}
}

static bool run_narrow(const struct vsimt_insn *insn, const struct sources *s, struct row_result *r)
{
	struct width w = width_of(insn->type);
	vec a[ROW_VECS], b[ROW_VECS], *low = r->low;

	ROW_SET(a, extend(vec_of(s->a, i), w));
	ROW_SET(b, extend(vec_of(s->b, i), w));

	switch (insn->op) {
	case VSIMT_OPC_MOV:
		ROW_SET(low, A);
		break;
	case VSIMT_OPC_SELP:
		ROW_SET(low, vec_pick(vec_from_lanes(s->c_pred, i), A, B));
		break;
	case VSIMT_OPC_ADD:
		ROW_SET(low, A + B);
		break;
	case VSIMT_OPC_SUB:
		ROW_SET(low, A - B);
		break;
	case VSIMT_OPC_MUL:
		ROW_SET(low, A * B);
		break;
	case VSIMT_OPC_MIN:
		ROW_SET(low, vec_pick(less(A, B, w), A, B));
		break;
	case VSIMT_OPC_MAX:
		ROW_SET(low, vec_pick(less(A, B, w), B, A));
		break;
	case VSIMT_OPC_ABS:
		ROW_SET(low, vec_pick(sign_of(A, w), -A, A));
		break;
	case VSIMT_OPC_NEG:
		ROW_SET(low, -A);
		break;
	case VSIMT_OPC_AND:
		ROW_SET(low, A & B);
		break;
	case VSIMT_OPC_OR:
		ROW_SET(low, A | B);
		break;
	case VSIMT_OPC_XOR:
		ROW_SET(low, A ^ B);
		break;
	case VSIMT_OPC_SHL:
		ROW_SET(low, vec_shl(A, vec_of(s->b, i)));
		break;
	case VSIMT_OPC_SHR:
		ROW_SET(low, shift_right(A, vec_of(s->b, i), w));
		break;
	case VSIMT_OPC_SETP:
		r->pred = compare(insn->mode, ROW_WHERE(less(A, B, w)), ROW_WHERE(vec_equal(A, B)));
		return true;
	/* Of 16-bit sources: those of 32 have inline forms. */
	case VSIMT_OPC_MULWIDE:
		ROW_SET(low, A * B);
		return vsimt_type_bits(insn->type) == 16;
	case VSIMT_OPC_MADWIDE:
		ROW_SET(low, A * B + C);
		return vsimt_type_bits(insn->type) == 16;
	default:
		return vsimt_type_bits(insn->type) == 32 && run_word(insn, s, a, b, w, low);
	}
	ROW_SET(low, extend(low[i], w));
	return true;
}

#undef A
#undef B
#undef C

static __always_inline struct pair pair_of(const struct vsimt_row *rows, u32 i)
{
	return (struct pair){ vec_of(rows, i), vec_of(rows + 1, i) };
}

static __always_inline struct pair pair_pick(vec mask, struct pair a, struct pair b)
{
	return (struct pair){ vec_pick(mask, a.low, b.low), vec_pick(mask, a.high, b.high) };
}

static __always_inline struct pair pair_add(struct pair a, struct pair b)
{
	return (struct pair){ a.low + b.low, a.high + b.high - vec_less(a.low + b.low, a.low) };
}

static __always_inline struct pair pair_sub(struct pair a, struct pair b)
{
	return (struct pair){ a.low - b.low, a.high - b.high + vec_less(a.low, b.low) };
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

static __always_inline struct pair pair_shr(struct pair a, vec n, struct width w)
{
	vec sign = sign_of(a.high, w), low = a.low ^ sign, high = a.high ^ sign;

	low = vec_shr(low, n) | vec_shl(high, 32 - n) | vec_shr(high, n - 32);
	return (struct pair){ low ^ sign, vec_shr(high, n) ^ sign };
}

static __always_inline vec pair_less(struct pair a, struct pair b, struct width w)
{
	return vec_pick(vec_equal(a.high, b.high), vec_less(a.low, b.low), less(a.high, b.high, w));
}

#define A	pair_of(s->a, i)
#define B	pair_of(s->b, i)
#define PAIR_SET(value) \
	do { \
		for_each_vec(i) { \
			struct pair pair = (value); \
			r->low[i] = pair.low; \
			r->high[i] = pair.high; \
		} \
	} while (0)

static bool run_wide(const struct vsimt_insn *insn, const struct sources *s, struct row_result *r)
{
	struct width w = width_of(insn->type);

	switch (insn->op) {
	case VSIMT_OPC_PACK:
		PAIR_SET(((struct pair){ A.low, B.low }));
		return true;
	case VSIMT_OPC_SELP:
		PAIR_SET(pair_pick(vec_from_lanes(s->c_pred, i), A, B));
		return true;
	case VSIMT_OPC_SUB:
		PAIR_SET(pair_sub(A, B));
		return true;
	case VSIMT_OPC_NEG:
		PAIR_SET(pair_sub((struct pair){}, A));
		return true;
	case VSIMT_OPC_MUL:
		PAIR_SET(pair_mul(A, B));
		return true;
	case VSIMT_OPC_MAD:
		PAIR_SET(pair_add(pair_mul(A, B), pair_of(s->c, i)));
		return true;
	case VSIMT_OPC_MIN:
		PAIR_SET(pair_pick(pair_less(A, B, w), A, B));
		return true;
	case VSIMT_OPC_MAX:
		PAIR_SET(pair_pick(pair_less(A, B, w), B, A));
		return true;
	case VSIMT_OPC_AND:
		PAIR_SET(((struct pair){ A.low & B.low, A.high & B.high }));
		return true;
	case VSIMT_OPC_OR:
		PAIR_SET(((struct pair){ A.low | B.low, A.high | B.high }));
		return true;
	case VSIMT_OPC_XOR:
		PAIR_SET(((struct pair){ A.low ^ B.low, A.high ^ B.high }));
		return true;
	case VSIMT_OPC_SHL:
		PAIR_SET(pair_shl(A, B.low));
		return true;
	case VSIMT_OPC_SHR:
		PAIR_SET(pair_shr(A, B.low, w));
		return true;
	case VSIMT_OPC_SETP:
		r->pred = compare(insn->mode, ROW_WHERE(pair_less(A, B, w)),
				  ROW_WHERE(vec_equal(A.low, B.low) & vec_equal(A.high, B.high)));
		return true;
	default:
		return false;
	}
}

/* Conversions between 64-bit types have an inline form. */
static bool run_convert(const struct vsimt_insn *insn, const struct sources *s,
			struct row_result *r)
{
	struct width from = width_of(insn->mode), to = width_of(insn->type);

	ROW_SET(r->low, extend(extend(vec_of(s->a, i), from), to));
	ROW_SET(r->high, sign_of(r->low[i], from));
	return vsimt_type_bits(insn->mode) < 64 || vsimt_type_bits(insn->type) < 64;
}

static bool run(const struct vsimt_insn *insn, const struct sources *s, struct row_result *r)
{
	if (insn->flags)
		return false;
	if (insn->op == VSIMT_OPC_CVT)
		return run_convert(insn, s, r);
	return vsimt_type_bits(insn->type) == 64 ? run_wide(insn, s, r) : run_narrow(insn, s, r);
}

void vsimt_run_integer_avx2(struct vsimt_warp_state *warp, const struct vsimt_decoded *op,
			    u32 lanes, struct vsimt_step *out)
{
	const struct sources s = {
		vsimt_source(warp, op->a), vsimt_source(warp, op->b), vsimt_source(warp, op->c),
		vsimt_source(warp, op->e), vsimt_pred(warp, op->insn.c),
	};
	struct row_result r;

	if (op->insn.op == VSIMT_OPC_DIV || op->insn.op == VSIMT_OPC_REM)
		vsimt_run_float_avx2(warp, op, lanes, out);
	else if (run(&op->insn, &s, &r))
		row_commit(warp, op, lanes, &r);
	else
		vsimt_run_alu(warp, op, lanes, out);
	out->effort += VECTOR_EFFORT;
}
