/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The ioctls of /dev/vsimtN. */
#ifndef _UAPI_VSIMT_H
#define _UAPI_VSIMT_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "vsimt_counters.h"
#include "vsimt_profile.h"
#include "vsimt_request.h"
#include "vsimt_trace.h"

/**
 * DOC: Rules of the interface
 *
 * There are two kinds of file descriptor. A *context* comes from opening
 * /dev/vsimtN, from CONTEXT_OPEN or from GROUP_JOIN, and owns buffers, programs
 * and streams. A *group* comes from DEVICE_CREATE or DEVICE_ATTACH: contexts are
 * opened from it, and it gathers their statistics and trace. An ioctl on the
 * wrong kind gives ENOTTY. New descriptors are close-on-exec. A context ends
 * when its last descriptor is closed and its last mapping is gone.
 *
 * Structs have one layout for 32 and 64 bits, and grow at their end; a shape
 * and a trace record, which lie among other things, never do. The driver reads
 * a short struct as if it ended in zeros, and refuses a long one with E2BIG
 * unless the excess is zero. Unknown flags and padding that is not zero give
 * EINVAL. Pointers travel as __u64.
 *
 * A field named ``why`` is zero or points to VSIMT_WHY_SIZE bytes, which on
 * failure receive a NUL-ended sentence that names the cause.
 *
 * Device times are absolute cycles. Host deadlines are absolute nanoseconds of
 * CLOCK_MONOTONIC, so every call can be restarted after a signal.
 *
 * A limit of the administrator's gives EDQUOT, a size that is too large in
 * itself E2BIG, an unknown handle ENOENT, a removed device ENODEV, and a
 * context that has ended (see &struct vsimt_fault) EIO.
 */

#define VSIMT_ABI_VERSION	2
#define VSIMT_WHY_SIZE		256
#define VSIMT_KERNEL_NAME_SIZE	4096
#define VSIMT_MAX_STRUCT_SIZE	4096
#define VSIMT_OP_MIN_SIZE	128
#define VSIMT_MAX_QUERY_BYTES	65536
#define VSIMT_MAX_BATCH		1024
#define VSIMT_MAX_PARAM_BYTES	32768
#define VSIMT_MAX_HOLDS		(1 << 20)
#define VSIMT_MAX_COPY_BYTES	(1ULL << 40)
#define VSIMT_MAX_LOG_BYTES	(1 << 26)
/* Of a mask that has no length of its own. See &struct vsimt_sm_set. */
#define VSIMT_SM_MASK_WORDS	4
/* No duration, nor a time's distance from now, may exceed this: a month at 3 GHz. */
#define VSIMT_MAX_CYCLES	(1ULL << 53)
/* The sequence numbers of operations that are in no stream lie above this. */
#define VSIMT_SEQ_NODES		(1ULL << 48)

/* Buffers are bound at multiples of the page size between these. */
#define VSIMT_ADDRESS_MIN	0x10000ULL
#define VSIMT_ADDRESS_END	(1ULL << 47)

/* Time moves only on a client's call. */
#define VSIMT_DEVICE_LOCKSTEP	(1 << 0)
/* Execute lanes without AVX2. The results are the same. */
#define VSIMT_DEVICE_BASELINE	(1 << 1)
/* No caches or latencies inside SMs. */
#define VSIMT_DEVICE_FUNCTIONAL	(1 << 2)
/* Reported only: the device belongs to a group. */
#define VSIMT_DEVICE_PRIVATE	(1 << 3)
/* A kernel whose behaviour is known runs untimed, and is modelled. Not with FUNCTIONAL. */
#define VSIMT_DEVICE_SAMPLED	(1 << 4)

/**
 * enum vsimt_query_kind - what QUERY returns
 * @VSIMT_QUERY_INFO: &struct vsimt_info
 * @VSIMT_QUERY_PROFILE: this device's &struct vsimt_profile
 * @VSIMT_QUERY_BUILTIN_PROFILE: built-in profile number index; ENOENT past the last
 * @VSIMT_QUERY_LIMIT: &struct vsimt_limit number index; ENOENT past the last
 * @VSIMT_QUERY_POLICY: &struct vsimt_policy_info number index; ENOENT past the last
 * @VSIMT_QUERY_POLICY_DUMP: NUL-ended text about the last eviction (private device's group)
 * @VSIMT_QUERY_STATS: &struct vsimt_stats of this context, or of this group's contexts
 * @VSIMT_QUERY_SM_STATS: &struct vsimt_sm_stats of SM index (private device's group)
 * @VSIMT_QUERY_FAULT: &struct vsimt_fault of this context, or this group's first
 * @VSIMT_QUERY_BPF_MISSING: NUL-ended text: why BPF policies cannot be loaded; empty if they can
 */
enum vsimt_query_kind {
	VSIMT_QUERY_INFO,
	VSIMT_QUERY_PROFILE,
	VSIMT_QUERY_BUILTIN_PROFILE,
	VSIMT_QUERY_LIMIT,
	VSIMT_QUERY_POLICY,
	VSIMT_QUERY_POLICY_DUMP,
	VSIMT_QUERY_STATS,
	VSIMT_QUERY_SM_STATS,
	VSIMT_QUERY_FAULT,
	VSIMT_QUERY_BPF_MISSING,
};

/**
 * struct vsimt_query - read something, on either kind of descriptor
 * @kind: &enum vsimt_query_kind
 * @index: which one, or zero
 * @data: where to put it; what the answer does not fill is cleared
 * @size: in: bytes at @data; out: the answer's full size
 * @pad: zero
 */
struct vsimt_query {
	__u32 kind;
	__u32 index;
	__u64 data;
	__u32 size;
	__u32 pad;
};

