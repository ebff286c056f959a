// SPDX-License-Identifier: GPL-2.0-only
/* Choosing a warp the slow way: under a throttle or a pick() callback, or while watched. */
#include "policy/policy.h"
#include "sm/sm.h"

/* A pick() that refuses ready warps for this long, or this often, in a row has stalled. */
#define IDLE_CYCLES_LIMIT	BIT_ULL(24)
#define IDLE_ANSWERS_LIMIT	BIT(16)

void vsimt_warp_update_view(struct vsimt_warp *warp)
{
	warp->view.pc = vsimt_warp_pc(warp, warp->state.op);
	warp->view.unit = warp->state.op->unit;
}

/* End a turn in which the policy keeps @eligible back, until @until at the latest. */
static int hold_back(struct vsimt_scheduler *scheduler, u64 eligible, u64 now, u64 until)
{
	u64 change = vsimt_scheduler_next_change(scheduler, now, scheduler->ready & ~eligible);

	scheduler->since = now;
	scheduler->next = min(change, until);
	vsimt_scheduler_blame(scheduler, eligible, VSIMT_COUNTER(stall_policy));
	return -1;
}

/* The first @limit warps. One that waits for other warps or the clock gives up its place. */
static u64 within_throttle(const struct vsimt_scheduler *scheduler, u32 limit)
{
	u64 parked = (scheduler->barrier | scheduler->asleep) & ~scheduler->ready;
	u64 active = scheduler->resident & ~parked, beyond = active;

	for (; limit && beyond; limit--)
		beyond &= beyond - 1;
	return active & ~beyond;
}

static void fill_view(struct vsimt_scheduler *scheduler, u64 choices, u64 now)
{
	struct vsimt_scheduler_view *view = &scheduler->view;

	view->now = now;
	view->resident = scheduler->resident;
	view->ready = choices;
	view->memory = scheduler->memory & ~scheduler->ready;
	view->barrier = scheduler->barrier & ~scheduler->ready;
	view->last = scheduler->last ? __builtin_ctzll(scheduler->last) : -1;
	if (scheduler->last)
		vsimt_warp_update_view(vsimt_scheduler_warp(scheduler, view->last));
}

static bool has_stalled(struct vsimt_scheduler *scheduler, u64 now)
{
	if (!scheduler->idle_answers++)
		scheduler->idle_since = now;
	return scheduler->idle_answers > IDLE_ANSWERS_LIMIT ||
	       now - scheduler->idle_since >= IDLE_CYCLES_LIMIT;
}

/* Greedy then oldest, for the rest of a window in which the policy went wrong. */
static int stand_in(const struct vsimt_scheduler *scheduler, u64 choices)
{
	return __builtin_ctzll(choices & scheduler->last ?: choices);
}

static int ask_policy(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 eligible,
		      u64 choices, u64 now)
{
	bool idles;
	s64 answer;

	if (unlikely(sm->offence.cycle != VSIMT_NEVER))
		return stand_in(scheduler, choices);
	fill_view(scheduler, choices, now);
	answer = vsimt_sm_call_pick(sm, scheduler);
	if (likely((u64)answer < VSIMT_SLOTS && choices & BIT_ULL(answer))) {
		scheduler->idle_answers = 0;
		scheduler->warps[answer]->last_issue = now;
		return answer;
	}
	idles = answer < 0 && vsimt_idle_cycle(answer) > now;
	if (idles && !has_stalled(scheduler, now))
		return hold_back(scheduler, eligible, now,
				 min(vsimt_idle_cycle(answer),
				     scheduler->idle_since + IDLE_CYCLES_LIMIT));
	sm->offence = (struct vsimt_offence){
		.cycle = now, .answer = answer, .ready = choices,
		.scheduler = scheduler->view.index, .stalled = idles,
	};
	return stand_in(scheduler, choices);
}

static void record(struct vsimt_watch *watch, const struct vsimt_scheduler *scheduler, u32 slot,
		   u64 now)
{
	const struct vsimt_warp *warp = vsimt_scheduler_warp(scheduler, slot);

	if (now < watch->from || now >= watch->to)
		return;
	watch->issues[watch->count++] = (struct vsimt_trace_issue){
		.cycle = now,
		.pc = vsimt_warp_pc(warp, warp->state.op),
		.lanes = warp->state.active,
		.block = warp->view.block,
		.slot = warp->state.warpid,
		.scheduler = scheduler->view.index,
		.unit = warp->state.op->unit,
		.stall = scheduler->stall,
	};
}

/* The slot that issues, one of @eligible; or -1, and the turn is over. */
int vsimt_sm_choose(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u64 eligible, u64 now)
{
	u64 choices = eligible & scheduler->owed;
	int slot;

	if (!choices)
		choices = sm->throttle ? eligible & within_throttle(scheduler, sm->throttle) :
					 eligible;
	if (!choices)
		return hold_back(scheduler, eligible, now, VSIMT_UNKNOWN);
	slot = sm->rules->pick ? ask_policy(sm, scheduler, eligible, choices, now) :
				 vsimt_sm_first(sm->rules, scheduler, choices);
	if (slot < 0)
		return slot;
	scheduler->owed &= ~BIT_ULL(slot);
	if (sm->watch)
		record(sm->watch, scheduler, slot, now);
	return slot;
}
