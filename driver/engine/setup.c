// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "core/objects.h"
#include "core/profile.h"
#include "core/why.h"
#include "core/workers.h"
#include "dispatch/dispatcher.h"
#include "dispatch/runlist.h"
#include "dispatch/samples.h"
#include "engine/abort.h"
#include "engine/engine.h"
#include "engine/setup.h"
#include "engine/watchdog.h"
#include "policy/policy.h"
#include "queue/copy.h"
#include "queue/queue.h"
#include "sm/by_grid.h"
#include "sm/sms.h"
#include "state/sync.h"
#include "state/trace.h"

/* One allocation, which begins with the device. */
struct parts {
	struct vsimt_device device;
	struct vsimt_engine engine;
	struct vsimt_runlist runlist;
	struct vsimt_dispatcher dispatcher;
	struct vsimt_watchdog watchdog;
	struct vsimt_copy_engine copy_engines[VSIMT_MAX_COPY_ENGINES];
	struct vsimt_workers workers;
};

static int check_workers(u32 workers, char *why)
{
	if (!workers)
		return vsimt_refuse(why, -EINVAL, "a device needs a worker");
	if (workers > vsimt_limit(max_workers))
		return vsimt_refuse(why, -EDQUOT, "%u workers exceed max_workers (%u)", workers,
				    vsimt_limit(max_workers));
	return 0;
}

static int check_timing(u32 flags, char *why)
{
	if (flags & VSIMT_DEVICE_FUNCTIONAL && flags & VSIMT_DEVICE_SAMPLED)
		return vsimt_refuse(why, -EINVAL, "a device cannot be both functional and sampled");
	return 0;
}

int vsimt_device_set_workers(struct vsimt_device *device, u32 workers, char *why)
{
	return check_workers(workers, why) ?: vsimt_workers_resize(device->workers, workers);
}

static void init(struct vsimt_device *device, const struct vsimt_device_config *config)
{
	struct parts *parts = container_of(device, struct parts, device);
	int i;

	device->engine = &parts->engine;
	device->runlist = &parts->runlist;
	device->dispatcher = &parts->dispatcher;
	device->watchdog = &parts->watchdog;
	device->copy_engines = parts->copy_engines;
	device->workers = &parts->workers;
	device->profile = config->profile;
	device->flags = config->flags & ~VSIMT_DEVICE_LOCKSTEP;
	mutex_init(&device->lock);
	INIT_LIST_HEAD(&device->contexts);
	INIT_LIST_HEAD(&device->ready_jobs);
	INIT_LIST_HEAD(&device->to_notify);
	INIT_LIST_HEAD(&device->faulted);
	INIT_LIST_HEAD(&device->groups);
	init_waitqueue_head(&device->activity.wait);
	device->clock.mhz = device->profile.clock_mhz;
	vsimt_clock_set_lockstep(&device->clock, config->flags & VSIMT_DEVICE_LOCKSTEP);
	vsimt_runlist_init(device->runlist, device);
	vsimt_dispatcher_init(device->dispatcher, device);
	vsimt_watchdog_init(device->watchdog, device);
	for (i = 0; i < VSIMT_MAX_COPY_ENGINES; i++)
		vsimt_copy_engine_init(&device->copy_engines[i], device);
}

static const struct vsimt_counters *grid_counters(void *data, const struct vsimt_grid_view *grid,
						  u32 sm)
{
	return vsimt_sms_grid_counters(((struct vsimt_device *)data)->sms, grid, sm);
}

static int build_sampling(struct vsimt_device *device)
{
	device->untimed_sms = vsimt_sms_create(&device->profile,
					       device->flags | VSIMT_DEVICE_FUNCTIONAL,
					       device->policies, &device->lock);
	device->samples = kvzalloc(sizeof(*device->samples), GFP_KERNEL_ACCOUNT);
	return device->untimed_sms && device->samples ? 0 : -ENOMEM;
}

