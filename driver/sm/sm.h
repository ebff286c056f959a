/* SPDX-License-Identifier: GPL-2.0-only */
/* One SM. In a window, only the worker that has claimed it touches it. */
#ifndef VSIMT_SM_SM_H
#define VSIMT_SM_SM_H

#include "isa/cost.h"
#include "mem/stores.h"
#include "mem/coalesce.h"
#include "mem/l1.h"
#include "sm/fpu.h"
#include "sm/message.h"
#include "sm/scheduler.h"

struct vsimt_scout;

/* Nanoseconds of host time, roughly, after which an FPU section ends. */
#define VSIMT_SECTION_EFFORT	20000
/* The effort of an ordinary instruction, with its cache misses on the host. */
#define VSIMT_ISSUE_EFFORT	50
/* Bounds how long a client waits for the lock, and what one window can trace. */
#define VSIMT_MAX_WINDOW	256
/* Evicted lines that a warp remembers. */
#define VSIMT_VICTIMS		32

/**
 * struct vsimt_cost - the times of an instruction, from its issue
 * @result: until its result can be read, as a stamp
 * @gap: the same until its warp can issue again
 * @interval: cycles until its scheduler can use the unit again
 * @issue: cycles for which it occupies its scheduler; 0 if it is folded into another
 * @issue_key: @issue, in the terms of lineup.c
 * @busy_key: the same for the longer of @issue and @interval
 * @unit: the &enum vsimt_unit under which it shows
 */
struct vsimt_cost {
	u64 result;
	u64 gap;
	u32 interval;
	u32 issue;
	u16 issue_key;
	u16 busy_key;
	u8 unit;
} __aligned(32);

/**
 * struct vsimt_rules - what all SMs of a device share; constant during a window
 * @banks: of shared memory
 * @link_cycles: for which some sectors of a line occupy an SM's link to L2
 * @barrier_latency: from the last arrival at a barrier to the release
 * @cluster_latency: of a remote access, and from the last arrival in a cluster to the release
 * @greedy: all ones if the warp that issued last goes first
 * @yields: likewise if it does so only without a gap
 * @rotate: all ones if the warps after it go first
 * @tries: those three, in the terms of lineup.c
 * @youngest: all ones if a warp with no key ranks before the older ones
 * @start: the window's first cycle
 * @end: the cycle after its last
 * @window: the longest that a window can be
 * @untimed_rate: instructions that an SM runs in a cycle if it is @functional
 * @functional: there are no caches or latencies
 * @avx2: lanes run on a vector path
 * @avx512: on the wider one
 * @locality: the policy has VSIMT_WARP_LOCALITY
 * @by_grid: it has VSIMT_WARP_GRID_COUNTERS
 * @profile: the device
 * @pick: the policy's pick(), or NULL
 * @env: its first argument
 * @costs: by &vsimt_decoded.cost
 */
struct vsimt_rules {
	u32 banks;
	u8 link_cycles[VSIMT_ALL_SECTORS + 1];
	u32 barrier_latency;
	u32 cluster_latency;
	u64 greedy;
	u64 yields;
	u64 rotate;
	struct vsimt_tries tries;
	u64 youngest;
	u64 start;
	u64 end;
	u32 window;
	u32 untimed_rate;
	bool functional;
	bool avx2;
	bool avx512;
	bool locality;
	bool by_grid;
	const struct vsimt_profile *profile;
	s64 (*pick)(struct vsimt_env *env, const struct vsimt_scheduler_view *scheduler);
	struct vsimt_env *env;
	struct vsimt_cost costs[VSIMT_COSTS];
};

/**
 * struct vsimt_load - a load whose L1 request has not been answered
 * @warp: its warp, or NULL if the block has left
 * @op: the instruction
 * @request: the last request that it made, or 0
 * @earlier: the last of those that bring lines which it found in L1, or 0
 * @not_before: when it would complete if all its lines were present
 */
struct vsimt_load {
	struct vsimt_warp *warp;
	const struct vsimt_decoded *op;
	u64 request;
	u64 earlier;
	u64 not_before;
};

/**
 * struct vsimt_engine_job - a transfer, as an SM keeps it
 * @transfer: what it is
 * @request: the last L1 request of its warp's copies before it
 * @done: once it has been carried out, the cycle at which it ends
 */
