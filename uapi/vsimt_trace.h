/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The records that read() gives on a group's file descriptor. */
#ifndef _UAPI_VSIMT_TRACE_H
#define _UAPI_VSIMT_TRACE_H

#include <linux/types.h>

#include "vsimt_profile.h"

/* Why a block has not started, as X(NAME, "key", meaning). The list only grows at its end. */
#define VSIMT_WAIT_REASONS(X) \
	X(STREAM, "stream", "earlier work in its stream, or the NULL stream's rule") \
	X(QUEUE, "queue", "another grid is at the head of the queue") \
	X(THREADS, "threads", "no SM has enough free warps") \
	X(REGISTERS, "registers", "no SM has enough free registers") \
	X(SHARED, "shared", "no SM has enough contiguous shared memory") \
	X(BLOCKS, "block_slots", "no SM has a free block slot") \
	X(CARVEOUT, "carveout", "busy SMs have too small a carve-out") \
	X(GRIDS, "grid_slots", "the limit on resident grids") \
	X(CHANNEL, "channel", "a launch of another stream blocks its channel") \
	X(LOCAL, "local", "local memory must grow, or a child lacks memory for its blocks") \
	X(CONTEXT, "context", "its context holds none of its SMs") \
	X(POLICY, "policy", "a policy chose to idle") \
	X(DISPATCH, "dispatch", "the launch latency and the dispatcher's rate") \
	X(CLUSTER, "cluster", "SMs have room, but no GPC has enough for a cluster") \
	X(SIGNAL, "signal", "the launch before it has blocks that have not triggered") \
	X(ENGINE, "engine", "SMs have room, but not in the die or engine whose turn it is")

#define VSIMT_WAIT_ENUM(name, ...) VSIMT_WAIT_##name,

enum vsimt_wait_reason {
	VSIMT_WAIT_REASONS(VSIMT_WAIT_ENUM)
	VSIMT_WAIT_COUNT
};

/* Room for reasons in a record. */
#define VSIMT_WAIT_SLOTS	16

/**
 * enum vsimt_trace_type - what a record holds; skip the ones that you do not know
 * @VSIMT_TRACE_NAME: part of a launch's name, before its other records
 * @VSIMT_TRACE_CTA: a block ended or was preempted
 * @VSIMT_TRACE_COUNTERS: part of a launch's &struct vsimt_counters, before its OP;
 *                        a modelled one has none
 * @VSIMT_TRACE_WAITS: what a launch's last block waited for, before its OP
 * @VSIMT_TRACE_OP: an operation completed; its last record
 * @VSIMT_TRACE_ISSUES: instructions issued on the watched SM
 * @VSIMT_TRACE_SWITCH: a context switch began while the group had work
 * @VSIMT_TRACE_SUMS: the blocks of a modelled launch, before its OP
 * @VSIMT_TRACE_GRANT: a policy changed the SMs of a context or a launch
 * @VSIMT_TRACE_NOTE: a policy's own record
 * @VSIMT_TRACE_REQUEST: a request ended; stream is its client's handle, and seq its number
 * @VSIMT_TRACE_UNITS: before the OP of a launch that ran code: for each &enum vsimt_unit,
 *                     the cycles for which it kept those of all schedulers busy; then
 *                     those that &vsimt_model.kept counts
 * @VSIMT_TRACE_SYNC: the host has waited for work; seq is the last that it had submitted
 */
enum vsimt_trace_type {
	VSIMT_TRACE_NAME = 1,
	VSIMT_TRACE_CTA,
	VSIMT_TRACE_COUNTERS,
	VSIMT_TRACE_WAITS,
	VSIMT_TRACE_OP,
	VSIMT_TRACE_ISSUES,
	VSIMT_TRACE_SWITCH,
	VSIMT_TRACE_SUMS,
	VSIMT_TRACE_GRANT,
	VSIMT_TRACE_NOTE,
	VSIMT_TRACE_REQUEST,
	VSIMT_TRACE_UNITS,
	VSIMT_TRACE_SYNC,
};

/* The stay ended in preemption: a later record continues it. */
#define VSIMT_TRACE_CTA_PREEMPTED	(1 << 0)
/* The stay began with the return from a preemption. */
#define VSIMT_TRACE_CTA_RESUMED		(1 << 1)
/* The stay ended when its launch was killed: all the blocks will start anew. */
#define VSIMT_TRACE_CTA_KILLED		(1 << 2)