/* The host runs the AVX2 lane path. */
#define VSIMT_CAP_AVX2		(1 << 0)
/* BPF policies can be loaded. */
#define VSIMT_CAP_BPF		(1 << 1)

/**
 * struct vsimt_info - the driver and the device
 * @abi_version: VSIMT_ABI_VERSION; it rises when something is added
 * @isa_version: the newest bytecode that is accepted
 * @capabilities: VSIMT_CAP_*
 * @device_flags: VSIMT_DEVICE_*
 * @workers: threads that run SMs
 * @context: this context's number on the device, or zero for a group
 * @pad: zero
 * @now: the clock, as a submission would see it
 * @memory_used: bytes that count against this context's memory limit
 * @device: the device's name in debugfs
 * @group_key: a group's random key for GROUP_JOIN, or zero for a context
 * @memory_free: bytes that this context could still allocate, given the limits,
 *               its user's share of the RAM, and what the host can spare
 */
struct vsimt_info {
	__u32 abi_version;
	__u32 isa_version;
	__u64 capabilities;
	__u32 device_flags;
	__u32 workers;
	__u32 context;
	__u32 pad;
	__u64 now;
	__u64 memory_used;
	char device[VSIMT_NAME_SIZE];
	__u64 group_key;
	__u64 memory_free;
};

/**
 * struct vsimt_limit - one of the administrator's limits
 * @name: the module parameter that sets it
 * @value: its value now
 */
struct vsimt_limit {
	char name[VSIMT_NAME_SIZE];
	__u64 value;
};

enum vsimt_policy_level {
	VSIMT_LEVEL_CONTEXT,
	VSIMT_LEVEL_QUEUE,
	VSIMT_LEVEL_PLACE,
	VSIMT_LEVEL_WARP,
	VSIMT_LEVEL_COUNT
};

#define VSIMT_POLICY_ACTIVE	(1 << 0)
#define VSIMT_POLICY_DEFAULT	(1 << 1)
#define VSIMT_POLICY_MODULE	(1 << 2)
#define VSIMT_POLICY_BPF	(1 << 3)
#define VSIMT_POLICY_TEXT_SIZE	256

/**
 * struct vsimt_policy_info - a registered policy
 * @level: &enum vsimt_policy_level
 * @flags: VSIMT_POLICY_*; ACTIVE and DEFAULT mean on this device
 * @name: unique in its level
 * @summary: one line
 * @params: "name=value,..." with the values in force, or else the defaults
 * @module: with VSIMT_POLICY_MODULE, its name
 */
struct vsimt_policy_info {
	__u32 level;
	__u32 flags;
	char name[VSIMT_NAME_SIZE];
	char summary[VSIMT_POLICY_TEXT_SIZE];
	char params[VSIMT_POLICY_TEXT_SIZE];
	char module[64];
};

/**
 * struct vsimt_stats - totals over completed operations and blocks
 * @now: the clock
 * @first_cycle: the earliest submit time of an operation that has completed
 * @last_cycle: the latest completion
 * @busy_cycles: time with an operation past the front of its stream
 * @run_cycles: time with a block on an SM
 * @warp_cycles: resident warps, summed over time
 * @host_ns: host time that the device's thread ran while there was such work
 * @ops: operations of every kind
 * @launches: launches, holds and modelled kernels
 * @ctas: blocks
 * @copy_bytes: bytes copied or filled
 * @preemptions: blocks taken off an SM
 * @faults: contexts ended by a fault, a budget or a cancellation
 * @evictions: policies evicted on the device
 * @trace_drops: records lost to a full ring
 * @launches_over_limit: kernels' requests that pending_launches refused
 * @reserved: zero
 * @counters: from the SMs
 */
struct vsimt_stats {
	__u64 now;
	__u64 first_cycle;
	__u64 last_cycle;
	__u64 busy_cycles;
	__u64 run_cycles;
	__u64 warp_cycles;
	__u64 host_ns;
	__u64 ops;
	__u64 launches;
	__u64 ctas;
	__u64 copy_bytes;
	__u64 preemptions;
	__u64 faults;
	__u64 evictions;
	__u64 trace_drops;
	__u64 launches_over_limit;
	__u64 reserved[16];
	struct vsimt_counters counters;
};

/**
 * struct vsimt_sm_stats - totals of one SM since the device was made
 * @cycles: the time that @counters cover
 * @busy_cycles: time with a block resident
 * @warp_cycles: resident warps, summed over time
 * @ctas: blocks that ended here
 * @reserved: zero
 * @counters: from the SM
 */
struct vsimt_sm_stats {
	__u64 cycles;
	__u64 busy_cycles;
	__u64 warp_cycles;
	__u64 ctas;
	__u64 reserved[12];
	struct vsimt_counters counters;
};

/* Why a context ended, as X(NAME, meaning). The list only grows at its end. */
#define VSIMT_FAULT_CODES(X) \
	X(NONE, "no fault") \
	X(ADDRESS, "illegal address") \
	X(MISALIGNED, "misaligned address") \
	X(STACK, "stack overflow") \
	X(PC, "invalid jump or call target") \
	X(INSTRUCTION, "illegal instruction") \
	X(TRAP, "trap") \
	X(ASSERT, "assertion failed") \
	X(DEADLOCK, "barrier deadlock") \
	X(BUDGET, "run-time budget exceeded") \
	X(CANCELLED, "cancelled") \
	X(REMOVED, "device removed") \
	X(STRANDED, "a launch cannot run on the SMs that its context is given") \
	X(PEER, "access to a block of the cluster that has ended")

#define VSIMT_FAULT_ENUM(name, ...) VSIMT_FAULT_##name,