struct vsimt_engine_job {
	struct vsimt_bulk_copy transfer;
	u64 request;
	u64 done;
};

/**
 * struct vsimt_bulk_engine - an SM's transfers, which are numbered from 1
 * @jobs: a ring of the latest, with room for a window's
 * @size: its length, a power of two
 * @started: the number of the last
 * @finished: that of the last which the front phase has carried out
 * @free: when it can move another line
 * @stored: when its last store ends
 */
struct vsimt_bulk_engine {
	struct vsimt_engine_job *jobs;
	u32 size;
	u64 started;
	u64 finished;
	u64 free;
	u64 stored;
};

/**
 * struct vsimt_offence - the first wrong answer that an SM had from pick()
 * @cycle: when, or VSIMT_NEVER
 * @answer: the answer
 * @ready: the warps on offer
 * @scheduler: which scheduler asked
 * @stalled: the answer was legal, but one refusal too many
 */
struct vsimt_offence {
	u64 cycle;
	s64 answer;
	u64 ready;
	u32 scheduler;
	bool stalled;
};

/**
 * struct vsimt_watch - the record of what an SM issues
 * @from: the first cycle to record
 * @to: the cycle after the last
 * @count: entries in @issues
 * @issues: those of this window
 */
struct vsimt_watch {
	u64 from;
	u64 to;
	u32 count;
	struct vsimt_trace_issue issues[];
};

/**
 * struct vsimt_grid_count - what one grid has done on an SM
 * @context: the number of the grid's context
 * @seq: its own there
 * @seen: the last cycle at which it was known to be on the SM
 * @left: the counters of its blocks that have left
 * @sample: those and its resident blocks', as of the last tick
 */
struct vsimt_grid_count {
	u32 context;
	u64 seq;
	u64 seen;
	struct vsimt_counters left;
	struct vsimt_counters sample;
};

/**
 * struct vsimt_sm - an SM
 * @rules: the device's
 * @scout: while it runs, what is fetching the next SMs
 * @lsu_free: when the load/store unit, which its schedulers share, is free
 * @l2_link_free: when its link to L2 is
 * @messages: those of this window, a bounded number; see message_limit()
 * @loads: unanswered loads, at most one for each cycle of a window and scheduler
 * @nr_messages: entries in @messages
 * @nr_answered: those of them that it has looked at in the exchange
 * @ordered: one of them cannot be served apart from those of other slices
 * @nr_sent: how many it sent in its last window
 * @lookups: those that it has made in L1 in this window
 * @tags_fetched: there were so many in its last that the host has all the tags
 * @nr_loads: entries in @loads
 * @id: its number
 * @throttle: warps of a scheduler that may issue, or 0 for all
 * @pause: see vsimt_sms_slow()
 * @least_wait: likewise, the cycles for a request that hits in L2, and one that misses
 * @work: about how many instructions its last window was worth
 * @turns: how many its schedulers had in that
 * @first_answer: the earliest completion among the last exchange's answers
 * @awake: in functional mode, no later than the next turn of a running block
 * @arrivals: warps that have been attached
 * @ids: warp numbers in use
 * @l2: all of L2, or the share that it uses
 * @arriving: blocks of that stage, by start
 * @running: blocks of that stage
 * @draining: blocks of that stage, by end
 * @section_start: the host time at which its FPU section began, if that is traced; or 0
 * @link_free: when its link to other SMs is free, for the front phase
 * @engine: for bulk copies
 * @watch: NULL unless it is the watched SM
 * @offence: see there
 * @counters: of the blocks that have gone, and the time with no warp
 * @schedulers: its warp schedulers; unused ones never have a turn
 * @step: the details of the instruction that has just run
 * @l1: its L1
 * @stores: its global stores of this window
 * @share: of L2, if it is the first SM of one
 * @grids: what the latest grids have done here, for a policy that asks
 * @victims: for each warp number, hashes of its lines that L1 has evicted; likewise
 */
