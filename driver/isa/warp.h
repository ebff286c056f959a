/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a program can see of a warp, its block and its grid, and what running
 * one instruction reports. Nothing declared here needs the FPU.
 */
#ifndef VSIMT_ISA_WARP_H
#define VSIMT_ISA_WARP_H

#include <linux/math.h>
#include <linux/types.h>

#include "isa/product.h"
#include "isa/program.h"
#include "mem/span.h"

struct vsimt_log;
struct vsimt_mbarrier_times;
struct vsimt_stores;
struct vsimt_vm;

/**
 * struct vsimt_grid_state - a launch
 * @kernel: what it runs
 * @vm: its context's address map
 * @params: &vsimt_kernel.param_bytes of arguments
 * @id: the value of the gridid register
 * @nctaid: blocks in each dimension
 * @ntid: threads of a block in each dimension, none 0
 * @cluster: blocks of a cluster in each dimension, 1 without clusters
 * @cluster_blocks: blocks of a cluster, 0 without clusters
 * @shared_bytes: shared memory of a block: static, dynamic and the system's
 * @local_bytes: local memory of a thread
 * @envreg: the values of envreg1 and envreg2
 * @nsmid: SMs of the device
 * @nwarpid: warp slots of an SM
 * @clock_mhz: the device's clock, not 0
 */
struct vsimt_grid_state {
	const struct vsimt_kernel *kernel;
	const struct vsimt_vm *vm;
	const void *params;
	u64 id;
	u32 nctaid[3];
	u32 ntid[3];
	u32 cluster[3];
	u32 cluster_blocks;
	u32 shared_bytes;
	u32 local_bytes;
	u32 envreg[2];
	u32 nsmid;
	u32 nwarpid;
	u32 clock_mhz;
};

/**
 * struct vsimt_cta_state - a block
 * @grid: its launch
 * @shared: &vsimt_grid_state.shared_bytes of memory
 * @ctaid: its index in each dimension
 * @smid: the SM that holds it
 * @peers: in a cluster, its blocks by rank, or NULL for those that have ended.
 *	Only the front phase may follow them.
 * @times: when the changes to its mbarriers show, or NULL for at once
 */
struct vsimt_cta_state {
	const struct vsimt_grid_state *grid;
	void *shared;
	u32 ctaid[3];
	u32 smid;
	struct vsimt_cta_state **peers;
	struct vsimt_mbarrier_times *times;
};

/* A block's number in its cluster, where x counts fastest. */
static inline u32 vsimt_cluster_rank(const struct vsimt_cta_state *cta)
{
	const u32 *size = cta->grid->cluster, *id = cta->ctaid;

	return id[0] % size[0] + size[0] * (id[1] % size[1] + size[1] * (id[2] % size[2]));
}

/* Lanes that will resume at one instruction. */
struct vsimt_path {
	u32 pc;
	u32 lanes;
};

/**
 * struct vsimt_warp_state - a warp
 * @op: the next instruction; once the warp has finished, some valid one
 * @join: where the nearest parked path ahead of @op resumes, or NULL
 * @consts: &vsimt_kernel.consts
 * @regs: its registers, followed by its local memory
 * @origins: those two, for vsimt_source()
 * @cta: its block
 * @code: its kernel's code
 * @active: lanes that will run @op
 * @live: lanes that have not exited; any not active, parked or syncing are in a barrier
 * @nr_paths: entries in @paths
 * @patience: looping left to the active lanes before parked ones get a turn
 * @warpid: the value of the warpid register; the SM sets it
 * @first_thread: index in its block of lane 0's thread
 * @yielded: lanes that have had their turn
 * @loopers: how many lanes were looping when @patience last ran out; 0 once any yielded
 * @syncing: lanes blocked in a warp-wide instruction
 * @pending_lanes: lanes of @pending
 * @pending: the instruction that the front phase must finish
 * @polls_until: when a loop that polls an mbarrier gives way to sleep; 0 outside one
 * @idled: the cycle in which its last idle instruction ends
 * @preempted: when it was last preempted, if after that; else 0
 * @pred: a lane mask for each predicate
 * @paths: parked lanes that can run, highest pc first
 * @blocked_pc: the instruction in which each blocked lane is
 */
