// SPDX-License-Identifier: GPL-2.0-only
#include "dispatch/dispatcher.h"
#include "dispatch/launch.h"
#include "dispatch/runlist.h"
#include "policy/policy.h"
#include "state/block.h"
#include "state/budget.h"
#include "state/device.h"
#include "state/stream.h"

/*
 * A block that has ended keeps its slot until its cluster has. For slots with
 * data the worst case is too dear, so there a new cluster may wait for some.
 */
static u32 slots_per_resident(const struct vsimt_launch_spec *spec,
			      const struct vsimt_slot_shape *block)
{
	return clamp_t(u32, spec->cluster_blocks, 1, block->data ? 2 : VSIMT_MAX_CLUSTER_BLOCKS);
}

/* Set how many slots its blocks can use at once, and return the shape of one. */
struct vsimt_slot_shape vsimt_grid_measure(struct vsimt_job *job)
{
	struct vsimt_launch_spec *spec = job->spec;
	struct vsimt_slot_shape block = { sizeof(struct vsimt_block), 0, spec->demand.warps };
	u32 resident = job->context->device->profile.sms * spec->blocks_per_sm;

	vsimt_kernel_identify(job);
	spec->block_ops->measure(job, &block);
	spec->slots = min_t(u64, spec->blocks, resident * slots_per_resident(spec, &block));
	return block;
}

/* Reserve a grid, and as many blocks as can be resident. vsimt_arena_fill() must follow. */
int vsimt_grid_reserve(struct vsimt_job *job)
{
	struct vsimt_device *device = job->context->device;
	const struct vsimt_profile *profile = &device->profile;
	struct vsimt_launch_spec *spec = job->spec;
	struct vsimt_slot_shape grid = { sizeof(struct vsimt_grid) };
	u32 most_on_sm = min(profile->sm_blocks, profile->sm_warps / spec->demand.warps), each;
	struct vsimt_slot_shape block;

	lockdep_assert_held(&device->lock);
	if (vsimt_view_array_join(&device->dispatcher->views))
		return -ENOMEM;
	block = vsimt_grid_measure(job);
	/* Blocks that steer() saves keep their slots, while others of the context take the SMs. */
	each = slots_per_resident(spec, &block) * (1 + vsimt_policies_steers(device->policies));
	job->context->early_grids += !!(job->op.flags & VSIMT_LAUNCH_EARLY);
	spec->grid_pool = vsimt_arena_reserve(&job->context->arena, grid, 1, U32_MAX);
	spec->block_pool = vsimt_arena_reserve(&job->context->arena, block, spec->slots,
					       profile->sms * most_on_sm * each);
	return spec->grid_pool && spec->block_pool ? 0 : -ENOMEM;
}

/* The job keeps what it has reserved, so it can begin again. */
void vsimt_grid_free(struct vsimt_job *job)
{
	if (job->grid)
		vsimt_pool_give(job->spec->grid_pool, &job->grid->link);
	job->grid = NULL;
}

/* Undo vsimt_grid_reserve(), as far as it got, and free the grid if there is one. */
void vsimt_grid_release(struct vsimt_job *job)
{
	struct vsimt_launch_spec *spec = job->spec;

	if (spec->slots) {
		vsimt_view_array_leave(&job->context->device->dispatcher->views);
		job->context->early_grids -= !!(job->op.flags & VSIMT_LAUNCH_EARLY);
	}
	vsimt_grid_free(job);
	if (spec->grid_pool)
		vsimt_pool_unreserve(spec->grid_pool, 1);
	if (spec->block_pool)
		vsimt_pool_unreserve(spec->block_pool, spec->slots);
}

/* Nothing in the job's stream holds it back any more. */
struct vsimt_grid *vsimt_grid_begin(struct vsimt_job *job, const struct vsimt_grid_events *events)
{
	const struct vsimt_launch_spec *spec = job->spec;
	struct vsimt_grid *grid = vsimt_pool_take(spec->grid_pool);
	struct vsimt_grid_view *view = &grid->view;

	lockdep_assert_held(&job->context->device->lock);
	memset(grid, 0, sizeof(*grid));
	grid->spec = spec;
	grid->block_ops = spec->block_ops;
	grid->cost = spec->cost;
	grid->least_instructions = U64_MAX;
	grid->events = events;
	grid->job = job;
	grid->context = job->context;
	INIT_LIST_HEAD(&grid->context_link);
	INIT_LIST_HEAD(&grid->preempted);
	grid->waits_for = VSIMT_WAIT_STREAM;
	grid->waits_since = job->submit;
	grid->ration = spec->blocks;
	grid->launch.caught_up = job->unfinished ? VSIMT_NEVER : 0;

	view->context = &grid->context->view;
	view->seq = job->seq;
	view->stream = job->stream->handle;
	view->priority = spec->priority;
	view->deadline = job->op.launch.deadline;
	view->hint = job->op.launch.hint;
	view->submit = job->submit;
	view->blocks = spec->blocks;
	view->warps = spec->demand.warps;
	view->registers = spec->demand.shares * spec->demand.share_registers;
	view->shared = spec->demand.shared;
	view->blocks_per_sm = spec->blocks_per_sm;
	view->client = job->stream->client;
	vsimt_kernel_describe(job, &view->kernel);

