// SPDX-License-Identifier: GPL-2.0-only
/* Making an SM, and running SMs through a window. */
#include <linux/sched.h>

#include "sm/async.h"
#include "sm/prefetch.h"
#include "sm/scout.h"

/* With so many lookups in a window, it is quicker to fetch all of L1's tags. */
#define MANY_LOOKUPS	40

static void breathe_in_step(struct vsimt_step *step)
{
	vsimt_sm_exert(container_of(step, struct vsimt_sm, step), 0);
}

void vsimt_sm_init(struct vsimt_sm *sm, u32 id, const struct vsimt_rules *rules)
{
	u32 i;

	sm->rules = rules;
	sm->id = id;
	sm->first_answer = VSIMT_UNKNOWN;
	sm->awake = VSIMT_UNKNOWN;
	sm->step.one_pass = rules->functional ? VSIMT_UNTIMED : rules->banks * VSIMT_BANK_BYTES;
	sm->step.stores = rules->functional ? NULL : &sm->stores;
	sm->step.sum_bits = rules->profile->tensor_sum_bits;
	sm->step.sum_words = rules->profile->tensor_sum_words;
	sm->step.breathe = breathe_in_step;
	sm->offence.cycle = VSIMT_NEVER;
	INIT_LIST_HEAD(&sm->arriving);
	INIT_LIST_HEAD(&sm->running);
	INIT_LIST_HEAD(&sm->draining);
	for (i = 0; i < VSIMT_MAX_SCHEDULERS; i++)
		vsimt_scheduler_init(&sm->schedulers[i], id, i);
}

u64 vsimt_sm_next_cycle(const struct vsimt_sm *sm)
{
	u64 next = min3(vsimt_first_due(&sm->arriving), vsimt_first_due(&sm->draining), sm->awake);
	u32 i;

	if (!list_empty(&sm->running))
		next = min(next, sm->first_answer);
	for (i = 0; i < VSIMT_MAX_SCHEDULERS; i++)
		next = min(next, sm->schedulers[i].next);
	return next < VSIMT_UNKNOWN ? next : VSIMT_NEVER;
}

/*
 * If the warp that has just issued can go on, that stands for the next so many @cycles.
 * A few such warps cannot keep others out for as long as many, so they count for less.
 */
static void sample_greed(const struct vsimt_scheduler *scheduler, u64 now, u32 cycles)
{
	u32 slot;

	if (scheduler->since < now || !(scheduler->last & scheduler->resident))
		return;
	slot = __ffs64(scheduler->last);
	if (vsimt_scheduler_earliest(scheduler, slot) <= scheduler->since)
		vsimt_scheduler_warp(scheduler, slot)->block->cta.use.greedy +=
			cycles - cycles / (2 * hweight64(scheduler->resident));
}

static void open_window(struct vsimt_sm *sm)
{
	struct vsimt_scheduler *scheduler;

	sm->tags_fetched = sm->lookups >= MANY_LOOKUPS;
	sm->lookups = 0;
	vsimt_for_each_scheduler(scheduler, sm)
		vsimt_scheduler_open(scheduler, sm->rules->end);
	if (!list_empty(&sm->arriving))
		vsimt_prefetch(vsimt_first_block(&sm->arriving),
			       offsetof(struct vsimt_sm_block, barriers[1]));
}

static void run_timed(struct vsimt_sm *sm)
{
	const struct vsimt_rules *rules = sm->rules;
	u64 pause = (rules->end - rules->start) * sm->pause / VSIMT_WHOLE_PAUSE;
	struct vsimt_scheduler *scheduler;

	sm->work = 0;
	sm->turns = 0;
	if (vsimt_first_due(&sm->arriving) < rules->end)
		vsimt_prefetch_block(vsimt_first_block(&sm->arriving), true);
	vsimt_stores_empty(&sm->stores);
	vsimt_lsu_collect(sm);
	vsimt_for_each_scheduler(scheduler, sm)
		sample_greed(scheduler, rules->start, rules->end - rules->start - pause);
	if (unlikely(pause))
		vsimt_sm_reconsider(sm, rules->start + pause);
	/* A change of policy may have let a warp go in time that has since been skipped. */
	vsimt_for_each_scheduler(scheduler, sm)
		if (unlikely(scheduler->next < rules->start))
			vsimt_sm_settle(sm, scheduler, rules->start);
	vsimt_sm_end_drained(sm);
	vsimt_sm_begin_section(sm);
	while (vsimt_first_due(&sm->arriving) < rules->end) {
		vsimt_sm_on_path(issue, sm, vsimt_first_due(&sm->arriving));
		vsimt_sm_arrive(vsimt_first_block(&sm->arriving));
	}
	vsimt_sm_on_path(issue, sm, rules->end);
	vsimt_sm_end_section(sm);
	sm->nr_sent = sm->nr_messages;
}

static void run_functional(struct vsimt_sm *sm)
{
	sm->work = 0;
	vsimt_sm_begin_section(sm);
	vsimt_functional_run(sm);
	vsimt_sm_end_section(sm);
	vsimt_sm_end_drained(sm);
}

static struct vsimt_sm *sm_at(struct vsimt_sm *const *sms, int count, int index)
{
	return index >= 0 && index < count ? sms[index] : NULL;
}

/* The scout looks three SMs ahead, so it sets out three before the first. */
static void run_each_timed(struct vsimt_sm *const *sms, int count)
{
	struct vsimt_scout scout;

	for (int i = -3; i < count; i++) {
		struct vsimt_sm *sm = sm_at(sms, count, i), *next = sm_at(sms, count, i + 1);

		if (next)
			open_window(next);
		vsimt_scout_begin(&scout, next, sm_at(sms, count, i + 2), sm_at(sms, count, i + 3),
				  sm ? sm->turns : 0);
		if (sm) {
			sm->scout = &scout;
			run_timed(sm);
		}
		vsimt_scout_finish(&scout);
		cond_resched();
	}
}

/* Run @count SMs through the window. */
void vsimt_sm_run_each(struct vsimt_sm *const *sms, u32 count)
{
	if (count && !sms[0]->rules->functional) {
		run_each_timed(sms, count);
		return;
	}
	for (u32 i = 0; i < count; i++) {
		if (i + 1 < count)
			vsimt_prefetch(sms[i + 1], offsetof(struct vsimt_sm, schedulers[0].owed));
		run_functional(sms[i]);
		cond_resched();
	}
}