struct vsimt_warp_state {
	const struct vsimt_decoded *op;
	const struct vsimt_decoded *join;
	union {
		struct {
			const struct vsimt_row *consts;
			struct vsimt_row *regs;
		};
		const void *origins[2];
	};
	const struct vsimt_cta_state *cta;
	const struct vsimt_decoded *code;
	u32 active;
	u32 live;
	u32 nr_paths;
	s32 patience;
	u32 warpid;
	u32 first_thread;
	u32 yielded;
	u32 loopers;
	u32 syncing;
	u32 pending_lanes;
	const struct vsimt_decoded *pending;
	u64 polls_until;
	u64 idled;
	u64 preempted;
	u32 pred[VSIMT_ISA_MAX_PREDS];
	struct vsimt_path paths[VSIMT_WARP_SIZE];
	u32 blocked_pc[VSIMT_WARP_SIZE];
};

/**
 * enum vsimt_event - what the SM must do about an instruction that has run
 * @VSIMT_EVENT_NONE: nothing. Parameter loads, and memory instructions whose
 *	guard is false in every lane, report this too.
 * @VSIMT_EVENT_SHARED: time a finished access to shared memory
 * @VSIMT_EVENT_GLOBAL: time a finished access to global memory
 * @VSIMT_EVENT_STORE: make and time a store to global memory, whose spans have their data one
 *	after the other at &vsimt_aside.data. Each is whole sectors, or at most two elements.
 * @VSIMT_EVENT_CONST: time a finished load of constant memory
 * @VSIMT_EVENT_LOCAL: time a finished access to local memory. Its spans are
 *	offsets into the warp's local memory, where lanes interleave by words.
 * @VSIMT_EVENT_ORDERED: time a global atomic or ordered access, and hold the
 *	warp until the front phase has called vsimt_warp_apply()
 * @VSIMT_EVENT_FENCE: time a fence, whose scope is the instruction's mode
 * @VSIMT_EVENT_BARRIER: every live lane has reached a barrier. An exit can
 *	report this too.
 * @VSIMT_EVENT_SLEEP: hold the warp until &vsimt_step.wake
 * @VSIMT_EVENT_LOG: hold the warp until the front phase has called
 *	vsimt_warp_log(), or has answered its request
 * @VSIMT_EVENT_TRIGGER: the block has triggered
 * @VSIMT_EVENT_DEPEND: hold the warp until its launch's predecessors have completed
 * @VSIMT_EVENT_REMOTE: an access names the shared memory of a block of the
 *	cluster. Hold the warp until the front phase has called vsimt_warp_reach().
 * @VSIMT_EVENT_CLUSTER_ARRIVE: every live lane has arrived at the cluster's barrier
 * @VSIMT_EVENT_CLUSTER_WAIT: every live lane waits for that barrier
 * @VSIMT_EVENT_TENSOR: time a finished matrix product, or a commit of or wait for some
 * @VSIMT_EVENT_GROUP: commit a group of copies, or hold the warp for some
 * @VSIMT_EVENT_TRANSFER: have the front phase carry out &vsimt_step.transfer
 * @VSIMT_EVENT_MBARRIER: mbarriers of the block have changed
 * @VSIMT_EVENT_PASS: an mtest has passed; hold the warp until &vsimt_step.wake
 * @VSIMT_EVENT_WATCH: it has not. Hold the warp until &vsimt_step.wake, which is U64_MAX
 *	for ever, or until vsimt_warp_retest() lets it go.
 * @VSIMT_EVENT_EXIT: the last lane has exited
 * @VSIMT_EVENT_FAULT: the warp must not run again
 */