struct vsimt_sm {
	const struct vsimt_rules *rules;
	struct vsimt_scout *scout;
	u64 lsu_free;
	u64 l2_link_free;
	struct vsimt_message *messages;
	struct vsimt_load *loads;
	u32 nr_messages;
	u32 nr_answered;
	bool ordered;
	bool tags_fetched;
	u32 nr_sent;
	u32 lookups;
	u32 nr_loads;
	u32 id;
	u32 throttle;
	u32 pause;
	u32 least_wait[2];
	u32 work;
	u32 turns;
	u64 first_answer;
	u64 awake;
	u64 arrivals;
	u64 ids;
	const struct vsimt_l2_map *l2;
	struct list_head arriving;
	struct list_head running;
	struct list_head draining;
	u64 section_start;
	u64 link_free;
	struct vsimt_bulk_engine engine;
	struct vsimt_watch *watch;
	struct vsimt_offence offence;
	struct vsimt_counters counters;
	struct vsimt_scheduler schedulers[VSIMT_MAX_SCHEDULERS];
	struct vsimt_step step;
	struct vsimt_l1 l1;
	struct vsimt_stores stores;
	struct vsimt_l2_map share;
	struct vsimt_grid_count grids[VSIMT_MAX_SM_BLOCKS];
	u32 victims[VSIMT_MAX_SM_WARPS][VSIMT_VICTIMS];
};

#define vsimt_for_each_scheduler(scheduler, sm) \
	for (scheduler = (sm)->schedulers; \
	     scheduler < (sm)->schedulers + (sm)->rules->profile->schedulers; scheduler++)

/* window.c */
void vsimt_sm_init(struct vsimt_sm *sm, u32 id, const struct vsimt_rules *rules);
u64 vsimt_sm_next_cycle(const struct vsimt_sm *sm);
void vsimt_sm_run_each(struct vsimt_sm *const *sms, u32 count);

/* queues.c */
size_t vsimt_sm_lay_out(struct vsimt_sm *sm, const struct vsimt_rules *rules, void *memory);

/* section.c */
void vsimt_sm_begin_section(struct vsimt_sm *sm);
void vsimt_sm_end_section(struct vsimt_sm *sm);
void vsimt_sm_breathe(struct vsimt_sm *sm);
s64 vsimt_sm_call_pick(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler);

/* execute.c, burst.c and ahead.c are built for each lane path. */
#define VSIMT_SM_DECLARE_PATH(path) \
	void vsimt_sm_execute_##path(struct vsimt_sm *sm, struct vsimt_sm_block *block, \
				     u32 warps); \
	void vsimt_sm_step_##path(struct vsimt_sm *sm, struct vsimt_warp *warp, u64 now); \
	u32 vsimt_sm_turn_##path(struct vsimt_sm *sm, struct vsimt_sm_block *block, u64 now); \
	void vsimt_sm_issue_##path(struct vsimt_sm *sm, u64 until)

VSIMT_SM_DECLARE_PATH(baseline);
VSIMT_SM_DECLARE_PATH(avx2);
VSIMT_SM_DECLARE_PATH(avx512);

