// SPDX-License-Identifier: GPL-2.0-only
/* Counting a job that has completed or been cut short: in totals, history and the trace. */
#include "queue/queue.h"
#include "state/device.h"
#include "state/grid.h"
#include "state/trace.h"

static void add_to_totals(const struct vsimt_job *job, const struct vsimt_trace_op *op)
{
	struct vsimt_account *account;

	vsimt_for_each_account(account, &job->context->account) {
		struct vsimt_stats *totals = &account->totals;

		if (!totals->ops++ || op->submit < totals->first_cycle)
			totals->first_cycle = op->submit;
		totals->last_cycle = op->end;
		totals->copy_bytes += op->bytes;
		totals->launches += !!job->grid;
	}
}

static void remember_launch(const struct vsimt_grid *grid, const struct vsimt_trace_op *op)
{
	struct vsimt_recent_launch *recent;

	recent = vsimt_history_add_launch(&grid->context->device->history);
	recent->context = grid->context->view.id;
	recent->stream = grid->view.stream;
	recent->seq = grid->view.seq;
	recent->op = *op;
	recent->counters = grid->counters;
	strscpy(recent->name, grid->spec->name, sizeof(recent->name));
}

void vsimt_job_report(const struct vsimt_job *job)
{
	struct vsimt_context *context = job->context;
	struct vsimt_device *device = context->device;
	struct vsimt_trace_record record;
	u64 now = device->clock.now;

	if (job->type->is_work)
		vsimt_account_idle(&context->account, now, vsimt_activity_ns(&device->activity));
	vsimt_trace_begin(&record, VSIMT_TRACE_OP);
	record.op = (struct vsimt_trace_op){
		.tag = job->op.tag,
		.submit = job->submit,
		.eligible = now,
		.start = now,
		.placed = now,
		.end = now,
		.kind = job->op.kind,
		.status = context->fault.code,
		.priority = job->spec ? job->spec->priority : job->stream->priority,
	};
	if (job->type->describe)
		job->type->describe(job, &record);
	add_to_totals(job, &record.op);
	if (job->grid)
		remember_launch(job->grid, &record.op);
	vsimt_trace_completion(job, &record);
}
