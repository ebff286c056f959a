// SPDX-License-Identifier: GPL-2.0-only
#include "dispatch/cohort.h"
#include "dispatch/runlist.h"
#include "policy/policy.h"
#include "state/grid.h"
#include "stats/totals.h"

static void read_account(struct vsimt_device *device, const struct vsimt_account *account,
			 struct vsimt_stats *stats)
{
	u64 host = vsimt_clock_host(&device->clock);

	lockdep_assert_held(&device->lock);
	vsimt_account_read(account, device->clock.now, vsimt_activity_ns(&device->activity), stats);
	stats->now = host;
	stats->evictions = vsimt_policies_evictions(device->policies);
}

/* One that only waits for its children has been counted. */
static void add_running_grids(const struct vsimt_context *context, struct vsimt_stats *stats)
{
	const struct vsimt_grid *grid;

	list_for_each_entry(grid, &context->started, context_link)
		if (grid->job->state != VSIMT_JOB_ENDED)
			vsimt_grid_add_totals(grid, stats);
}

/* Totals include the blocks that have ended in grids that still run. */
void vsimt_context_stats(const struct vsimt_context *context, struct vsimt_stats *stats)
{
	read_account(context->device, &context->account, stats);
	add_running_grids(context, stats);
}

/* The same for a group, or for the whole device if @group is NULL. */
void vsimt_device_stats(struct vsimt_device *device, const struct vsimt_group *group,
			struct vsimt_stats *stats)
{
	const struct vsimt_context *context;

	read_account(device, group ? &group->account : &device->account, stats);
	list_for_each_entry(context, &device->runlist->contexts, runlist_link)
		if (!group || context->group == group)
			add_running_grids(context, stats);
}

void vsimt_device_sm_stats(struct vsimt_device *device, u32 sm, struct vsimt_sm_stats *stats)
{
	const struct vsimt_sm_usage *usage = &device->sm_table.usage[sm];

	vsimt_cohorts_split(device);
	*stats = (struct vsimt_sm_stats){
		.cycles = device->clock.settled,
		.busy_cycles = usage->busy_cycles,
		.warp_cycles = usage->warp_cycles,
		.ctas = usage->ctas,
	};
	if (!list_empty(&usage->blocks))
		stats->busy_cycles += device->clock.now - usage->busy_since;
	vsimt_sms_counters(device->sms, sm, stats->cycles, &stats->counters);
}
