/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* Scheduling policies: the one header for built-in, module and BPF ones. */
#ifndef _UAPI_VSIMT_POLICY_H
#define _UAPI_VSIMT_POLICY_H

#include <linux/types.h>

#define VSIMT_POLICY_PARAMS	8
#define VSIMT_POLICY_STATE_SIZE	4096

/**
 * struct vsimt_scratch - a policy's own words in a view; zero at first
 * @word: anything
 */
struct vsimt_scratch {
	__u64 word[4];
};

/* A compiled BPF policy finds each field by name, so views can grow. */
#ifdef __bpf__
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
#endif

#include "vsimt.h"

/* Scratch space, and which activation of a policy last used it. */
struct vsimt_scratch_slot {
	__u64 activation;
	struct vsimt_scratch scratch;
};

/**
 * struct vsimt_env - the first argument of every callback
 * @now: the clock; in a warp policy's pick(), read the scheduler's instead
 * @profile: the device
 * @param: the values of the policy's parameters, in the order declared
 * @count: options in this call: contexts, grids, SMs or copies; otherwise zero
 * @expired: schedule() on the live clock: others have waited long in host
 *           time, so a policy that slices time must end the slice now
 * @clients: steer(): those that are sending requests; otherwise zero
 */
struct vsimt_env {
	__u64 now;
	const struct vsimt_profile *profile;
	__u64 param[VSIMT_POLICY_PARAMS];
	__u32 count;
	__u32 expired;
	__u32 clients;
};

/**
 * struct vsimt_context_view - a client of the device
 * @id: its number; later contexts have higher ones
 * @priority: lower wins
 * @weight: its share, from 1
 * @held_sms: how many SMs it holds now
 * @hint: from the application
 * @deadline: the earliest of its queued grids', or zero
 * @since: when it began to hold SMs, if it holds any, or else to wait
 * @run_cycles: time for which it has had a block on an SM
 * @partition: the SMs that it may use
 * @held: the SMs that it holds now
 */
struct vsimt_context_view {
	__u32 id;
	__s32 priority;
	__u32 weight;
	__u32 held_sms;
	__u64 hint;
	__u64 deadline;
	__u64 since;
	__u64 run_cycles;
	__u64 partition[VSIMT_MAX_SM_WORDS];
	__u64 held[VSIMT_MAX_SM_WORDS];
	/* private: */
	__u64 grant[VSIMT_MAX_SM_WORDS];
	struct vsimt_scratch_slot slot[VSIMT_LEVEL_COUNT];
};

/**
 * struct vsimt_client_view - a sender of requests, and the oldest that it has outstanding
 * @context: its owner
 * @handle: its number there
 * @priority: of the stream in which it was started; lower wins
 * @backlog: requests that have arrived and not ended
 * @ended: requests that have ended
 * @arrival: of the request
 * @deadline: of the request, or zero
 * @turn: when the one before it let it begin
 * @kernels_left: its graph's launch nodes that have not ended once
 * @cycles_left: the sum of their &struct vsimt_kernel_view cycles
 * @cycles: that sum for the whole request
 * @least_service: the shortest time that any took from its turn to its end, or zero
 */
struct vsimt_client_view {
	const struct vsimt_context_view *context;
	__u32 handle;
	__s32 priority;
	__u64 backlog;
	__u64 ended;
	__u64 arrival;
	__u64 deadline;
	__u64 turn;
	__u64 kernels_left;
	__u64 cycles_left;
	__u64 cycles;
	__u64 least_service;
	/* private: */
	struct vsimt_scratch_slot slot[VSIMT_LEVEL_COUNT];
};

/**
 * struct vsimt_kernel_view - what is known of a launch before it runs
 * @id: a hash of its name in the upper half, and of its grid and shape in the lower
 * @sms: how many its blocks would fill, which may be more than there are
 * @runs: how often it has ended before
 * @last_cycles: from its first block's start to its end, the last time
 * @cycles: the same alone, as recorded for a modelled kernel; else the least so far
 * @block_cycles: of a block, likewise
 * @issue: the share of the device's issue slots that it asks for, of VSIMT_WHOLE_SHARE
 * @tensor: the same of the tensor units
 * @l2: the same of L2's bandwidth
 * @dram: the same of DRAM's
 * @may_rerun: it can be killed; see VSIMT_LAUNCH_RERUN
 *
 * What is not known is zero. A node of a graph has a past of its own. Other
 * launches share theirs by context and @id, and the device forgets some of many.
 */
