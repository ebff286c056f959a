/* SPDX-License-Identifier: GPL-2.0-only */
/* A block and its warps, as an SM keeps them. */
#ifndef VSIMT_SM_TENANT_H
#define VSIMT_SM_TENANT_H

#include <linux/bits.h>
#include <linux/cache.h>
#include <linux/minmax.h>

#include "sm/sms.h"

/* A cycle that is not known yet, or never comes. It leaves room for flags. */
#define VSIMT_UNKNOWN		BIT_ULL(61)
/* Marks a scoreboard entry that a memory instruction wrote. */
#define VSIMT_FROM_MEMORY	BIT_ULL(63)

struct vsimt_tenant;
struct vsimt_scheduler;
struct vsimt_sm;

/**
 * struct vsimt_warp - a warp
 * @block: its block
 * @floor: the cycle before which it may not issue, whatever its operands
 * @lanes: the thread instructions of this stay
 * @wake: when it becomes ready, if that is too far off for the wheel
 * @view: what policies see; its counts are of this stay
 * @key: the policy's key
 * @scheduler: where it is, or NULL once it has exited or while it is detached
 * @slot: its bit in the scheduler's masks
 * @reduces: it waits at a barrier that reduces a predicate
 * @state: what its program sees
 * @board: for each register and predicate, the cycle at which it can be read
 */
struct vsimt_warp {
	struct vsimt_tenant *block;
	u64 floor;
	u64 lanes;
	u64 wake;
	struct vsimt_warp_view view;
	u64 key;
	struct vsimt_scheduler *scheduler;
	u32 slot;
	bool reduces;
	struct vsimt_warp_state state __aligned(64);
	u64 board[];
};

/**
 * struct vsimt_barrier - one of a block's barriers, while it is open
 * @expected: warps that it waits for, or 0 for all that have not exited
 * @arrived: warps that have come
 * @waiters: those that wait, by their index in the block
 * @threads: threads that have come
 * @votes: those of them whose predicate was true
 */
struct vsimt_barrier {
	u32 expected;
	u32 arrived;
	u32 waiters;
	u32 threads;
	u32 votes;
};

enum vsimt_tenant_stage {
	VSIMT_TENANT_ARRIVING,	/* attached, with its start still to come */
	VSIMT_TENANT_RUNNING,
	VSIMT_TENANT_ENDING,	/* its end is among this window's messages */
	VSIMT_TENANT_DRAINING,	/* only its stores remain */
	VSIMT_TENANT_GONE,
};

/**
 * struct vsimt_tenant - a block, on an SM or between two stays
 * @cta: what the dispatcher sees. Until it has gone, the link is on its SM's
 *	list for its stage, and the end is the cycle at which that stage ends.
 * @sm: where it is
 * @drain: when L2 has accepted its last store
 * @arrival: its first warp's place in the order of arrival
 * @ids: the SM's warp numbers that it holds
 * @stage: where it is in its stay
 * @stride: bytes from one warp to the next
 * @live: warps that have not exited, by index
 * @waiting: warps that wait at a barrier, by index
 * @open: barriers at which a warp has arrived
 * @loads: its entries in the SM's list of unanswered loads
 * @built: its warps have been set up
 * @described: their views and keys have been, for this stay
 * @data: its warps' registers and local memory, and then shared memory
 * @state: what its program sees
 * @barriers: its barriers
 * @warps: the first warp
 */
struct vsimt_tenant {
	struct vsimt_cta cta;
	struct vsimt_sm *sm;
	u64 drain;
	u64 arrival;
	u64 ids;
	enum vsimt_tenant_stage stage;
	u32 stride;
	u32 live;
	u32 waiting;
	u32 open;
	u32 loads;
	bool built;
	bool described;
	u8 *data;
	struct vsimt_cta_state state;
	struct vsimt_barrier barriers[VSIMT_ISA_BARRIERS];
	u8 warps[] __aligned(64);
};

/* Walk the numbers of the set bits of @mask, which is read once, from the lowest. */
#define vsimt_for_each_bit(bit, mask) \
	for (u64 bit##_rest = (mask), bit; \
	     bit##_rest && (bit = __builtin_ctzll(bit##_rest), true); bit##_rest &= bit##_rest - 1)

void vsimt_tenant_build(struct vsimt_tenant *block);
void vsimt_tenant_describe(struct vsimt_tenant *block, u32 sm);

static inline struct vsimt_tenant *vsimt_tenant_of(struct vsimt_cta *cta)
{
	return container_of(cta, struct vsimt_tenant, cta);
}

static inline struct vsimt_warp *vsimt_tenant_warp(const struct vsimt_tenant *block, u32 index)
{
	return (struct vsimt_warp *)(block->warps + (size_t)index * block->stride);
}

/* The index of an instruction of @warp's kernel in its program. */
static inline u32 vsimt_warp_pc(const struct vsimt_warp *warp, const struct vsimt_decoded *op)
{
	return warp->block->cta.launch->state.kernel->first_op + (op - warp->state.code);
}

/* Note when the results of @op can be read. */
static __always_inline void vsimt_board_write(struct vsimt_warp *warp,
					      const struct vsimt_decoded *op, u64 stamp)
{
	u64 *slots = &warp->board[op->write];

	slots[0] = stamp;
	slots[op->nr_writes > 1] = stamp;
	if (unlikely(op->nr_writes > 2)) {
		slots[2] = stamp;
		slots[op->nr_writes - 1] = stamp;
	}
	warp->board[op->carry] = stamp;
	warp->board[0] = 0;
}

/*
 * Compared as unsigned, entries from memory are the highest, and as signed the
 * lowest. So two maxima give the latest of each kind without a branch.
 */
struct vsimt_latest {
	u64 memory;
	s64 other;
};

static __always_inline void vsimt_latest_add(struct vsimt_latest *latest, u64 stamp)
{
	latest->memory = max(latest->memory, stamp);
	latest->other = max_t(s64, latest->other, stamp);
}

/*
 * When the warp's next instruction can issue, from @floor on. Its destinations
 * count too, so that results arrive in order. *@memory says if a load delays it.
 */
static __always_inline u64 vsimt_board_ready(const struct vsimt_warp *warp, u64 floor, bool *memory)
{
	struct vsimt_latest latest = { .other = floor };
	const struct vsimt_decoded *op = warp->state.op;
	const u64 *board = warp->board;
	u32 i;

	vsimt_latest_add(&latest, board[op->reads[0]]);
	vsimt_latest_add(&latest, board[op->reads[1]]);
	vsimt_latest_add(&latest, board[op->reads[2]]);
	vsimt_latest_add(&latest, board[op->reads[3]]);
	vsimt_latest_add(&latest, board[op->write]);
	vsimt_latest_add(&latest, board[op->write + (op->nr_writes > 1)]);
	if (unlikely(op->nr_reads > 4 || op->nr_writes > 2 || op->carry)) {
		for (i = 4; i < op->nr_reads; i++)
			vsimt_latest_add(&latest, board[op->reads[i]]);
		for (i = 2; i < op->nr_writes; i++)
			vsimt_latest_add(&latest, board[op->write + i]);
		vsimt_latest_add(&latest, board[op->carry]);
	}
	*memory = latest.memory > (floor | VSIMT_FROM_MEMORY);
	return max_t(u64, latest.other, latest.memory & ~VSIMT_FROM_MEMORY);
}

#endif