enum vsimt_fault_code {
	VSIMT_FAULT_CODES(VSIMT_FAULT_ENUM)
	VSIMT_FAULT_COUNT
};

/* The access was a store or an atomic. */
#define VSIMT_FAULT_WRITE	(1 << 0)
/* A thread caused it: block, thread and pc are valid. */
#define VSIMT_FAULT_IN_THREAD	(1 << 1)

/**
 * struct vsimt_fault - the sticky status that ended a context's work
 * @code: &enum vsimt_fault_code
 * @flags: VSIMT_FAULT_WRITE, VSIMT_FAULT_IN_THREAD
 * @seq: the operation at fault, or zero
 * @cycle: when
 * @address: the address, in its space
 * @space: the bytecode's number for that space
 * @pc: the instruction's index in the program
 * @program: the program's handle
 * @kernel: the kernel's index in it
 * @block: blockIdx
 * @thread: threadIdx
 * @name: the start of the launch's name, NUL-ended
 */
struct vsimt_fault {
	__u32 code;
	__u32 flags;
	__u64 seq;
	__u64 cycle;
	__u64 address;
	__u32 space;
	__u32 pc;
	__u32 program;
	__u32 kernel;
	__u32 block[3];
	__u32 thread[3];
	char name[256];
};

/* The block may use up to the profile's block_shared_optin. */
#define VSIMT_SHAPE_SHARED_OPTIN	(1 << 0)
/* carveout_percent is a preference; without it, full occupancy is. */
#define VSIMT_SHAPE_CARVEOUT		(1 << 1)
/* Its warps never wait for each other; see the profile's spread_blocks. Not for code. */
#define VSIMT_SHAPE_NO_BARRIER		(1 << 2)
/* One of the profile's warp_sizes, in place of its warp_size. Not for code. */
#define VSIMT_SHAPE_WARP_SIZE(threads)	((threads) << 8)
#define VSIMT_SHAPE_WARP_MASK		0xff00

/**
 * struct vsimt_shape - what a block asks of an SM
 * @flags: VSIMT_SHAPE_*
 * @block: threads in x, y and z
 * @registers: for each thread; in a launch, zero takes the kernel's
 * @shared: bytes for the block; in a launch, beyond the kernel's static ones
 * @local: bytes for each thread; in a launch, the kernel's if that is more
 * @carveout_percent: of the profile's sm_shared
 */
struct vsimt_shape {
	__u32 flags;
	__u32 block[3];
	__u32 registers;
	__u32 shared;
	__u32 local;
	__u32 carveout_percent;
};

/**
 * struct vsimt_occupancy - how many blocks an empty SM holds; either descriptor
 * @shape: the block
 * @profile: a &struct vsimt_profile, or zero for this device's
 * @profile_size: its size
 * @blocks: out: blocks for each SM; zero if the block can never run
 * @limiters: out: a bit at the &enum vsimt_wait_reason of each limit that equals @blocks
 * @by_threads: out: blocks that the warp slots allow
 * @by_registers: out: blocks that the registers allow; ~0 if it uses none
 * @by_shared: out: blocks that shared memory allows; ~0 if it uses none
 * @by_slots: out: blocks that the block slots allow
 * @block_registers: out: registers allocated to a block
 * @block_shared: out: shared bytes allocated to a block
 * @carveout: out: bytes of shared memory that the SM is set to
 * @why: see the rules; also filled when @blocks is zero, or a cluster never fits
 * @cluster_blocks: blocks in a cluster, or zero for no clusters
 * @clusters: out: such clusters that the empty device holds at once
 * @warps: out: of a block
 * @pieces: out: 1, or into how many pieces a block is cut that may go to different
 *          SMs; the other results then count pieces
 */
struct vsimt_occupancy {
	struct vsimt_shape shape;
	__u64 profile;
	__u32 profile_size;
	__u32 blocks;
	__u32 limiters;
	__u32 by_threads;
	__u32 by_registers;
	__u32 by_shared;
	__u32 by_slots;
	__u32 block_registers;
	__u32 block_shared;
	__u32 carveout;
	__u64 why;
	__u32 cluster_blocks;
	__u32 clusters;
	__u32 warps;
	__u32 pieces;
};

/**
 * struct vsimt_sm_set - a mask of any length; SM n is bit n % 64 of word n / 64
 * @words: __u64 array; the SMs past its end are not in the set
 * @count: its length
 * @pad: zero
 */
struct vsimt_sm_set {
	__u64 words;
	__u32 count;
	__u32 pad;
};

/* Hand out single TPCs, though large clusters may then not fit in a part. */
#define VSIMT_SPLIT_ANY_TPCS	(1 << 0)

/**
 * struct vsimt_sm_split - cut SMs into equal parts of whole TPCs; either descriptor
 * @sms: the SMs to cut, in up to VSIMT_MAX_SM_WORDS words; those that are left replace them
 * @parts: zero, or where to put as many words for each part
 * @count: in: the most parts wanted, or zero for any without @parts; out: how many there are
 * @least_sms: in a part, which is rounded up to split_tpcs; E2BIG if no part can be made
 * @flags: VSIMT_SPLIT_*
 * @pad: zero
 * @why: see the rules
 *
 * It only calculates. See &struct vsimt_partition_create for a use.
 */
struct vsimt_sm_split {
	struct vsimt_sm_set sms;
	__u64 parts;
	__u32 count;
	__u32 least_sms;
	__u32 flags;
	__u32 pad;
	__u64 why;
};