struct vsimt_kernel_view {
	__u64 id;
	__u64 sms;
	__u64 runs;
	__u64 last_cycles;
	__u64 cycles;
	__u64 block_cycles;
	__u32 issue;
	__u32 tensor;
	__u32 l2;
	__u32 dram;
	__u32 may_rerun;
};

/* What steer() says of a grid. All zero leaves it alone. */
struct vsimt_steering {
	__u64 denied[VSIMT_MAX_SM_WORDS];
	__u64 ration;
	__u32 how;
	__u32 confined;
};

/**
 * struct vsimt_grid_view - a launch that has reached the execution queue
 * @context: its owner
 * @seq: its sequence number there
 * @stream: its stream's handle
 * @priority: its own or else its stream's; lower wins
 * @deadline: the cycle by which it should end, or zero
 * @hint: from the application; by convention, the cycles that a block takes
 * @submit: when it was submitted
 * @eligible: when it joined the queue
 * @blocks: all its blocks
 * @placed: blocks that have started
 * @ended: blocks that have ended
 * @ended_cycles: the time that those took, summed
 * @warps: of a block
 * @registers: allocated to a block
 * @shared: bytes allocated to a block
 * @blocks_per_sm: blocks that an empty SM holds
 * @client: whose request it belongs to, or NULL
 * @start: when its first block started
 * @last_placed: when the latest did
 * @kernel: its identity, past and demands
 */
struct vsimt_grid_view {
	const struct vsimt_context_view *context;
	__u64 seq;
	__u32 stream;
	__s32 priority;
	__u64 deadline;
	__u64 hint;
	__u64 submit;
	__u64 eligible;
	__u64 blocks;
	__u64 placed;
	__u64 ended;
	__u64 ended_cycles;
	__u32 warps;
	__u32 registers;
	__u32 shared;
	__u32 blocks_per_sm;
	const struct vsimt_client_view *client;
	__u64 start;
	__u64 last_placed;
	struct vsimt_kernel_view kernel;
	/* private: */
	struct vsimt_steering steering;
	struct vsimt_scratch_slot slot[VSIMT_LEVEL_COUNT];
};

/**
 * struct vsimt_copy_view - a copy or a fill that waits for its engine
 * @context: its owner
 * @client: whose request it belongs to, or NULL
 * @priority: of its stream
 * @engine: its number
 * @eligible: when it joined the engine's queue
 * @bytes: in all
 * @done: bytes so far
 */
struct vsimt_copy_view {
	const struct vsimt_context_view *context;
	const struct vsimt_client_view *client;
	__s32 priority;
	__u32 engine;
	__u64 eligible;
	__u64 bytes;
	__u64 done;
};

/**
 * struct vsimt_warp_census - the warps of an SM, by what they are doing
 * @ready: could issue
 * @dependency: wait for an arithmetic result
 * @memory: wait for memory
 * @barrier: wait at a barrier
 * @sleeping: wait for the clock
 */
struct vsimt_warp_census {
	__u32 ready;
	__u32 dependency;
	__u32 memory;
	__u32 barrier;
	__u32 sleeping;
};

/**
 * struct vsimt_sm_view - a streaming multiprocessor
 * @id: its number
 * @blocks: resident blocks
 * @warps: resident warps
 * @registers: registers in use
 * @shared: bytes of shared memory in use
 * @census: as of the last tick
 * @counters: since the device was made, as of the last tick
 */
struct vsimt_sm_view {
	__u32 id;
	__u32 blocks;
	__u32 warps;
	__u32 registers;
	__u32 shared;
	struct vsimt_warp_census census;
	struct vsimt_counters counters;
	/* private: */
	struct vsimt_scratch_slot slot[VSIMT_LEVEL_COUNT];
};

/**
 * struct vsimt_option - an SM that could take the block being placed
 * @sm: its number
 * @room: further blocks of this grid that it could hold, from 1
 */
struct vsimt_option {
	__u16 sm;
	__u16 room;
};