enum vsimt_event {
	VSIMT_EVENT_NONE,
	VSIMT_EVENT_SHARED,
	VSIMT_EVENT_GLOBAL,
	VSIMT_EVENT_STORE,
	VSIMT_EVENT_CONST,
	VSIMT_EVENT_LOCAL,
	VSIMT_EVENT_ORDERED,
	VSIMT_EVENT_FENCE,
	VSIMT_EVENT_BARRIER,
	VSIMT_EVENT_SLEEP,
	VSIMT_EVENT_LOG,
	VSIMT_EVENT_TRIGGER,
	VSIMT_EVENT_DEPEND,
	VSIMT_EVENT_REMOTE,
	VSIMT_EVENT_CLUSTER_ARRIVE,
	VSIMT_EVENT_CLUSTER_WAIT,
	VSIMT_EVENT_TENSOR,
	VSIMT_EVENT_GROUP,
	VSIMT_EVENT_TRANSFER,
	VSIMT_EVENT_MBARRIER,
	VSIMT_EVENT_PASS,
	VSIMT_EVENT_WATCH,
	VSIMT_EVENT_EXIT,
	VSIMT_EVENT_FAULT,
};

/* After the barriers that a program names, each group of four warps has one. */
#define VSIMT_GROUP_WARPS	4
#define VSIMT_BARRIER_IDS	(VSIMT_ISA_BARRIERS + VSIMT_WARP_SIZE / VSIMT_GROUP_WARPS)

/**
 * struct vsimt_arrival - a warp's arrival at a barrier
 * @id: the barrier, below VSIMT_BARRIER_IDS
 * @warps: warps that it waits for, or 0 for all that have not exited
 * @threads: in a reduction, threads that arrive
 * @votes: those of them whose predicate is true
 * @waits: false for bar.arrive
 * @reduces: call vsimt_warp_reduce() before the warp runs again
 */
struct vsimt_arrival {
	u8 id;
	u8 warps;
	u8 threads;
	u8 votes;
	bool waits;
	bool reduces;
} __aligned(8);

/* An arrival at __syncthreads(). */
#define VSIMT_SYNC_ARRIVAL	((struct vsimt_arrival){ .waits = true })

/**
 * struct vsimt_lane_fault - why a warp stopped
 * @code: VSIMT_FAULT_*
 * @flags: VSIMT_FAULT_WRITE or 0
 * @space: for a bad address, its VSIMT_F_SPACE
 * @pc: index of the instruction in its program
 * @thread: index in its block of the lowest thread at fault
 * @address: the bad address, branch target or barrier number, or 0
 */
struct vsimt_lane_fault {
	u16 code;
	u16 flags;
	u32 space;
	u32 pc;
	u32 thread;
	u64 address;
};

/**
 * struct vsimt_bulk_copy - a bulk copy, or an mbar that takes effect later
 * @op: the instruction
 * @other: a global address, a tensor map, or the source of a copy to another block
 * @shared: the address in shared memory
 * @mbarrier: the one that hears of its end
 * @ranks: for a multicast, a bit for each block that receives it
 * @words: coordinates; or data, with the size last; or an mbar's arrivals and bytes
 * @combine: &enum vsimt_atomic, unchecked, and above that the offsets of im2col
 * @lane: the lane that started it
 */
struct vsimt_bulk_copy {
	const struct vsimt_decoded *op;
	u64 other;
	u32 shared;
	u32 mbarrier;
	u32 ranks;
	u32 words[5];
	u32 combine;
	u32 lane;
};

/* The most that one store sets aside. */
#define VSIMT_ASIDE_BYTES	(16 * VSIMT_WARP_SIZE)

/**
 * struct vsimt_aside - stores that have run before their time, and so have not been made
 * @data: the latest's. The caller leaves room for another below it.
 * @low: on the host, the first byte that any is for
 * @high: the byte after the last; NULL if there is none
 */