/**
 * struct vsimt_device_create - make a private device; the ioctl returns its group
 * @profile: a &struct vsimt_profile, or zero for this device's
 * @profile_size: its size
 * @flags: VSIMT_DEVICE_LOCKSTEP, VSIMT_DEVICE_BASELINE, VSIMT_DEVICE_FUNCTIONAL,
 *         VSIMT_DEVICE_SAMPLED
 * @workers: threads that run SMs; zero means one
 * @pad: zero
 * @seed: for the policies' generators
 * @why: see the rules
 *
 * The device lasts until its group and all its contexts are closed.
 */
struct vsimt_device_create {
	__u64 profile;
	__u32 profile_size;
	__u32 flags;
	__u32 workers;
	__u32 pad;
	__u64 seed;
	__u64 why;
};

/**
 * struct vsimt_flags - the argument of calls that have no other yet
 * @flags: zero
 * @pad: zero
 *
 * DEVICE_ATTACH, on a context of a shared device, returns a group there.
 * CONTEXT_OPEN, on a group, returns a context. CANCEL ends the work of a
 * context, or of every context of a group, with VSIMT_FAULT_CANCELLED. For
 * TRACE_STOP see &struct vsimt_trace_start.
 */
struct vsimt_flags {
	__u32 flags;
	__u32 pad;
};

/**
 * struct vsimt_group_join - CONTEXT_OPEN for a process that lacks the group's descriptor
 * @key: from the group's &struct vsimt_info
 * @flags: zero
 * @pad: zero
 *
 * It is called on a context of any device, and returns a context of the group.
 * ENOENT means that no open group of the caller's effective user has the key.
 */
struct vsimt_group_join {
	__u64 key;
	__u32 flags;
	__u32 pad;
};

#define VSIMT_DEVICE_SET_WORKERS	(1 << 0)
#define VSIMT_DEVICE_SET_CLOCK		(1 << 1)

/**
 * struct vsimt_device_set - change a private device, through its group
 * @mask: VSIMT_DEVICE_SET_*: the fields to apply
 * @workers: threads that run SMs
 * @lockstep: 1 for the lockstep clock, 0 for the live one
 * @pad: zero
 * @why: see the rules
 */
struct vsimt_device_set {
	__u32 mask;
	__u32 workers;
	__u32 lockstep;
	__u32 pad;
	__u64 why;
};

/**
 * struct vsimt_policy_set - choose a private device's policy, through its group
 * @level: &enum vsimt_policy_level
 * @pad: zero
 * @why: see the rules; for an unknown name (ENOENT) it lists the choices
 * @spec: "name" or "name:param=value,param=value", NUL-ended
 */
struct vsimt_policy_set {
	__u32 level;
	__u32 pad;
	__u64 why;
	char spec[VSIMT_POLICY_TEXT_SIZE];
};

/* NAME, COUNTERS, WAITS, OP and REQUEST records. */
#define VSIMT_TRACE_WANT_OPS	(1 << 0)
#define VSIMT_TRACE_WANT_CTAS	(1 << 1)
/* Private devices only. */
#define VSIMT_TRACE_WANT_ISSUES	(1 << 2)
#define VSIMT_TRACE_WANT_SWITCHES	(1 << 3)
/* A SUMS record for each modelled launch, in place of its CTA records, which take far longer. */
#define VSIMT_TRACE_WANT_SUMS	(1 << 4)
/* GRANT records, and on a private device NOTE records. */
#define VSIMT_TRACE_WANT_DECISIONS	(1 << 5)
/* UNITS and SYNC records, which complete what a task is made from. */
#define VSIMT_TRACE_WANT_TASK	(1 << 6)
#define VSIMT_TRACE_MIN_RECORDS	1024
#define VSIMT_TRACE_MAX_RECORDS	(1 << 18)

/**
 * struct vsimt_trace_start - begin a group's trace; once only, then EBUSY
 * @want: VSIMT_TRACE_WANT_*
 * @records: size of the ring, a power of two; zero for the default
 * @sm: ISSUES: the SM to watch
 * @pad: zero
 * @from: ISSUES: the first cycle. Otherwise with CTAS, modelled blocks that run far
 *        from this time are left out, which keeps their speed; zeros leave out none.
 * @to: the cycle after the last
 *
 * read() gives whole records, and blocks while there are none unless the
 * descriptor is O_NONBLOCK. It and poll() wake when the ring is half full or
 * an operation has completed. A full ring pauses a private device, so read it
 * from a thread or process that does not wait for the device. A shared device
 * drops records and counts them.
 *
 * TRACE_STOP ends the trace for good, and lets a paused device go on; it gives
 * EINVAL if none was begun. The trace also stops when the process that began it
 * closes any descriptor of the group, as it does by dying. Then poll() gives
 * POLLHUP, and read() gives what is left and then zero. The same holds after the
 * device's removal, but with POLLERR too and ENODEV for zero.
 */
struct vsimt_trace_start {
	__u32 want;
	__u32 records;
	__u32 sm;
	__u32 pad;
	__u64 from;
	__u64 to;
};

#define VSIMT_CONTEXT_SET_PRIORITY	(1 << 0)
#define VSIMT_CONTEXT_SET_WEIGHT	(1 << 1)
#define VSIMT_CONTEXT_SET_BUDGET	(1 << 2)
#define VSIMT_CONTEXT_SET_PARTITION	(1 << 3)
#define VSIMT_CONTEXT_SET_HINT		(1 << 4)
#define VSIMT_CONTEXT_SET_LOG		(1 << 5)
#define VSIMT_CONTEXT_SET_PENDING	(1 << 6)
#define VSIMT_CONTEXT_SET_CHANNELS	(1 << 7)
#define VSIMT_MAX_SET_CHANNELS		32
#define VSIMT_PRIORITY_HIGHEST		(-20)
#define VSIMT_PRIORITY_LOWEST		19
#define VSIMT_WEIGHT_DEFAULT		100
#define VSIMT_WEIGHT_MAX		10000

