// SPDX-License-Identifier: GPL-2.0-only
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "core/objects.h"
#include "core/why.h"
#include "dispatch/runlist.h"
#include "engine/abort.h"
#include "engine/client.h"
#include "queue/queue.h"
#include "state/budget.h"
#include "state/device.h"
#include "state/sync.h"

static u32 most_channels(const struct vsimt_device *device)
{
	if (device->profile.serial_channels)
		return device->profile.priority_levels * VSIMT_MAX_SET_CHANNELS;
	return max_t(u32, device->profile.channels, VSIMT_MAX_SET_CHANNELS);
}

static void init_lists(struct vsimt_context *context)
{
	int i;

	INIT_LIST_HEAD(&context->doomed_buffers);
	INIT_LIST_HEAD(&context->streams);
	INIT_LIST_HEAD(&context->clients);
	INIT_LIST_HEAD(&context->blocking);
	INIT_LIST_HEAD(&context->callbacks);
	INIT_LIST_HEAD(&context->runlist_link);
	INIT_LIST_HEAD(&context->started);
	INIT_LIST_HEAD(&context->waiters);
	INIT_LIST_HEAD(&context->notify_link);
	for (i = 0; i < VSIMT_MAX_COPY_ENGINES; i++)
		INIT_LIST_HEAD(&context->copy_queues[i].transfers);
	context->channels = (struct vsimt_fifo *)(context + 1);
	for (i = 0; i < most_channels(context->device); i++)
		INIT_LIST_HEAD(&context->channels[i].jobs);
}

static void init(struct vsimt_context *context, struct vsimt_device *device,
		 struct vsimt_group *group)
{
	struct vsimt_mask all;

	context->device = device;
	context->group = group;
	context->account.parent = group ? &group->account : &device->account;
	context->uid = current_uid();
	context->pid = task_tgid_nr(current);
	get_task_comm(context->comm, current->group_leader);
	context->view.weight = VSIMT_WEIGHT_DEFAULT;
	context->pending_launches = VSIMT_DEFAULT_PENDING_LAUNCHES;
	context->nr_channels = device->profile.channels;
	vsimt_mask_fill(&all, device->profile.sms);
	bitmap_to_arr64(context->view.partition, all.bits, VSIMT_MAX_SMS);
	context->local_reserved = device->profile.local_reserve ?: U32_MAX;
	init_lists(context);
	init_waitqueue_head(&context->wait);
	vsimt_arena_init(&context->arena, &context->quota);
	vsimt_budget_init(context);
}

static int join_device(struct vsimt_context *context, struct vsimt_device *device)
{
	static const struct vsimt_stream_create plain;
	struct vsimt_context *other;
	char why[VSIMT_WHY_SIZE];
	u32 same_user = 0;

	if (device->removed)
		return -ENODEV;
	list_for_each_entry(other, &device->contexts, link)
		same_user += uid_eq(other->uid, context->uid);
	if (same_user >= vsimt_limit(max_contexts))
		return -EDQUOT;
	if (vsimt_view_array_join(&device->runlist->views))
		return -ENOMEM;
	if (IS_ERR(vsimt_stream_new(context, &plain, NULL, VSIMT_NULL_STREAM, why))) {
		vsimt_view_array_leave(&device->runlist->views);
		/* EDQUOT from an open means max_contexts. */
		return -ENOMEM;
	}
	context->view.id = ++device->last_context;
	context->vm.id = context->view.id;
	list_add_tail(&context->link, &device->contexts);
	return 0;
}

/* @device and @group, which may be NULL, must outlive the context. */
struct vsimt_context *vsimt_context_create(struct vsimt_device *device, struct vsimt_group *group)
{
	size_t channel_bytes = most_channels(device) * sizeof(struct vsimt_fifo);
	struct vsimt_context *context = kzalloc(sizeof(*context) + channel_bytes,
						GFP_KERNEL_ACCOUNT);
	int err;

	if (!context)
		return ERR_PTR(-ENOMEM);
	init(context, device, group);
	err = vsimt_quota_init(&context->quota, true);
	if (!err) {
		mutex_lock(&device->lock);
		err = join_device(context, device);
		mutex_unlock(&device->lock);
	}
	if (err) {
		vsimt_quota_fini(&context->quota);
		kfree(context);
		return ERR_PTR(err);
	}
	vsimt_object_made(VSIMT_OBJECT_CONTEXT);
	return context;
}

/* Drop its work and its streams, and leave the device. */
void vsimt_context_close(struct vsimt_context *context)
{
	struct vsimt_device *device = context->device;
	struct vsimt_stream *stream, *next;

	mutex_lock(&device->lock);
	vsimt_context_abandon(context);
	list_for_each_entry_safe(stream, next, &context->streams, context_link) {
		vsimt_stream_destroy(stream);
		cond_resched();
	}
	vsimt_view_array_leave(&device->runlist->views);
	list_del(&context->link);
	vsimt_device_unlock(device);
}