#define vsimt_sm_on_path(name, sm, ...) \
	(!VSIMT_HAVE_FPU_PATH || !(sm)->rules->avx2 ? \
			       vsimt_sm_##name##_baseline(sm, __VA_ARGS__) : \
	 (sm)->rules->avx512 ? vsimt_sm_##name##_avx512(sm, __VA_ARGS__) : \
			       vsimt_sm_##name##_avx2(sm, __VA_ARGS__))

/* functional.c */
void vsimt_functional_run(struct vsimt_sm *sm);

/* choose.c */
int vsimt_sm_choose(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler,
		    const struct vsimt_survey *survey);
void vsimt_choice_reset(struct vsimt_scheduler *scheduler, struct vsimt_policies *policies);
void vsimt_warp_update_view(struct vsimt_warp *warp);

/* event.c */
void vsimt_sm_catch_up(struct vsimt_sm_block *block);
void vsimt_sm_deadlock(struct vsimt_warp *warp, const struct vsimt_decoded *op, u64 now);
void vsimt_sm_event(struct vsimt_sm *sm, struct vsimt_warp *warp, const struct vsimt_decoded *op,
		    u32 kind, u64 now);

/* note.c */
union vsimt_entry *vsimt_note_access(struct vsimt_sm *sm, union vsimt_entry *entry,
				     const struct vsimt_decoded *op, enum vsimt_event event);

/* lsu.c */
bool vsimt_lsu_store(struct vsimt_sm *sm, struct vsimt_warp *warp, const union vsimt_entry *entry);
u64 vsimt_lsu_access(struct vsimt_sm *sm, struct vsimt_warp *warp, const union vsimt_entry *entry,
		     u64 now);
void vsimt_lsu_reserve(struct vsimt_scheduler *scheduler, u64 until);
void vsimt_lsu_answer(struct vsimt_sm *sm);
void vsimt_lsu_collect(struct vsimt_sm *sm);
void vsimt_lsu_forget(struct vsimt_sm_block *block);

/* locality.c */
u32 vsimt_locality_lookup(struct vsimt_sm *sm, struct vsimt_warp *warp, struct vsimt_way *set,
			  u32 tag, u32 sectors, u32 *age);

/* by_grid.c */
void vsimt_sm_grid_left(struct vsimt_sm_block *block, u64 now);
void vsimt_sm_sample_grids(struct vsimt_sm *sm, u64 now);

/* tensor.c */
u64 vsimt_tensor_issue(struct vsimt_sm *sm, struct vsimt_warp *warp,
		       const struct vsimt_decoded *op, u64 now);

/* residency.c */
void vsimt_sm_attach(struct vsimt_sm *sm, struct vsimt_sm_block *block, u64 start);
void vsimt_sm_admit(struct vsimt_sm_block *block);
void vsimt_sm_arrive(struct vsimt_sm_block *block);
void vsimt_sm_hold(struct vsimt_sm *sm, struct vsimt_warp *warp, u64 not_before);
void vsimt_sm_exit(struct vsimt_warp *warp, u64 now);
void vsimt_sm_fault(struct vsimt_sm_block *block, const struct vsimt_lane_fault *fault, u64 now);
void vsimt_sm_linger(struct vsimt_sm_block *block, u64 until);
bool vsimt_sm_drain(struct vsimt_sm_block *block);
void vsimt_sm_end_drained(struct vsimt_sm *sm);
void vsimt_sm_detach(struct vsimt_sm_block *block, u64 now);
void vsimt_sm_reconsider(struct vsimt_sm *sm, u64 now);

/* count.c */
void vsimt_count_warp(struct vsimt_counters *sum, const struct vsimt_warp *warp);
void vsimt_sm_settle(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 now);
void vsimt_sm_counters(const struct vsimt_sm *sm, u64 now, struct vsimt_counters *out);
void vsimt_sm_census(const struct vsimt_sm *sm, u64 now, struct vsimt_warp_census *out);

static inline struct vsimt_sm_block *vsimt_first_block(const struct list_head *list)
{
	return list_first_entry(list, struct vsimt_sm_block, cta.link);
}

/* When the stage of the first block of a list ends. */
static inline u64 vsimt_first_due(const struct list_head *list)
{
	return list_empty(list) ? VSIMT_UNKNOWN : vsimt_first_block(list)->cta.end;
}

/* Give a warp the lowest free number, which also decides its scheduler. */
static inline void vsimt_sm_number_warp(struct vsimt_warp *warp)
{
	struct vsimt_sm_block *block = warp->block;

	warp->state.warpid = __ffs64(~block->sm->ids);
	block->sm->ids |= BIT_ULL(warp->state.warpid);
	block->ids |= BIT_ULL(warp->state.warpid);
}

static inline struct vsimt_message *vsimt_sm_send(struct vsimt_sm *sm, struct vsimt_sm_block *block,
						  enum vsimt_message_kind kind, u64 now)
{
	struct vsimt_message *message = &sm->messages[sm->nr_messages++];

	message->block = block;
	message->kind = kind;
	sm->ordered |= kind >= VSIMT_MESSAGE_APPLY;
	message->offset = now - sm->rules->start;
	return message;
}

/* Note about how many nanoseconds of work are to come, and keep the FPU section short. */
static __always_inline void vsimt_sm_exert(struct vsimt_sm *sm, u32 effort)
{
	sm->step.effort += effort;
	if (unlikely(sm->step.effort > VSIMT_SECTION_EFFORT))
		vsimt_sm_breathe(sm);
}

#endif
