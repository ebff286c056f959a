// SPDX-License-Identifier: GPL-2.0-only
/* A block's barriers. They count whole warps; the lanes of one meet in the ISA layer. */
#include <linux/bitops.h>
#include <linux/nospec.h>

#include "sm/sm.h"

static void release_if_complete(struct vsimt_tenant *block, u32 id, u64 now)
{
	struct vsimt_barrier *barrier = &block->barriers[id];
	u64 release = vsimt_stamp(now + block->sm->rules->barrier_latency, VSIMT_FOR_BARRIER);

	if (barrier->arrived < (barrier->expected ?: hweight32(block->live)))
		return;
	block->open &= ~BIT(id);
	block->waiting &= ~barrier->waiters;
	vsimt_for_each_bit(index, barrier->waiters) {
		struct vsimt_warp *warp = vsimt_tenant_warp(block, index);

		if (warp->arrival.reduces)
			vsimt_warp_reduce(&warp->state, barrier->threads, barrier->votes);
		warp->scheduler->parked--;
		vsimt_sm_prepare(block->sm, warp);
		vsimt_scheduler_resume(warp, release);
	}
}

void vsimt_barrier_arrive(struct vsimt_warp *warp, u64 now)
{
	const struct vsimt_arrival *arrival = &warp->arrival;
	u32 id = array_index_nospec(arrival->id, VSIMT_ISA_BARRIERS);
	struct vsimt_tenant *block = warp->block;
	struct vsimt_barrier *barrier = &block->barriers[id];

	if (!(block->open & BIT(id)))
		*barrier = (struct vsimt_barrier){};
	block->open |= BIT(id);
	barrier->expected = arrival->warps;
	barrier->arrived++;
	barrier->threads += arrival->threads;
	barrier->votes += arrival->votes;
	if (arrival->waits) {
		warp->scheduler->parked++;
		barrier->waiters |= BIT(warp->view.index);
		block->waiting |= BIT(warp->view.index);
	}
	release_if_complete(block, id, now);
}

/* A warp has exited, and the others may have been waiting only for it. */
void vsimt_barrier_recount(struct vsimt_tenant *block, u64 now)
{
	vsimt_for_each_bit(id, block->open)
		release_if_complete(block, id, now);
}