/* After it is closed. This can take long, and holds up nobody. */
void vsimt_context_free(struct vsimt_context *context)
{
	vsimt_vm_unbind_all(&context->vm);
	vsimt_arena_fini(&context->arena);
	kvfree(context->log.bytes);
	vsimt_quota_fini(&context->quota);
	kfree(context);
	vsimt_object_freed(VSIMT_OBJECT_CONTEXT);
}

static int check_settings(const struct vsimt_context_set *set, char *why)
{
	if (set->mask & VSIMT_CONTEXT_SET_PRIORITY &&
	    (set->priority < VSIMT_PRIORITY_HIGHEST || set->priority > VSIMT_PRIORITY_LOWEST))
		return vsimt_refuse(why, -EINVAL, "a context's priority is from %d to %d",
				    VSIMT_PRIORITY_HIGHEST, VSIMT_PRIORITY_LOWEST);
	if (set->mask & VSIMT_CONTEXT_SET_WEIGHT &&
	    (!set->weight || set->weight > VSIMT_WEIGHT_MAX))
		return vsimt_refuse(why, -EINVAL, "a weight is from 1 to %d", VSIMT_WEIGHT_MAX);
	if (set->mask & VSIMT_CONTEXT_SET_BUDGET && set->budget > VSIMT_MAX_CYCLES)
		return vsimt_refuse(why, -EINVAL, "the budget exceeds VSIMT_MAX_CYCLES");
	if (set->mask & VSIMT_CONTEXT_SET_PENDING &&
	    (!set->pending_launches || set->pending_launches > VSIMT_MAX_PENDING_LAUNCHES))
		return vsimt_refuse(why, -EINVAL, "pending_launches is from 1 to %d",
				    VSIMT_MAX_PENDING_LAUNCHES);
	if (set->mask & VSIMT_CONTEXT_SET_CHANNELS &&
	    (!set->channels || set->channels > VSIMT_MAX_SET_CHANNELS))
		return vsimt_refuse(why, -EINVAL, "channels is from 1 to %d",
				    VSIMT_MAX_SET_CHANNELS);
	return 0;
}

/* Whether the change could take from other users of a shared device. */
static bool needs_privilege(const struct vsimt_context *context,
			    const struct vsimt_context_set *set)
{
	if (context->device->flags & VSIMT_DEVICE_PRIVATE)
		return false;
	return set->mask & context->imposed ||
	       (set->mask & VSIMT_CONTEXT_SET_PRIORITY && set->priority < 0) ||
	       (set->mask & VSIMT_CONTEXT_SET_WEIGHT && set->weight > VSIMT_WEIGHT_DEFAULT);
}

/* Whether vsimt_context_configure() would accept @set. */
int vsimt_context_check(const struct vsimt_context *context, const struct vsimt_context_set *set,
			bool by_administrator, char *why)
{
	int err = check_settings(set, why);

	lockdep_assert_held(&context->device->lock);
	if (!err && !by_administrator && needs_privilege(context, set) && !capable(CAP_SYS_NICE))
		return vsimt_refuse(why, -EACCES,
				    "CAP_SYS_NICE is needed to outrank other clients, or to undo an administrator's setting");
	return err;
}

/* Apply all of @set that concerns scheduling, or nothing. Its @partition has been checked. */
int vsimt_context_configure(struct vsimt_context *context, const struct vsimt_context_set *set,
			    const struct vsimt_mask *partition, bool by_administrator, char *why)
{
	struct vsimt_context_view *view = &context->view;
	int err = vsimt_context_check(context, set, by_administrator, why);

	if (err)
		return err;
	if (by_administrator)
		context->imposed |= set->mask;
	if (set->mask & VSIMT_CONTEXT_SET_PRIORITY)
		view->priority = set->priority;
	if (set->mask & VSIMT_CONTEXT_SET_WEIGHT)
		view->weight = set->weight;
	if (set->mask & VSIMT_CONTEXT_SET_HINT)
		view->hint = set->hint;
	if (set->mask & VSIMT_CONTEXT_SET_PARTITION)
		bitmap_to_arr64(view->partition, partition->bits, VSIMT_MAX_SMS);
	if (set->mask & VSIMT_CONTEXT_SET_BUDGET)
		context->budget = set->budget;
	if (set->mask & VSIMT_CONTEXT_SET_PENDING)
		context->pending_launches = set->pending_launches;
	if (set->mask & VSIMT_CONTEXT_SET_CHANNELS)
		context->nr_channels = set->channels;
	vsimt_budget_watch(context);
	vsimt_runlist_invalidate(context->device->runlist);
	return 0;
}
