// SPDX-License-Identifier: GPL-2.0-only
/*
 * Plain loads and stores of any width, a row at a time, whose lanes lie anywhere in shared
 * memory or in one buffer; those of a word of local memory; and sums of words in shared memory.
 * Faults and all else are left to vsimt_run_memory(). Each lane path compiles this.
 */
#include "core/prefetch.h"
#include "isa/flow.h"
#include "isa/slow.h"
#include "isa/step_memory.h"

/**
 * struct rows - an access that has been checked
 * @offsets: of each lane from @origin; the inactive have that of an active one
 * @origin: on the host
 * @address: of @origin on the device
 * @lanes: the active ones
 * @bytes: of a lane
 * @same: lanes that have the offset of the one before
 * @next: those that come right after it
 */
struct rows {
	struct vsimt_row offsets __aligned(64);
	u8 *origin;
	u64 address;
	u32 lanes;
	u32 bytes;
	u32 same;
	u32 next;
};

/* The lanes' low words, less @skip, are to be below @limit. Under speculation, others are 0. */
static __always_inline bool place(struct rows *x, const struct vsimt_row *low, u32 skip, u32 limit)
{
	vec lead = vec_load_splat(&low->lane[vsimt_first_lane(x->lanes)]), wrong = vec_splat(0);
	vec offsets[ROW_VECS];

	for_each_vec(i) {
		vec offset = vec_merge(x->lanes, i, vec_of(low, i), lead) - skip;
		vec inside = vec_less(offset, vec_splat(limit));
		vec askew = (offset + (u32)x->address) & (x->bytes - 1);

		wrong |= ~inside | askew;
		offsets[i] = offset & inside & vec_equal(askew, vec_splat(0));
	}
	row_store(&x->offsets, offsets, VSIMT_ALL_LANES);
	return vec_is_zero(wrong);
}

static __always_inline void compare_neighbours(struct rows *x)
{
	vec before[ROW_VECS];

	ROW_SET(before, vec_gather(&x->offsets, (vec_lane_ids(i) - 1) % VSIMT_WARP_SIZE));
	x->same = ROW_WHERE(vec_equal(vec_of(&x->offsets, i), before[i])) & ~1;
	x->next = ROW_WHERE(vec_equal(vec_of(&x->offsets, i), before[i] + x->bytes) &
			    vec_less(before[i], vec_of(&x->offsets, i))) & ~1;
}

static __always_inline bool place_shared(struct rows *x, const struct vsimt_warp_state *warp,
					 const struct vsimt_decoded *op)
{
	struct vsimt_range range = vsimt_shared_range(warp->cta);

	x->origin = range.bytes;
	x->address = 0;
	return place(x, vsimt_source(warp, op->a), -op->insn.imm,
		     vsimt_range_limit(&range, x->bytes));
}

/* Lanes interleave by words, as vsimt_local_offset() has it. */
static __always_inline bool place_local(struct rows *x, const struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op)
{
	struct vsimt_range range = vsimt_space_range(warp, VSIMT_F_LOCAL, 0);
	u32 limit = vsimt_range_limit(&range, 4);
	vec offsets[ROW_VECS];

	x->origin = range.bytes;
	x->address = 0;
	if (!place(x, vsimt_source(warp, op->a), -op->insn.imm, limit))
		return false;
	ROW_SET(offsets, (vec_of(&x->offsets, i) * VSIMT_WARP_SIZE + vec_lane_ids(i) * 4) &
			 (u32)array_index_mask_nospec(0, limit));
	row_store(&x->offsets, offsets, VSIMT_ALL_LANES);
	return true;
}

