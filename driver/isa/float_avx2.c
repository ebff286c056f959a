// SPDX-License-Identifier: GPL-2.0-only
/*
 * The common floating-point instructions that have no inline form, and 32-bit
 * division. Operands are widened to f64, which holds them all exactly. Rounding
 * an f64 sum, product, quotient or root again to f32 gives the same as rounding
 * once; a fused multiply-add is the exception, and stays in f32.
 */
#include "isa/opcode.h"
#include "isa/slow.h"
#include "isa/vector.h"

#ifndef __CHECKER__	/* sparse has no vector types */

#define VECTOR_EFFORT	50
#define QUADS		(2 * ROW_VECS)
#define QUAD_SET(result, value)	({ for (u32 i = 0; i < QUADS; i++) (result)[i] = (value); })
#define quad		vsimt_f64x4

#define MXCSR_DEFAULT	0x1f80
#define ROUND_AS_MXCSR	4
#define ROUND_TO_ZERO	3
#define SIGN		0x80000000U
#define F32_INFINITY	0x7f800000
#define F32_ONE		0x3f800000

/* The types that widen exactly. */
#define EXACT_TYPES	(VSIMT_TS_I32 | VSIMT_TS_FLOAT)

#define LOW_HALF(v)	SHUFFLE(v, v, 0, 1, 2, 3)
#define HIGH_HALF(v)	SHUFFLE(v, v, 4, 5, 6, 7)
#define JOINED(a, b)	SHUFFLE(a, b, 0, 1, 2, 3, 4, 5, 6, 7)

static __always_inline quad pick(vsimt_s64x4 mask, quad a, quad b)
{
	return __builtin_ia32_blendvpd256(b, a, (quad)mask);
}

static __always_inline vsimt_s64x4 is_nan(quad a)
{
	return (vsimt_s64x4)__builtin_ia32_cmppd256(a, a, VEC_CMP_UNORDERED);
}

static __always_inline quad splat(double value)
{
	return (quad){ value, value, value, value };
}

static __always_inline vec flush(vec a, u32 flags)
{
	return flags & VSIMT_F_FTZ ? a & ~(vec_equal(a & F32_INFINITY, vec_splat(0)) >> 1) : a;
}

/* As integers, negative numbers are below 0, and NaNs above infinity. */
static __always_inline vec finish_f32(vec a, u32 flags)
{
	a = flush(a, flags);
	if (!(flags & VSIMT_F_SAT))
		return a;
	a &= ~vec_less(vec_splat(F32_INFINITY), a);
	return vec_pick(vec_less(a, vec_splat(F32_ONE)), a, vec_splat(F32_ONE));
}

static __always_inline void widen_f32(quad *to, vec a)
{
	to[0] = __builtin_convertvector(LOW_HALF((vsimt_f32x8)a), quad);
	to[1] = __builtin_convertvector(HIGH_HALF((vsimt_f32x8)a), quad);
}

static void widen(quad *to, const struct vsimt_row *rows, u8 type, u32 flags)
{
	for_each_vec(i) {
		vec a = vec_of(rows, i), high = vec_of(rows + 1, i);
		quad *pair = to + 2 * i;

		if (type == VSIMT_T_F32) {
			widen_f32(pair, flush(a, flags));
		} else if (type == VSIMT_T_F64) {
			pair[0] = (quad)SHUFFLE(a, high, 0, 8, 1, 9, 2, 10, 3, 11);
			pair[1] = (quad)SHUFFLE(a, high, 4, 12, 5, 13, 6, 14, 7, 15);
		} else if (type == VSIMT_T_F16) {
			vsimt_s16x8 halves = __builtin_convertvector(a, vsimt_s16x8);

			widen_f32(pair, (vec)__builtin_ia32_vcvtph2ps256(halves));
		} else {
			/* The conversion is signed, so take the lowest bit apart. */
			vsimt_s32x8 top = type == VSIMT_T_S32 ? (vsimt_s32x8)a >> 1 :
								(vsimt_s32x8)(a >> 1);
			vsimt_s32x8 bit = (vsimt_s32x8)(a & 1);

			pair[0] = __builtin_convertvector(LOW_HALF(top), quad) * 2 +
				  __builtin_convertvector(LOW_HALF(bit), quad);
			pair[1] = __builtin_convertvector(HIGH_HALF(top), quad) * 2 +
				  __builtin_convertvector(HIGH_HALF(bit), quad);
		}
	}
}

static __always_inline vec even_words(quad a, quad b)
{
	return SHUFFLE((vec)a, (vec)b, 0, 2, 4, 6, 8, 10, 12, 14);
}

static __always_inline vec odd_words(quad a, quad b)
{
	return SHUFFLE((vec)a, (vec)b, 1, 3, 5, 7, 9, 11, 13, 15);
}

/* Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low word. */
static __always_inline quad as_integer(quad a, bool is_signed)
{
	quad least = splat(is_signed ? S32_MIN : 0.0), most = splat(is_signed ? S32_MAX : U32_MAX);

	a = __builtin_ia32_roundpd256(a, ROUND_AS_MXCSR);
	return __builtin_ia32_minpd256(__builtin_ia32_maxpd256(a, least), most) + 0x1.8p52;
}

