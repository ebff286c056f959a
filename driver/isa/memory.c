// SPDX-License-Identifier: GPL-2.0-only
/*
 * Any load, store or atomic, one lane at a time in ascending order. Global
 * memory is shared with the process and with other workers, so each element is
 * read or written exactly once.
 */
#include <linux/atomic.h>

#include "isa/flow.h"
#include "isa/opcode.h"
#include "isa/scalar.h"
#include "isa/slow.h"
#include "isa/space.h"
#include "uapi/vsimt.h"

#define ACCESS_EFFORT	200
#define ATOMIC_EFFORT	1000

/* A process that keeps changing a word must not be able to hold a worker for ever. */
#define MAX_RETRIES	256

/* The lanes of a memory instruction that lie in one space. */
struct access {
	struct vsimt_warp_state *warp;
	const struct vsimt_decoded *op;
	u32 space;
	u32 lanes;
	u64 addresses[VSIMT_WARP_SIZE];
	u8 *at[VSIMT_WARP_SIZE];
};

static __always_inline u64 read_element(const void *at, u32 size)
{
	switch (size) {
	case 1:
		return READ_ONCE(*(const u8 *)at);
	case 2:
		return READ_ONCE(*(const u16 *)at);
	case 4:
		return READ_ONCE(*(const u32 *)at);
	default:
		return READ_ONCE(*(const u64 *)at);
	}
}

static __always_inline void write_element(void *at, u32 size, u64 value)
{
	switch (size) {
	case 1:
		WRITE_ONCE(*(u8 *)at, value);
		break;
	case 2:
		WRITE_ONCE(*(u16 *)at, value);
		break;
	case 4:
		WRITE_ONCE(*(u32 *)at, value);
		break;
	default:
		WRITE_ONCE(*(u64 *)at, value);
	}
}

static u64 exchange_element(void *at, u32 size, u64 old, u64 new)
{
	if (size == 2)
		return cmpxchg((u16 *)at, (u16)old, (u16)new);
	if (size == 4)
		return cmpxchg((u32 *)at, (u32)old, (u32)new);
	return cmpxchg((u64 *)at, old, new);
}

static bool is_atomic(const struct vsimt_insn *insn)
{
	return insn->op != VSIMT_OPC_LD && insn->op != VSIMT_OPC_ST;
}

/* Move @size bytes, @offset into each lane's access, to or from one or two rows. */
static __always_inline void transfer_element(const struct access *x, u32 offset, u32 size, u32 row)
{
	const struct vsimt_insn *insn = &x->op->insn;
	const struct vsimt_row *from = vsimt_source(x->warp, x->op->b) + row;
	struct vsimt_row *to = vsimt_dest(x->warp, x->op) + row;
	bool is_signed = vsimt_type_is_signed(insn->type);
	bool wide = size == 8 || (insn->flags & VSIMT_F_WIDE && vsimt_type_bits(insn->type) < 64);

	if (insn->op == VSIMT_OPC_ST) {
		vsimt_for_each_lane(lane, x->lanes)
			write_element(x->at[lane] + offset, size, vsimt_lane_of(from, lane, wide));
		return;
	}
	vsimt_for_each_lane(lane, x->lanes) {
		u64 value = vsimt_extend(read_element(x->at[lane] + offset, size), 8 * size,
					 is_signed);

		to[0].lane[lane] = value;
		if (wide)
			to[1].lane[lane] = value >> 32;
	}
}

static void transfer(const struct access *x)
{
	u32 size = vsimt_type_bits(x->op->insn.type) / 8, bytes = vsimt_insn_bytes(&x->op->insn);
	bool local = x->space == VSIMT_F_LOCAL;

	if (local)
		size = min(size, 4U);
	for (u32 done = 0, row = 0; done < bytes; done += size, row += DIV_ROUND_UP(size, 4)) {
		u32 offset = local ? vsimt_local_offset(done, 0) : done;

		if (size == 4)
			transfer_element(x, offset, 4, row);
		else if (size == 8)
			transfer_element(x, offset, 8, row);
		else if (size == 2)
			transfer_element(x, offset, 2, row);
		else
			transfer_element(x, offset, 1, row);
	}
}