/**
 * struct vsimt_warp_view - a resident warp
 * @grid: its launch
 * @block: its block's linear index
 * @arrival: its place in the order in which warps came to this SM
 * @issued: instructions that it has issued
 * @last_issue: pick(): the cycle of the last of them
 * @l1_hits: sectors that it found in L1
 * @l1_misses: sectors that it did not
 * @sm: its SM
 * @index: its number in the block
 * @pc: pick(): its next instruction
 * @unit: pick(): the class of unit that this needs; see vsimt_isa.h
 * @lost_locality: with VSIMT_WARP_LOCALITY, misses on lines that it had brought
 *                 into L1 itself, of which each warp remembers up to 32
 */
struct vsimt_warp_view {
	const struct vsimt_grid_view *grid;
	__u64 block;
	__u64 arrival;
	__u64 issued;
	__u64 last_issue;
	__u64 l1_hits;
	__u64 l1_misses;
	__u32 sm;
	__u32 index;
	__u32 pc;
	__u32 unit;
	__u64 lost_locality;
	/* private: */
	struct vsimt_scratch scratch;
};

/**
 * struct vsimt_scheduler_view - a warp scheduler; the masks have a bit for each slot
 * @now: the cycle to issue in
 * @resident: slots that have a warp
 * @ready: warps that can issue now; never empty
 * @memory: warps that wait for memory
 * @barrier: warps that wait at a barrier
 * @sm: its SM
 * @index: its number there
 * @last: the slot that issued last, or -1 once that warp has gone
 *
 * Slots are in order of age, the oldest lowest, with gaps. A warp's slot may
 * change between calls, so keep what concerns a warp in its scratch space.
 */
struct vsimt_scheduler_view {
	__u64 now;
	__u64 resident;
	__u64 ready;
	__u64 memory;
	__u64 barrier;
	__u32 sm;
	__u32 index;
	__s32 last;
	/* private: */
	struct vsimt_warp_view *const *warps;
	__u64 random;
	struct vsimt_scratch scratch;
};

#ifdef __bpf__
#pragma clang attribute pop
#endif

/* Answers of pick(), beside a choice: nothing until something changes, or until @cycle at most. */
#define VSIMT_IDLE			(-1LL)
#define VSIMT_IDLE_UNTIL(cycle)		(-2LL - (__s64)(cycle))

/* An answer of schedule() and steer(): ask again only when something changes. */
#define VSIMT_FOREVER			(~0ULL)

/* Answers of order(). Of 8, STRIDE(2) gives 0, 2, 4, 6, 1, ... and RUNS(2) 0, 4, 1, 5, ... */
#define VSIMT_ORDER_ASCENDING		0ULL
#define VSIMT_ORDER_REVERSE		(1ULL << 32)
#define VSIMT_ORDER_STRIDE(stride)	(2ULL << 32 | (__u32)(stride))
#define VSIMT_ORDER_SHUFFLE(seed)	(3ULL << 32 | (__u32)(seed))
#define VSIMT_ORDER_RUNS(runs)		(4ULL << 32 | (__u32)(runs))
#define VSIMT_ORDER_TILES(wide, high)	(5ULL << 32 | (__u64)(__u16)(wide) << 16 | (__u16)(high))
#define VSIMT_ORDER_MORTON		(6ULL << 32)
/* Add this to TILES or MORTON for a grid whose rows are not as long as its x. */
#define VSIMT_ORDER_COLUMNS(columns)	((__u64)(columns) << 40)
#define VSIMT_ORDER_MAX_COLUMNS		0xffffff

/**
 * struct vsimt_param - a number that users set, as in "swl:warps=4"
 * @name: lower-case letters, digits and '_'; empty ends the list
 * @value: the default; zero below @least makes it optional, and shown only when set
 * @least: the lowest that is accepted
 * @most: the highest
 */
struct vsimt_param {
	char name[VSIMT_NAME_SIZE];
	__u64 value;
	__u64 least;
	__u64 most;
};

