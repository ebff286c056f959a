// SPDX-License-Identifier: GPL-2.0-only
/* SUBMIT: a batch is queued whole, or not at all. */
#include <linux/uaccess.h>

#include "api/file.h"
#include "api/ioctl.h"
#include "core/why.h"
#include "ops/op.h"
#include "queue/queue.h"
#include "state/device.h"
#include "state/sync.h"

static int decode_batch(struct vsimt_call *call, struct list_head *jobs)
{
	struct vsimt_submit *submit = &call->arg.submit;
	const u8 __user *from = u64_to_user_ptr(submit->ops);
	struct vsimt_file *file = call->file;

	lockdep_assert_held(&file->lock);
	for (submit->failed = 0; submit->failed < submit->count; submit->failed++) {
		struct vsimt_op op;
		int err;

		err = copy_struct_from_user(&op, sizeof(op), from, submit->stride) ?:
		      vsimt_op_decode(file->context, &file->handles, &op, jobs, call->why);
		if (err)
			return err;
		from += submit->stride;
		cond_resched();
	}
	return 0;
}

static int admit_batch(struct vsimt_call *call, struct list_head *jobs)
{
	struct vsimt_context *context = call->file->context;
	struct vsimt_submit *submit = &call->arg.submit;
	struct vsimt_job *job;
	int err;

	vsimt_clock_host(&context->device->clock);
	submit->failed = 0;
	list_for_each_entry(job, jobs, link) {
		err = vsimt_op_admit(job, context->last_seq + 1 + submit->failed, call->why);
		if (err)
			return err;
		submit->failed++;
	}
	return 0;
}

static bool has_room(const struct vsimt_context *context, u32 count)
{
	return context->queued + count <= vsimt_limit(max_queued_ops);
}

/* Only holders of the client's lock add work, so room that was found stays. */
static int queue_batch(struct vsimt_call *call, struct list_head *jobs)
	__must_hold(&call->file->device->lock)
{
	struct vsimt_file *file = call->file;
	struct vsimt_context *context = file->context;
	bool planned = call->arg.submit.flags & VSIMT_SUBMIT_PLANNED;
	struct vsimt_job *job;
	int err;

	if (!planned && !has_room(context, call->arg.submit.count))
		return -EAGAIN;
	err = admit_batch(call, jobs) ?:
	      vsimt_arena_fill(&context->arena, vsimt_context_most_grids(context),
			       &file->device->lock, call->why) ?:
	      vsimt_context_status(context, call->why);
	if (err)
		return err;
	list_for_each_entry(job, jobs, link)
		if (job->type->commit)
			job->type->commit(job, &file->handles);
	vsimt_jobs_enqueue(context, jobs, planned);
	call->arg.submit.seq = context->last_seq;
	return 0;
}

static int try_submit(struct vsimt_call *call)
{
	struct vsimt_file *file = call->file;
	LIST_HEAD(jobs);
	int err;

	if (mutex_lock_interruptible(&file->lock))
		return -ERESTARTSYS;
	err = decode_batch(call, &jobs);
	mutex_lock(&file->device->lock);
	err = err ?: queue_batch(call, &jobs);
	vsimt_jobs_free(&jobs);
	/* A lockstep engine has nothing to do until somebody waits. */
	if (!file->device->clock.lockstep || file->device->clock.waits)
		vsimt_activity_kick(&file->device->activity);
	mutex_unlock(&file->device->lock);
	mutex_unlock(&file->lock);
	return err;
}

int vsimt_ioctl_submit(struct vsimt_call *call)
{
	struct vsimt_submit *submit = &call->arg.submit;
	bool planned = submit->flags & VSIMT_SUBMIT_PLANNED;
	struct vsimt_file *file = call->file;
	int err;

	submit->failed = submit->count;
	if (submit->flags & ~(VSIMT_SUBMIT_NONBLOCK | VSIMT_SUBMIT_PLANNED))
		return -EINVAL;
	if (planned && !(file->device->flags & VSIMT_DEVICE_PRIVATE))
		return vsimt_refuse(call->why, -EPERM, "planned work needs a private device");
	if (!submit->count || submit->stride < VSIMT_OP_MIN_SIZE)
		return vsimt_refuse(call->why, -EINVAL, "count is zero, or stride is below %u",
				    VSIMT_OP_MIN_SIZE);
	if (submit->count > VSIMT_MAX_BATCH || submit->stride > VSIMT_MAX_STRUCT_SIZE)
		return vsimt_refuse(call->why, -E2BIG, "count exceeds %u, or stride %u",
				    VSIMT_MAX_BATCH, VSIMT_MAX_STRUCT_SIZE);

	for (;;) {
		struct vsimt_waiter room = { .goal = VSIMT_GOAL_ROOM };
		u32 limit = vsimt_limit(max_queued_ops);

		if (submit->count > limit && !planned)
			return vsimt_refuse(call->why, -EDQUOT,
					    "the batch exceeds max_queued_ops (%u)", limit);
		err = try_submit(call);
		if (err != -EAGAIN)
			return err;
		if (call->nonblocking || submit->flags & VSIMT_SUBMIT_NONBLOCK)
			return vsimt_refuse(call->why, err,
					    "the context has max_queued_ops queued");
		room.target = limit - submit->count;
		mutex_lock(&file->device->lock);
		err = vsimt_sync_wait(file->context, &room);
		if (err)
			return vsimt_context_status(file->context, call->why) ?: err;
	}
}
