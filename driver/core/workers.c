// SPDX-License-Identifier: GPL-2.0-only
#include <linux/err.h>
#include <linux/kthread.h>
#include <linux/sched/clock.h>
#include <linux/sched/stat.h>
#include <linux/time64.h>

#include "core/thread.h"
#include "core/workers.h"

/* Jobs follow each other more quickly than a thread wakes, so it first polls for this long. */
#define POLL_NS		(200 * NSEC_PER_USEC)
/* A worker takes this part of what is left, so that the last pieces are small. */
#define PIECES		2

void vsimt_workers_init(struct vsimt_workers *workers, const char *name, bool private)
{
	mutex_init(&workers->resize_lock);
	workers->name = name;
	workers->private = private;
	workers->count = 1;
	init_waitqueue_head(&workers->called);
	init_waitqueue_head(&workers->finished);
}

/* Polling must cost no other task its CPU. */
static bool may_poll(u64 since)
{
	cpu_relax();
	return single_task_running() && !need_resched() && local_clock() - since < POLL_NS;
}

static void finish_share(struct vsimt_workers *workers, struct vsimt_worker *owner)
{
	int first = atomic_read(&owner->next);

	while (first < owner->end) {
		u32 end = first + DIV_ROUND_UP(owner->end - first, PIECES);

		if (!atomic_try_cmpxchg_relaxed(&owner->next, &first, end))
			continue;
		workers->fn(workers->data, first, end);
		first = end;
	}
}

/* A worker has the same items each time, and so finds them in its cache. Then it helps others. */
static void work(struct vsimt_workers *workers, u32 index)
{
	for (u32 i = 0; i < workers->sharers; i++)
		finish_share(workers, &workers->worker[(index + i) % workers->sharers]);
}

static bool is_called(const struct vsimt_workers *workers, u32 seen)
{
	return READ_ONCE(workers->round) != seen || kthread_should_stop();
}

/* A helper that comes late finds the door shut, so that nobody waits for it. */
static int helper_thread(void *data)
{
	struct vsimt_worker *self = data;
	struct vsimt_workers *workers = self->workers;
	u32 seen = READ_ONCE(workers->round);

	for (;;) {
		u64 since = local_clock();

		while (!is_called(workers, seen))
			if (!may_poll(since))
				wait_event_idle(workers->called, is_called(workers, seen));
		if (kthread_should_stop())
			return 0;
		seen = READ_ONCE(workers->round);
		if (!atomic_inc_not_zero(&workers->inside))
			continue;
		work(workers, self - workers->worker);
		if (atomic_dec_and_test(&workers->inside) && wq_has_sleeper(&workers->finished))
			wake_up(&workers->finished);
		cond_resched();
	}
}

/* Have @count workers, from 1. On failure there are as many as could be had. */
int vsimt_workers_resize(struct vsimt_workers *workers, u32 count)
{
	int err = 0;
	u32 n;

	mutex_lock(&workers->resize_lock);
	for (n = workers->count; n > count; n--)
		kthread_stop(workers->worker[n - 1].thread);
	for (; n < count; n++) {
		struct vsimt_worker *helper = &workers->worker[n];

		helper->workers = workers;
		helper->thread = vsimt_thread_run(helper_thread, helper, workers->private,
						  workers->name, n);
		err = PTR_ERR_OR_ZERO(helper->thread);
		if (err)
			break;
	}
	WRITE_ONCE(workers->count, n);
	mutex_unlock(&workers->resize_lock);
	return err;
}

/* Have each of @items done once, on the caller's thread and the helpers', or alone if NULL. */
void vsimt_workers_run(struct vsimt_workers *workers, vsimt_items_fn *fn, void *data, u32 items)
{
	u32 sharers = workers ? min(vsimt_workers_count(workers), items) : 1;
	u64 since;

	if (sharers <= 1) {
		fn(data, 0, items);
		return;
	}
	workers->fn = fn;
	workers->data = data;
	workers->sharers = sharers;
	for (u32 i = 0; i < sharers; i++) {
		atomic_set(&workers->worker[i].next, items * i / sharers);
		workers->worker[i].end = items * (i + 1) / sharers;
	}
	atomic_set_release(&workers->inside, 1);
	WRITE_ONCE(workers->round, workers->round + 1);
	if (wq_has_sleeper(&workers->called))
		wake_up_all(&workers->called);
	work(workers, 0);
	if (atomic_dec_and_test(&workers->inside))
		return;
	since = local_clock();
	while (atomic_read_acquire(&workers->inside))
		if (!may_poll(since))
			wait_event_idle(workers->finished, !atomic_read_acquire(&workers->inside));
}
