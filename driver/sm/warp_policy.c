// SPDX-License-Identifier: GPL-2.0-only
/* The warp policy, between windows: its flags, keys and throttle, and its eviction. */
#include <linux/sched.h>

#include "policy/policy.h"
#include "sm/internal.h"

/* The table may have gone while the device's lock was dropped, so each window reads it anew. */
void vsimt_sms_read_policy(struct vsimt_sms *sms)
{
	const struct vsimt_warp_ops *ops = vsimt_policies_warp_ops(sms->policies);
	struct vsimt_rules *rules = &sms->rules;

	if (rules->functional)
		return;
	rules->pick = ops->pick;
	rules->env = vsimt_policies_warp_env(sms->policies);
	rules->greedy = ops->flags & VSIMT_WARP_GREEDY ? U64_MAX : 0;
	rules->yields = ops->flags & VSIMT_WARP_RESTART ? U64_MAX : 0;
	rules->rotate = ops->flags & VSIMT_WARP_ROTATE ? U64_MAX : 0;
	rules->tries = (struct vsimt_tries){
		.own[false] = ~rules->greedy & VSIMT_KEY_SECOND_TRY,
		.own[true] = (~rules->greedy | rules->yields) & VSIMT_KEY_SECOND_TRY,
		.after = ~rules->rotate & VSIMT_KEY_SECOND_TRY,
	};
	rules->youngest = ops->flags & VSIMT_WARP_YOUNGEST ? U64_MAX : 0;
	rules->locality = ops->flags & VSIMT_WARP_LOCALITY;
	rules->by_grid = ops->flags & VSIMT_WARP_GRID_COUNTERS;
}

/* The policy, if its keys and throttle apply. */
static const struct vsimt_warp_ops *keyed_policy(struct vsimt_sms *sms)
{
	const struct vsimt_warp_ops *ops = vsimt_policies_warp_ops(sms->policies);

	return sms->rules.functional || ops->pick ? NULL : ops;
}

void vsimt_sms_ask_keys(struct vsimt_sms *sms, struct vsimt_sm_block *block)
{
	const struct vsimt_warp_ops *ops = keyed_policy(sms);
	bool has_keys = ops && ops->key;

	if (sms->rules.functional)
		return;
	if (!block->described) {
		if (!has_keys)
			return;
		vsimt_sm_block_describe(block, block->sm->id);
	}
	vsimt_for_each_bit(index, block->live) {
		struct vsimt_warp *warp = vsimt_sm_block_warp(block, index);

		if (block->stage == VSIMT_STAY_RUNNING)
			vsimt_warp_update_view(warp);
		warp->key = has_keys ? vsimt_policies_warp_key(sms->policies, &warp->view) :
				       ~(block->arrival + index) & sms->rules.youngest;
	}
}

static void forget_policy(struct vsimt_sms *sms, struct vsimt_sm *sm)
{
	struct vsimt_scheduler *scheduler;
	struct vsimt_sm_block *block;

	list_for_each_entry(block, &sm->arriving, cta.link)
		block->described = false;
	list_for_each_entry(block, &sm->running, cta.link)
		vsimt_sm_block_describe(block, sm->id);
	vsimt_for_each_scheduler(scheduler, sm)
		vsimt_choice_reset(scheduler, sms->policies);
	if (sms->rules.by_grid)
		memset(sm->grids, 0, sizeof(sm->grids));
}

/* Tell an SM's schedulers whether each issue is to be seen. */
void vsimt_sms_govern(struct vsimt_sms *sms, struct vsimt_sm *sm)
{
	bool governed = vsimt_policies_warp_ops(sms->policies)->pick || sm->throttle || sm->watch;
	struct vsimt_scheduler *scheduler;

	vsimt_for_each_scheduler(scheduler, sm)
		vsimt_scheduler_govern(scheduler, governed);
}

static void ask_again(struct vsimt_sms *sms, struct vsimt_sm *sm, u64 now)
{
	struct vsimt_sm_block *block;

	sm->throttle = keyed_policy(sms) ? vsimt_policies_warp_throttle(sms->policies, sm->id) : 0;
	list_for_each_entry(block, &sm->running, cta.link)
		vsimt_sms_ask_keys(sms, block);
	list_for_each_entry(block, &sm->arriving, cta.link)
		vsimt_sms_ask_keys(sms, block);
	vsimt_sms_govern(sms, sm);
	vsimt_sm_reconsider(sm, now);
}

void vsimt_sms_ask_policy(struct vsimt_sms *sms, u64 now, bool replaced)
{
	u32 i;

	vsimt_sms_read_policy(sms);
	for (i = 0; i < sms->count; i++) {
		if (replaced)
			forget_policy(sms, &sms->sm[i]);
		ask_again(sms, &sms->sm[i], now);
		sms->next[i] = vsimt_sm_next_cycle(&sms->sm[i]);
		cond_resched();
	}
	vsimt_sms_survey(sms);
}

static void evict(struct vsimt_sms *sms, const struct vsimt_offence *offence, u32 sm)
{
	if (offence->stalled)
		vsimt_policies_evict(sms->policies, VSIMT_LEVEL_WARP, offence->cycle,
				     "pick() stalled: scheduler %u of SM %u idled beside ready warps %#llx",
				     offence->scheduler, sm, offence->ready);
	else
		vsimt_policies_evict(sms->policies, VSIMT_LEVEL_WARP, offence->cycle,
				     "pick() answered %lld on scheduler %u of SM %u, where the ready warps were %#llx",
				     offence->answer, offence->scheduler, sm, offence->ready);
}

/* After a window, evict a pick() for its first offence. */
void vsimt_sms_judge_policy(struct vsimt_sms *sms)
{
	struct vsimt_offence first = { .cycle = VSIMT_NEVER };
	u32 i, where = 0;

	if (!sms->rules.pick)
		return;
	for (i = 0; i < sms->nr_busy; i++) {
		struct vsimt_sm *sm = sms->busy[i];

		if (sm->offence.cycle < first.cycle) {
			first = sm->offence;
			where = sm->id;
		}
		sm->offence.cycle = VSIMT_NEVER;
	}
	vsimt_policies_warp_check(sms->policies, sms->rules.end);
	if (first.cycle != VSIMT_NEVER &&
	    !vsimt_policies_is_default(sms->policies, VSIMT_LEVEL_WARP))
		evict(sms, &first, where);
}
