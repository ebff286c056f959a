// SPDX-License-Identifier: GPL-2.0-only
#include <linux/device.h>
#include <linux/slab.h>

#include "api/node.h"
#include "api/sysfs.h"
#include "core/workers.h"
#include "engine/abort.h"
#include "engine/client.h"
#include "engine/setup.h"
#include "policy/policy.h"
#include "state/sync.h"

static struct vsimt_device *to_vsimt(struct device *dev)
{
	return container_of(dev_get_drvdata(dev), struct vsimt_node, misc)->device;
}

/* sysfs can return only an errno, so the reason goes to the kernel log. */
static ssize_t conclude(struct device *dev, int err, const char *why, size_t count)
{
	if (err && *why)
		dev_info_ratelimited(dev, "%s\n", why);
	return err ?: count;
}

static ssize_t profile_show(struct device *dev, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%s\n", to_vsimt(dev)->profile.name);
}
static DEVICE_ATTR_RO(profile);

static ssize_t workers_show(struct device *dev, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%u\n", vsimt_workers_count(to_vsimt(dev)->workers));
}

static ssize_t workers_store(struct device *dev, struct device_attribute *attr, const char *text,
			     size_t count)
{
	char why[VSIMT_WHY_SIZE] = "";
	u32 workers;
	int err;

	err = kstrtou32(text, 0, &workers) ?: vsimt_device_set_workers(to_vsimt(dev), workers, why);
	return conclude(dev, err, why, count);
}
static DEVICE_ATTR_RW(workers);

static struct attribute *device_attributes[] = {
	&dev_attr_profile.attr,
	&dev_attr_workers.attr,
	NULL
};

/* A file that has a number beside its name: a policy level, or a client's setting. */
struct numbered_attribute {
	struct device_attribute base;
	u32 number;
};

#define NUMBERED_ATTR(group, name, mode, show, number) \
	struct numbered_attribute group##_##name = \
		{ __ATTR(name, mode, show, group##_store), number }
#define number_of(attr) (container_of(attr, struct numbered_attribute, base)->number)

/* The choices, with the one in force in brackets and with its parameters. */
static ssize_t policy_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct vsimt_policy_info info;
	int used = 0;
	u32 i;

	for (i = 0; !vsimt_policies_info(to_vsimt(dev)->policies, i, &info); i++) {
		if (info.level != number_of(attr))
			continue;
		if (info.flags & VSIMT_POLICY_ACTIVE)
			used += sysfs_emit_at(text, used, "[%s%s%s] ", info.name,
					      *info.params ? ":" : "", info.params);
		else
			used += sysfs_emit_at(text, used, "%s ", info.name);
	}
	if (used)
		text[used - 1] = '\n';
	return used;
}

static ssize_t policy_store(struct device *dev, struct device_attribute *attr, const char *text,
			    size_t count)
{
	char spec[VSIMT_POLICY_TEXT_SIZE], why[VSIMT_WHY_SIZE] = "";
	int err;

	if (strscpy(spec, text, sizeof(spec)) < 0)
		return -E2BIG;
	err = vsimt_policies_set(to_vsimt(dev)->policies, number_of(attr), strim(spec), why);
	/* ENOENT would read as if the file were missing. */
	return conclude(dev, err == -ENOENT ? -EINVAL : err, why, count);
}

static NUMBERED_ATTR(policy, context, 0644, policy_show, VSIMT_LEVEL_CONTEXT);
static NUMBERED_ATTR(policy, queue, 0644, policy_show, VSIMT_LEVEL_QUEUE);
static NUMBERED_ATTR(policy, place, 0644, policy_show, VSIMT_LEVEL_PLACE);
static NUMBERED_ATTR(policy, warp, 0644, policy_show, VSIMT_LEVEL_WARP);

static struct attribute *policy_attributes[] = {
	&policy_context.base.attr,
	&policy_queue.base.attr,
	&policy_place.base.attr,
	&policy_warp.base.attr,
	NULL
};

static int parse_setting(struct vsimt_context_set *set, struct vsimt_mask *partition,
			 const char *value, u32 sms, char *why)
{
	switch (set->mask) {
	case VSIMT_CONTEXT_SET_PRIORITY:
		return kstrtos32(value, 0, &set->priority);
	case VSIMT_CONTEXT_SET_WEIGHT:
		return kstrtou32(value, 0, &set->weight);
	case VSIMT_CONTEXT_SET_BUDGET:
		return kstrtou64(value, 0, &set->budget);
	case VSIMT_CONTEXT_SET_PARTITION:
		return bitmap_parselist(value, partition->bits, sms) ?:
		       vsimt_mask_check(partition, sms, why);
	default:
		return *value ? -EINVAL : 0;
	}
}

/* Takes "ID VALUE"; or "ID" alone for the file with no setting, which cancels. */
static ssize_t client_store(struct device *dev, struct device_attribute *attr, const char *text,
			    size_t count)
{
	struct vsimt_context_set set = { .mask = number_of(attr) };
	struct vsimt_device *device = to_vsimt(dev);
	char why[VSIMT_WHY_SIZE] = "";
	struct vsimt_mask partition = {};
	struct vsimt_context *context;
	int err, id_length;
	u32 id;

	if (sscanf(text, "%u%n", &id, &id_length) != 1)
		return -EINVAL;
	err = parse_setting(&set, &partition, skip_spaces(text + id_length), device->profile.sms,
			    why);
	if (err)
		return conclude(dev, err, why, count);

	err = -ESRCH;
	mutex_lock(&device->lock);
	list_for_each_entry(context, &device->contexts, link) {
		if (context->view.id != id)
			continue;
		err = vsimt_context_configure(context, &set, &partition, true, why);
		if (!set.mask)
			vsimt_context_end(context, VSIMT_FAULT_CANCELLED, NULL);
	}
	vsimt_device_unlock(device);
	return conclude(dev, err, why, count);
}

static NUMBERED_ATTR(client, priority, 0200, NULL, VSIMT_CONTEXT_SET_PRIORITY);
static NUMBERED_ATTR(client, weight, 0200, NULL, VSIMT_CONTEXT_SET_WEIGHT);
static NUMBERED_ATTR(client, budget, 0200, NULL, VSIMT_CONTEXT_SET_BUDGET);
static NUMBERED_ATTR(client, partition, 0200, NULL, VSIMT_CONTEXT_SET_PARTITION);
static NUMBERED_ATTR(client, cancel, 0200, NULL, 0);

static struct attribute *client_attributes[] = {
	&client_priority.base.attr,
	&client_weight.base.attr,
	&client_budget.base.attr,
	&client_partition.base.attr,
	&client_cancel.base.attr,
	NULL
};

static const struct attribute_group device_group = { .attrs = device_attributes };
static const struct attribute_group policy_group = { .name = "policy", .attrs = policy_attributes };
static const struct attribute_group client_group = { .name = "client", .attrs = client_attributes };

const struct attribute_group *vsimt_sysfs_groups[] = {
	&device_group,
	&policy_group,
	&client_group,
	NULL
};
