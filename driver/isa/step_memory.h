/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The inline loads and stores: 4 or 8 bytes for each lane, where each half of the
 * warp touches one element, or each touches sixteen consecutive ones. That covers
 * rows, broadcasts and tiles. All else, faults included, is left to
 * rows.c. Each function that finds halves returns false for that.
 */
#ifndef VSIMT_ISA_STEP_MEMORY_H
#define VSIMT_ISA_STEP_MEMORY_H

#include <linux/minmax.h>

#include "core/prefetch.h"
#include "isa/space.h"
#include "isa/vector.h"
#include "mem/stores.h"

#define HALF_LANES	(VSIMT_WARP_SIZE / 2)
/* Warps by which the host's fetch of global memory leads. */
#define FETCH_AHEAD	3

/**
 * struct vsimt_halves - a regular access
 * @bytes: what each half touches: one element, or HALF_LANES of them
 * @at: where each half's bytes lie on the host
 * @event: what to report once it is done
 */
struct vsimt_halves {
	u32 bytes;
	u8 *at[2];
	enum vsimt_event event;
};

static __always_inline bool row_is_uniform(const struct vsimt_row *row)
{
	vec differ = vec_splat(0), first = vec_load_splat(row->lane);

	for_each_vec(i)
		differ |= vec_of(row, i) ^ first;
	return vec_is_zero(differ);
}

static __always_inline bool starts_uniform(const struct vsimt_row *row)
{
	return row->lane[0] == row->lane[1];
}

static __always_inline bool has_stride(const struct vsimt_row *addresses, u32 stride)
{
	vec firsts[] = { vec_load_splat(addresses->lane),
			 vec_load_splat(addresses->lane + HALF_LANES) };
	vec differ = vec_splat(0);

	for_each_vec(i)
		differ |= (firsts[i * VEC_LANES / HALF_LANES] +
			   vec_lane_ids(i) % HALF_LANES * stride) ^ vec_of(addresses, i);
	return vec_is_zero(differ);
}

static __always_inline bool find_halves(struct vsimt_halves *x, const struct vsimt_row *addresses,
					u32 size)
{
	if (starts_uniform(addresses)) {
		x->bytes = size;
		return has_stride(addresses, 0);
	}
	x->bytes = size * HALF_LANES;
	return has_stride(addresses, size);
}

/* Under speculation, halves that are out of range lie at its start. */
static __always_inline bool place_halves(struct vsimt_halves *x, const struct vsimt_range *range,
					 u64 first, u64 second, u32 size)
{
	u64 furthest = max(first - range->address, second - range->address);
	u64 limit = vsimt_range_limit(range, x->bytes), inside;

	if (unlikely(furthest >= limit || (first | second) & (size - 1)))
		return false;
	inside = array_index_mask_nospec(furthest, limit);
	x->at[0] = range->bytes + ((first - range->address) & inside);
	x->at[1] = range->bytes + ((second - range->address) & inside);
	return true;
}

static __always_inline void report_halves(struct vsimt_halves *x, enum vsimt_event event, u64 first,
					  u64 second, struct vsimt_step *out)
{
	bool adjacent = second == first + x->bytes;

	if (out->one_pass == VSIMT_UNTIMED) {
		x->event = VSIMT_EVENT_NONE;
		return;
	}
	out->spans[0] = (struct vsimt_span){ first, x->bytes << adjacent };
	out->spans[1] = (struct vsimt_span){ second, x->bytes };
	out->nr_spans = 2 - (adjacent | (second == first));
	x->event = event;
}

/* Inactive lanes mostly hold regular addresses too, and do no harm if nothing is reported. */
static __always_inline bool shared_halves(struct vsimt_halves *x,
					  const struct vsimt_warp_state *warp,
					  const struct vsimt_decoded *op, u32 lanes, u32 size,
					  struct vsimt_step *out)
{
	const struct vsimt_row *row = vsimt_source(warp, op->a);
	struct vsimt_range range = vsimt_shared_range(warp->cta);
	u32 first = row->lane[0] + op->insn.imm, second = row->lane[HALF_LANES] + op->insn.imm;

	if (!find_halves(x, row, size) || !place_halves(x, &range, first, second, size))
		return false;
	if (likely(max(first, second) - min(first, second) + x->bytes <= out->one_pass)) {
		x->event = VSIMT_EVENT_NONE;
		return lanes == VSIMT_ALL_LANES || op->insn.op == VSIMT_OPC_LD ||
		       (size == 4 && x->bytes > 4);
	}
	report_halves(x, VSIMT_EVENT_SHARED, first, second, out);
	return lanes == VSIMT_ALL_LANES;
}