static u64 updated(const struct access *x, u32 lane, u64 old)
{
	const struct vsimt_insn *insn = &x->op->insn;
	struct vsimt_insn add = { .op = VSIMT_OPC_ADD, .type = insn->type };
	u64 b = vsimt_lane_b(x->warp, x->op, lane);

	if (insn->op == VSIMT_OPC_CAS)
		return old == vsimt_extend(b, vsimt_type_bits(insn->type), false) ?
		       vsimt_lane_c(x->warp, x->op, lane) : old;
	if (!vsimt_type_is_float(insn->type))
		return vsimt_integer_combine(insn->mode, insn->type, old, b);
	if (insn->type == VSIMT_T_F32 && x->space == VSIMT_F_GLOBAL)
		add.flags = VSIMT_F_FTZ;
	return vsimt_float_op(&add, old, b, 0);
}

/* The process may be using its own atomics on the same global word. */
static u64 update_lane(const struct access *x, u32 lane, u32 size)
{
	u64 old = read_element(x->at[lane], size);

	for (int i = 0; x->space == VSIMT_F_GLOBAL && i < MAX_RETRIES; i++) {
		u64 found = exchange_element(x->at[lane], size, old, updated(x, lane, old));

		if (found == old)
			return old;
		old = found;
	}
	write_element(x->at[lane], size, updated(x, lane, old));
	return old;
}

static void update(const struct access *x)
{
	u8 type = x->op->insn.type;
	u32 bits = vsimt_type_bits(type);

	vsimt_for_each_lane(lane, x->lanes) {
		u64 old = update_lane(x, lane, bits / 8);

		if (x->op->insn.op != VSIMT_OPC_RED)
			vsimt_lane_put(x->warp, x->op, lane,
				       vsimt_extend(old, bits, vsimt_type_is_signed(type)));
	}
}

static bool refuse(const struct access *x, u32 lane, u32 code, struct vsimt_lane_fault *fault)
{
	u64 address = x->addresses[lane];

	/* A stack grows down through 0. */
	if (code == VSIMT_FAULT_ADDRESS && x->space == VSIMT_F_LOCAL && (s32)address < 0)
		code = VSIMT_FAULT_STACK;
	vsimt_fault(x->warp, x->op, lane, code, address, fault);
	fault->space = x->space;
	fault->flags = x->op->insn.op == VSIMT_OPC_LD ? 0 : VSIMT_FAULT_WRITE;
	return false;
}

static bool permitted(const struct access *x)
{
	const struct vsimt_insn *insn = &x->op->insn;

	if (x->space == VSIMT_F_PARAM)
		return insn->op == VSIMT_OPC_LD;
	return x->space != VSIMT_F_LOCAL || !is_atomic(insn);
}

/* Check every lane's address before any is used. */
static bool locate(struct access *x, struct vsimt_lane_fault *fault)
{
	u32 bytes = vsimt_insn_bytes(&x->op->insn), space = x->space;
	struct vsimt_range range = {};

	if (!permitted(x))
		return refuse(x, __ffs(x->lanes), VSIMT_FAULT_ADDRESS, fault);

	vsimt_for_each_lane(lane, x->lanes) {
		u64 address = x->addresses[lane];

		if (unlikely(address - range.address >= range.size))
			range = vsimt_space_range(x->warp, space, address);
		x->at[lane] = vsimt_space_at(&range, space, address & -(u64)bytes, bytes, lane);
		if (unlikely(!x->at[lane]))
			return refuse(x, lane, VSIMT_FAULT_ADDRESS, fault);
		if (unlikely(address & (bytes - 1)))
			return refuse(x, lane, VSIMT_FAULT_MISALIGNED, fault);
	}
	return true;
}

static bool perform(struct access *x, struct vsimt_lane_fault *fault)
{
	if (!locate(x, fault))
		return false;
	if (is_atomic(&x->op->insn))
		update(x);
	else
		transfer(x);
	return true;
}

static void find_addresses(struct access *x)
{
	const struct vsimt_decoded *op = x->op;
	const struct vsimt_row *base = vsimt_source(x->warp, op->a);
	s64 offset = op->insn.op == VSIMT_OPC_CAS ? 0 : op->insn.imm;

	if (op->traits & VSIMT_TRAIT_WIDE_A) {
		vsimt_for_each_lane(lane, x->lanes)
			x->addresses[lane] = vsimt_lane_of(base, lane, true) + offset;
	} else {
		vsimt_for_each_lane(lane, x->lanes)
			x->addresses[lane] = (u32)(base->lane[lane] + offset);
	}
}

