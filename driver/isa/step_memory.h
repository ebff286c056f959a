/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The inline loads and stores: 4 or 8 bytes for each lane of a full warp, where
 * each half of the warp touches one element, or each touches sixteen consecutive
 * ones. That covers rows, broadcasts and tiles. All else, faults included, is
 * left to vsimt_run_memory().
 */
#ifndef VSIMT_ISA_STEP_MEMORY_H
#define VSIMT_ISA_STEP_MEMORY_H

#include <linux/minmax.h>

#include "isa/space.h"
#include "isa/vector.h"

#define HALF_LANES	(VSIMT_WARP_SIZE / 2)

/**
 * struct vsimt_halves - a regular access
 * @size: what each lane touches
 * @bytes: what each half touches: @size, or HALF_LANES times that
 * @at: where each half's bytes lie on the host
 */
struct vsimt_halves {
	u32 size;
	u32 bytes;
	u8 *at[2];
};

static __always_inline bool row_is_uniform(const struct vsimt_row *row)
{
	vec differ = vec_splat(0);

	for_each_vec(i)
		differ |= vec_of(row, i) ^ row->lane[0];
	return vec_is_zero(differ);
}

static __always_inline bool find_halves(struct vsimt_halves *x, const struct vsimt_decoded *op,
					const struct vsimt_row *addresses)
{
	u32 stride = addresses->lane[1] - addresses->lane[0];
	vec differ;

	x->size = op->traits & (VSIMT_TRAIT_WIDE_D | VSIMT_TRAIT_WIDE_B) ? 8 : 4;
	differ = vec_splat(stride & ~x->size);
	for_each_vec(i)
		differ |= (vec_of(addresses, i) - addresses->lane[i * VEC_LANES & HALF_LANES]) ^
			  vec_lane_ids(i) % HALF_LANES * stride;
	x->bytes = x->size + (HALF_LANES - 1) * stride;
	return vec_is_zero(differ);
}

static __always_inline bool place_halves(struct vsimt_halves *x, const struct vsimt_range *range,
					 u64 first, u64 second, struct vsimt_step *out)
{
	bool adjacent = second == first + x->bytes;

	x->at[0] = vsimt_range_at(range, first, x->bytes);
	x->at[1] = vsimt_range_at(range, second, x->bytes);
	out->spans[0] = (struct vsimt_span){ first, x->bytes << adjacent };
	out->spans[1] = (struct vsimt_span){ second, x->bytes };
	out->nr_spans = 2 - (adjacent | (second == first));
	return likely(x->at[0] && x->at[1] && !((first | second) & (x->size - 1)));
}

static __always_inline bool shared_halves(struct vsimt_halves *x,
					  const struct vsimt_warp_state *warp,
					  const struct vsimt_decoded *op, struct vsimt_step *out)
{
	const struct vsimt_row *row = vsimt_source(warp, op->a);
	struct vsimt_range range = vsimt_shared_range(warp->cta);

	return find_halves(x, op, row) &&
	       place_halves(x, &range, row->lane[0] + op->insn.imm,
			    row->lane[HALF_LANES] + op->insn.imm, out);
}

static __always_inline bool global_halves(struct vsimt_halves *x,
					  const struct vsimt_warp_state *warp,
					  const struct vsimt_decoded *op, struct vsimt_step *out)
{
	const struct vsimt_row *rows = vsimt_source(warp, op->a);
	u32 first = rows->lane[0], second = rows->lane[HALF_LANES];
	u64 base = ((u64)rows[1].lane[0] << 32) + op->insn.imm;

	/* Low words that wrap round are not consecutive addresses. */
	if (!row_is_uniform(rows + 1) || !find_halves(x, op, rows) ||
	    max(first, second) > U32_MAX - x->bytes)
		return false;
	return place_halves(x, vsimt_vm_find(warp->cta->grid->vm, base + first), base + first,
			    base + second, out);
}

/* One word of every lane's local memory is a row. */
static __always_inline bool local_halves(struct vsimt_halves *x,
					 const struct vsimt_warp_state *warp,
					 const struct vsimt_decoded *op, struct vsimt_step *out)
{
	const struct vsimt_row *row = vsimt_source(warp, op->a);
	struct vsimt_range range = vsimt_space_range(warp, VSIMT_F_LOCAL, 0);
	u64 offset = vsimt_local_offset(row->lane[0] + op->insn.imm, 0);

	range.size = vsimt_local_offset(round_down(range.size, 4), 0);
	x->size = 4;
	x->bytes = 4 * HALF_LANES;
	return row_is_uniform(row) && place_halves(x, &range, offset, offset + x->bytes, out);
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

/* Where lanes share an element, the highest wins. */
static __always_inline void store_halves(const struct vsimt_halves *x, const struct vsimt_row *rows)
{
	if (x->bytes == x->size) {
		for (u32 word = 0; word < x->size / 4; word++) {
			((u32 *)x->at[0])[word] = rows[word].lane[HALF_LANES - 1];
			((u32 *)x->at[1])[word] = rows[word].lane[VSIMT_WARP_SIZE - 1];
		}
	} else if (x->size == 4) {
		for_each_vec(i)
			vec_store(vec_at(x, i, 4), vec_of(rows, i));
	} else {
		for_each_vec(i)
			vec_store_pairs(vec_at(x, i, 8), vec_of(rows, i), vec_of(rows + 1, i));
	}
}

#endif /* VSIMT_ISA_STEP_MEMORY_H */
