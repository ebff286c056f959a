// SPDX-License-Identifier: GPL-2.0-only
/* The common integer instructions that have no inline form, a vec at a time. */
#include <linux/kernel.h>

#include "isa/opcode.h"
#include "isa/pair.h"
#include "isa/slow.h"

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

static __always_inline vec leading_zeros(vec a)
{
	for (u32 shift = 1; shift < 32; shift *= 2)
		a |= a >> shift;
	return vec_count_ones(~a);
}

static __always_inline vec reverse(vec a)
{
	static const u32 masks[] = { 0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff };

	VEC_UNROLL
	for (u32 n = 0; n < ARRAY_SIZE(masks); n++)
		a = (a & masks[n]) << (1 << n) | (a >> (1 << n) & masks[n]);
	return a << 16 | a >> 16;
}

static __always_inline vec dot_product(vec a, vec b, bool a_signed, bool b_signed)
{
	vec sum = vec_splat(0);

	for (u32 at = 0; at < 32; at += 8)
		sum += vec_field(a, at, 8, a_signed) * vec_field(b, at, 8, b_signed);
	return sum;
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
#define C	vec_of(vsimt_source(warp, op->c), i)
#define COUNT	vec_of(vsimt_source(warp, op->b), i)

/* Instructions that exist for 32 bits but not for 16. */
static __always_inline bool run_word(const struct vsimt_warp_state *warp,
				     const struct vsimt_decoded *op, const vec *a, const vec *b,
				     struct width w, vec *low)
{
	const struct vsimt_insn *insn = &op->insn;

	switch (insn->op) {
	case VSIMT_OPC_MULHI:
		ROW_SET(low, mul_high(A, B, w));
		return true;
	case VSIMT_OPC_MADHI:
		ROW_SET(low, mul_high(A, B, w) + C);
		return true;
	case VSIMT_OPC_DOT:
		ROW_SET(low, dot_product(A, B, w.is_signed, insn->mode == VSIMT_DOT_4A_S) + C);
		return insn->mode <= VSIMT_DOT_4A_S;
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
		ROW_SET(low, insert(A, B, C, vec_of(vsimt_source(warp, op->e), i)));
		return true;
	case VSIMT_OPC_POPC:
		ROW_SET(low, vec_count_ones(A));
		return true;
	case VSIMT_OPC_CLZ:
		ROW_SET(low, leading_zeros(A));
		return true;
	case VSIMT_OPC_BFIND:
		ROW_SET(low, 31 - leading_zeros(A ^ sign_of(A, w)));
		return insn->mode == VSIMT_FIND_POSITION;
	case VSIMT_OPC_BREV:
		ROW_SET(low, reverse(A));
		return true;
	case VSIMT_OPC_PRMT:
		ROW_SET(low, permute(A, B, C));
		return insn->mode == VSIMT_PRMT_INDEX;
	default:
		return false;
	}
}

static __always_inline bool run_narrow(const struct vsimt_warp_state *warp,
				       const struct vsimt_decoded *op, struct row_result *r)
{
	const struct vsimt_insn *insn = &op->insn;
	struct width w = width_of(insn->type);
	vec a[ROW_VECS], b[ROW_VECS], *low = r->low;

	ROW_SET(a, extend(vec_of(vsimt_source(warp, op->a), i), w));
	ROW_SET(b, extend(vec_of(vsimt_source(warp, op->b), i), w));

	switch (insn->op) {
	case VSIMT_OPC_MOV:
		ROW_SET(low, A);
		break;
	case VSIMT_OPC_SELP:
		ROW_SET(low, vec_merge(vsimt_pred(warp, insn->c), i, A, B));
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
		ROW_SET(low, vec_shl(A, COUNT));
		break;
	case VSIMT_OPC_SHR:
		ROW_SET(low, shift_right(A, COUNT, w));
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
		return vsimt_type_bits(insn->type) == 32 && run_word(warp, op, a, b, w, low);
	}
	ROW_SET(low, extend(low[i], w));
	return true;
}

#undef A
#undef B
#undef C
#undef COUNT

static __always_inline struct pair pair_pick(vec mask, struct pair a, struct pair b)
{
	return (struct pair){ vec_pick(mask, a.low, b.low), vec_pick(mask, a.high, b.high) };
}

static __always_inline struct pair pair_sub(struct pair a, struct pair b)
{
	return (struct pair){ a.low - b.low, a.high - b.high + vec_less(a.low, b.low) };
}

static __always_inline struct pair full_product(vec a, vec b)
{
	return (struct pair){ a * b, vec_mul_high(a, b) };
}

static __always_inline struct pair pair_mul_high(struct pair a, struct pair b, struct width w)
{
	const struct pair zero = {};
	struct pair first = pair_add(full_product(a.high, b.low),
				     (struct pair){ vec_mul_high(a.low, b.low) });
	struct pair second = pair_add(full_product(a.low, b.high), (struct pair){ first.low });
	struct pair high = pair_add(full_product(a.high, b.high), (struct pair){ first.high });

	high = pair_add(high, (struct pair){ second.high });
	return pair_sub(high, pair_add(pair_pick(sign_of(a.high, w), b, zero),
				       pair_pick(sign_of(b.high, w), a, zero)));
}

static __always_inline struct pair pair_insert(struct pair field, struct pair into, vec position,
					       vec length)
{
	struct pair mask = { vec_splat(U32_MAX), vec_splat(U32_MAX) };

	mask = pair_shl(mask, length);
	mask = pair_shl((struct pair){ ~mask.low, ~mask.high }, position);
	field = pair_shl(field, position);
	return (struct pair){ vec_pick(mask.low, field.low, into.low),
			      vec_pick(mask.high, field.high, into.high) };
}

#define A	pair_of(vsimt_source(warp, op->a), i)
#define B	pair_of(vsimt_source(warp, op->b), i)
#define C	pair_of(vsimt_source(warp, op->c), i)
#define E	pair_of(vsimt_source(warp, op->e), i)
#define PAIR_SET(value)	PAIRS_SET(r->low, r->high, value)

static __always_inline bool run_wide(const struct vsimt_warp_state *warp,
				     const struct vsimt_decoded *op, struct row_result *r)
{
	const struct vsimt_insn *insn = &op->insn;
	struct width w = width_of(insn->type);

	switch (insn->op) {
	case VSIMT_OPC_PACK:
		PAIR_SET(((struct pair){ A.low, B.low }));
		return true;
	case VSIMT_OPC_SUB:
		PAIR_SET(pair_sub(A, B));
		return true;
	case VSIMT_OPC_NEG:
		PAIR_SET(pair_sub((struct pair){}, A));
		return true;
	case VSIMT_OPC_MAD:
		PAIR_SET(pair_add(pair_mul(A, B), C));
		return true;
	case VSIMT_OPC_MULHI:
		PAIR_SET(pair_mul_high(A, B, w));
		return true;
	case VSIMT_OPC_BFI:
		PAIR_SET(pair_insert(A, B, C.low & 0xff, E.low & 0xff));
		return true;
	case VSIMT_OPC_POPC:
		ROW_SET(r->low, vec_count_ones(A.low) + vec_count_ones(A.high));
		return true;
	case VSIMT_OPC_MIN:
		PAIR_SET(pair_pick(pair_less(A, B, w.is_signed), A, B));
		return true;
	case VSIMT_OPC_MAX:
		PAIR_SET(pair_pick(pair_less(A, B, w.is_signed), B, A));
		return true;
	case VSIMT_OPC_OR:
		PAIR_SET(((struct pair){ A.low | B.low, A.high | B.high }));
		return true;
	case VSIMT_OPC_XOR:
		PAIR_SET(((struct pair){ A.low ^ B.low, A.high ^ B.high }));
		return true;
	case VSIMT_OPC_SHR:
		PAIR_SET(pair_shr(A, B.low, w.is_signed));
		return true;
	default:
		return false;
	}
}

/* Conversions between 64-bit types have an inline form. */
static __always_inline bool run_convert(const struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op, struct row_result *r)
{
	struct width from = width_of(op->insn.mode), to = width_of(op->insn.type);

	ROW_SET(r->low, extend(extend(A.low, from), to));
	ROW_SET(r->high, sign_of(r->low[i], from));
	return vsimt_type_bits(op->insn.mode) < 64 || vsimt_type_bits(op->insn.type) < 64;
}

/* addc and subc. Subtracting is adding the complement, with the carries inverted. */
static noinline bool run_carrying(struct vsimt_warp_state *warp, const struct vsimt_decoded *op,
				  u32 lanes)
{
	u32 flip = op->insn.op == VSIMT_OPC_SUBC ? U32_MAX : 0;
	u32 carries = vsimt_pred(warp, op->insn.c) ^ flip;
	const struct vsimt_row *a = vsimt_source(warp, op->a), *b = vsimt_source(warp, op->b);
	struct row_result r = {};

	for (u32 word = 0; word <= !!(op->traits & VSIMT_TRAIT_WIDE_D); word++, a++, b++) {
		vec *sum = word ? r.high : r.low;

		ROW_SET(sum, vec_of(a, i) + (vec_of(b, i) ^ flip) +
			     vec_merge(carries, i, vec_splat(1), vec_splat(0)));
		carries = ROW_WHERE(vec_less(sum[i], vec_of(a, i))) |
			  (ROW_WHERE(vec_equal(sum[i], vec_of(a, i))) & carries);
	}
	vsimt_set_pred(warp, op->insn.e, lanes, carries ^ flip);
	return row_commit(warp, op, lanes, &r);
}

bool ON_PATH(vsimt_run_integer)(struct vsimt_warp_state *warp, const struct vsimt_decoded *op,
				u32 lanes)
{
	const struct vsimt_insn *insn = &op->insn;
	struct row_result r = {};

	if (insn->op == VSIMT_OPC_DIV || insn->op == VSIMT_OPC_REM)
		return ON_PATH(vsimt_run_division)(warp, op, lanes);
	if (insn->op == VSIMT_OPC_ADDC || insn->op == VSIMT_OPC_SUBC)
		return run_carrying(warp, op, lanes);
	if (insn->flags)
		return false;
	if (insn->op == VSIMT_OPC_CVT)
		return run_convert(warp, op, &r) && row_commit(warp, op, lanes, &r);
	if (vsimt_type_bits(insn->type) == 64)
		return run_wide(warp, op, &r) && row_commit(warp, op, lanes, &r);
	return run_narrow(warp, op, &r) && row_commit(warp, op, lanes, &r);
}