static __always_inline vec as_f32(const quad *pair)
{
	return vec_from_float(JOINED(__builtin_ia32_cvtpd2ps256(pair[0]),
				     __builtin_ia32_cvtpd2ps256(pair[1])));
}

static __always_inline vec as_f16(vec f32)
{
	vsimt_s16x8 half = __builtin_ia32_vcvtps2ph256((vsimt_f32x8)f32, ROUND_AS_MXCSR);

	return __builtin_convertvector(half, vec) & U16_MAX;
}

/* @nan is what a NaN becomes in an integer type. */
static void narrow(struct row_result *r, const quad *from, u8 type, u32 flags, u32 nan)
{
	bool is_signed = type == VSIMT_T_S32;

	for_each_vec(i) {
		const quad *pair = from + 2 * i;
		vec nans = even_words((quad)is_nan(pair[0]), (quad)is_nan(pair[1]));

		if (type == VSIMT_T_F32) {
			r->low[i] = finish_f32(as_f32(pair), flags);
		} else if (type == VSIMT_T_F64) {
			r->low[i] = even_words(pair[0], pair[1]) | nans;
			r->high[i] = vec_pick(nans, nans >> 1, odd_words(pair[0], pair[1]));
		} else if (type == VSIMT_T_F16) {
			r->low[i] = as_f16(as_f32(pair));
		} else {
			r->low[i] = vec_pick(nans, vec_splat(nan),
					     even_words(as_integer(pair[0], is_signed),
							as_integer(pair[1], is_signed)));
		}
	}
}

static u32 compare(u8 mode, const quad *a, const quad *b)
{
	s64 lt = -!!(mode & VSIMT_CMP_LT), eq = -!!(mode & VSIMT_CMP_EQ);
	s64 gt = -!!(mode & VSIMT_CMP_GT), nan = -!!(mode & VSIMT_CMP_NAN);
	u32 pred = 0;

	for (u32 i = 0; i < QUADS; i++) {
		vsimt_s64x4 below = a[i] < b[i], same = a[i] == b[i], above = a[i] > b[i];
		vsimt_s64x4 holds = (below & lt) | (same & eq) | (above & gt) |
				    (~(below | same | above) & nan);

		pred |= (u32)__builtin_ia32_movmskpd256((quad)holds) << 4 * i;
	}
	return pred;
}

/* Of two zeros, the minimum has either's sign bit and the maximum needs both. */
static __always_inline quad minimum(quad a, quad b)
{
	return pick(a == b, (quad)((vec)a | (vec)b), pick((a < b) | is_nan(b), a, b));
}

static __always_inline quad maximum(quad a, quad b)
{
	return pick(a == b, (quad)((vec)a & (vec)b), pick((a > b) | is_nan(b), a, b));
}

static __always_inline quad approximate_divisor(quad b)
{
	return pick((b > 0x1p126) | (b < -0x1p126), b * __builtin_inf(), b);
}

static bool run_unary(u8 opcode, quad *a)
{
	switch (opcode) {
	case VSIMT_OPC_RINT:
		QUAD_SET(a, __builtin_ia32_roundpd256(a[i], ROUND_AS_MXCSR));
		return true;
	case VSIMT_OPC_RCP:
		QUAD_SET(a, 1 / a[i]);
		return true;
	case VSIMT_OPC_SQRT:
		QUAD_SET(a, __builtin_ia32_sqrtpd256(a[i]));
		return true;
	case VSIMT_OPC_RSQRT:
		QUAD_SET(a, 1 / __builtin_ia32_sqrtpd256(a[i]));
		return true;
	default:
		return false;
	}
}

static bool run_binary(const struct vsimt_insn *insn, quad *a, quad *b)
{
	switch (insn->op) {
	case VSIMT_OPC_ADD:
		QUAD_SET(a, a[i] + b[i]);
		return true;
	case VSIMT_OPC_SUB:
		QUAD_SET(a, a[i] - b[i]);
		return true;
	case VSIMT_OPC_MUL:
		QUAD_SET(a, a[i] * b[i]);
		return true;
	case VSIMT_OPC_DIV:
		if (insn->flags & VSIMT_F_APPROX && insn->type == VSIMT_T_F32)
			QUAD_SET(b, approximate_divisor(b[i]));
		QUAD_SET(a, a[i] / b[i]);
		return true;
	case VSIMT_OPC_MIN:
		QUAD_SET(a, minimum(a[i], b[i]));
		return true;
	case VSIMT_OPC_MAX:
		QUAD_SET(a, maximum(a[i], b[i]));
		return true;
	default:
		return false;
	}
}

/* The sign is in the last row, and a NaN keeps its other bits. */
static void change_sign(const struct vsimt_insn *insn, const struct vsimt_row *a,
			struct row_result *r)
{
	bool wide = insn->type == VSIMT_T_F64;