static void list_spans(const struct access *x, struct vsimt_step *out)
{
	u32 bytes = vsimt_insn_bytes(&x->op->insn), count = 0;

	if (x->space == VSIMT_F_LOCAL) {
		for (u32 done = 0; done < bytes; done += 4)
			vsimt_for_each_lane(lane, x->lanes)
				count = vsimt_add_span(out, count,
						       vsimt_local_offset(x->addresses[lane] + done,
									  lane), min(bytes, 4U));
	} else {
		vsimt_for_each_lane(lane, x->lanes)
			count = vsimt_add_span(out, count, x->addresses[lane], bytes);
	}
	out->nr_spans = count;
}

static enum vsimt_event run_in_space(struct access *x, struct vsimt_step *out)
{
	const struct vsimt_insn *insn = &x->op->insn;
	bool ordered = is_atomic(insn) || insn->flags & VSIMT_F_ORDERED;
	bool deferred = ordered && x->space == VSIMT_F_GLOBAL;

	if (!(deferred ? locate(x, &out->fault) : perform(x, &out->fault)))
		return VSIMT_EVENT_FAULT;
	if (ordered)
		vsimt_flow_polled(x->warp);
	list_spans(x, out);
	out->effort += is_atomic(insn) && !deferred ? ATOMIC_EFFORT : ACCESS_EFFORT;

	switch (x->space) {
	case VSIMT_F_GLOBAL:
		x->warp->pending = x->op;
		x->warp->pending_lanes = deferred ? x->lanes : 0;
		return deferred ? VSIMT_EVENT_ORDERED : VSIMT_EVENT_GLOBAL;
	case VSIMT_F_CONST:
		return VSIMT_EVENT_CONST;
	case VSIMT_F_SHARED:
		return VSIMT_EVENT_SHARED;
	case VSIMT_F_LOCAL:
		return VSIMT_EVENT_LOCAL;
	default:
		return VSIMT_EVENT_NONE;
	}
}

/* Lanes may lie in several spaces. The slowest comes last, and gives the event. */
static enum vsimt_event run_generic(struct access *x, struct vsimt_step *out)
{
	static const u8 spaces[] = { VSIMT_F_PARAM, VSIMT_F_SHARED, VSIMT_F_LOCAL, VSIMT_F_GLOBAL };
	enum vsimt_event event = VSIMT_EVENT_NONE;
	u32 lanes_in[VSIMT_F_PARAM / VSIMT_F_GLOBAL + 1] = {};

	vsimt_for_each_lane(lane, x->lanes) {
		u32 space = vsimt_generic_space(x->addresses[lane]);

		lanes_in[space / VSIMT_F_GLOBAL] |= BIT(lane);
		if (space != VSIMT_F_GLOBAL)
			x->addresses[lane] &= U32_MAX;
	}
	for (size_t i = 0; i < ARRAY_SIZE(spaces) && event != VSIMT_EVENT_FAULT; i++) {
		x->space = spaces[i];
		x->lanes = lanes_in[x->space / VSIMT_F_GLOBAL];
		if (x->lanes)
			event = run_in_space(x, out);
	}
	return event;
}

static void begin_access(struct access *x, struct vsimt_warp_state *warp,
			 const struct vsimt_decoded *op, u32 space, u32 lanes)
{
	x->warp = warp;
	x->op = op;
	x->space = space;
	x->lanes = lanes;
	find_addresses(x);
}

enum vsimt_event vsimt_run_memory(struct vsimt_warp_state *warp, const struct vsimt_decoded *op,
				  u32 lanes, struct vsimt_step *out)
{
	struct access x;

	begin_access(&x, warp, op, vsimt_insn_space(&op->insn), lanes);
	return x.space == VSIMT_F_GENERIC ? run_generic(&x, out) : run_in_space(&x, out);
}

/**
 * vsimt_warp_apply() - finish the access for which a warp reported VSIMT_EVENT_ORDERED
 * @warp: the warp, which has not run since
 * @fault: receives the details of a fault
 *
 * Return: false if it faulted, because its buffer has been unbound meanwhile.
 */
bool vsimt_warp_apply(struct vsimt_warp_state *warp, struct vsimt_lane_fault *fault)
{
	struct access x;
	bool done;

	begin_access(&x, warp, warp->pending, VSIMT_F_GLOBAL, warp->pending_lanes);
	/* Release for a store, and acquire for a load, against the process's threads. */
	smp_wmb();
	done = perform(&x, fault);
	/* See above. */
	smp_rmb();
	return done;
}
