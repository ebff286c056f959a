// SPDX-License-Identifier: GPL-2.0-only
/* Running one SM through a window, in short FPU sections. */
#include <linux/errno.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "sm/sm.h"

/*
 * The load/store unit takes a line a cycle, and a scheduler waits for its last
 * instruction to pass through. A warp that sends anything else is held for the
 * rest of the window, and a block that ends is not replaced within it.
 */
static u32 message_limit(const struct vsimt_rules *rules)
{
	return rules->window + VSIMT_MAX_SCHEDULERS * VSIMT_MAX_LINES + VSIMT_MAX_SM_WARPS +
	       VSIMT_MAX_SM_BLOCKS;
}

int vsimt_sm_init(struct vsimt_sm *sm, u32 id, const struct vsimt_rules *rules)
{
	u32 i;

	sm->rules = rules;
	sm->id = id;
	sm->first_answer = VSIMT_UNKNOWN;
	sm->offence.cycle = VSIMT_NEVER;
	INIT_LIST_HEAD(&sm->arriving);
	INIT_LIST_HEAD(&sm->running);
	INIT_LIST_HEAD(&sm->draining);
	for (i = 0; i < VSIMT_MAX_SCHEDULERS; i++) {
		vsimt_scheduler_init(&sm->schedulers[i], rules->profile, !rules->functional);
		sm->schedulers[i].view.sm = id;
		sm->schedulers[i].view.index = i;
	}
	sm->messages = kvmalloc_array(message_limit(rules), sizeof(*sm->messages),
				      VSIMT_GFP_MODEL);
	sm->loads = kvmalloc_array(rules->window + VSIMT_MAX_SCHEDULERS, sizeof(*sm->loads),
				   VSIMT_GFP_MODEL);
	if (!sm->messages || !sm->loads)
		return -ENOMEM;
	return vsimt_l1_init(&sm->l1, rules->profile);
}

/* Also undoes a vsimt_sm_init() of zeroed memory that failed, or never ran. */
void vsimt_sm_fini(struct vsimt_sm *sm)
{
	vsimt_l1_fini(&sm->l1);
	kvfree(sm->loads);
	kvfree(sm->messages);
	kvfree(sm->watch);
}

static struct vsimt_tenant *first_block(const struct list_head *list)
{
	return list_first_entry(list, struct vsimt_tenant, cta.link);
}

static u64 first_due(const struct list_head *list)
{
	return list_empty(list) ? VSIMT_UNKNOWN : first_block(list)->cta.end;
}

u64 vsimt_sm_next_cycle(const struct vsimt_sm *sm)
{
	u64 next = min(first_due(&sm->arriving), first_due(&sm->draining));
	u32 i;

	if (!list_empty(&sm->running))
		next = min(next, sm->first_answer);
	for (i = 0; i < VSIMT_MAX_SCHEDULERS; i++)
		next = min(next, sm->schedulers[i].next);
	return next < VSIMT_UNKNOWN ? next : VSIMT_NEVER;
}

static void begin_section(struct vsimt_sm *sm)
{
	sm->step.effort = 0;
	if (sm->rules->avx2)
		vsimt_fpu_begin();
}

static void end_section(struct vsimt_sm *sm)
{
	if (sm->rules->avx2)
		vsimt_fpu_end();
}

/* Let others have the CPU. No vector register lives across a call, so the hot loop can. */
void vsimt_sm_breathe(struct vsimt_sm *sm)
{
	end_section(sm);
	cond_resched();
	begin_section(sm);
}

/* Policies run outside FPU sections. The effort runs on, so that the SM still breathes. */
s64 vsimt_sm_call_pick(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler)
{
	u32 effort = sm->step.effort;
	s64 answer;

	end_section(sm);
	answer = sm->rules->pick(sm->rules->env, &scheduler->view);
	begin_section(sm);
	sm->step.effort = effort;
	return answer;
}

/* Give a warp that is free to go on its next trace. */
void vsimt_sm_prepare(struct vsimt_sm *sm, struct vsimt_warp *warp)
{
	if (sm->rules->functional)
		vsimt_warp_pend(warp);
	else
		vsimt_sm_on_path(execute, sm, warp, VSIMT_UNKNOWN);
}

static void issue_until(struct vsimt_sm *sm, u64 until)
{
	if (sm->rules->functional)
		vsimt_sm_issue_functional(sm, until);
	else
		vsimt_sm_on_path(issue, sm, until);
}

static void end_drained(struct vsimt_sm *sm)
{
	const struct vsimt_rules *rules = sm->rules;

	while (first_due(&sm->draining) < rules->end) {
		struct vsimt_tenant *block = first_block(&sm->draining);

		list_del(&block->cta.link);
		block->stage = VSIMT_TENANT_ENDING;
		vsimt_sm_send(sm, block, VSIMT_MESSAGE_END, max(block->cta.end, rules->start));
	}
}

void vsimt_sm_run(struct vsimt_sm *sm)
{
	const struct vsimt_rules *rules = sm->rules;
	struct vsimt_scheduler *scheduler;

	sm->work = 0;
	sm->governed = rules->pick || sm->throttle || sm->watch;
	vsimt_sm_prefetch_loads(sm);
	vsimt_lsu_collect(sm);
	vsimt_sm_prefetch_warps(sm);
	end_drained(sm);
	/* A change of policy may have let a warp go in time that has since been skipped. */
	vsimt_for_each_scheduler(scheduler, sm)
		if (unlikely(scheduler->next < rules->start))
			vsimt_sm_settle(sm, scheduler, rules->start);
	begin_section(sm);
	while (first_due(&sm->arriving) < rules->end) {
		issue_until(sm, first_due(&sm->arriving));
		vsimt_sm_arrive(first_block(&sm->arriving));
	}
	issue_until(sm, rules->end);
	end_section(sm);
}