/* Where to put the @bytes of a store, which are for some of the @extent from @at on. */
static __always_inline u8 *set_aside(struct vsimt_step *out, const u8 *at, size_t extent, u32 bytes)
{
	out->aside.low = min(out->aside.low, at);
	out->aside.high = max(out->aside.high, at + extent);
	out->aside.data -= round_up(bytes, 8);
	return out->aside.data;
}

/* Set a store aside, if each half is an element or whole sectors. */
static __always_inline bool set_halves_aside(struct vsimt_halves *x, struct vsimt_step *out,
					     u64 first, u64 second)
{
	u32 apart = second == first ? 0 : x->bytes;

	if (x->bytes >= VSIMT_SECTOR_BYTES && (first | second) % VSIMT_SECTOR_BYTES)
		return false;
	x->at[0] = set_aside(out, min(x->at[0], x->at[1]), abs(x->at[1] - x->at[0]) + x->bytes,
			     x->bytes + apart);
	x->at[1] = x->at[0] + apart;
	x->event = VSIMT_EVENT_STORE;
	return true;
}

/* Whether a store that has not reached memory may be for some of the @bytes at @at. */
static __always_inline bool may_be_stale(struct vsimt_step *out, const u8 *at, u32 bytes)
{
	const u8 *last = at + bytes - 1;

	if (at < out->aside.high && last >= out->aside.low)
		return true;
	if (!vsimt_stores_overlap(out->stores, at, last))
		return false;
	for (; at < last; at += VSIMT_LINE_BYTES)
		if (*vsimt_stores_chain(out->stores, at))
			return true;
	return *vsimt_stores_chain(out->stores, last);
}

/* The next warps are likely to want what follows the two halves, of @bytes each. */
static __always_inline void fetch_following(const struct vsimt_warp_state *warp, const u8 *first,
					    const u8 *second, u32 bytes)
{
	u32 nearest = warp->first_thread ? FETCH_AHEAD : 1;

	for (u32 rows = nearest; rows <= FETCH_AHEAD; rows++) {
		vsimt_prefetch(first + 2 * rows * bytes, bytes);
		vsimt_prefetch(second + 2 * rows * bytes, bytes);
	}
}

/* A lane that acts for its whole block counts as two equal halves. */
static __always_inline bool global_halves(struct vsimt_halves *x,
					  const struct vsimt_warp_state *warp,
					  const struct vsimt_decoded *op, u32 lanes, u32 size,
					  struct vsimt_step *out)
{
	const struct vsimt_row *rows = vsimt_source(warp, op->a);
	u64 first, second;

	if (likely(lanes == VSIMT_ALL_LANES)) {
		/* Low words that wrap round are not consecutive addresses. */
		if (!row_is_uniform(rows + 1) || !find_halves(x, rows, size) ||
		    max(rows->lane[0], rows->lane[HALF_LANES]) > U32_MAX - x->bytes)
			return false;
		first = vsimt_lane_of(rows, 0, true) + op->insn.imm;
		second = vsimt_lane_of(rows, HALF_LANES, true) + op->insn.imm;
	} else if (!(lanes & (lanes - 1))) {
		x->bytes = size;
		first = vsimt_lane_of(rows, vsimt_first_lane(lanes), true) + op->insn.imm;
		second = first;
	} else {
		return false;
	}
	report_halves(x, (op->insn.flags & VSIMT_F_SPACE) == VSIMT_F_CONST ? VSIMT_EVENT_CONST :
		      VSIMT_EVENT_GLOBAL, first, second, out);
	if (!place_halves(x, vsimt_vm_find(warp->cta->grid->vm, first), first, second, size))
		return false;
	out->effort += VSIMT_SPAN_EFFORT;
	if (op->insn.op == VSIMT_OPC_LD || !out->stores)
		fetch_following(warp, x->at[0], x->at[1], HALF_LANES * size);
	if (!out->stores)
		return true;
	if (op->insn.op == VSIMT_OPC_ST)
		return set_halves_aside(x, out, first, second);
	return !may_be_stale(out, x->at[0], x->bytes) && !may_be_stale(out, x->at[1], x->bytes);
}