static __always_inline bool place_global(struct rows *x, const struct vsimt_warp_state *warp,
					 const struct vsimt_decoded *op)
{
	const struct vsimt_row *rows = vsimt_source(warp, op->a);
	u32 lead = vsimt_first_lane(x->lanes), low = rows->lane[lead], skip;
	u64 first = vsimt_lane_of(rows, lead, true) + op->insn.imm, room;
	const struct vsimt_range *range = vsimt_vm_find(warp->cta->grid->vm, first);

	if (x->lanes & ~ROW_WHERE(vec_equal(vec_of(rows + 1, i), vec_splat(rows[1].lane[lead]))))
		return false;
	skip = low - min_t(u64, first - range->address, low);
	x->address = first - (low - skip);
	x->origin = vsimt_range_at(range, x->address, x->bytes);
	room = vsimt_range_limit(range, x->bytes) - (x->address - range->address);
	room &= array_index_mask_nospec(x->address - range->address,
					vsimt_range_limit(range, x->bytes));
	return x->origin && place(x, rows, skip, min_t(u64, room, U32_MAX - skip));
}

/* Whether the access is of shared memory, and has a word or less from each bank. */
static __always_inline bool is_one_pass(const struct rows *x, u32 one_pass)
{
	u32 fresh = x->lanes & ~(x->same & x->lanes << 1);
	vec banks = vec_splat(0);

	if (x->same == VSIMT_ALL_LANES - 1)
		return x->bytes <= one_pass;
	for_each_vec(i)
		banks |= vec_shl(vec_splat(1), (vec_of(&x->offsets, i) & (one_pass - 1)) / 4);
	return x->bytes <= min(one_pass, 4U) &&
	       vsimt_count_bits(vec_any_bits(banks)) == vsimt_count_bits(fresh);
}

/* The active lanes, but for the second half if that only repeats the first. */
static __always_inline u32 telling_lanes(const struct rows *x)
{
	const u32 *offsets = x->offsets.lane;
	vec differ = vec_splat(0);

	VEC_UNROLL for (u32 lane = 0; lane < HALF_LANES; lane += VEC_LANES)
		differ |= vec_load(offsets + lane) ^ vec_load(offsets + HALF_LANES + lane);
	return vec_is_zero(differ) && x->lanes == VSIMT_ALL_LANES ? BIT(HALF_LANES) - 1 : x->lanes;
}

/* @joined lanes share a span with the one before. */
static __always_inline void list_spans(const struct rows *x, u32 lanes, u32 joined,
				       struct vsimt_step *out)
{
	u32 ends = lanes & ~(joined >> 1);
	struct vsimt_span *span = out->spans;

	vsimt_for_each_lane(lane, lanes & ~joined) {
		u32 first = x->offsets.lane[lane], last = x->offsets.lane[vsimt_first_lane(ends)];

		*span++ = (struct vsimt_span){ x->address + first, last - first + x->bytes };
		ends &= ends - 1;
	}
	out->nr_spans = span - out->spans;
}

/* Whether memory may lack something that a load of the spans has to see. */
static __always_inline bool is_stale(const struct rows *x, struct vsimt_step *out)
{
	for (const struct vsimt_span *span = out->spans; span < out->spans + out->nr_spans; span++)
		if (may_be_stale(out, x->origin + (span->address - x->address), span->bytes))
			return true;
	return false;
}

static __always_inline void load_quads(const struct rows *x, vec (*words)[ROW_VECS])
{
	void *quads[VSIMT_WARP_SIZE];

	for (u32 lane = 0; lane < VSIMT_WARP_SIZE; lane++)
		quads[lane] = x->origin + x->offsets.lane[lane];
	for_each_vec(i) {
		vec split[4];

		vec_split_quads(quads + i * VEC_LANES, split);
		VEC_UNROLL for (u32 w = 0; w < 4; w++)
			words[w][i] = split[w];
	}
}

/* A lane of under four bytes gets the word that holds them. */
static __always_inline const u32 *word_of(const struct rows *x, u32 lane)
{
	return (const u32 *)((unsigned long)(x->origin + x->offsets.lane[lane]) & -4);
}

