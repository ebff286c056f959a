/* SPDX-License-Identifier: GPL-2.0-only */
/**
 * DOC: Lane execution
 *
 * vsimt_stretch() runs a few instructions of one warp. It is inlined into the SM's
 * loops, which are built for each lane path: for AVX-512 and for AVX2, to be called
 * in an FPU section, and with the kernel's ordinary flags, which needs none. All give
 * the same bits and report the same events.
 *
 * There are three tiers. The commonest forms are cases of one switch. On the vector
 * paths, out-of-line code takes most other arithmetic. The rest, and every oddity,
 * goes to plain C that handles any verified instruction a lane at a time.
 */
#ifndef VSIMT_ISA_STEP_H
#define VSIMT_ISA_STEP_H

#include <linux/nospec.h>

#include "isa/flow.h"
#include "isa/form.h"
#include "isa/hazard.h"
#include "isa/pair.h"
#include "isa/shuffle.h"
#include "isa/slow.h"
#include "isa/step_memory.h"

/* @x / @divisor, exactly, where neither is above 1024. */
static __always_inline vec vec_div_small(vec x, u32 divisor)
{
	return x * ((1U << 20) / divisor + 1) >> 20;
}

static __always_inline void step_tid(const struct vsimt_warp_state *warp, u8 sreg, vec *result)
{
	const u32 *ntid = warp->cta->grid->ntid;
	u32 size = ntid[sreg % 3];
	u32 stride = (sreg > VSIMT_SR_TID_X ? ntid[0] : 1) * (sreg > VSIMT_SR_TID_Y ? ntid[1] : 1);

	for_each_vec(i)
		result[i] = vec_lane_ids(i) + warp->first_thread;
	if (likely(sreg == VSIMT_SR_TID_X && warp->first_thread + VSIMT_WARP_SIZE <= size))
		return;
	for_each_vec(i) {
		vec index = vec_div_small(result[i], stride);

		result[i] = index - vec_div_small(index, size) * size;
	}
}

static __always_inline const u32 *step_param(const struct vsimt_warp_state *warp,
					     const struct vsimt_decoded *op)
{
	const struct vsimt_grid_state *grid = warp->cta->grid;

	return grid->params + array_index_nospec(op->target, grid->kernel->param_bytes);
}

static __always_inline void step_branch(struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op,
					u32 lanes)
{
	const struct vsimt_decoded *target = warp->code + op->target;

	if (likely(lanes == warp->active && !warp->nr_paths)) {
		warp->op = target;
	} else if (lanes == warp->active && !warp->yielded && target < warp->join &&
		   warp->patience > 1) {
		/* These lanes were the lowest, and stay so. */
		warp->patience -= target <= op;
		warp->op = target;
	} else {
		vsimt_flow_branch(warp, op, lanes);
	}
}

/* The operands of vsimt_stretch(), for the vec that the loop is at. */
#define A	vec_of(vsimt_source(warp, op->a), i)
#define B	vec_of(vsimt_source(warp, op->b), i)
#define C	vec_of(vsimt_source(warp, op->c), i)
#define E	vec_of(vsimt_source(warp, op->e), i)
#define A_HIGH	vec_of(vsimt_source(warp, op->a) + 1, i)
#define B_HIGH	vec_of(vsimt_source(warp, op->b) + 1, i)
#define C_HIGH	vec_of(vsimt_source(warp, op->c) + 1, i)
#define A_PAIR	pair_of(vsimt_source(warp, op->a), i)
#define B_PAIR	pair_of(vsimt_source(warp, op->b), i)
#define MUST_WAIT	(op->hazards & out->hazards && op != first)

/**
 * vsimt_stretch() - run consecutive instructions of a warp, all in the same active lanes
 * @warp: a warp that has not exited, faulted or been told to wait
 * @out: receives the details of the event
 * @now: the cycle, for the clock registers
 * @count: the most to run, at least 1; receives how many ran
 *
 * A stretch ends with any instruction that has an event, jumps or is slow. One of
 * VSIMT_FORM_MEMORY or VSIMT_FORM_CONTROL runs only as the first, and so does an
 * access with one of &vsimt_step.hazards. One with VSIMT_HAZARD_ASIDE may turn out unable
 * to run early, even as the first.
 *
 * Return: what the SM must do about the last.
 */
