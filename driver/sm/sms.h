/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The SMs of a device and the memory system behind them, as the scheduler
 * drives them. A window is vsimt_sms_begin(), vsimt_sms_run() on any number of
 * threads, then vsimt_sms_exchange(). Every other call comes between windows,
 * under the device's lock, when no message is in flight.
 */
#ifndef VSIMT_SM_SMS_H
#define VSIMT_SM_SMS_H

#include <linux/list.h>
#include <linux/types.h>

#include "core/cycles.h"
#include "uapi/vsimt_policy.h"

struct vsimt_kernel;
struct vsimt_log;
struct vsimt_policies;
struct vsimt_program;
struct vsimt_sms;
struct vsimt_vm;

/* What the blocks of one launch share. Constant while any of them exists. */
struct vsimt_launch {
	struct vsimt_program *program;
	const struct vsimt_kernel *kernel;
	const struct vsimt_vm *vm;
	struct vsimt_log *log;
	const struct vsimt_grid_view *view;	/* for warp policies */
	const void *params;			/* 16-byte aligned, zero-padded to 16 */
	u64 id;					/* %gridid */
	u32 params_size;
	u32 grid[3];
	u32 block[3];
	u32 warps;
	u32 shared;				/* static and dynamic bytes */
	u32 dynamic_shared;
	u32 local;				/* bytes for each thread */
	u32 max_call_depth;
};

/* Where a thread went wrong. */
struct vsimt_cta_fault {
	u32 code;				/* enum vsimt_fault_code */
	u32 flags;				/* VSIMT_FAULT_WRITE */
	u32 space;
	u32 pc;
	u32 thread;				/* linear index in the block */
	u64 address;
};

/*
 * The head of a block's state, which is vsimt_cta_size() bytes, cache-line
 * aligned. The bytes are zero or were left by a block of the same context.
 */
struct vsimt_cta {
	struct list_head link;			/* the scheduler's, once it has ended */
	const struct vsimt_launch *launch;
	u64 block;				/* linear index */
	u64 end;				/* the cycle at which it ended */
	struct vsimt_cta_fault fault;
	struct vsimt_counters counters;		/* complete when it ends or is detached */
};

/* @flags are VSIMT_DEVICE_*. @profile and @policies outlive the result. NULL without memory. */
struct vsimt_sms *vsimt_sms_create(const struct vsimt_profile *profile, u32 flags,
				   struct vsimt_policies *policies);
void vsimt_sms_destroy(struct vsimt_sms *sms);
bool vsimt_sms_have_avx2(void);

/* The longest window: no message is answered, and no block retired, sooner. */
u32 vsimt_sms_window(const struct vsimt_sms *sms);

size_t vsimt_cta_size(const struct vsimt_launch *launch);
void vsimt_cta_init(struct vsimt_cta *cta, const struct vsimt_launch *launch, u64 block);

/*
 * Run a new or a detached block on an SM from @start, which lies in the coming
 * window. The SM has its warp and block slots free.
 */
void vsimt_sms_attach(struct vsimt_sms *sms, u32 sm, struct vsimt_cta *cta, u64 start);
/* Take a block that has not ended off its SM, to be attached again or dropped. */
void vsimt_sms_detach(struct vsimt_sms *sms, u32 sm, struct vsimt_cta *cta);
/* The SM is empty, and @bytes of its L1 now serve as shared memory. */
void vsimt_sms_set_carveout(struct vsimt_sms *sms, u32 sm, u32 bytes);
/* A copy engine wrote @size bytes at @address. */
void vsimt_sms_note_copy(struct vsimt_sms *sms, const struct vsimt_vm *vm, u64 address, u64 size);
/* The warp policy was replaced, or its tick ran: ask it again about every resident warp. */
void vsimt_sms_policy_changed(struct vsimt_sms *sms, bool replaced);

/* The first cycle at which an SM has something to do, or VSIMT_NEVER. */
u64 vsimt_sms_next_cycle(const struct vsimt_sms *sms);
/* Prepare the window [start, end). True if it is worth waking other workers. */
bool vsimt_sms_begin(struct vsimt_sms *sms, u64 start, u64 end);
/* Claim SMs and run them to the window's end until none is left. May sleep. */
void vsimt_sms_run(struct vsimt_sms *sms);
/*
 * Apply the window's messages in (cycle, SM, sequence) order. Blocks that
 * ended or faulted have left their SMs, and join @ended in that order too.
 */
void vsimt_sms_exchange(struct vsimt_sms *sms, struct list_head *ended);

/* An SM's counters from cycle 0 to @now, the end of the last window or later. */
void vsimt_sms_counters(const struct vsimt_sms *sms, u32 sm, u64 now, struct vsimt_counters *out);
void vsimt_sms_census(const struct vsimt_sms *sms, u32 sm, struct vsimt_warp_census *out);

/* Record what @sm issues in [from, to). */
int vsimt_sms_watch(struct vsimt_sms *sms, u32 sm, u64 from, u64 to);
/* What the watched SM issued in the last window; good until the next begins. */
u32 vsimt_sms_issues(struct vsimt_sms *sms, const struct vsimt_trace_issue **issues);

#endif
