// SPDX-License-Identifier: GPL-2.0-only
/* Instructions after which a warp does not simply go on to its next. */
#include "sm/sm.h"

/* Keep a warp until something resumes it, and count it in @reason meanwhile. */
static void hold(struct vsimt_warp *warp, u64 *reason)
{
	warp->floor = VSIMT_UNKNOWN;
	warp->wake = VSIMT_UNKNOWN;
	*reason |= BIT_ULL(warp->slot);
}

static void pause_until(struct vsimt_warp *warp, u64 *reason, u64 cycle)
{
	*reason |= BIT_ULL(warp->slot);
	vsimt_scheduler_resume(warp, min(cycle, VSIMT_UNKNOWN));
}

static void go_on(struct vsimt_warp *warp, u64 floor)
{
	if (vsimt_scheduler_resume(warp, floor))
		warp->scheduler->memory |= BIT_ULL(warp->slot);
}

static void hand_over(struct vsimt_sm *sm, struct vsimt_warp *warp, enum vsimt_message_kind kind,
		      u64 now)
{
	hold(warp, &warp->scheduler->memory);
	vsimt_sm_send(sm, warp->block, kind, now)->warp = warp;
}

/* A fence waits for a round trip to the level at which its scope is coherent. */
static u32 fence_latency(const struct vsimt_rules *rules, const struct vsimt_decoded *op)
{
	if (rules->functional)
		return 1;
	return op->insn.mode == VSIMT_SCOPE_CTA ? rules->profile->l1_latency :
						  rules->profile->l2_latency;
}

/* Fault a block in which every warp waits at a barrier, once @warp has run @op. */
static void check_deadlock(struct vsimt_warp *warp, const struct vsimt_decoded *op, u64 now)
{
	struct vsimt_tenant *block = warp->block;
	struct vsimt_lane_fault fault = { .code = VSIMT_FAULT_DEADLOCK };

	if (likely(!block->live || block->waiting != block->live))
		return;
	fault.pc = vsimt_warp_pc(warp, op);
	fault.thread = warp->state.first_thread;
	fault.address = __ffs(block->open);
	vsimt_sm_fault(block, &fault, now);
}

static void reach_barrier(struct vsimt_sm *sm, struct vsimt_warp *warp, u64 now)
{
	if (sm->step.arrival.waits)
		hold(warp, &warp->scheduler->barrier);
	else
		go_on(warp, now + 1);
	vsimt_barrier_arrive(warp, &sm->step.arrival, now);
}

void vsimt_sm_event(struct vsimt_sm *sm, struct vsimt_warp *warp, const struct vsimt_decoded *op,
		    enum vsimt_event event, u64 now)
{
	struct vsimt_scheduler *scheduler = warp->scheduler;

	switch (event) {
	case VSIMT_EVENT_ORDERED:
		if (!sm->rules->functional)
			vsimt_lsu_access(sm, warp, op, event, now);
		if (vsimt_op_polls(op))
			vsimt_scheduler_poll(scheduler);
		hand_over(sm, warp, VSIMT_MESSAGE_APPLY, now);
		break;
	case VSIMT_EVENT_LOG:
		hand_over(sm, warp, VSIMT_MESSAGE_LOG, now);
		break;
	case VSIMT_EVENT_FENCE:
		pause_until(warp, &scheduler->memory, now + fence_latency(sm->rules, op));
		break;
	case VSIMT_EVENT_SLEEP:
		pause_until(warp, &scheduler->asleep, max(sm->step.wake, now + 1));
		break;
	case VSIMT_EVENT_BARRIER:
		reach_barrier(sm, warp, now);
		check_deadlock(warp, op, now);
		break;
	case VSIMT_EVENT_EXIT:
		vsimt_sm_exit(warp, now);
		check_deadlock(warp, op, now);
		break;
	default:
		vsimt_sm_fault(warp->block, &sm->step.fault, now);
	}
}
