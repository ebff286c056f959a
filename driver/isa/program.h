/* SPDX-License-Identifier: GPL-2.0-only */
/* Verified and decoded programs. Nothing in one changes after its creation. */
#ifndef VSIMT_ISA_PROGRAM_H
#define VSIMT_ISA_PROGRAM_H

#include <linux/bits.h>
#include <linux/kref.h>
#include <linux/types.h>

#include "uapi/vsimt_isa.h"
#include "uapi/vsimt_profile.h"

/* One register of a warp, or one constant repeated for each lane. */
struct vsimt_row {
	u32 lane[VSIMT_WARP_SIZE];
};

#define VSIMT_ROW_BYTES		((int)sizeof(struct vsimt_row))
#define VSIMT_OP_MAX_WAITS	8
/* Scoreboard slots that follow the registers, in a kernel that has groups of wgmma. */
#define VSIMT_GROUP_SLOTS	9

/* The integer multiplier is a unit of its own on some GPUs. Users see it as VSIMT_UNIT_INT. */
#define VSIMT_UNIT_MUL		VSIMT_UNIT_COUNT
#define VSIMT_UNITS		(VSIMT_UNIT_COUNT + 1)

/* Which operands have 64 bits, whether it has too many slots to list, and whether it negates. */
#define VSIMT_TRAIT_WIDE_D	BIT(0)
#define VSIMT_TRAIT_WIDE_A	BIT(1)
#define VSIMT_TRAIT_WIDE_B	BIT(2)
#define VSIMT_TRAIT_WIDE_C	BIT(3)
#define VSIMT_TRAIT_MANY_READS	BIT(5)
#define VSIMT_TRAIT_MANY_WRITES	BIT(6)
#define VSIMT_TRAIT_NEGATE	BIT(7)

/**
 * struct vsimt_decoded - a decoded instruction
 * @form: the case of vsimt_stretch() that runs it
 * @unit: the one that it waits for and keeps busy, below VSIMT_UNITS
 * @traits: VSIMT_TRAIT_*
 * @cost: its times, for vsimt_cost_cycles()
 * @nr_writes: consecutive slots written from @write on, 0 to 128
 * @hazards: VSIMT_HAZARD_*
 * @write: first scoreboard slot written, or 0
 * @also: the slot of a second destination, or else the last one written
 * @d: the destination's register
 * @waits: slots read, guard included, and then those written, as far as they fit; then 0
 * @a: where the first source is, for vsimt_source()
 * @b: the same for the second
 * @c: the same for the third
 * @e: the same for the fourth
 * @target: a branch target or a parameter offset, checked; otherwise 0
 * @nr_reads: with VSIMT_TRAIT_MANY_READS, the registers of each source instead
 * @insn: the instruction as it was loaded
 *
 * A scoreboard slot is a number below &vsimt_kernel.nr_slots that stands for
 * one register or predicate. Slot 0 stands for none.
 */
struct vsimt_decoded {
	u8 form;
	u8 unit;
	u8 traits;
	u8 cost;
	u8 nr_writes;
	u8 hazards;
	u16 write;
	u16 also;
	u16 d;
	u16 waits[VSIMT_OP_MAX_WAITS];
	s32 a, b, c, e;
	union {
		u32 target;
		u8 nr_reads[4];
	};
	struct vsimt_insn insn;
} __aligned(64);

/**
 * struct vsimt_kernel - a kernel of a program
 * @name: its name, which may hold any bytes
 * @ops: its code
 * @consts: the end of the program's constant rows
 * @first_op: index in the program of @ops
 * @nr_ops: length of @ops
 * @entry: index of the first instruction to run
 * @nr_preds: predicates that its code names, at least 1
 * @nr_slots: size of a warp's scoreboard
 * @regs_stored: 32-bit registers of a thread
 * @regs_charged: registers that a thread is charged for occupancy
 * @shared_bytes: static shared memory of a block
 * @system_shared: what follows its dynamic part, out of the profile's reserve
 * @local_bytes: the least local memory that a thread needs
 * @param_bytes: size of its arguments
 * @max_threads: largest block, 1 to VSIMT_ISA_MAX_THREADS
 * @child_id: the number by which requests name it, or 0
 * @requests: whether it makes any
 * @loops: whether it has a backward branch
 */
struct vsimt_kernel {
	const char *name;
	const struct vsimt_decoded *ops;
	const struct vsimt_row *consts;
	u32 first_op;
	u32 nr_ops;
	u32 entry;
	u32 nr_preds;
	u32 nr_slots;
	u32 regs_stored;
	u32 regs_charged;
	u32 shared_bytes;
	u32 system_shared;
	u32 local_bytes;
	u32 param_bytes;
	u32 max_threads;
	u32 child_id;
	bool requests;
	bool loops;
};

/**
 * struct vsimt_program - a set of kernels
 * @ref: references to it and to any of its kernels
 * @bytes: memory that it holds
 * @ops: the code of all kernels
 * @consts: constant rows
 * @names: the kernels' names
 * @logs: whether any kernel writes to the log
 * @nr_kernels: length of @kernels
 * @kernels: the kernels, in the order of the blob's table
 */
struct vsimt_program {
	struct kref ref;
	size_t bytes;
	struct vsimt_decoded *ops;
	struct vsimt_row *consts;
	char *names;
	bool logs;
	u32 nr_kernels;
	struct vsimt_kernel kernels[];
};

struct vsimt_program *vsimt_program_create(const struct vsimt_profile *profile, const void *blob,
					   size_t size, char *why, size_t why_size);
void vsimt_program_put(struct vsimt_program *program);
const struct vsimt_kernel *vsimt_program_kernel(const struct vsimt_program *program, u32 index);

#endif /* VSIMT_ISA_PROGRAM_H */