/**
 * struct vsimt_context_set - change a context
 * @mask: VSIMT_CONTEXT_SET_*: the fields to apply
 * @priority: between contexts; lower wins, and zero is the default
 * @weight: share under a weighted policy, from 1
 * @log_bytes: size of the log; EBUSY if it has records, or if queued work may add some
 * @budget: cycles of the context's run time that a launch may take; zero for any
 * @hint: for policies
 * @partition: the SMs that it may use
 * @why: see the rules
 * @pending_launches: for later submissions: how many operations the kernels of one
 *                    program may have asked for that have not completed
 * @channels: how many its later launches choose from, in place of the profile's
 * @sms: if it has words, it replaces @partition
 *
 * On a shared device, a priority or weight better than the default needs
 * CAP_SYS_NICE (EACCES), as does changing anything that an administrator has
 * set.
 */
struct vsimt_context_set {
	__u32 mask;
	__s32 priority;
	__u32 weight;
	__u32 log_bytes;
	__u64 budget;
	__u64 hint;
	__u64 partition[VSIMT_SM_MASK_WORDS];
	__u64 why;
	__u32 pending_launches;
	__u32 channels;
	struct vsimt_sm_set sms;
};

/* Pin the caller's pages at user_address instead of allocating. Not for mmap. */
#define VSIMT_BUFFER_USER	(1 << 0)
/* Host memory: a copy to or from it goes at the host link's bandwidth. */
#define VSIMT_BUFFER_HOST	(1 << 1)
/* Not for mmap, nor with another flag. A small one takes less than a page. */
#define VSIMT_BUFFER_DEVICE	(1 << 2)

/**
 * struct vsimt_buffer_create - make zeroed memory and bind it in the context
 * @address: where kernels see it; page-aligned; EEXIST if the range is in use
 * @size: bytes; kernels may touch only these, though it takes whole pages of addresses
 * @user_address: for VSIMT_BUFFER_USER, page-aligned; otherwise zero
 * @flags: VSIMT_BUFFER_*
 * @handle: out
 * @mmap_offset: out: for a MAP_SHARED mmap() of the context; equals @address
 * @why: see the rules
 */
struct vsimt_buffer_create {
	__u64 address;
	__u64 size;
	__u64 user_address;
	__u32 flags;
	__u32 handle;
	__u64 mmap_offset;
	__u64 why;
};

/**
 * struct vsimt_memory_access - MEMORY_READ or MEMORY_WRITE: copy rows now, in no stream
 * @address: of the first row on the device; all lie in one buffer, or EFAULT
 * @data: the first row in the process
 * @width: bytes in a row
 * @rows: zero means one
 * @pitch: bytes between rows on the device
 * @data_pitch: the same in the process
 * @why: see the rules
 *
 * It takes no device time, and is ordered against queued work only by the
 * caller's waits, like an access through a mapping.
 */
struct vsimt_memory_access {
	__u64 address;
	__u64 data;
	__u64 width;
	__u64 rows;
	__u64 pitch;
	__u64 data_pitch;
	__u64 why;
};

/**
 * struct vsimt_destroy - give up a buffer, program, stream, graph or client
 * @handle: invalid from now on
 * @pad: zero
 *
 * It never waits, and queued work is not affected: a buffer stays bound until
 * all earlier work of the context has completed, and its pages until munmap().
 */
struct vsimt_destroy {
	__u32 handle;
	__u32 pad;
};

/**
 * struct vsimt_program_create - copy and verify bytecode; see vsimt_isa.h
 * @blob: the program
 * @size: its bytes
 * @flags: zero
 * @handle: out
 * @why: see the rules
 */
struct vsimt_program_create {
	__u64 blob;
	__u64 size;
	__u32 flags;
	__u32 handle;
	__u64 why;
};

/**
 * struct vsimt_partition_create - give some SMs an execution queue of their own
 * @sms: that its streams may use; other streams and partitions are not kept off them
 * @flags: zero
 * @handle: out, for &struct vsimt_stream_create and PARTITION_DESTROY
 * @why: see the rules
 *
 * It lasts until its handle and its streams are gone.
 */
struct vsimt_partition_create {
	struct vsimt_sm_set sms;
	__u32 flags;
	__u32 handle;
	__u64 why;
};

/* Every context has this stream, which orders itself against blocking ones. */
#define VSIMT_NULL_STREAM		0

/* Not ordered against the NULL stream. */
#define VSIMT_STREAM_NONBLOCKING	(1 << 0)
#define VSIMT_STREAM_SM_MASK		(1 << 1)

/**
 * struct vsimt_stream_create - make a FIFO of operations
 * @flags: VSIMT_STREAM_*
 * @priority: lower wins; from 1 - priority_levels to 0
 * @handle: out
 * @pad: zero
 * @sm_mask: with VSIMT_STREAM_SM_MASK, the SMs that its launches may use
 * @why: see the rules
 * @partition: a handle, whose SMs and queue its launches use, or zero
 * @reserved: zero
 * @sms: if it has words, it replaces @sm_mask
 */
struct vsimt_stream_create {
	__u32 flags;
	__s32 priority;
	__u32 handle;
	__u32 pad;
	__u64 sm_mask[VSIMT_SM_MASK_WORDS];
	__u64 why;
	__u32 partition;
	__u32 reserved;
	struct vsimt_sm_set sms;
};

