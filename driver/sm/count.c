// SPDX-License-Identifier: GPL-2.0-only
/* Counts pass from a warp to its block when it exits, and from the block to its SM. */
#include <linux/bitops.h>

#include "sm/sm.h"

void vsimt_count_warp(struct vsimt_counters *sum, const struct vsimt_warp *warp,
		      const struct vsimt_rules *rules)
{
	sum->warp_instructions += warp->view.issued;
	sum->thread_instructions += warp->lanes;
	sum->issue_cycles += warp->view.issued * rules->issue_interval;
	sum->l1_hits += warp->view.l1_hits;
	sum->l1_misses += warp->view.l1_misses;
}

void vsimt_count_block(struct vsimt_counters *sum, const struct vsimt_tenant *block)
{
	const u64 *from = (const u64 *)&block->cta.counters;
	u64 *to = (u64 *)sum;
	u32 i;

	for (i = 0; i < sizeof(*sum) / sizeof(u64); i++)
		to[i] += from[i];
}

/* The issue or the stall that a scheduler is in the middle of. */
static void count_scheduler(struct vsimt_counters *sum, const struct vsimt_scheduler *scheduler,
			    u64 now)
{
	u32 stall = scheduler->stall ?: VSIMT_COUNTER(stall_no_warp);

	if (scheduler->since > now)
		sum->issue_cycles -= scheduler->since - now;
	else
		((u64 *)sum)[stall] += now - scheduler->since;
}

void vsimt_sm_counters(const struct vsimt_sm *sm, u64 now, struct vsimt_counters *out)
{
	const struct vsimt_scheduler *scheduler;
	const struct vsimt_tenant *block;

	*out = sm->counters;
	list_for_each_entry(block, &sm->draining, cta.link)
		vsimt_count_block(out, block);
	list_for_each_entry(block, &sm->running, cta.link) {
		vsimt_count_block(out, block);
		vsimt_for_each_bit(index, block->live)
			vsimt_count_warp(out, vsimt_tenant_warp(block, index), sm->rules);
	}
	vsimt_for_each_scheduler(scheduler, sm)
		count_scheduler(out, scheduler, now);
}

void vsimt_sm_census(const struct vsimt_sm *sm, struct vsimt_warp_census *out)
{
	const struct vsimt_scheduler *scheduler;

	*out = (struct vsimt_warp_census){};
	vsimt_for_each_scheduler(scheduler, sm) {
		u64 waiting = scheduler->resident & ~scheduler->ready;

		out->ready += hweight64(scheduler->ready);
		out->memory += hweight64(waiting & scheduler->memory);
		out->barrier += hweight64(waiting & scheduler->barrier);
		out->sleeping += hweight64(waiting & scheduler->asleep);
		out->dependency += hweight64(waiting & ~(scheduler->memory | scheduler->barrier |
							 scheduler->asleep));
	}
}