static __always_inline void load_lanes(const struct rows *x, u32 count, vec (*words)[ROW_VECS])
{
	struct vsimt_row gathered;

	if (x->same == VSIMT_ALL_LANES - 1) {
		const u32 *at = word_of(x, 0);

		for (u32 w = 0; w < count; w++)
			ROW_SET(words[w], vec_load_splat(at + w));
	} else if (count == 4) {
		load_quads(x, words);
	} else {
		for (u32 w = 0; w < count; w++) {
#pragma GCC unroll 8
			for (u32 lane = 0; lane < VSIMT_WARP_SIZE; lane++)
				gathered.lane[lane] = READ_ONCE(word_of(x, lane)[w]);
			ROW_SET(words[w], vec_of(&gathered, i));
		}
	}
}

static noinline void load(const struct rows *x, struct vsimt_warp_state *warp,
			  const struct vsimt_decoded *op)
{
	u32 bits = vsimt_type_bits(op->insn.type), count = DIV_ROUND_UP(x->bytes, 4);
	bool is_signed = vsimt_type_is_signed(op->insn.type);
	struct vsimt_row *to = vsimt_dest(warp, op);
	vec words[4][ROW_VECS], values[ROW_VECS];

	load_lanes(x, count, words);
	if (bits >= 32 && !(op->insn.flags & VSIMT_F_WIDE)) {
		for (u32 w = 0; w < count; w++)
			row_store(to + w, words[w], x->lanes);
		return;
	}
	for (u32 at = 0; at < 8 * x->bytes; at += min(bits, 32U)) {
		ROW_SET(values, words[at / 32 % 4][i]);
		for_each_vec(i) {
			vec byte = (vec_of(&x->offsets, i) + (u32)x->address) % 4;

			if (bits < 32)
				values[i] = vec_field(vec_shr(values[i], byte * 8), at % 32, bits,
						      is_signed);
		}
		row_store(to++, values, x->lanes);
	}
	if (op->insn.flags & VSIMT_F_WIDE && bits < 64) {
		ROW_SET(values, vec_less_signed(values[i], vec_splat(0)) & -(u32)is_signed);
		row_store(to, values, x->lanes);
	}
}

/* Elements of @size bytes, to @origin. Where lanes share one, the highest wins. */
static __always_inline void store_lanes(const struct rows *x, const struct vsimt_row *from,
					u8 *origin, u32 size, u32 bytes)
{
	vsimt_for_each_lane(lane, x->lanes)
		for (u32 n = 0; n < bytes / size; n++)
			vsimt_write_element(origin + x->offsets.lane[lane] + n * size, size,
					    vsimt_lane_of(from + n * DIV_ROUND_UP(size, 4), lane,
							  size == 8));
}

/* Four words of each lane, with no gaps. */
static __always_inline void store_quads(const struct vsimt_row *from, u32 *at)
{
	for_each_vec(i) {
		u32 even[2 * VEC_LANES], odd[2 * VEC_LANES];

		vec_store_pairs(even, vec_of(from, i), vec_of(from + 2, i));
		vec_store_pairs(odd, vec_of(from + 1, i), vec_of(from + 3, i));
		vec_store_pairs(at + 4 * i * VEC_LANES, vec_load(even), vec_load(odd));
		vec_store_pairs(at + (4 * i + 2) * VEC_LANES, vec_load(even + VEC_LANES),
				vec_load(odd + VEC_LANES));
	}
}

static noinline void store(const struct rows *x, const struct vsimt_row *from, u8 *origin, u32 size)
{
	if (size == 4 && x->bytes == 16 && x->lanes == VSIMT_ALL_LANES &&
	    x->next == VSIMT_ALL_LANES - 1)
		store_quads(from, (u32 *)(origin + x->offsets.lane[0]));
	else if (size == 4 && x->bytes == 4)
		store_lanes(x, from, origin, 4, 4);
	else if (size == 4 && x->bytes == 16)
		store_lanes(x, from, origin, 4, 16);
	else if (size == 8 && x->bytes == 8)
		store_lanes(x, from, origin, 8, 8);
	else
		store_lanes(x, from, origin, size, x->bytes);
}