/**
 * enum vsimt_op_kind - the operations of a stream
 * @VSIMT_OP_LAUNCH: run a kernel
 * @VSIMT_OP_HOLD: a launch whose blocks run no code and stay for a given time
 * @VSIMT_OP_COPY: copy between bound addresses, on a copy engine
 * @VSIMT_OP_FILL: set bound memory, on a copy engine
 * @VSIMT_OP_TIMESTAMP: mark a point, and store the cycle if given an address
 * @VSIMT_OP_WAIT: wait for an earlier operation of any stream of the context
 * @VSIMT_OP_HOST: wait for HOST_DONE
 * @VSIMT_OP_UNBIND: destroy a buffer's handle now, and unbind it in stream order
 * @VSIMT_OP_DELAY: keep the stream waiting for a given time
 * @VSIMT_OP_GRAPH: launch a graph; see vsimt_graph.h
 * @VSIMT_OP_NEST: as a node of a graph, run the nodes whose parent it is
 * @VSIMT_OP_CLIENT: let a client send its requests; see vsimt_client.h
 * @VSIMT_OP_MODEL: a launch whose blocks run no code, and take a time that
 *                  depends on their neighbours; it takes the flags of LAUNCH
 */
enum vsimt_op_kind {
	VSIMT_OP_LAUNCH = 1,
	VSIMT_OP_HOLD,
	VSIMT_OP_COPY,
	VSIMT_OP_FILL,
	VSIMT_OP_TIMESTAMP,
	VSIMT_OP_WAIT,
	VSIMT_OP_HOST,
	VSIMT_OP_UNBIND,
	VSIMT_OP_DELAY,
	VSIMT_OP_GRAPH,
	VSIMT_OP_NEST,
	VSIMT_OP_CLIENT,
	VSIMT_OP_MODEL,
};

/* LAUNCH, HOLD: all blocks start together; E2BIG if they never can. */
#define VSIMT_LAUNCH_COOPERATIVE	(1 << 0)
/* HOLD: the time also passes while the block is preempted. */
#define VSIMT_HOLD_WALL_CLOCK		(1 << 1)
/* LAUNCH, HOLD: its own priority replaces its stream's. */
#define VSIMT_LAUNCH_PRIORITY		(1 << 2)
/*
 * A launch signals once each of its blocks has triggered or ended. With this flag
 * a LAUNCH or HOLD may begin on the signal of the launch before it in its stream.
 * A WAIT lets the next launch of its stream begin on the signal of the launch that
 * it names. Either completes only after that launch has.
 */
#define VSIMT_LAUNCH_EARLY		(1 << 8)
/* LAUNCH, HOLD: it signals as soon as all its blocks have started. */
#define VSIMT_LAUNCH_SIGNAL_AT_START	(1 << 9)
/* HOLD: its blocks trigger, as griddepcontrol.launch_dependents does. */
#define VSIMT_HOLD_TRIGGERS		(1 << 10)
/* HOLD: their time stops until its predecessors complete, as in griddepcontrol.wait. */
#define VSIMT_HOLD_WAITS		(1 << 11)
/*
 * LAUNCH, HOLD: it is safe to run twice, in part or whole, so a policy may kill it.
 * One that is cooperative, or has signalled, is still never killed.
 */
#define VSIMT_LAUNCH_RERUN		(1 << 12)

#define VSIMT_WHOLE_SHARE	1000000
#define VSIMT_MAX_MODEL_CYCLES	(1ULL << 38)

/* Integer, FP32, FP64, special functions, and loads and stores. */
#define VSIMT_MODEL_UNITS	5
/* The issue slots, and the unit for loads and stores. */
#define VSIMT_MODEL_KEPT	2

/**
 * struct vsimt_model - a kernel as it ran alone on some GPU
 * @cycles: of that GPU, from its first block's start to its completion
 * @issue: its share of all that GPU's issue slots in that time, of VSIMT_WHOLE_SHARE
 * @tensor: the same of the tensor units
 * @l2_bytes: that passed through L2, those of DRAM among them
 * @dram_bytes: read and written
 * @profile: that GPU's &struct vsimt_profile, or zero for this device's
 * @profile_size: its size
 * @units: like @issue, of the first few of &enum vsimt_unit; zero where it is not known
 * @kept: the parts of @issue and of the last of @units in which a warp that had its
 *        turn kept others from theirs
 *
 * If its blocks do not fit this device, they are reshaped, with the same total work.
 */
struct vsimt_model {
	__u64 cycles;
	__u32 issue;
	__u32 tensor;
	__u64 l2_bytes;
	__u64 dram_bytes;
	__u64 profile;
	__u32 profile_size;
	__u32 units[VSIMT_MODEL_UNITS];
	__u32 kept[VSIMT_MODEL_KEPT];
};

/**
 * struct vsimt_op_launch - for VSIMT_OP_LAUNCH, VSIMT_OP_HOLD and VSIMT_OP_MODEL
 * @shape: the block; E2BIG if it can never fit
 * @grid: blocks in x, y and z, up to 2^31 - 1, 65535 and 65535
 * @data_size: bytes at @data
 * @data: LAUNCH: the parameters, exactly as many bytes as the kernel takes;
 *        HOLD: __u64 cycles, one for all blocks or one for each;
 *        MODEL: a &struct vsimt_model
 * @program: LAUNCH: its handle
 * @kernel: LAUNCH: its index in the program
 * @name: a NUL-ended name for traces, or zero for the kernel's
 * @sm_mask: zero, or @sm_mask_words __u64 that narrow the stream's SMs
 * @deadline: for policies: the cycle by which it should end, or zero
 * @hint: for policies; built-in ones read it as the cycles that a block takes
 * @envreg: LAUNCH: the values of the registers envreg1 and envreg2
 * @cluster: blocks in x, y and z that start together in one GPC, each dividing
 *           @grid; all zero for no clusters; E2BIG if one can never fit
 * @priority: with VSIMT_LAUNCH_PRIORITY, in the range of a stream's
 * @sm_mask_words: zero means VSIMT_SM_MASK_WORDS
 * @pad: zero
 * @trigger: with VSIMT_HOLD_TRIGGERS, after how much of its time a block triggers
 * @wait: with VSIMT_HOLD_WAITS, after how much it waits; a trigger as early comes first
 */
