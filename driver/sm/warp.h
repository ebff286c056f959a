/* SPDX-License-Identifier: GPL-2.0-only */
/**
 * DOC: Issue lists
 *
 * A warp's instructions run ahead of their timing. They run in one go, while its
 * registers are in the host's cache, and leave a short issue list, from which its
 * scheduler later issues them one by one. The run stops at any instruction that
 * could tell: that one runs when it issues. These are reads of the clock, loads of
 * global memory that the kernel may write, and accesses to shared memory that could
 * race with another warp's before the next barrier. A regular global store leaves its
 * data at the far end of the list until it issues. If a whole block comes to
 * __syncthreads(), it goes on through it.
 */
#ifndef VSIMT_SM_WARP_H
#define VSIMT_SM_WARP_H

#include <linux/build_bug.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "isa/opcode.h"
#include "mem/coalesce.h"
#include "sm/sms.h"

/* A cycle that is not known yet, or never comes. */
#define VSIMT_UNKNOWN BIT_ULL(60)

/* What a warp can wait for. */
enum vsimt_reason {
	VSIMT_FOR_DEPENDENCY,
	VSIMT_FOR_MEMORY,
	VSIMT_FOR_BARRIER,
	VSIMT_FOR_UNIT,
	VSIMT_FOR_POLICY,
	VSIMT_FOR_CLOCK,
	VSIMT_FOR_TENSOR,
	VSIMT_REASONS
};

#define VSIMT_REASON_BITS	3

/* A stamp is a cycle with the reason for waiting until then, so the latest of several has both. */
static __always_inline u64 vsimt_stamp(u64 cycle, enum vsimt_reason reason)
{
	return cycle << VSIMT_REASON_BITS | reason;
}

static __always_inline u64 vsimt_stamp_cycle(u64 stamp)
{
	return stamp >> VSIMT_REASON_BITS;
}

static __always_inline enum vsimt_reason vsimt_stamp_reason(u64 stamp)
{
	return stamp & (BIT(VSIMT_REASON_BITS) - 1);
}

/**
 * union vsimt_entry - a word of an issue list
 * @code: an instruction's offset in bytes, plus its kind: an &enum vsimt_event,
 *	none if it concerns its own scheduler only; VSIMT_SYNC; or VSIMT_PENDING
 * @lanes: its active lanes
 * @passes: after an access of any other kind: its lines, or passes over the banks
 * @conflicts: the passes that were due to conflicts
 * @line: after that, where vsimt_event_has_lines(): each line
 * @pieces: after a store that is set aside: how many follow
 * @data: the entries from the instruction to its data
 * @address: of each piece
 * @bytes: its size
 */
union vsimt_entry {
	struct {
		u32 code;
		u32 lanes;
	};
	struct {
		u32 passes;
		u32 conflicts;
	};
	struct vsimt_line line;
	struct {
		u32 pieces;
		u32 data;
	};
	struct {
		u64 address : 48;
		u64 bytes : 16;
	};
};

#define VSIMT_KIND_MASK		(sizeof(struct vsimt_decoded) - 1)
/* The kind of an instruction that has not run yet. It ends the issue list. */
#define VSIMT_PENDING		VSIMT_KIND_MASK
/* The kind of an arrival at __syncthreads(), which has no details. */
#define VSIMT_SYNC		(VSIMT_PENDING - 1)
/* Entries that an issue list may take, once its last instruction has started. */
#define VSIMT_ISSUE_LIST_SLACK	(VSIMT_ASIDE_BYTES / sizeof(union vsimt_entry) + 6)

struct vsimt_scheduler;
struct vsimt_sm_block;

/**
 * struct vsimt_warp - a warp; what is used together shares a host cache line
 * @state: what its program sees, at the end of the issue list
 * @view: what policies see, kept only for one that looks
 * @sleep: the details of the event that ends the issue list, if it is a sleep or a watch
 * @fault: the same for a fault
 * @scheduler: where it is, or NULL if it has exited, is detached or is untimed
 * @block: its block
 * @code: its kernel's instructions
 * @cursor: the one in @list that issues next
 * @not_before: unless it is due, the stamp before which that may not, whatever its operands
 * @issued: the instructions of this stay
 * @lanes: their active lanes
 * @slot: its place in @scheduler
 * @index: its number in @block
 * @list: instructions that have run; it lies after @board
 * @regs: those of @state, to prefetch
 * @stored: how many those are
 * @pending: the entry that ends @list, or U16_MAX if the warp will not run on alone from there
 * @length: entries of @list before the data of its stores
 * @issued_data: those before the data of the ones that have issued
 * @key: the policy's key
 * @age: its place in the order in which warps came to the SM
 * @l1_hits: sectors of this stay that it found in L1
 * @l1_misses: those that it did not
 * @arrival: the details of a barrier that ends the issue list
 * @has_groups: @groups is set up for this stay
 * @groups: see vsimt_warp_groups()
 * @board: for each register and predicate, the stamp at which it can be read
 */
struct vsimt_warp {
	struct vsimt_warp_state state;
	struct vsimt_warp_view view;
	union {
		u64 sleep;
		struct vsimt_lane_fault fault;
	};
	u64 groups[VSIMT_GROUP_COUNT][VSIMT_GROUP_SLOTS];
	struct vsimt_arrival arrival;

	u64 key __aligned(64);
	u64 age;
	u64 l1_hits;
	u64 l1_misses;
	union vsimt_entry *list;
	const struct vsimt_row *regs;
	u16 stored;
	u16 pending;
	u16 length;
	u16 issued_data;
	bool has_groups;