static __always_inline enum vsimt_event vsimt_stretch(struct vsimt_warp_state *warp,
						      struct vsimt_step *out, u64 now, u32 *count)
{
	const struct vsimt_decoded *first = warp->op, *op = first;
	const struct vsimt_decoded *stop = vsimt_flow_stop(warp, *count);
	enum vsimt_event event = VSIMT_EVENT_NONE, reported;
	vec low[ROW_VECS], high[ROW_VECS], outside;
	u32 active = warp->active, lanes, pred;
	struct vsimt_halves halves;

again:
	lanes = active;
	if (unlikely(op->insn.guard != VSIMT_PT)) {
		lanes &= vsimt_pred(warp, op->insn.guard);
		if (!lanes && (op == first || !vsimt_form_goes_first(op->form)))
			goto next;
	}

	switch (op->form) {
	case VSIMT_FORM_MOV:
		ROW_SET(low, A);
		goto store;
	case VSIMT_FORM_SELP:
		ROW_SET(low, vec_merge(vsimt_pred(warp, op->insn.c), i, A, B));
		goto store;
	case VSIMT_FORM_ADD:
		ROW_SET(low, A + B);
		goto store;
	case VSIMT_FORM_SUB:
		ROW_SET(low, A - B);
		goto store;
	case VSIMT_FORM_MUL:
		ROW_SET(low, A * B);
		goto store;
	case VSIMT_FORM_MAD:
		ROW_SET(low, A * B + C);
		goto store;
	case VSIMT_FORM_AND:
		ROW_SET(low, A & B);
		goto store;
	case VSIMT_FORM_OR:
		ROW_SET(low, A | B);
		goto store;
	case VSIMT_FORM_XOR:
		ROW_SET(low, A ^ B);
		goto store;
	case VSIMT_FORM_SHL:
		ROW_SET(low, vec_shl(A, B));
		goto store;
	case VSIMT_FORM_SHR_U:
		ROW_SET(low, vec_shr(A, B));
		goto store;
	case VSIMT_FORM_SHR_S:
		ROW_SET(low, vec_sar(A, B));
		goto store;

	case VSIMT_FORM_FADD:
		if (!VEC_IS_X86)
			goto alu;
		ROW_SET(low, vec_fadd(A, B));
		goto store;
	case VSIMT_FORM_FSUB:
		if (!VEC_IS_X86)
			goto alu;
		ROW_SET(low, vec_fsub(A, B));
		goto store;
	case VSIMT_FORM_FMUL:
		if (!VEC_IS_X86)
			goto alu;
		ROW_SET(low, vec_fmul(A, B));
		goto store;
	case VSIMT_FORM_FMA:
		if (!VEC_IS_X86)
			goto alu;
		ROW_SET(low, vec_fma(A, B, C));
		goto store;

	case VSIMT_FORM_MOV64:
		ROW_SET(low, A);
		ROW_SET(high, A_HIGH);
		goto store_pair;
	case VSIMT_FORM_SEXT64:
		ROW_SET(low, A);
		ROW_SET(high, vec_less_signed(A, vec_splat(0)));
		goto store_pair;
	case VSIMT_FORM_ZEXT64:
		ROW_SET(low, A);
		ROW_SET(high, vec_splat(0));
		goto store_pair;
	case VSIMT_FORM_SELP64:
		ROW_SET(low, vec_merge(vsimt_pred(warp, op->insn.c), i, A, B));
		ROW_SET(high, vec_merge(vsimt_pred(warp, op->insn.c), i, A_HIGH, B_HIGH));
		goto store_pair;
	case VSIMT_FORM_ADD64:
		PAIRS_SET(low, high, pair_add(A_PAIR, B_PAIR));
		goto store_pair;
	case VSIMT_FORM_MUL64:
		PAIRS_SET(low, high, pair_mul(A_PAIR, B_PAIR));
		goto store_pair;
	case VSIMT_FORM_AND64:
		ROW_SET(low, A & B);
		ROW_SET(high, A_HIGH & B_HIGH);
		goto store_pair;
	case VSIMT_FORM_SHL64:
		PAIRS_SET(low, high, pair_shl(A_PAIR, B));
		goto store_pair;
	case VSIMT_FORM_SHR_U64:
		PAIRS_SET(low, high, pair_shr(A_PAIR, B, false));
		goto store_pair;
	case VSIMT_FORM_MADWIDE_U:
		ROW_SET(low, A * B + C);
		ROW_SET(high, vec_mul_high(A, B) + C_HIGH - vec_less(low[i], C));
		goto store_pair;
	case VSIMT_FORM_MADWIDE_S:
		ROW_SET(low, A * B + C);
		ROW_SET(high, vec_mul_high_signed(A, B) + C_HIGH - vec_less(low[i], C));
		goto store_pair;
	case VSIMT_FORM_MULWIDE_U:
		ROW_SET(low, A * B);
		ROW_SET(high, vec_mul_high(A, B));
		goto store_pair;
	case VSIMT_FORM_MULWIDE_S:
		ROW_SET(low, A * B);
		ROW_SET(high, vec_mul_high_signed(A, B));
		goto store_pair;

	case VSIMT_FORM_SET_EQ:
		pred = ROW_COMPARE(equal, A, B);
		goto store_pred;
	case VSIMT_FORM_SET_LT_U:
		pred = ROW_COMPARE(less, A, B);
		goto store_pred;
	case VSIMT_FORM_SET_LT_S:
		pred = ROW_COMPARE(less_signed, A, B);
		goto store_pred;
	case VSIMT_FORM_SET_EQ64:
		pred = ROW_COMPARE(equal, A, B) & ROW_COMPARE(equal, A_HIGH, B_HIGH);
		goto store_pred;
	case VSIMT_FORM_SET_LT64:
		pred = ROW_WHERE(pair_less(A_PAIR, B_PAIR, op->insn.type == VSIMT_T_S64));
		goto store_pred;
	case VSIMT_FORM_PAND:
		pred = vsimt_pred(warp, op->insn.a) & vsimt_pred(warp, op->insn.b);
		goto store_pred;
	case VSIMT_FORM_POR:
		pred = vsimt_pred(warp, op->insn.a) | vsimt_pred(warp, op->insn.b);
		goto store_pred;
	case VSIMT_FORM_PXOR:
		pred = vsimt_pred(warp, op->insn.a) ^ vsimt_pred(warp, op->insn.b);
		goto store_pred;

	case VSIMT_FORM_TID:
		step_tid(warp, op->insn.mode, low);
		goto store;
	case VSIMT_FORM_SREG:
		ROW_SET(low, vec_splat(vsimt_shape_sreg(warp->cta, op->insn.mode)));
		goto store;
	case VSIMT_FORM_LD_PARAM:
		ROW_SET(low, vec_splat(step_param(warp, op)[0]));
		goto store;
	case VSIMT_FORM_LD_PARAM64:
		ROW_SET(low, vec_splat(step_param(warp, op)[0]));
		ROW_SET(high, vec_splat(step_param(warp, op)[1]));
		goto store_pair;

	case VSIMT_FORM_LD_SHARED:
		if (MUST_WAIT)
			goto stopped;
		if (starts_uniform(vsimt_source(warp, op->a)) ? load_shared(low, warp, op, 0, out) :
								load_shared(low, warp, op, 4, out))
			goto store;
		fallthrough;
	case VSIMT_FORM_SHARED:
		if (MUST_WAIT)
			goto stopped;
		if (shared_halves(&halves, warp, op, lanes, 4, out))
			goto words;
		goto rows;
	case VSIMT_FORM_SHARED64:
		if (MUST_WAIT)
			goto stopped;
		if (shared_halves(&halves, warp, op, lanes, 8, out))
			goto pairs;
		goto rows;
	case VSIMT_FORM_LOCAL:
		if (local_halves(&halves, warp, op, lanes, out))
			goto words;
		goto rows;
	case VSIMT_FORM_GLOBAL:
		if (MUST_WAIT)
			goto stopped;
		if (global_halves(&halves, warp, op, lanes, 4, out))
			goto words;
		goto rows;
	case VSIMT_FORM_GLOBAL64:
		if (MUST_WAIT)
			goto stopped;
		if (global_halves(&halves, warp, op, lanes, 8, out))
			goto pairs;
		goto rows;
	case VSIMT_FORM_ROWS:
		if (MUST_WAIT)
			goto stopped;
		goto rows;

	case VSIMT_FORM_SHFL:
		if (lanes != VSIMT_ALL_LANES)
			goto collective;
		ROW_SET(low, vec_gather(vsimt_source(warp, op->a),
					vsimt_shuffle_source(warp, op, i, &outside)));
		goto store;
	case VSIMT_FORM_BALLOT:
		if (lanes != VSIMT_ALL_LANES)
			goto collective;
		ROW_SET(low, (E | vec_splat(1) << vec_lane_ids(i)) & vsimt_pred(warp, op->insn.a));
		goto store;

	case VSIMT_FORM_BRA:
		step_branch(warp, op, lanes);
		goto moved;
	case VSIMT_FORM_EXIT:
		warp->op = op;
		warp->live &= ~lanes;
		event = warp->live ? vsimt_run_partial_exit(warp, op, lanes, out) :
				     VSIMT_EVENT_EXIT;
		goto moved;
	case VSIMT_FORM_SYNC:
		if (lanes != warp->live)
			goto barrier;
		out->arrival = VSIMT_SYNC_ARRIVAL;
		warp->op = op + 1;
		event = VSIMT_EVENT_BARRIER;
		goto moved;
	case VSIMT_FORM_BARRIER:
		goto barrier;
	case VSIMT_FORM_COLLECTIVE:
		goto collective;
	case VSIMT_FORM_CONTROL:
		if (op != first)
			goto stopped;
		event = vsimt_run_control(warp, op, lanes, out, now);
		goto moved;
	case VSIMT_FORM_MEMORY:
		if (op != first)
			goto stopped;
		goto memory;
	case VSIMT_FORM_MATRIX:
		if (MUST_WAIT)
			goto stopped;
		event = ON_PATH(vsimt_run_matrix)(warp, op, lanes, out);
		goto last;
	case VSIMT_FORM_FLOAT:
		if (VEC_IS_X86 && ON_PATH(vsimt_run_real)(warp, op, lanes))
			goto next;
		goto alu;
	default:
		if (VEC_IS_X86 && ON_PATH(vsimt_run_integer)(warp, op, lanes))
			goto next;
		goto alu;
	}

words:
	if (op->insn.op == VSIMT_OPC_ST) {
		store_words(&halves, vsimt_source(warp, op->b), lanes);
	} else {
		load_words(&halves, low);
		row_store(vsimt_dest(warp, op), low, lanes);
	}
	reported = halves.event;
	goto accessed;
pairs:
	if (op->insn.op == VSIMT_OPC_ST) {
		store_pairs(&halves, vsimt_source(warp, op->b), lanes);
	} else {
		load_pairs(&halves, low, high);
		row_store(vsimt_dest(warp, op), low, lanes);
		row_store(vsimt_dest(warp, op) + 1, high, lanes);
	}
	reported = halves.event;
accessed:
	if (!reported)
		goto next;
	event = reported;
	goto last;

store_pred:
	vsimt_set_pred(warp, op->insn.d, lanes, op->traits & VSIMT_TRAIT_NEGATE ? ~pred : pred);
	goto next;
store_pair:
	row_store(vsimt_dest(warp, op) + 1, high, lanes);
store:
	row_store(vsimt_dest(warp, op), low, lanes);
next:
	if (likely(++op != stop))
		goto again;
stopped:
	op--;
	goto last;

barrier:
	warp->op = op;
	event = vsimt_run_barrier(warp, op, lanes, out);
	goto moved;
collective:
	event = vsimt_run_collective(warp, op, lanes, out);
	goto moved;
alu:
	vsimt_run_alu(warp, op, lanes, out);
	goto last;
rows:
	reported = ON_PATH(vsimt_run_rows)(warp, op, lanes, out);
	if (reported != VSIMT_EVENT_FAULT)
		goto accessed;
	if (op->hazards & VSIMT_HAZARD_ASIDE && out->stores && (op != first || out->early))
		goto stopped;
memory:
	event = vsimt_run_memory(warp, op, lanes, out);
last:
	vsimt_flow_next(warp, op);
moved:
	*count = op + 1 - first;
	return event;
}

/* Run one instruction. */
static __always_inline enum vsimt_event vsimt_step(struct vsimt_warp_state *warp,
						   struct vsimt_step *out, u64 now)
{
	u32 count = 1;

	return vsimt_stretch(warp, out, now, &count);
}

#undef A
#undef B
#undef C
#undef E
#undef A_HIGH
#undef B_HIGH
#undef C_HIGH
#undef A_PAIR
#undef B_PAIR
#undef MUST_WAIT

#endif /* VSIMT_ISA_STEP_H */