struct vsimt_op_launch {
	struct vsimt_shape shape;
	__u32 grid[3];
	__u32 data_size;
	__u64 data;
	__u32 program;
	__u32 kernel;
	__u64 name;
	__u64 sm_mask;
	__u64 deadline;
	__u64 hint;
	__u32 envreg[2];
	__u32 cluster[3];
	__s32 priority;
	__u32 sm_mask_words;
	__u32 pad;
	__u64 trigger;
	__u64 wait;
};

/* COPY, FILL: take the time but move nothing; the addresses are zero. */
#define VSIMT_COPY_TIME_ONLY	(1 << 0)
/* COPY: the direction, beyond what the buffers' flags say. */
#define VSIMT_COPY_FROM_HOST	(1 << 1)
#define VSIMT_COPY_TO_HOST	(1 << 2)

/**
 * struct vsimt_op_copy - for VSIMT_OP_COPY and VSIMT_OP_FILL
 * @dst: address; the whole range lies in one buffer, or EFAULT
 * @src: COPY: the same; FILL: eight bytes, repeated from the start of each row
 * @width: bytes in a row
 * @rows: zero means one
 * @dst_pitch: bytes between rows, if there are several
 * @src_pitch: COPY: the same
 * @cycles: how long it keeps its engine, as recorded; zero for the profile's time
 */
struct vsimt_op_copy {
	__u64 dst;
	__u64 src;
	__u64 width;
	__u64 rows;
	__u64 dst_pitch;
	__u64 src_pitch;
	__u64 cycles;
};

/* HOST: HOST_NEXT reports it, and a lockstep clock stops until HOST_DONE. */
#define VSIMT_HOST_CALLBACK	(1 << 0)

/* NEST: without a flag it runs body 0. With one, the __u32 at its address chooses. */
/* Body 0 if that is not zero, and otherwise body 1. */
#define VSIMT_NEST_IF		(1 << 0)
/* Body 0 for as long as it is not zero. The whole loop has the budget of one launch. */
#define VSIMT_NEST_WHILE	(1 << 1)
/* The body of that number, which may be empty. */
#define VSIMT_NEST_SWITCH	(1 << 2)

/**
 * struct vsimt_op - one operation; bytes that its kind does not use are zero
 * @kind: &enum vsimt_op_kind
 * @flags: the kind's own
 * @stream: a handle, or VSIMT_NULL_STREAM
 * @release: the cycle before which it counts as not yet submitted, or zero
 * @tag: returned in the trace and by HOST_NEXT
 * @launch: LAUNCH, HOLD, MODEL
 * @copy: COPY, FILL
 * @address: TIMESTAMP: where to store a __u64, or zero; NEST: its condition, or zero
 * @seq: WAIT: the sequence number of an operation submitted before this one
 * @buffer: UNBIND: its handle
 * @cycles: DELAY: how long
 * @graph: GRAPH: its handle
 * @client: CLIENT: its handle
 */
struct vsimt_op {
	__u16 kind;
	__u16 flags;
	__u32 stream;
	__u64 release;
	__u64 tag;
	union {
		struct vsimt_op_launch launch;
		struct vsimt_op_copy copy;
		__u64 address;
		__u64 seq;
		__u64 buffer;
		__u64 cycles;
		__u64 graph;
		__u64 client;
	};
};

/* Give EAGAIN instead of waiting for room, as O_NONBLOCK does. */
#define VSIMT_SUBMIT_NONBLOCK	(1 << 0)
/*
 * Work laid out in advance, on a private device only (EPERM). Memory bounds it,
 * not max_queued_ops, and a release holds even if the host's time is past it.
 */
#define VSIMT_SUBMIT_PLANNED	(1 << 1)

/**
 * struct vsimt_submit - queue a batch of operations: all of them or none
 * @ops: &struct vsimt_op array
 * @stride: bytes from one to the next, from VSIMT_OP_MIN_SIZE to VSIMT_MAX_STRUCT_SIZE
 * @count: from 1 to VSIMT_MAX_BATCH
 * @flags: VSIMT_SUBMIT_*
 * @failed: out: on failure, the index of the operation at fault, or @count
 * @seq: out: the last one's sequence number; a context's run on from 1
 * @why: see the rules
 */
struct vsimt_submit {
	__u64 ops;
	__u32 stride;
	__u32 count;
	__u32 flags;
	__u32 failed;
	__u64 seq;
	__u64 why;
};

/**
 * enum vsimt_sync_scope - what SYNC waits for
 * @VSIMT_SYNC_CONTEXT: all that has been submitted; target is zero
 * @VSIMT_SYNC_STREAM: all that has been submitted to the stream target; for
 *                     the NULL stream, to blocking streams too
 * @VSIMT_SYNC_SEQ: the operation whose sequence number is target
 * @VSIMT_SYNC_CLOCK: a lockstep clock, to reach the cycle target; EINVAL with flags,
 *                    on a live clock, or past VSIMT_MAX_CYCLES
 */
enum vsimt_sync_scope {
	VSIMT_SYNC_CONTEXT,
	VSIMT_SYNC_STREAM,
	VSIMT_SYNC_SEQ,
	VSIMT_SYNC_CLOCK,
};