/**
 * struct vsimt_trace_cta - one stay of a block on an SM
 * @block: linear index, x fastest
 * @submit: when its launch was submitted, or released if that is later
 * @eligible: when its launch joined the execution queue
 * @start: when the stay began
 * @end: when it ended
 * @wait: cycles for each &enum vsimt_wait_reason; they sum to the block's
 *        first @start less @submit
 */
struct vsimt_trace_cta {
	__u64 block;
	__u64 submit;
	__u64 eligible;
	__u64 start;
	__u64 end;
	__u64 wait[VSIMT_WAIT_SLOTS];
};

/**
 * struct vsimt_trace_sums - what a launch's CTA records would add up to
 * @blocks: that started
 * @preemptions: stays that ended in one
 * @longest_wait: of a block, from its launch's submission to its start
 * @wait: cycles for each &enum vsimt_wait_reason
 */
struct vsimt_trace_sums {
	__u64 blocks;
	__u64 preemptions;
	__u64 longest_wait;
	__u64 wait[VSIMT_WAIT_SLOTS];
};

/* A policy or a trace had this modelled launch run block by block, which is slow. */
#define VSIMT_TRACE_OP_BY_BLOCK		(1 << 0)
/* The grid and the block are not those submitted, which did not suit the device. */
#define VSIMT_TRACE_OP_RESHAPED		(1 << 1)
/* They are those of the pieces; see &struct vsimt_occupancy. */
#define VSIMT_TRACE_OP_SPREAD		(1 << 2)
/* A copy's source, or its destination, is host memory. */
#define VSIMT_TRACE_OP_FROM_HOST	(1 << 3)
#define VSIMT_TRACE_OP_TO_HOST		(1 << 4)
/* The launch ran untimed. Its time and all but its instruction counts follow from a sample. */
#define VSIMT_TRACE_OP_MODELLED		(1 << 5)

/**
 * struct vsimt_trace_op - a completed operation
 * @tag: as submitted
 * @submit: when it was submitted, or released if that is later
 * @eligible: when it joined the execution queue or an engine's queue
 * @start: when its first block or byte started
 * @placed: launch: when its last block started; the tail follows
 * @end: when it completed
 * @deadline: launch: as submitted
 * @bytes: copy, fill: size
 * @warp_cycles: launch: resident warps, summed over time
 * @sm_cycles: launch: SMs that held a block of it, summed over time
 * @kind: &enum vsimt_op_kind
 * @status: &enum vsimt_fault_code; not zero if it was cut short
 * @priority: a launch's own, or else its stream's
 * @grid: launch: blocks
 * @block: launch: threads
 * @registers: launch: for each thread
 * @shared: launch: bytes for each block, static and dynamic
 * @blocks_per_sm: launch: occupancy
 * @limiters: launch: as in &struct vsimt_occupancy
 * @warps: launch: of a block
 * @alone: modelled launch: cycles from @start to @end with the whole device to itself
 */
struct vsimt_trace_op {
	__u64 tag;
	__u64 submit;
	__u64 eligible;
	__u64 start;
	__u64 placed;
	__u64 end;
	__u64 deadline;
	__u64 bytes;
	__u64 warp_cycles;
	__u64 sm_cycles;
	__u32 kind;
	__u32 status;
	__s32 priority;
	__u32 grid[3];
	__u32 block[3];
	__u32 registers;
	__u32 shared;
	__u32 blocks_per_sm;
	__u32 limiters;
	__u32 warps;
	__u64 alone;
};

/**
 * struct vsimt_trace_issue - one issued instruction
 * @cycle: when
 * @pc: its index in the program
 * @lanes: the active lanes
 * @block: the low bits of the block's linear index
 * @slot: the warp's place in the SM
 * @scheduler: which scheduler issued it
 * @unit: the class of unit that took it
 * @stall: what the scheduler last waited for, if it idled just before: the
 *         index of a stall counter in &struct vsimt_counters, or 0
 */
struct vsimt_trace_issue {
	__u64 cycle;
	__u32 pc;
	__u32 lanes;
	__u32 block;
	__u8 slot;
	__u8 scheduler;
	__u8 unit;
	__u8 stall;
};

/**
 * struct vsimt_trace_switch - SMs change hands after a preemption
 * @start: when they became unusable
 * @end: when they can take blocks again; a later record may prolong it
 * @sms: a bit for each
 */
struct vsimt_trace_switch {
	__u64 start;
	__u64 end;
	__u64 sms[VSIMT_MAX_SM_WORDS];
};

