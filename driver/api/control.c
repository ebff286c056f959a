// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls that make, set and end devices, groups and contexts. */
#include "api/file.h"
#include "api/ioctl.h"
#include "api/node.h"
#include "core/profile.h"
#include "core/why.h"
#include "engine/abort.h"
#include "engine/client.h"
#include "engine/setup.h"
#include "policy/policy.h"
#include "state/sync.h"
#include "state/trace.h"

#define CREATE_FLAGS	(VSIMT_DEVICE_LOCKSTEP | VSIMT_DEVICE_BASELINE | VSIMT_DEVICE_FUNCTIONAL | \
			 VSIMT_DEVICE_SAMPLED)
#define CONTEXT_FIELDS	(VSIMT_CONTEXT_SET_PRIORITY | VSIMT_CONTEXT_SET_WEIGHT | \
			 VSIMT_CONTEXT_SET_BUDGET | VSIMT_CONTEXT_SET_PARTITION | \
			 VSIMT_CONTEXT_SET_HINT | VSIMT_CONTEXT_SET_LOG | \
			 VSIMT_CONTEXT_SET_PENDING | VSIMT_CONTEXT_SET_CHANNELS)

static int check_no_flags(const struct vsimt_call *call)
{
	return call->arg.flags.flags || call->arg.flags.pad ? -EINVAL : 0;
}

int vsimt_ioctl_cancel(struct vsimt_call *call)
{
	struct vsimt_file *file = call->file;
	struct vsimt_context *context;

	if (check_no_flags(call))
		return -EINVAL;
	mutex_lock(&file->device->lock);
	list_for_each_entry(context, &file->device->contexts, link)
		if (file->context ? context == file->context : context->group == file->group)
			vsimt_context_end(context, VSIMT_FAULT_CANCELLED, NULL);
	vsimt_device_unlock(file->device);
	return 0;
}

int vsimt_ioctl_device_create(struct vsimt_call *call)
{
	const struct vsimt_device_create *request = &call->arg.device_create;
	struct vsimt_device_config config = {
		.profile = call->file->device->profile,
		.flags = request->flags | VSIMT_DEVICE_PRIVATE,
		.workers = request->workers ?: 1,
		.seed = request->seed,
	};
	struct vsimt_node *node;
	int result;

	if (request->flags & ~CREATE_FLAGS || request->pad)
		return -EINVAL;
	if (request->profile || request->profile_size) {
		result = vsimt_profile_from_user(&config.profile, request->profile,
						 request->profile_size, call->why);
		if (result)
			return result;
	}
	node = vsimt_node_create(&config, NULL, call->why);
	if (IS_ERR(node))
		return PTR_ERR(node);
	result = vsimt_file_open_group(node);
	vsimt_node_put(node);
	return result;
}

/* A private device has one group, its owner's. */
int vsimt_ioctl_device_attach(struct vsimt_call *call)
{
	struct vsimt_node *node = call->file->node;

	return check_no_flags(call) ?: node->private ? -EPERM : vsimt_file_open_group(node);
}

int vsimt_ioctl_context_open(struct vsimt_call *call)
{
	return check_no_flags(call) ?: vsimt_file_open_context(call->file->node, call->file->group);
}

int vsimt_ioctl_group_join(struct vsimt_call *call)
{
	const struct vsimt_group_join *join = &call->arg.group_join;

	return join->flags || join->pad ? -EINVAL : vsimt_file_join_group(join->key);
}

int vsimt_ioctl_device_set(struct vsimt_call *call)
{
	const struct vsimt_device_set *set = &call->arg.device_set;
	struct vsimt_device *device = call->file->device;
	int err = 0;

	if (set->mask & ~(VSIMT_DEVICE_SET_WORKERS | VSIMT_DEVICE_SET_CLOCK) || set->pad)
		return -EINVAL;
	if (set->lockstep > 1)
		return vsimt_refuse(call->why, -EINVAL, "lockstep is 0 or 1");
	if (!call->file->node->private)
		return vsimt_refuse(call->why, -EPERM,
				    "only a private device's workers and clock can be set");
	if (set->mask & VSIMT_DEVICE_SET_WORKERS)
		err = vsimt_device_set_workers(device, set->workers, call->why);
	if (err || !(set->mask & VSIMT_DEVICE_SET_CLOCK))
		return err;
	mutex_lock(&device->lock);
	vsimt_clock_set_lockstep(&device->clock, set->lockstep);
	vsimt_device_unlock(device);
	return 0;
}

int vsimt_ioctl_policy_set(struct vsimt_call *call)
{
	const struct vsimt_policy_set *set = &call->arg.policy_set;

	if (set->pad)
		return -EINVAL;
	if (strnlen(set->spec, sizeof(set->spec)) == sizeof(set->spec))
		return vsimt_refuse(call->why, -EINVAL, "the spec does not end in a NUL");
	if (!call->file->node->private)
		return vsimt_refuse(call->why, -EPERM,
				    "an administrator sets a shared device's policies, in /sys/class/misc/%s/policy",
				    call->file->device->name);
	return vsimt_policies_set(call->file->device->policies, set->level, set->spec, call->why);
}

int vsimt_ioctl_trace_start(struct vsimt_call *call)
{
	return vsimt_trace_start(call->file->device, call->file->group, &call->arg.trace_start);
}

int vsimt_ioctl_trace_stop(struct vsimt_call *call)
{
	struct vsimt_file *file = call->file;

	if (check_no_flags(call) || !vsimt_group_tracer(file->group))
		return -EINVAL;
	vsimt_trace_stop(file->device, file->group);
	return 0;
}

int vsimt_ioctl_context_set(struct vsimt_call *call)
{
	const struct vsimt_context_set *set = &call->arg.context_set;
	struct vsimt_file *file = call->file;
	struct vsimt_mask partition;
	int err = 0;

	if (set->mask & ~CONTEXT_FIELDS)
		return -EINVAL;
	if (set->mask & VSIMT_CONTEXT_SET_PARTITION)
		err = vsimt_mask_import(&partition, &set->sms, set->partition,
					file->device->profile.sms, call->why);
	if (err)
		return err;
	if (mutex_lock_interruptible(&file->lock))
		return -ERESTARTSYS;
	if (set->mask & VSIMT_CONTEXT_SET_LOG) {
		/* The log must not change if the rest is refused. */
		mutex_lock(&file->device->lock);
		err = vsimt_context_check(file->context, set, false, call->why);
		mutex_unlock(&file->device->lock);
		err = err ?: vsimt_file_size_log(file, set->log_bytes, call->why);
	}
	if (!err) {
		mutex_lock(&file->device->lock);
		err = vsimt_context_configure(file->context, set, &partition, false, call->why);
		vsimt_device_unlock(file->device);
	}
	mutex_unlock(&file->lock);
	return err;
}