	if (spec->block_ops->prepare)
		spec->block_ops->prepare(grid);
	vsimt_runlist_add_grid(grid->context);
	return grid;
}

/* Each stream numbers the dies in its own way, and the engines carry on from the last grid. */
static void first_turns(struct vsimt_device *device, struct vsimt_grid *grid)
{
	grid->turns.first_die = grid->context->view.id - 1 + grid->view.stream;
	grid->turns.first_turn = device->dispatcher->engine_turn;
	device->dispatcher->engine_turn += DIV_ROUND_UP(grid->view.blocks,
							device->profile.dies ?: 1);
}

/* Join the execution queue. */
void vsimt_grid_enqueue(struct vsimt_grid *grid)
{
	struct vsimt_device *device = grid->context->device;
	struct list_head *grids = &device->dispatcher->grids;

	first_turns(device, grid);
	grid->eligible = true;
	grid->accompanied = !list_empty(grids);
	if (grid->accompanied)
		list_last_entry(grids, typeof(*grid), link)->accompanied = true;
	grid->view.eligible = device->clock.now;
	list_add_tail(&grid->link, grids);
	if (grid->view.deadline)
		vsimt_runlist_invalidate(device->runlist);
	vsimt_runlist_resteer(device->runlist);
	vsimt_dispatcher_invalidate(device->dispatcher);
	vsimt_policies_grid_queued(device->policies, device->clock.now, &grid->view);
}

static void start_budget(struct vsimt_grid *grid)
{
	struct vsimt_context *context = grid->context;

	grid->start_run_cycles = vsimt_account_run_cycles(&context->account,
							  context->device->clock.now);
	grid->start_host_ns = context->host_ns;
	list_move_tail(&grid->context_link, &context->started);
}

/* Its first block is about to be placed. */
void vsimt_grid_start(struct vsimt_grid *grid)
{
	struct vsimt_device *device = grid->context->device;
	u64 now = device->clock.now;

	grid->view.start = now;
	grid->order = vsimt_policies_order(device->policies, now, &grid->view);
	start_budget(grid);
	vsimt_dispatcher_invalidate(device->dispatcher);
}

/* One more of its blocks triggered at @cycle, or ended then without having done so. */
void vsimt_grid_trigger(struct vsimt_grid *grid, u64 cycle)
{
	grid->last_trigger = max(grid->last_trigger, cycle);
	if (++grid->triggered == grid->view.blocks)
		grid->events->all_triggered(grid->job, grid->last_trigger +
					    grid->context->device->profile.retire_latency);
}

/* It began early, and its predecessors have now completed. */
void vsimt_grid_catch_up(struct vsimt_grid *grid)
{
	struct vsimt_device *device = grid->context->device;
	struct vsimt_block *block;
	u32 sm;

	grid->launch.caught_up = device->clock.now + device->profile.catch_up_latency;
	if (!grid->view.placed)
		return;
	start_budget(grid);
	vsimt_budget_watch(grid->context);
	for (sm = 0; grid->catch_up && sm < device->profile.sms; sm++)
		list_for_each_entry(block, &device->sm_table.usage[sm].blocks, link)
			if (block->grid == grid)
				grid->catch_up(device, block);
}

/* Until this, the time of its descendants counts against its budget. */
void vsimt_grid_forget(struct vsimt_grid *grid)
{
	list_del_init(&grid->context_link);
	vsimt_budget_watch(grid->context);
}

static void count_off(struct vsimt_client_view *client, const struct vsimt_grid *grid)
{
	grid->job->owed = false;
	client->kernels_left--;
	client->cycles_left -= min(client->cycles_left, grid->view.kernel.cycles);
}

/* None of its blocks is left, because all have ended or its context has. */
void vsimt_grid_finish(struct vsimt_grid *grid)
{
	struct vsimt_device *device = grid->context->device;
	struct vsimt_account *account;

	if (!vsimt_grid_all_placed(grid))
		vsimt_grid_waits(grid, grid->waits_for, device->clock.now);
	vsimt_counters_close(&grid->counters,
			     grid->spec->kernel ? grid->sm_cycles * device->profile.schedulers : 0);
	vsimt_for_each_account(account, &grid->context->account)
		vsimt_grid_add_totals(grid, &account->totals);
	if (grid->view.ended == grid->view.blocks)
		vsimt_kernel_remember(grid);
	if (grid->job->owed && grid->job->stream->client)
		count_off(grid->job->stream->client, grid);
	if (grid->eligible) {
		list_del(&grid->link);
		if (!grid->job->children)
			vsimt_grid_forget(grid);
		vsimt_dispatcher_invalidate(device->dispatcher);
		vsimt_runlist_resteer(device->runlist);
		if (device->runlist->deferred)
			vsimt_runlist_invalidate(device->runlist);
		vsimt_policies_grid_done(device->policies, device->clock.now, &grid->view);
	}
	vsimt_runlist_remove_grid(grid->context);
}