/**
 * enum vsimt_preemption - what becomes of a launch's blocks on SMs that it loses
 * @VSIMT_DRAIN: they run to their end
 * @VSIMT_SAVE: they leave, and go on later; the SMs pay for a switch
 * @VSIMT_KILL: the whole launch starts again, and its SMs pay the profile's
 *              kill_us; it drains instead unless VSIMT_LAUNCH_RERUN allows that
 */
enum vsimt_preemption {
	VSIMT_DRAIN,
	VSIMT_SAVE,
	VSIMT_KILL,
};

/**
 * struct vsimt_trace_grant - of a launch, or of a context if the record's seq is zero
 * @cycle: when
 * @displaced: a launch's blocks on other SMs, which are preempted as the record's flags say
 * @sms: that it may use from now on; none if it is held back
 */
struct vsimt_trace_grant {
	__u64 cycle;
	__u64 displaced;
	__u64 sms[VSIMT_MAX_SM_WORDS];
};

/**
 * struct vsimt_trace_note - from vsimt_note()
 * @cycle: when
 * @value: as given
 * @label: NUL-ended
 */
struct vsimt_trace_note {
	__u64 cycle;
	__u64 value;
	char label[VSIMT_NAME_SIZE];
};

/* The request ended within the time that its client counts. */
#define VSIMT_TRACE_REQUEST_COUNTED	(1 << 0)

/**
 * struct vsimt_trace_request - a client's request
 * @arrival: when it arrived
 * @turn: when the one before it let it begin
 * @end: when it ended
 * @deadline: or zero
 */
struct vsimt_trace_request {
	__u64 arrival;
	__u64 turn;
	__u64 end;
	__u64 deadline;
};

/**
 * struct vsimt_trace_sync - a wait of the host's
 * @begin: when it called
 * @end: when it went on
 */
struct vsimt_trace_sync {
	__u64 begin;
	__u64 end;
};

#define VSIMT_TRACE_PAYLOAD	168

/**
 * struct vsimt_trace_record - 192 bytes; all times are device cycles
 * @type: &enum vsimt_trace_type
 * @flags: VSIMT_TRACE_CTA_*, VSIMT_TRACE_OP_* or VSIMT_TRACE_REQUEST_*;
 *         GRANT: &enum vsimt_preemption; SYNC: one if it was for a single operation
 * @count: CTA: the block's warps; OP: the blocks of a cluster, or zero; NAME: bytes;
 *         COUNTERS, WAITS, UNITS: values; ISSUES: entries
 * @index: CTA, ISSUES: the SM; OP: the copy engine; NAME, COUNTERS, WAITS, UNITS: the
 *         place of the first byte or value in the whole
 * @pad: zero
 * @context: the context's number on its device
 * @stream: the stream's handle
 * @seq: the operation's sequence number in its context
 * @cta: for VSIMT_TRACE_CTA
 * @sums: for VSIMT_TRACE_SUMS
 * @op: for VSIMT_TRACE_OP
 * @text: for VSIMT_TRACE_NAME; not NUL-ended
 * @values: for VSIMT_TRACE_COUNTERS, VSIMT_TRACE_WAITS and VSIMT_TRACE_UNITS
 * @issues: for VSIMT_TRACE_ISSUES, whose @context, @stream and @seq are zero
 * @switched: for VSIMT_TRACE_SWITCH, likewise
 * @note: for VSIMT_TRACE_NOTE, likewise
 * @grant: for VSIMT_TRACE_GRANT
 * @request: for VSIMT_TRACE_REQUEST
 * @sync: for VSIMT_TRACE_SYNC
 */
struct vsimt_trace_record {
	__u8 type;
	__u8 flags;
	__u16 count;
	__u16 index;
	__u16 pad;
	__u32 context;
	__u32 stream;
	__u64 seq;
	union {
		struct vsimt_trace_cta cta;
		struct vsimt_trace_sums sums;
		struct vsimt_trace_op op;
		char text[VSIMT_TRACE_PAYLOAD];
		__u64 values[VSIMT_TRACE_PAYLOAD / 8];
		struct vsimt_trace_issue issues[VSIMT_TRACE_PAYLOAD / 24];
		struct vsimt_trace_switch switched;
		struct vsimt_trace_note note;
		struct vsimt_trace_grant grant;
		struct vsimt_trace_request request;
		struct vsimt_trace_sync sync;
	};
};

#endif /* _UAPI_VSIMT_TRACE_H */