/* Lanes on one word go in ascending order. One that all are on is left to be summed first. */
static noinline enum vsimt_event add_up(const struct rows *x, struct vsimt_warp_state *warp,
					const struct vsimt_decoded *op, struct vsimt_step *out)
{
	const struct vsimt_row *from = vsimt_source(warp, op->b);
	struct vsimt_row unwanted, *to = op->insn.op == VSIMT_OPC_RED ? &unwanted :
								       vsimt_dest(warp, op);

	if (x->same == VSIMT_ALL_LANES - 1)
		return VSIMT_EVENT_FAULT;
	vsimt_flow_polled(warp);
	vsimt_for_each_lane(lane, x->lanes)
		to->lane[lane] = vsimt_update_element(x->origin + x->offsets.lane[lane], 4,
						      VSIMT_ATOM_ADD, VSIMT_T_U32, VSIMT_F_SHARED,
						      from->lane[lane]);
	if (out->one_pass == VSIMT_UNTIMED)
		return VSIMT_EVENT_NONE;
	list_spans(x, x->lanes, 0, out);
	return VSIMT_EVENT_SHARED;
}

/* List what the access touches, unless it needs no timing. */
static __always_inline enum vsimt_event report(const struct rows *x, u32 space,
					       struct vsimt_step *out)
{
	u32 lanes;

	if (out->one_pass == VSIMT_UNTIMED ||
	    (space == VSIMT_F_SHARED && is_one_pass(x, out->one_pass)))
		return VSIMT_EVENT_NONE;
	lanes = telling_lanes(x);
	list_spans(x, lanes, (x->same | x->next) & lanes & lanes << 1, out);
	return space == VSIMT_F_SHARED ? VSIMT_EVENT_SHARED :
	       space == VSIMT_F_LOCAL ? VSIMT_EVENT_LOCAL :
	       space == VSIMT_F_CONST ? VSIMT_EVENT_CONST : VSIMT_EVENT_GLOBAL;
}

enum vsimt_event ON_PATH(vsimt_run_rows)(struct vsimt_warp_state *warp,
					 const struct vsimt_decoded *op, u32 lanes,
					 struct vsimt_step *out)
{
	u32 space = vsimt_insn_space(&op->insn);
	bool buffered = space <= VSIMT_F_CONST && out->stores;
	enum vsimt_event event;
	struct rows x;
	u8 *origin;

	x.lanes = lanes;
	x.bytes = vsimt_insn_bytes(&op->insn);
	if (!(space == VSIMT_F_SHARED ? place_shared(&x, warp, op) :
	      space == VSIMT_F_LOCAL ? place_local(&x, warp, op) : place_global(&x, warp, op)))
		return VSIMT_EVENT_FAULT;
	compare_neighbours(&x);
	out->effort += vsimt_count_bits(~(x.same | x.next)) * VSIMT_SPAN_EFFORT;
	if (vsimt_insn_is_atomic(&op->insn))
		return add_up(&x, warp, op, out);
	event = report(&x, space, out);
	if (op->insn.op == VSIMT_OPC_LD) {
		if (buffered && is_stale(&x, out))
			return VSIMT_EVENT_FAULT;
		/* The next warp is likely to want what follows a row. */
		if (space <= VSIMT_F_CONST && x.next == VSIMT_ALL_LANES - 1)
			vsimt_prefetch(x.origin + x.offsets.lane[VSIMT_WARP_SIZE - 1] + x.bytes,
				       VSIMT_WARP_SIZE * x.bytes);
		load(&x, warp, op);
		return event;
	}
	origin = x.origin;
	if (buffered) {
		if (lanes != VSIMT_ALL_LANES || x.next != VSIMT_ALL_LANES - 1 ||
		    out->spans->address % VSIMT_SECTOR_BYTES)
			return VSIMT_EVENT_FAULT;
		origin = set_aside(out, origin + x.offsets.lane[0], out->spans->bytes,
				   out->spans->bytes) - x.offsets.lane[0];
		event = VSIMT_EVENT_STORE;
	}
	store(&x, vsimt_source(warp, op->b), origin, vsimt_type_bits(op->insn.type) / 8);
	return event;
}