/**
 * DOC: Members of every ops table
 *
 * Only ``name`` is required. No callback may sleep. All but a warp policy's
 * pick() run one at a time on a device, while its SMs stand still.
 *
 * name, summary, params
 *   The name is lower-case letters, digits, '-' and '_', and unique in its level.
 * init(env)
 *   The policy was chosen on a device. A negative errno refuses that.
 * exit(env)
 *   It was replaced, evicted or unloaded, or the device is going away.
 * tick(env)
 *   Runs as soon as there is work, with fresh counters in the SM views, and
 *   returns the cycles until the next tick, or zero for none. Afterwards the
 *   level's questions are asked again.
 * context_joined(env, context), context_left(env, context)
 *   A context came to have work, or ceased to.
 * grid_queued(env, grid), grid_done(env, grid)
 *   A launch reached the execution queue, or ended.
 * block_placed(env, grid, sm), block_ended(env, grid, sm)
 *   A block came to an SM, or left it; preemption counts.
 *
 * A policy that is chosen while work runs hears of ends whose beginnings it missed.
 */
#define VSIMT_COMMON_OPS \
	char name[VSIMT_NAME_SIZE]; \
	char summary[VSIMT_POLICY_TEXT_SIZE]; \
	struct vsimt_param params[VSIMT_POLICY_PARAMS]; \
	__s32 (*init)(struct vsimt_env *env); \
	void (*exit)(struct vsimt_env *env); \
	__u64 (*tick)(struct vsimt_env *env); \
	void (*context_joined)(struct vsimt_env *env, const struct vsimt_context_view *context); \
	void (*context_left)(struct vsimt_env *env, const struct vsimt_context_view *context); \
	void (*grid_queued)(struct vsimt_env *env, const struct vsimt_grid_view *grid); \
	void (*grid_done)(struct vsimt_env *env, const struct vsimt_grid_view *grid); \
	void (*block_placed)(struct vsimt_env *env, const struct vsimt_grid_view *grid, \
			     const struct vsimt_sm_view *sm); \
	void (*block_ended)(struct vsimt_env *env, const struct vsimt_grid_view *grid, \
			    const struct vsimt_sm_view *sm)

/**
 * struct vsimt_context_ops - which contexts hold which SMs, for how long
 * @schedule: Call vsimt_grant() for those of the env->count contexts with work
 *            that shall hold SMs; grants may overlap. Blocks on an SM that their
 *            context loses are preempted. Return the cycle at which to be asked
 *            again, after now, or VSIMT_FOREVER. It is also asked when the
 *            contexts or their settings change. It may be left out if there is
 *            a steer(), and then all contexts hold all SMs.
 * @steer: Hold back, confine, ration, reorder or preempt any of the env->count
 *         grids that are queued or running, which are in order of arrival. Each
 *         call starts afresh: a grid of which nothing is said runs freely. Return
 *         as schedule() does. It is asked after that, and whenever a request or
 *         a grid comes or ends, or a grid has started the last block that it may,
 *         or has used up its ration.
 * @request_arrived: A request has just joined the client's backlog.
 * @request_ended: The one that the view still describes has left it.
 * @pick_copy: Return the index of one of the env->count copies, to move its next
 *             256 KiB. Without it the first does, and contexts take turns.
 * @pick_grid: A queue policy's pick().
 * @pick_sm: A place policy's pick().
 * @order: A place policy's order().
 * @key: A warp policy's key().
 * @throttle: A warp policy's throttle().
 * @pick_warp: A warp policy's pick().
 * @warp_flags: A warp policy's flags.
 *
 * With the members from @pick_grid on, one policy spans levels with one state and
 * one set of parameters. It answers for each such level that has its default.
 */
struct vsimt_context_ops {
	/* private: */
	VSIMT_COMMON_OPS;
	/* public: */
	__u64 (*schedule)(struct vsimt_env *env);
	__u64 (*steer)(struct vsimt_env *env);
	void (*request_arrived)(struct vsimt_env *env, const struct vsimt_client_view *client);
	void (*request_ended)(struct vsimt_env *env, const struct vsimt_client_view *client);
	__u32 (*pick_copy)(struct vsimt_env *env);
	__s64 (*pick_grid)(struct vsimt_env *env);
	__s64 (*pick_sm)(struct vsimt_env *env, const struct vsimt_grid_view *grid);
	__u64 (*order)(struct vsimt_env *env, const struct vsimt_grid_view *grid);
	__u64 (*key)(struct vsimt_env *env, const struct vsimt_warp_view *warp);
	__u32 (*throttle)(struct vsimt_env *env, const struct vsimt_sm_view *sm);
	__s64 (*pick_warp)(struct vsimt_env *env, const struct vsimt_scheduler_view *scheduler);
	__u64 warp_flags;
};