/* One word of every lane's local memory is a row. */
static __always_inline bool local_halves(struct vsimt_halves *x,
					 const struct vsimt_warp_state *warp,
					 const struct vsimt_decoded *op, u32 lanes,
					 struct vsimt_step *out)
{
	const struct vsimt_row *row = vsimt_source(warp, op->a);
	struct vsimt_range range = vsimt_space_range(warp, VSIMT_F_LOCAL, 0);
	u64 offset = vsimt_local_offset(row->lane[0] + op->insn.imm, 0);

	range.size = vsimt_local_offset(round_down(range.size, 4), 0);
	x->bytes = 4 * HALF_LANES;
	report_halves(x, VSIMT_EVENT_LOCAL, offset, offset + x->bytes, out);
	return lanes == VSIMT_ALL_LANES && row_is_uniform(row) &&
	       place_halves(x, &range, offset, offset + x->bytes, 4);
}

/* Where the @i-th vec's lanes lie, if they are @stride bytes apart. */
static __always_inline void *vec_at(const struct vsimt_halves *x, u32 i, u32 stride)
{
	return x->at[i * VEC_LANES / HALF_LANES] + i * VEC_LANES % HALF_LANES * stride;
}

static __always_inline void load_words(const struct vsimt_halves *x, vec *values)
{
	if (x->bytes == 4)
		ROW_SET(values, vec_splat(*(u32 *)vec_at(x, i, 0)));
	else
		ROW_SET(values, vec_load(vec_at(x, i, 4)));
}

/*
 * The commonest access of all, a load of shared words that needs no timing, with
 * the least that can be done for it. Inactive lanes are loaded too.
 */
static __always_inline bool load_shared(vec *values, const struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op, u32 stride,
					const struct vsimt_step *out)
{
	const struct vsimt_row *row = vsimt_source(warp, op->a);
	u32 first = row->lane[0] + op->insn.imm, second = row->lane[HALF_LANES] + op->insn.imm;
	u64 bytes = stride ? stride * HALF_LANES : 4, last = max(first, second) + bytes - 1;
	u64 size = warp->cta->grid->shared_bytes, inside;
	struct vsimt_halves x = { .bytes = bytes };

	if (!has_stride(row, stride) || last >= size || (first | second) % 4 ||
	    last - min(first, second) >= out->one_pass)
		return false;
	inside = array_index_mask_nospec(last, size);
	x.at[0] = warp->cta->shared + (first & inside);
	x.at[1] = warp->cta->shared + (second & inside);
	load_words(&x, values);
	return true;
}

static __always_inline void load_pairs(const struct vsimt_halves *x, vec *low, vec *high)
{
	if (x->bytes == 8) {
		ROW_SET(low, vec_splat(((u32 *)vec_at(x, i, 0))[0]));
		ROW_SET(high, vec_splat(((u32 *)vec_at(x, i, 0))[1]));
	} else {
		for_each_vec(i)
			vec_load_pairs(vec_at(x, i, 8), &low[i], &high[i]);
	}
}

/* Where lanes share an element, the highest wins. There are all of them, or one. */
static __always_inline void store_elements(const struct vsimt_halves *x,
					   const struct vsimt_row *rows, u32 lanes, u32 size)
{
	u32 last = lanes == VSIMT_ALL_LANES ? VSIMT_WARP_SIZE - 1 : vsimt_first_lane(lanes);

	for (u32 word = 0; word < size / 4; word++) {
		if (lanes == VSIMT_ALL_LANES)
			((u32 *)x->at[0])[word] = rows[word].lane[HALF_LANES - 1];
		((u32 *)x->at[1])[word] = rows[word].lane[last];
	}
}

/* Inactive lanes' words are written back, so only shared memory may come here with any. */
static __always_inline void store_words(const struct vsimt_halves *x, const struct vsimt_row *row,
					u32 lanes)
{
	if (x->bytes == 4) {
		store_elements(x, row, lanes, 4);
		return;
	}
	for_each_vec(i) {
		void *at = vec_at(x, i, 4);

		vec_store(at, likely(lanes == VSIMT_ALL_LANES) ? vec_of(row, i) :
			  vec_merge(lanes, i, vec_of(row, i), vec_load(at)));
	}
}

static __always_inline void store_pairs(const struct vsimt_halves *x, const struct vsimt_row *rows,
					u32 lanes)
{
	if (x->bytes == 8) {
		store_elements(x, rows, lanes, 8);
		return;
	}
	for_each_vec(i)
		vec_store_pairs(vec_at(x, i, 8), vec_of(rows, i), vec_of(rows + 1, i));
}

#endif /* VSIMT_ISA_STEP_MEMORY_H */
