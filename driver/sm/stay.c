// SPDX-License-Identifier: GPL-2.0-only
/* A block's stay on an SM: how it comes, and the ways in which it leaves. */
#include <linux/bitops.h>
#include <linux/string.h>

#include "sm/sm.h"

/* Setting up a warp takes about as long as this many instructions. */
#define WARP_WORK		4
/* And its state is cleared at about this many bytes a nanosecond. */
#define BYTES_PER_EFFORT	8

/* Blocks mostly come in order, so search from the end. */
static void add_by_cycle(struct list_head *list, struct vsimt_tenant *block, u64 cycle)
{
	struct vsimt_cta *before;

	block->cta.end = cycle;
	list_for_each_entry_reverse(before, list, link)
		if (before->end <= cycle)
			break;
	list_add(&block->cta.link, &before->link);
}

void vsimt_sm_attach(struct vsimt_sm *sm, struct vsimt_tenant *block, u64 start)
{
	block->sm = sm;
	block->stage = VSIMT_TENANT_ARRIVING;
	block->described = false;
	block->arrival = sm->arrivals;
	block->ids = 0;
	sm->arrivals += block->cta.launch->warps;
	add_by_cycle(&sm->arriving, block, start);
}

/* The lowest free number, which also decides the warp's scheduler. */
static struct vsimt_scheduler *number_warp(struct vsimt_sm *sm, struct vsimt_warp *warp)
{
	u32 id = __ffs64(~sm->ids);

	sm->ids |= BIT_ULL(id);
	warp->block->ids |= BIT_ULL(id);
	warp->state.warpid = id;
	return &sm->schedulers[id % sm->rules->profile->schedulers];
}

/* A warp that was detached takes up its trace, and whatever it was waiting for. */
static void start_warp(struct vsimt_sm *sm, struct vsimt_warp *warp, bool fresh, u64 now)
{
	struct vsimt_scheduler *scheduler = number_warp(sm, warp);

	vsimt_sm_settle(sm, scheduler, now);
	if (fresh)
		vsimt_sm_prepare(sm, warp);
	vsimt_scheduler_insert(scheduler, warp);
	scheduler->parked += !!(warp->block->waiting & BIT(warp->view.index));
	vsimt_scheduler_resume(warp, max(warp->floor, vsimt_stamp(now, VSIMT_FOR_DEPENDENCY)));
	if (sm->governed)
		vsimt_warp_update_view(warp);
}

static void free_numbers(struct vsimt_tenant *block)
{
	block->sm->ids &= ~block->ids;
	block->ids = 0;
}

/* No warp is left, because of what happened in cycle @now. */
static void end_block(struct vsimt_tenant *block, u64 now)
{
	free_numbers(block);
	vsimt_lsu_forget(block);
	list_del(&block->cta.link);
	block->stage = VSIMT_TENANT_ENDING;
	block->cta.end = now + 1;
	vsimt_sm_send(block->sm, block, VSIMT_MESSAGE_END, now);
}

/* The start of an attached block has come. */
void vsimt_sm_arrive(struct vsimt_tenant *block)
{
	struct vsimt_sm *sm = block->sm;
	u64 now = max(block->cta.end, sm->rules->start);
	u32 work = block->cta.launch->warps * WARP_WORK;
	bool fresh = !block->built;

	vsimt_sm_exert(sm, work * VSIMT_ISSUE_EFFORT +
			   block->cta.launch->warps * block->stride / BYTES_PER_EFFORT);
	list_move_tail(&block->cta.link, &sm->running);
	block->stage = VSIMT_TENANT_RUNNING;
	block->cta.counters = (struct vsimt_counters){};
	block->state.smid = sm->id;
	if (fresh)
		vsimt_tenant_build(block);
	if (!block->described)
		vsimt_tenant_describe(block, sm->id);
	vsimt_for_each_bit(index, block->live)
		start_warp(sm, vsimt_tenant_warp(block, index), fresh, now);
	if (!block->live)
		end_block(block, now);
	sm->work += work;
}

void vsimt_sm_exit(struct vsimt_warp *warp, u64 now)
{
	struct vsimt_tenant *block = warp->block;

	vsimt_count_warp(&block->cta.counters, warp, block->sm->rules);
	vsimt_scheduler_remove(warp);
	block->live &= ~BIT(warp->view.index);
	if (block->live)
		vsimt_barrier_recount(block, now);
	else
		end_block(block, now);
}

/* Have each scheduler look at its warps again, those that the policy refused too. */
void vsimt_sm_reconsider(struct vsimt_sm *sm, u64 now)
{
	struct vsimt_scheduler *scheduler;

	vsimt_for_each_scheduler(scheduler, sm) {
		vsimt_sm_settle(sm, scheduler, now);
		scheduler->refused = 0;
		scheduler->picked = -1;
		scheduler->next = scheduler->resident ? scheduler->since : VSIMT_UNKNOWN;
	}
}

static void withdraw_warps(struct vsimt_tenant *block, u64 now)
{
	vsimt_sm_reconsider(block->sm, now);
	vsimt_for_each_bit(index, block->live) {
		struct vsimt_warp *warp = vsimt_tenant_warp(block, index);

		vsimt_count_warp(&block->cta.counters, warp, block->sm->rules);
		warp->scheduler->parked -= !!(block->waiting & BIT(index));
		vsimt_scheduler_remove(warp);
	}
}

void vsimt_sm_fault(struct vsimt_tenant *block, const struct vsimt_lane_fault *fault, u64 now)
{
	block->cta.fault = *fault;
	withdraw_warps(block, now + 1);
	end_block(block, now);
}

/*
 * The front phase has timed every store of a block that is ending. If they are
 * backed up, it keeps its place until L2 has taken them, which is what slows a
 * kernel that only writes. A shorter wait could end inside the window that is
 * already over, so it is let off.
 */
bool vsimt_sm_drain(struct vsimt_tenant *block)
{
	if (block->cta.fault.code || block->drain <= block->cta.end + block->sm->rules->window)
		return false;
	block->stage = VSIMT_TENANT_DRAINING;
	add_by_cycle(&block->sm->draining, block, block->drain);
	return true;
}

/* Take a block off its SM in the front phase, from any stage. */
void vsimt_sm_detach(struct vsimt_tenant *block, u64 now)
{
	struct vsimt_sm *sm = block->sm;

	if (block->stage == VSIMT_TENANT_ARRIVING)
		block->cta.counters = (struct vsimt_counters){};
	if (block->stage == VSIMT_TENANT_RUNNING) {
		withdraw_warps(block, now);
		free_numbers(block);
	}
	if (block->stage != VSIMT_TENANT_ENDING)
		list_del(&block->cta.link);
	block->stage = VSIMT_TENANT_GONE;
	vsimt_count_block(&sm->counters, block);
	/* Time in which its warps slept is the SM's, like time without them. */
	block->cta.counters.stall_no_warp = 0;
}
