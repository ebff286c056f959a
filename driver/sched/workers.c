// SPDX-License-Identifier: GPL-2.0-only
#include <linux/err.h>
#include <linux/kthread.h>

#include "sched/workers.h"
#include "sm/sms.h"

void vsimt_workers_init(struct vsimt_workers *workers, struct vsimt_sms *sms)
{
	workers->sms = sms;
	init_waitqueue_head(&workers->called);
	init_waitqueue_head(&workers->finished);
}

/* A helper that wakes late finds the door shut, so that nobody waits for it. */
static int helper_thread(void *data)
{
	struct vsimt_workers *workers = data;
	u32 seen = READ_ONCE(workers->window);

	for (;;) {
		wait_event_idle(workers->called,
				READ_ONCE(workers->window) != seen || kthread_should_stop());
		if (kthread_should_stop())
			return 0;
		seen = READ_ONCE(workers->window);
		if (!atomic_inc_not_zero(&workers->inside))
			continue;
		vsimt_sms_run(workers->sms);
		if (atomic_dec_and_test(&workers->inside))
			wake_up(&workers->finished);
		cond_resched();
	}
}

/* Have @count workers, from 1. On failure there are as many as could be had. */
int vsimt_workers_resize(struct vsimt_workers *workers, u32 count, const char *name)
{
	while (vsimt_workers_count(workers) > count)
		kthread_stop(workers->helpers[--workers->nr_helpers]);
	while (vsimt_workers_count(workers) < count) {
		struct task_struct *helper = kthread_run(helper_thread, workers, "%s/%u", name,
							 vsimt_workers_count(workers));

		if (IS_ERR(helper))
			return PTR_ERR(helper);
		workers->helpers[workers->nr_helpers++] = helper;
	}
	return 0;
}

/* Run the SM phase of a window that has begun. */
void vsimt_workers_run(struct vsimt_workers *workers, bool worth_help)
{
	if (!worth_help || !workers->nr_helpers) {
		vsimt_sms_run(workers->sms);
		return;
	}
	atomic_set_release(&workers->inside, 1);
	WRITE_ONCE(workers->window, workers->window + 1);
	wake_up_all(&workers->called);
	vsimt_sms_run(workers->sms);
	if (!atomic_dec_and_test(&workers->inside))
		wait_event_idle(workers->finished, !atomic_read_acquire(&workers->inside));
}
