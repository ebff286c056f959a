/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the policy layer share. */
#ifndef VSIMT_POLICY_INTERNAL_H
#define VSIMT_POLICY_INTERNAL_H

#include <linux/completion.h>
#include <linux/list.h>
#include <linux/refcount.h>

#include "policy/policy.h"

struct vsimt_common_ops {
	VSIMT_COMMON_OPS;
};

union vsimt_ops {
	struct vsimt_common_ops common;
	struct vsimt_context_ops context;
	struct vsimt_queue_ops queue;
	struct vsimt_place_ops place;
	struct vsimt_warp_ops warp;
};

/* A registered policy. */
struct vsimt_policy {
	struct list_head link;
	const union vsimt_ops *ops;
	const char *owner;			/* its module, or "" */
	enum vsimt_policy_level level;
	u32 flags;				/* VSIMT_POLICY_MODULE or _BPF */
};

/* A policy in force at one level of one device. */
struct vsimt_instance {
	const struct vsimt_policy *policy;
	const union vsimt_ops *ops;
	struct vsimt_policies *policies;
	u64 next_tick;
	bool serial;				/* in any callback but a warp's pick() */
	bool steering;
	/* An accessor that was misused, its argument, and what is wrong with that. */
	const char *misused;
	u64 misused_with;
	const char *misuse;
	struct vsimt_env_private private;
};

struct vsimt_policies {
	const struct vsimt_policy *defaults[VSIMT_LEVEL_COUNT];	/* built in, and never changed */

	/* Protected by the registry's lock. */
	struct list_head link;
	const struct vsimt_policy *chosen[VSIMT_LEVEL_COUNT];	/* perhaps evicted since */
	refcount_t pins;			/* the device's own, and of unregistering */
	struct completion unpinned;

	/* Protected by the device's lock. */
	struct vsimt_policy_host host;
	struct vsimt_instance *level[VSIMT_LEVEL_COUNT];
	/* Who answers each level's questions, by which table: its own policy, or the context's. */
	struct vsimt_instance *asked[VSIMT_LEVEL_COUNT];
	const union vsimt_ops *table[VSIMT_LEVEL_COUNT];
	union vsimt_ops lent[VSIMT_LEVEL_COUNT];
	/* A successor starts here, so that its refusal leaves the policy in force alone. */
	struct vsimt_instance *spare;
	u64 now;				/* as of the last call */
	u64 activations;
	u64 evictions;
	struct vsimt_blank_views blank;
	struct vsimt_kernel_view behind;	/* the answer of vsimt_behind() */
	struct vsimt_instance instances[VSIMT_LEVEL_COUNT + 1];
	char dump[VSIMT_POLICY_DUMP_SIZE];
};

static inline struct vsimt_env *vsimt_instance_env(struct vsimt_instance *instance)
{
	return &instance->private.env;
}

static inline struct vsimt_instance *vsimt_instance_of(struct vsimt_env *env)
{
	return container_of(vsimt_env_private(env), struct vsimt_instance, private);
}

/* The options of a question are out of reach once it has been answered. */
static inline void vsimt_instance_forget_question(struct vsimt_instance *instance)
{
	instance->private.env.count = 0;
	instance->private.env.expired = 0;
	instance->private.context_count = 0;
	instance->private.grid_count = 0;
	instance->private.option_count = 0;
	instance->private.copy_count = 0;
	instance->private.client_count = 0;
	instance->private.env.clients = 0;
	instance->steering = false;
}

/* SplitMix64's output function (Steele, Lea and Flood, 2014). */
static inline u64 vsimt_mix(u64 x)
{
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

/* registry.c */
int vsimt_registry_add(enum vsimt_policy_level level, const void *ops, u32 flags,
		       const char *owner);
void vsimt_registry_withdraw(const void *ops);

/* instance.c: these run under the device's lock, if the device is in use. */
void vsimt_instances_start(struct vsimt_policies *policies);
void vsimt_instances_stop(struct vsimt_policies *policies);
int vsimt_instance_replace(struct vsimt_policies *policies, const struct vsimt_policy *policy,
			   const u64 *param);
void vsimt_instance_fall_back(struct vsimt_policies *policies, enum vsimt_policy_level level);

/* env.c */
void vsimt_env_misuse(struct vsimt_env *env, const char *accessor, u64 with, const char *misuse);
bool vsimt_env_sms(struct vsimt_env *env, const char *accessor, u32 first, u32 count, u64 *words);

/* params.c */
int vsimt_params_check(const struct vsimt_common_ops *ops);
void vsimt_params_default(const struct vsimt_common_ops *ops, u64 *param);
int vsimt_params_parse(const struct vsimt_common_ops *ops, char *text, u64 *param, char *why);
int vsimt_params_format(const struct vsimt_common_ops *ops, const u64 *param, char *text,
			size_t size);

/* order.c */
bool vsimt_order_valid(u64 order);

/* bpf.c */
void vsimt_bpf_init(void);

#endif
