/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The inline loads and stores: 32 bits for each lane of a full warp, where every
 * octet (eight lanes) touches one word, or every octet touches eight consecutive
 * words. That covers rows, columns and tiles. All else, faults included, is left
 * to vsimt_run_memory().
 */
#ifndef VSIMT_ISA_STEP_MEMORY_H
#define VSIMT_ISA_STEP_MEMORY_H

#include <linux/minmax.h>

#include "isa/slow.h"
#include "isa/space.h"
#include "isa/vector.h"

#define OCTET_LANES	8
#define OCTETS		(VSIMT_WARP_SIZE / OCTET_LANES)
#define for_each_octet(i) VEC_UNROLL for (u32 i = 0; i < OCTETS; i++)

/**
 * struct vsimt_octets - a regular access
 * @bytes: what each octet touches, 4 or 32
 * @low: the lowest of the octets' address registers
 * @extent: bytes from there to the end of the highest octet
 * @offsets: of each octet from @low
 * @at: where @low lies on the host
 */
struct vsimt_octets {
	u32 bytes;
	u32 low;
	u64 extent;
	u32 offsets[OCTETS];
	u8 *at;
};

static __always_inline bool find_octets(struct vsimt_octets *x, const struct vsimt_row *addresses)
{
	vec spread = vec_splat(0), ragged = vec_splat(0);
	u32 low = U32_MAX, high = 0, any = 0;

	for_each_vec(i) {
		vec step = vec_of(addresses, i) - addresses->lane[i * VEC_LANES & -OCTET_LANES];

		spread |= step;
		ragged |= step ^ vec_lane_ids(i) % OCTET_LANES * 4;
	}
	if (!vec_is_zero(ragged) && !vec_is_zero(spread))
		return false;

	for_each_octet(i) {
		x->offsets[i] = addresses->lane[i * OCTET_LANES];
		low = min(low, x->offsets[i]);
		high = max(high, x->offsets[i]);
		any |= x->offsets[i];
	}
	for_each_octet(i)
		x->offsets[i] -= low;
	x->bytes = vec_is_zero(spread) ? 4 : 4 * OCTET_LANES;
	x->low = low;
	x->extent = (u64)high - low + x->bytes;
	return any % 4 == 0 && low + x->extent <= BIT_ULL(32);
}

static __always_inline bool place_octets(struct vsimt_octets *x, const struct vsimt_range *range,
					 u64 address, struct vsimt_step *out)
{
	u32 count = 0;

	x->at = vsimt_range_at(range, address, x->extent);
	if (unlikely(!x->at || address % 4))
		return false;

	/* The extent is itself untrusted, so a mispredicted check must cancel it too. */
	for_each_octet(i) {
		count = vsimt_add_span(out, count, address + x->offsets[i], x->bytes);
		x->offsets[i] &= array_index_mask_nospec(address - range->address + x->offsets[i],
							 range->size);
	}
	out->nr_spans = count;
	return true;
}

static __always_inline bool shared_octets(struct vsimt_octets *x,
					  const struct vsimt_warp_state *warp,
					  const struct vsimt_decoded *op, struct vsimt_step *out)
{
	struct vsimt_range range = vsimt_shared_range(warp->cta);

	return find_octets(x, vsimt_source(warp, op->a)) &&
	       place_octets(x, &range, x->low + op->insn.imm, out);
}

static __always_inline bool global_octets(struct vsimt_octets *x,
					  const struct vsimt_warp_state *warp,
					  const struct vsimt_decoded *op, struct vsimt_step *out)
{
	const struct vsimt_row *rows = vsimt_source(warp, op->a);
	vec differ = vec_splat(0);
	u64 address;

	for_each_vec(i)
		differ |= vec_of(&rows[1], i) ^ rows[1].lane[0];
	if (!vec_is_zero(differ) || !find_octets(x, rows))
		return false;
	address = ((u64)rows[1].lane[0] << 32 | x->low) + op->insn.imm;
	return place_octets(x, vsimt_vm_find(warp->cta->grid->vm, address), address, out);
}

static __always_inline u8 *octet_of(const struct vsimt_octets *x, u32 i)
{
	return x->at + x->offsets[i * VEC_LANES / OCTET_LANES];
}

static __always_inline void load_octets(const struct vsimt_octets *x, vec *values)
{
	if (x->bytes == 4) {
		for_each_vec(i)
			values[i] = vec_splat(*(u32 *)octet_of(x, i));
	} else {
		for_each_vec(i)
			values[i] = vec_load(octet_of(x, i) + i * VEC_LANES % OCTET_LANES * 4);
	}
}

/* Where lanes share a word, the highest wins. */
static __always_inline void store_octets(const struct vsimt_octets *x, const struct vsimt_row *row)
{
	if (x->bytes == 4) {
		for_each_octet(i)
			WRITE_ONCE(*(u32 *)(x->at + x->offsets[i]),
				   row->lane[(i + 1) * OCTET_LANES - 1]);
	} else {
		for_each_vec(i)
			vec_store(octet_of(x, i) + i * VEC_LANES % OCTET_LANES * 4, vec_of(row, i));
	}
}

#endif /* VSIMT_ISA_STEP_MEMORY_H */