/* Do not wait: EBUSY if it is not complete, after a step of a lockstep clock. */
#define VSIMT_SYNC_QUERY	(1 << 0)
/* Do not move a lockstep clock. */
#define VSIMT_SYNC_PASSIVE	(1 << 1)

/**
 * struct vsimt_sync - wait for completion
 * @scope: &enum vsimt_sync_scope
 * @flags: VSIMT_SYNC_QUERY, VSIMT_SYNC_PASSIVE
 * @target: see @scope
 * @deadline_ns: when to give ETIMEDOUT, or zero for never
 * @now: out: the clock
 * @log_bytes: out, also on failure: bytes that LOG_READ would give
 * @pad: zero
 *
 * poll() on a context gives POLLIN when nothing is queued, POLLOUT when there
 * is room, POLLPRI for a callback and POLLERR once it has ended. It does not
 * move a lockstep clock.
 */
struct vsimt_sync {
	__u32 scope;
	__u32 flags;
	__u64 target;
	__u64 deadline_ns;
	__u64 now;
	__u32 log_bytes;
	__u32 pad;
};

/**
 * struct vsimt_host - for HOST_NEXT and HOST_DONE
 * @seq: NEXT: out; DONE: a VSIMT_OP_HOST, which its stream need not have reached
 * @tag: NEXT: out; DONE: ignored
 * @deadline_ns: NEXT: as in &struct vsimt_sync; DONE: ignored
 * @flags: zero
 * @pad: zero
 *
 * HOST_NEXT waits until a stream reaches a callback, and reports each once. It
 * does not move a lockstep clock.
 */
struct vsimt_host {
	__u64 seq;
	__u64 tag;
	__u64 deadline_ns;
	__u32 flags;
	__u32 pad;
};

/**
 * struct vsimt_log_read - take the context's printf and assert records
 * @data: where to put them; vsimt_isa.h has their format
 * @size: in: bytes at @data; out: bytes given, or with ENOSPC the bytes needed
 * @dropped: out: records lost to a full log since the last call
 */
struct vsimt_log_read {
	__u64 data;
	__u32 size;
	__u32 dropped;
};

#define VSIMT_IOCTL_TYPE		0xB9
#define VSIMT_IOW(nr, type)		_IOW(VSIMT_IOCTL_TYPE, nr, struct vsimt_##type)
#define VSIMT_IOWR(nr, type)		_IOWR(VSIMT_IOCTL_TYPE, nr, struct vsimt_##type)

/* On either kind of descriptor. */
#define VSIMT_IOCTL_QUERY		VSIMT_IOWR(0x00, query)
#define VSIMT_IOCTL_OCCUPANCY		VSIMT_IOWR(0x01, occupancy)
#define VSIMT_IOCTL_CANCEL		VSIMT_IOW(0x02, flags)
#define VSIMT_IOCTL_SM_SPLIT		VSIMT_IOWR(0x03, sm_split)
/* On a context. */
#define VSIMT_IOCTL_DEVICE_CREATE	VSIMT_IOW(0x10, device_create)
#define VSIMT_IOCTL_DEVICE_ATTACH	VSIMT_IOW(0x11, flags)
#define VSIMT_IOCTL_CONTEXT_SET		VSIMT_IOW(0x12, context_set)
#define VSIMT_IOCTL_BUFFER_CREATE	VSIMT_IOWR(0x13, buffer_create)
#define VSIMT_IOCTL_BUFFER_DESTROY	VSIMT_IOW(0x14, destroy)
#define VSIMT_IOCTL_PROGRAM_CREATE	VSIMT_IOWR(0x15, program_create)
#define VSIMT_IOCTL_PROGRAM_DESTROY	VSIMT_IOW(0x16, destroy)
#define VSIMT_IOCTL_STREAM_CREATE	VSIMT_IOWR(0x17, stream_create)
#define VSIMT_IOCTL_STREAM_DESTROY	VSIMT_IOW(0x18, destroy)
#define VSIMT_IOCTL_SUBMIT		VSIMT_IOWR(0x19, submit)
#define VSIMT_IOCTL_SYNC		VSIMT_IOWR(0x1a, sync)
#define VSIMT_IOCTL_HOST_NEXT		VSIMT_IOWR(0x1b, host)
#define VSIMT_IOCTL_HOST_DONE		VSIMT_IOW(0x1c, host)
#define VSIMT_IOCTL_LOG_READ		VSIMT_IOWR(0x1d, log_read)
#define VSIMT_IOCTL_GROUP_JOIN		VSIMT_IOW(0x1e, group_join)
#define VSIMT_IOCTL_MEMORY_READ		VSIMT_IOW(0x1f, memory_access)
#define VSIMT_IOCTL_MEMORY_WRITE	VSIMT_IOW(0x20, memory_access)
#define VSIMT_IOCTL_PARTITION_CREATE	VSIMT_IOWR(0x21, partition_create)
#define VSIMT_IOCTL_PARTITION_DESTROY	VSIMT_IOW(0x22, destroy)
/* On a group. */
#define VSIMT_IOCTL_CONTEXT_OPEN	VSIMT_IOW(0x30, flags)
#define VSIMT_IOCTL_DEVICE_SET		VSIMT_IOW(0x31, device_set)
#define VSIMT_IOCTL_POLICY_SET		VSIMT_IOW(0x32, policy_set)
#define VSIMT_IOCTL_TRACE_START		VSIMT_IOW(0x33, trace_start)
#define VSIMT_IOCTL_TRACE_STOP		VSIMT_IOW(0x34, flags)

#endif /* _UAPI_VSIMT_H */