/**
 * struct vsimt_queue_ops - which grid places its next block
 * @pick: Return the index of one of the env->count grids, which are in order
 *        of arrival, or idle. One that does not fit blocks the queue.
 */
struct vsimt_queue_ops {
	/* private: */
	VSIMT_COMMON_OPS;
	/* public: */
	__s64 (*pick)(struct vsimt_env *env);
};

/**
 * struct vsimt_place_ops - which SM takes a block, and which block comes next
 * @pick: Return the index of one of the env->count options, which are in the
 *        profile's order for ties, or idle. Without it, the first with most room.
 * @order: Return a VSIMT_ORDER_*, once for each grid. Without it, ascending.
 */
struct vsimt_place_ops {
	/* private: */
	VSIMT_COMMON_OPS;
	/* public: */
	__s64 (*pick)(struct vsimt_env *env, const struct vsimt_grid_view *grid);
	__u64 (*order)(struct vsimt_env *env, const struct vsimt_grid_view *grid);
};

/* Stay with the warp that issued last for as long as it is ready. */
#define VSIMT_WARP_GREEDY	(1 << 0)
/* Search from the warp after the one that issued last, not from the lowest key. */
#define VSIMT_WARP_ROTATE	(1 << 1)
/* Count each warp's lost_locality. */
#define VSIMT_WARP_LOCALITY	(1 << 2)
/* Keep what vsimt_grid_counters() gives. */
#define VSIMT_WARP_GRID_COUNTERS (1 << 3)
/* Without key(), the youngest warp ranks first. */
#define VSIMT_WARP_YOUNGEST	(1 << 4)
/*
 * A greedy warp loses its turn at any stall, even if no other issues meanwhile. Once in 256
 * cycles, a search with VSIMT_WARP_ROTATE starts from the lowest key.
 */
#define VSIMT_WARP_RESTART	(1 << 5)
#define VSIMT_WARP_FLAGS	((1 << 6) - 1)

/**
 * struct vsimt_warp_ops - which ready warp issues
 * @flags: VSIMT_WARP_*: how the driver applies the keys, and what more it counts
 * @key: The ready warp with the lowest key issues, and the oldest of equals.
 *       Asked when a warp arrives and after each tick. Without it, all are equal.
 * @throttle: How many warps of each scheduler of this SM may issue, lowest keys
 *            first, or zero for all. Asked at the start and after each tick.
 *            Warps at a barrier or asleep do not count. So that spinning warps
 *            starve none, every 16th atomic, volatile or clock read of a scheduler
 *            lets each ready warp issue once, whatever the policy.
 * @pick: The general, slower form, used instead of the others: return a slot
 *        in scheduler->ready, or idle. It runs for each issue, on many SMs at
 *        once, so it may write only to the scratch space of this scheduler and
 *        its warps.
 */
struct vsimt_warp_ops {
	/* private: */
	VSIMT_COMMON_OPS;
	/* public: */
	__u64 flags;
	__u64 (*key)(struct vsimt_env *env, const struct vsimt_warp_view *warp);
	__u32 (*throttle)(struct vsimt_env *env, const struct vsimt_sm_view *sm);
	__s64 (*pick)(struct vsimt_env *env, const struct vsimt_scheduler_view *scheduler);
};

/* A constant size that is too large fails here, and any other evicts the policy. */
#define VSIMT_CHECK_STATE(...) ({ \
	_Static_assert(__builtin_choose_expr(__builtin_constant_p(__VA_ARGS__), __VA_ARGS__, 0) <= \
		       VSIMT_POLICY_STATE_SIZE, \
		       "a policy's state has at most 4096 bytes (VSIMT_POLICY_STATE_SIZE)"); \
	__VA_ARGS__; \
})

/* The same accessors, inline for C and as kfuncs for BPF. */
#if defined(__bpf__)
#include "vsimt_policy_bpf.h"
#elif defined(__KERNEL__)
#include "vsimt_policy_module.h"
#endif

#endif /* _UAPI_VSIMT_POLICY_H */
