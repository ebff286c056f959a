// SPDX-License-Identifier: GPL-2.0-only
/*
 * The policies that are registered, and the devices that may use them.
 *
 * A policy in use is not pinned. Instead, unregistering takes the lock of each
 * device that chose it, and puts that back on the default: callbacks run only
 * under that lock, so none is left running.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>
#include <linux/string.h>

#include "core/names.h"
#include "core/why.h"
#include "policy/internal.h"

/* Protects the lists below. It nests inside a device's lock, so that nobody waits for another's. */
static DEFINE_MUTEX(registry_lock);
static LIST_HEAD(registered);			/* by level, then by age */
static LIST_HEAD(devices);
static const struct vsimt_policy *firsts[VSIMT_LEVEL_COUNT];

static const struct vsimt_policy *find(enum vsimt_policy_level level, const char *name)
{
	const struct vsimt_policy *policy;

	list_for_each_entry(policy, &registered, link)
		if (policy->level == level && !strcmp(policy->ops->common.name, name))
			return policy;
	return NULL;
}

/* What is wrong with a table, or NULL. */
static const char *flaw(enum vsimt_policy_level level, const union vsimt_ops *ops)
{
	const char *name = ops->common.name;

	if (!*name || !memchr(name, 0, VSIMT_NAME_SIZE) ||
	    name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")])
		return "its name must be 1 to 31 lower-case letters, digits, '-' and '_'";
	if (!memchr(ops->common.summary, 0, sizeof(ops->common.summary)) ||
	    strchr(ops->common.summary, '\n'))
		return "its summary must be one line";
	if (vsimt_params_check(&ops->common))
		return "a parameter has a bad or repeated name, or a default out of range";
	if (level == VSIMT_LEVEL_CONTEXT && !ops->context.schedule && !ops->context.steer)
		return "it has no schedule() or steer()";
	if (level == VSIMT_LEVEL_QUEUE && !ops->queue.pick)
		return "it has no pick()";
	if ((level == VSIMT_LEVEL_WARP && ops->warp.flags & ~(u64)VSIMT_WARP_FLAGS) ||
	    (level == VSIMT_LEVEL_CONTEXT && ops->context.warp_flags & ~(u64)VSIMT_WARP_FLAGS))
		return "it has unknown flags";
	return NULL;
}

static int insert(struct vsimt_policy *policy)
{
	struct vsimt_policy *next;

	if (!strcmp(policy->ops->common.name, "default") ||
	    find(policy->level, policy->ops->common.name))
		return -EEXIST;
	if (!firsts[policy->level])
		firsts[policy->level] = policy;
	list_for_each_entry(next, &registered, link) {
		if (next->level > policy->level) {
			list_add_tail(&policy->link, &next->link);
			return 0;
		}
	}
	list_add_tail(&policy->link, &registered);
	return 0;
}

int vsimt_registry_add(enum vsimt_policy_level level, const void *ops, u32 flags,
		       const char *owner)
{
	struct vsimt_policy *policy;
	const char *reason;
	int err;

	if (level >= VSIMT_LEVEL_COUNT)
		return -EINVAL;
	reason = flaw(level, ops);
	if (reason) {
		pr_err("refused a %s policy: %s\n", vsimt_level_names[level], reason);
		return -EINVAL;
	}
	policy = kmalloc(sizeof(*policy), GFP_KERNEL);
	if (!policy)
		return -ENOMEM;
	*policy = (struct vsimt_policy){
		.ops = ops, .owner = owner, .level = level, .flags = flags,
	};

	mutex_lock(&registry_lock);
	err = insert(policy);
	mutex_unlock(&registry_lock);
	if (err)
		kfree(policy);
	return err;
}

int __vsimt_policy_register(enum vsimt_policy_level level, const void *ops, u64 layout,
			    const char *owner)
{
	if (layout == VSIMT_POLICY_LAYOUT)
		return vsimt_registry_add(level, ops, VSIMT_POLICY_MODULE, owner);
	pr_err("refused %s: it was built for another version of vsimt, and must be rebuilt\n",
	       owner);
	return -ENOEXEC;
}
EXPORT_SYMBOL_GPL(__vsimt_policy_register);

static void unpin(struct vsimt_policies *policies)
{
	if (refcount_dec_and_test(&policies->pins))
		complete(&policies->unpinned);
}

/* A device that chose @policy, pinned; or NULL. */
static struct vsimt_policies *pin_chooser(const struct vsimt_policy *policy)
{
	struct vsimt_policies *policies, *found = NULL;

	mutex_lock(&registry_lock);
	list_for_each_entry(policies, &devices, link) {
		if (policies->chosen[policy->level] == policy) {
			policies->chosen[policy->level] = NULL;
			refcount_inc(&policies->pins);
			found = policies;
			break;
		}
	}
	mutex_unlock(&registry_lock);
	return found;
}

/* Nobody can choose @policy any more. */
static void withdraw(struct vsimt_policy *policy)
{
	struct vsimt_policies *policies;

	while ((policies = pin_chooser(policy))) {
		mutex_lock(policies->host.lock);
		if (policies->level[policy->level]->policy == policy)
			vsimt_instance_fall_back(policies, policy->level);
		mutex_unlock(policies->host.lock);
		unpin(policies);
	}
	kfree(policy);
}

/* Withdraw the policy that has this table, or every policy if it is NULL. */
void vsimt_registry_withdraw(const void *ops)
{
	struct vsimt_policy *policy, *next;
	LIST_HEAD(matching);

	mutex_lock(&registry_lock);
	list_for_each_entry_safe(policy, next, &registered, link)
		if (!ops || policy->ops == ops)
			list_move(&policy->link, &matching);
	mutex_unlock(&registry_lock);
	list_for_each_entry_safe(policy, next, &matching, link)
		withdraw(policy);
}

void vsimt_policy_unregister(const void *ops)
{
	if (ops)
		vsimt_registry_withdraw(ops);
}
EXPORT_SYMBOL_GPL(vsimt_policy_unregister);

/* A level's first policy, unless the profile asks for another. None of them has an init(). */
static void find_defaults(const struct vsimt_policy **defaults, const struct vsimt_profile *profile)
{
	memcpy(defaults, firsts, sizeof(firsts));
	if (profile->contexts_share)
		defaults[VSIMT_LEVEL_CONTEXT] = find(VSIMT_LEVEL_CONTEXT, "shared");
	if (profile->pipes)
		defaults[VSIMT_LEVEL_QUEUE] = find(VSIMT_LEVEL_QUEUE, "pipes");
	if (profile->warp_rotation)
		defaults[VSIMT_LEVEL_WARP] = find(VSIMT_LEVEL_WARP, "nvidia");
}

struct vsimt_policies *vsimt_policies_create(const struct vsimt_policy_host *host)
{
	struct vsimt_policies *policies = kvzalloc(sizeof(*policies), GFP_KERNEL_ACCOUNT);

	if (!policies)
		return NULL;
	policies->host = *host;
	refcount_set(&policies->pins, 1);
	init_completion(&policies->unpinned);

	mutex_lock(&registry_lock);
	find_defaults(policies->defaults, host->profile);
	vsimt_instances_start(policies);
	list_add(&policies->link, &devices);
	mutex_unlock(&registry_lock);
	return policies;
}

void vsimt_policies_destroy(struct vsimt_policies *policies)
{
	if (!policies)
		return;
	mutex_lock(policies->host.lock);
	vsimt_instances_stop(policies);
	mutex_unlock(policies->host.lock);
	mutex_lock(&registry_lock);
	list_del(&policies->link);
	mutex_unlock(&registry_lock);
	unpin(policies);
	wait_for_completion(&policies->unpinned);
	kvfree(policies);
}

static int refuse_name(enum vsimt_policy_level level, const char *name, char *why)
{
	struct vsimt_policy *policy;
	int length;

	length = scnprintf(why, VSIMT_WHY_SIZE, "no %s policy \"%.*s\"", vsimt_level_names[level],
			   VSIMT_NAME_SIZE, name);
	list_for_each_entry(policy, &registered, link)
		if (!strcmp(policy->ops->common.name, name))
			length += scnprintf(why + length, VSIMT_WHY_SIZE - length, ", but %s=%s",
					    vsimt_level_names[policy->level], name);
	length += scnprintf(why + length, VSIMT_WHY_SIZE - length, "; the choices are");
	list_for_each_entry(policy, &registered, link)
		if (policy->level == level)
			length += scnprintf(why + length, VSIMT_WHY_SIZE - length, "%s %s",
					    policy == firsts[level] ? "" : ",",
					    policy->ops->common.name);
	return -ENOENT;
}

static int choose(struct vsimt_policies *policies, u32 level, char *spec, char *why)
{
	const char *name = strsep(&spec, ":");
	const struct vsimt_policy *policy = strcmp(name, "default") ? find(level, name) :
								      policies->defaults[level];
	u64 param[VSIMT_POLICY_PARAMS];
	int err;

	if (!policy)
		return refuse_name(level, name, why);
	err = vsimt_params_parse(&policy->ops->common, spec, param, why);
	if (err)
		return err;

	err = vsimt_instance_replace(policies, policy, param);
	if (err)
		return vsimt_refuse(why, err, "policy %s refused to start: error %d", name, err);
	policies->chosen[level] = policy;
	return 0;
}

static int lock_both(struct vsimt_policies *policies)
{
	if (mutex_lock_killable(policies->host.lock))
		return -EINTR;
	mutex_lock(&registry_lock);
	return 0;
}

static void unlock_both(struct vsimt_policies *policies)
{
	mutex_unlock(&registry_lock);
	mutex_unlock(policies->host.lock);
}

int vsimt_policies_set(struct vsimt_policies *policies, u32 level, const char *spec, char *why)
{
	char copy[VSIMT_POLICY_TEXT_SIZE];
	int err;

	if (level >= VSIMT_LEVEL_COUNT)
		return vsimt_refuse(why, -EINVAL, "there is no policy level %u", level);
	if (strscpy(copy, spec, sizeof(copy)) < 0)
		return vsimt_refuse(why, -E2BIG, "a policy with parameters has at most %zu bytes",
				    sizeof(copy) - 1);

	if (lock_both(policies))
		return -EINTR;
	err = choose(policies, level, strim(copy), why);
	unlock_both(policies);
	return err;
}

static void describe(struct vsimt_policies *policies, const struct vsimt_policy *policy,
		     struct vsimt_policy_info *info)
{
	const struct vsimt_common_ops *ops = &policy->ops->common;
	struct vsimt_instance *instance = policies->level[policy->level];
	u64 param[VSIMT_POLICY_PARAMS];

	memset(info, 0, sizeof(*info));
	info->level = policy->level;
	info->flags = policy->flags;
	if (policy == policies->defaults[policy->level])
		info->flags |= VSIMT_POLICY_DEFAULT;
	strscpy(info->name, ops->name, sizeof(info->name));
	strscpy(info->summary, ops->summary, sizeof(info->summary));
	strscpy(info->module, policy->owner, sizeof(info->module));
	vsimt_params_default(ops, param);
	if (instance->policy == policy) {
		info->flags |= VSIMT_POLICY_ACTIVE;
		memcpy(param, vsimt_instance_env(instance)->param, sizeof(param));
	}
	vsimt_params_format(ops, param, info->params, sizeof(info->params));
}

int vsimt_policies_info(struct vsimt_policies *policies, u32 index, struct vsimt_policy_info *info)
{
	struct vsimt_policy *policy;
	int err = -ENOENT;

	if (lock_both(policies))
		return -EINTR;
	list_for_each_entry(policy, &registered, link) {
		if (!index--) {
			describe(policies, policy, info);
			err = 0;
			break;
		}
	}
	unlock_both(policies);
	return err;
}