	ROW_SET(r->low, vec_of(a, i));
	for_each_vec(i) {
		vec top = flush(vec_of(a + wide, i), insn->flags);

		(wide ? r->high : r->low)[i] = insn->op == VSIMT_OPC_ABS ? top & ~SIGN : top ^ SIGN;
	}
}

static void divide_integers(const struct vsimt_insn *insn, const struct vsimt_row *a,
			    const struct vsimt_row *b, quad *x, const quad *y, struct row_result *r)
{
	QUAD_SET(x, __builtin_ia32_roundpd256(x[i] / y[i], ROUND_TO_ZERO) + 0x1.8p52);
	ROW_SET(r->low, even_words(x[2 * i], x[2 * i + 1]) | vec_equal(vec_of(b, i), vec_splat(0)));
	if (insn->op == VSIMT_OPC_REM)
		ROW_SET(r->low, vec_of(a, i) - r->low[i] * vec_of(b, i));
}

/* Kept out of line so that no arithmetic moves across a change of rounding mode. */
static noinline bool run(const struct vsimt_warp_state *warp, const struct vsimt_decoded *op,
			 struct row_result *r)
{
	const struct vsimt_row *a = vsimt_source(warp, op->a), *b = vsimt_source(warp, op->b);
	const struct vsimt_row *c = vsimt_source(warp, op->c);
	const struct vsimt_insn *insn = &op->insn;
	quad x[QUADS], y[QUADS], z[QUADS];
	u32 flags = insn->flags;

	if (insn->op == VSIMT_OPC_ABS || insn->op == VSIMT_OPC_NEG) {
		change_sign(insn, a, r);
		return true;
	}
	if (insn->op == VSIMT_OPC_MAD && insn->type == VSIMT_T_F32) {
		ROW_SET(r->low, finish_f32(vec_fma(flush(vec_of(a, i), flags),
						   flush(vec_of(b, i), flags),
						   flush(vec_of(c, i), flags)), flags));
		return true;
	}
	if (insn->op == VSIMT_OPC_CVT) {
		widen(x, a, insn->mode, flags);
		narrow(r, x, insn->type, flags, insn->mode == VSIMT_T_F64 ? SIGN : 0);
		return true;
	}

	widen(x, a, insn->type, flags);
	if (!run_unary(insn->op, x)) {
		widen(y, b, insn->type, flags);
		if (insn->op == VSIMT_OPC_SETP) {
			r->pred = compare(insn->mode, x, y);
			return true;
		}
		if (!vsimt_type_is_float(insn->type)) {
			divide_integers(insn, a, b, x, y, r);
			return true;
		}
		if (insn->op == VSIMT_OPC_MAD) {
			widen(z, c, insn->type, flags);
			QUAD_SET(x, __builtin_ia32_vfmaddpd256(x[i], y[i], z[i]));
		} else if (!run_binary(insn, x, y)) {
			return false;
		}
	}
	narrow(r, x, insn->type, flags, 0);
	return true;
}

static bool has_vector_types(const struct vsimt_insn *insn)
{
	u32 types = BIT(insn->type);

	if (insn->flags & VSIMT_F_SAT && insn->type != VSIMT_T_F32)
		return false;
	if (insn->op != VSIMT_OPC_CVT)
		return types & (VSIMT_TS_I32 | VSIMT_TS_F32) ||
		       (insn->type == VSIMT_T_F64 && !(insn->flags & VSIMT_F_FTZ));
	/* Anything but an f32 would be rounded twice on its way to f16. */
	if (insn->type == VSIMT_T_F16)
		return insn->mode == VSIMT_T_F32;
	return !((types | BIT(insn->mode)) & ~EXACT_TYPES);
}

static void set_rounding(u32 rounding)
{
	static const u32 mxcsr[] = {
		[VSIMT_F_RN] = MXCSR_DEFAULT,
		[VSIMT_F_RM] = MXCSR_DEFAULT | 1 << 13,
		[VSIMT_F_RP] = MXCSR_DEFAULT | 2 << 13,
		[VSIMT_F_RZ] = MXCSR_DEFAULT | 3 << 13,
	};

	asm volatile("vldmxcsr %0" : : "m" (mxcsr[rounding]) : "memory");
}

void vsimt_run_float_avx2(struct vsimt_warp_state *warp, const struct vsimt_decoded *op, u32 lanes,
			  struct vsimt_step *out)
{
	u32 rounding = op->insn.flags & VSIMT_F_ROUND;
	struct row_result r;
	bool done = has_vector_types(&op->insn);

	if (done && rounding != VSIMT_F_RN) {
		set_rounding(rounding);
		done = run(warp, op, &r);
		set_rounding(VSIMT_F_RN);
	} else if (done) {
		done = run(warp, op, &r);
	}

	if (done)
		row_commit(warp, op, lanes, &r);
	else
		vsimt_run_alu(warp, op, lanes, out);
	out->effort += VECTOR_EFFORT;
}

#endif /* __CHECKER__ */