struct vsimt_aside {
	u8 *data;
	const u8 *low;
	const u8 *high;
};

/**
 * struct vsimt_step - the details of an event; one for each worker or SM is enough
 * @nr_spans: entries in @spans, at least 1, for the six memory events
 * @one_pass: set by the caller to the bytes of all banks. A plain shared access of one pass
 *	over them needs no timing, and may report no event. With VSIMT_UNTIMED, so may any.
 * @effort: rises by about the nanoseconds that each slow instruction takes on
 *	the host, so that the caller, who resets it, can bound an FPU section
 * @hazards: set by the caller. An instruction with any of them only starts a stretch.
 * @early: set by the caller: even a stretch's first instruction runs before its time
 * @stores: set by the caller. Plain global accesses go through it, unless it is NULL.
 * @aside: with @stores, where regular stores go instead
 * @sum_bits: set by the caller: the profile's tensor_sum_bits
 * @sum_words: set by the caller: the profile's tensor_sum_words
 * @breathe: set by the caller, or NULL. A long instruction calls it as @effort rises.
 * @wake: a cycle, not before the present one
 * @arrival: for VSIMT_EVENT_BARRIER
 * @fault: for VSIMT_EVENT_FAULT
 * @transfer: for VSIMT_EVENT_TRANSFER
 * @spans: the bytes touched, in lane order. They may repeat or overlap. A
 *	uniform or contiguous access is one span, and a scattered one has up to
 *	one for each lane. None is empty or longer than 512 bytes. Of ldm
 *	and stm, each line is a span.
 * @product: room for a matrix product to be worked out
 */
struct vsimt_step {
	u32 nr_spans;
	u32 one_pass;
	u32 effort;
	u8 hazards;
	u8 sum_bits;
	u8 sum_words;
	bool early;
	struct vsimt_stores *stores;
	struct vsimt_aside aside;
	void (*breathe)(struct vsimt_step *step);
	union {
		u64 wake;
		struct vsimt_arrival arrival;
		struct vsimt_lane_fault fault;
		struct vsimt_bulk_copy transfer;
	};
	struct vsimt_span spans[VSIMT_MAX_SPANS];
	struct vsimt_product product;
};

static inline bool vsimt_arrival_is_sync(const struct vsimt_arrival *arrival)
{
	return !(arrival->id | arrival->warps | arrival->reduces) && arrival->waits;
}

/* Any span may be a miss in the host's caches. */
#define VSIMT_SPAN_EFFORT	80
#define VSIMT_UNTIMED		U32_MAX

/* Rows after the registers, so that even a mispredicted form stays inside. */
#define VSIMT_SPARE_ROWS	4

/* The size of the memory that vsimt_warp_init() needs, a multiple of 128. */
static inline size_t vsimt_warp_bytes(const struct vsimt_kernel *kernel, u32 local_bytes)
{
	size_t rows = kernel->regs_stored + VSIMT_SPARE_ROWS + DIV_ROUND_UP(local_bytes, 4);

	return rows * VSIMT_ROW_BYTES;
}

void vsimt_warp_init(struct vsimt_warp_state *warp, const struct vsimt_cta_state *cta,
		     u32 index, void *memory);
bool vsimt_warp_apply(struct vsimt_warp_state *warp, struct vsimt_lane_fault *fault);
bool vsimt_warp_reach(struct vsimt_warp_state *warp, struct vsimt_step *out);
u64 vsimt_warp_retest(struct vsimt_warp_state *warp, u64 now, u64 deadline);
void vsimt_warp_log(const struct vsimt_warp_state *warp, struct vsimt_log *log);
void vsimt_warp_reduce(struct vsimt_warp_state *warp, u32 threads, u32 votes);

#endif /* VSIMT_ISA_WARP_H */