static int build(struct vsimt_device *device, const struct vsimt_device_config *config)
{
	struct vsimt_policy_host host = {
		.name = device->name,
		.profile = &device->profile,
		.lock = &device->lock,
		.seed = config->seed,
		.data = device,
		.replaced = vsimt_engine_policy_replaced,
		.fits = vsimt_dispatch_fits,
		.behind = vsimt_describe_behind,
		.kick = vsimt_runlist_kick,
		.note = vsimt_trace_note,
		.counters = grid_counters,
	};

	if (vsimt_sm_table_init(&device->sm_table, &device->profile))
		return -ENOMEM;
	host.sms = device->sm_table.views;
	device->policies = vsimt_policies_create(&host);
	if (!device->policies)
		return -ENOMEM;
	device->sms = vsimt_sms_create(&device->profile, config->flags, device->policies,
				       &device->lock);
	if (!device->sms)
		return -ENOMEM;
	vsimt_workers_init(device->workers, device->name, device->flags & VSIMT_DEVICE_PRIVATE);
	if (device->flags & VSIMT_DEVICE_SAMPLED && build_sampling(device))
		return -ENOMEM;
	return vsimt_workers_resize(device->workers, config->workers) ?:
	       vsimt_engine_start(device);
}

struct vsimt_device *vsimt_device_create(const struct vsimt_device_config *config,
					 const char *name, char *why)
{
	struct vsimt_device *device;
	struct parts *parts;
	int err;

	err = check_workers(config->workers, why) ?: check_timing(config->flags, why) ?:
	      vsimt_profile_validate(&config->profile, why);
	if (err)
		return ERR_PTR(err);
	parts = kvzalloc(sizeof(*parts), GFP_KERNEL_ACCOUNT);
	if (!parts)
		return ERR_PTR(-ENOMEM);
	device = &parts->device;
	vsimt_object_made(VSIMT_OBJECT_DEVICE);
	strscpy(device->name, name, sizeof(device->name));
	init(device, config);
	err = build(device, config);
	if (err) {
		vsimt_device_destroy(device);
		return ERR_PTR(err);
	}
	return device;
}

/* Its larger parts. */
size_t vsimt_device_bytes(const struct vsimt_device *device)
{
	size_t sampling = device->samples ? sizeof(*device->samples) +
					    vsimt_sms_bytes(device->untimed_sms) : 0;

	return sizeof(struct parts) + vsimt_sms_bytes(device->sms) + sampling +
	       device->profile.sms * (sizeof(struct vsimt_sm_usage) + sizeof(struct vsimt_sm_view));
}

void vsimt_device_add_group(struct vsimt_device *device, struct vsimt_group *group)
{
	mutex_lock(&device->lock);
	list_add(&group->link, &device->groups);
	if (device->removed)
		vsimt_ring_end(&group->ring);
	mutex_unlock(&device->lock);
}

/* Nobody can read its trace any more. Its contexts go on. */
void vsimt_device_drop_group(struct vsimt_device *device, struct vsimt_group *group)
{
	vsimt_trace_stop(device, group);
	mutex_lock(&device->lock);
	list_del(&group->link);
	mutex_unlock(&device->lock);
}

/* End all work, and take no more. Open contexts keep the rest alive. */
void vsimt_device_remove(struct vsimt_device *device)
{
	struct vsimt_context *context;
	struct vsimt_group *group;

	mutex_lock(&device->lock);
	WRITE_ONCE(device->removed, true);
	list_for_each_entry(context, &device->contexts, link)
		vsimt_context_end(context, VSIMT_FAULT_REMOVED, NULL);
	list_for_each_entry(group, &device->groups, link)
		vsimt_ring_end(&group->ring);
	vsimt_device_unlock(device);
}

/* It has no contexts. */
void vsimt_device_destroy(struct vsimt_device *device)
{
	vsimt_engine_stop(device->engine);
	if (device->sms) {
		vsimt_workers_resize(device->workers, 1);
		vsimt_sms_destroy(device->sms);
	}
	vsimt_sms_destroy(device->untimed_sms);
	kvfree(device->samples);
	vsimt_policies_destroy(device->policies);
	vsimt_sm_table_fini(&device->sm_table);
	kvfree(device->runlist->views.entries);
	kvfree(device->runlist->clients.entries);
	kvfree(device->dispatcher->views.entries);
	mutex_destroy(&device->lock);
	kvfree(device);
	vsimt_object_freed(VSIMT_OBJECT_DEVICE);
}