	struct vsimt_scheduler *scheduler __aligned(64);
	struct vsimt_sm_block *block;
	const struct vsimt_decoded *code;
	const union vsimt_entry *cursor;
	u64 not_before;
	u64 issued;
	u64 lanes;
	u32 slot;
	u32 index;
	u64 board[];
};

/* The last L1 request or transfer up to each group of a warp's copies, from the open one back. */
static inline u64 *vsimt_warp_groups(struct vsimt_warp *warp, enum vsimt_copy_group kind)
{
	if (!warp->has_groups)
		memset(warp->groups, 0, sizeof(warp->groups));
	warp->has_groups = true;
	return warp->groups[kind];
}

/* Each run of a warp has to fetch its registers, so one that loops gets few and long runs. */
static inline u32 vsimt_issue_list_length(const struct vsimt_kernel *kernel)
{
	u32 entries = (kernel->loops ? 320 : clamp(4 * kernel->nr_ops, 64U, 256U)) +
		      VSIMT_ISSUE_LIST_SLACK;

	/* The data of stores then lies in whole lines of the host. */
	return round_up(kernel->nr_slots + entries, 8) - kernel->nr_slots;
}

static __always_inline u32 vsimt_entry_kind(const union vsimt_entry *entry)
{
	return entry->code & VSIMT_KIND_MASK;
}

static __always_inline const struct vsimt_decoded *vsimt_entry_op(const struct vsimt_warp *warp,
								  const union vsimt_entry *entry)
{
	BUILD_BUG_ON_NOT_POWER_OF_2(sizeof(struct vsimt_decoded));
	return (const void *)warp->code + (entry->code & ~VSIMT_KIND_MASK);
}

/* Enter the instruction that @warp would run next. */
static __always_inline void vsimt_entry_fill(union vsimt_entry *entry,
					     const struct vsimt_warp *warp, u32 kind)
{
	entry->code = (const void *)warp->state.op - (const void *)warp->state.code + kind;
	entry->lanes = warp->state.active;
}

static inline bool vsimt_only_reads(const struct vsimt_decoded *op)
{
	return op->insn.op == VSIMT_OPC_LD || op->insn.op == VSIMT_OPC_COPY ||
	       op->insn.op == VSIMT_OPC_TEX;
}

static inline bool vsimt_event_has_lines(enum vsimt_event event)
{
	return BIT(event) & (BIT(VSIMT_EVENT_GLOBAL) | BIT(VSIMT_EVENT_STORE) |
			     BIT(VSIMT_EVENT_LOCAL) | BIT(VSIMT_EVENT_ORDERED));
}

/* An event has ended a warp's run. Keep its details, and return the kind of its entry. */
static __always_inline u32 vsimt_warp_keep_event(struct vsimt_warp *warp,
						 const struct vsimt_step *step,
						 enum vsimt_event event)
{
	if (event == VSIMT_EVENT_BARRIER && vsimt_arrival_is_sync(&step->arrival))
		return VSIMT_SYNC;
	if (event == VSIMT_EVENT_BARRIER)
		warp->arrival = step->arrival;
	else if (event == VSIMT_EVENT_SLEEP)
		warp->sleep = step->wake;
	else if (event == VSIMT_EVENT_FAULT)
		warp->fault = step->fault;
	return event;
}

/* Note when the results of @op can be read. */
static __always_inline void vsimt_board_write(struct vsimt_warp *warp,
					      const struct vsimt_decoded *op, u64 stamp)
{
	warp->board[op->write] = stamp;
	warp->board[op->also] = stamp;
	if (unlikely(op->traits & VSIMT_TRAIT_MANY_WRITES))
		for (u32 i = 1; i < op->nr_writes; i++)
			warp->board[op->write + i] = stamp;
	warp->board[0] = 0;
}

/* When the sources of @op, which are more than it can list, can be read. */
static inline u64 vsimt_board_sources(const struct vsimt_warp *warp, const struct vsimt_decoded *op)
{
	const u64 *registers = warp->board + warp->state.cta->grid->kernel->nr_preds;
	const u16 firsts[] = { op->insn.a, op->insn.b, op->insn.c, op->insn.e };
	u64 ready = warp->board[op->insn.guard & ~VSIMT_PRED_NOT];

	for (u32 n = 0; n < ARRAY_SIZE(firsts); n++)
		for (u32 i = 0; i < op->nr_reads[n]; i++)
			ready = max(ready, registers[firsts[n] + i]);
	return ready;
}

/* When @op can issue, from @not_before on. */
static __always_inline u64 vsimt_board_ready(const struct vsimt_warp *warp,
					     const struct vsimt_decoded *op, u64 not_before)
{
	const u64 *board = warp->board;
	u64 low = max(board[op->waits[0]], board[op->waits[1]]);
	u64 high = max(board[op->waits[2]], board[op->waits[3]]);

	/* Warps are at different instructions, so a branch on their number is seldom predicted. */
	not_before = max3(not_before, board[op->waits[4]], board[op->waits[5]]);
	if (unlikely(op->waits[6])) {
		not_before = max3(not_before, board[op->waits[6]], board[op->waits[7]]);
		not_before = max(not_before, board[op->also]);
		if (op->traits & VSIMT_TRAIT_MANY_READS)
			not_before = max(not_before, vsimt_board_sources(warp, op));
		for (u32 i = 0; i < op->nr_writes; i++)
			not_before = max(not_before, board[op->write + i]);
	}
	low = max(low, not_before);
	/* Or the compiler makes one chain of all four. */
	OPTIMIZER_HIDE_VAR(high);
	return max(low, high);
}

#endif
