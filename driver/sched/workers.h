/* SPDX-License-Identifier: GPL-2.0-only */
/* The threads that help the engine through an SM phase. */
#ifndef VSIMT_SCHED_WORKERS_H
#define VSIMT_SCHED_WORKERS_H

#include <linux/atomic.h>
#include <linux/wait.h>

#include "core/limits.h"

struct vsimt_sms;

/* Changed under the device's lock, and so never during an SM phase. */
struct vsimt_workers {
	struct vsimt_sms *sms;
	u32 nr_helpers;
	u32 window;			/* counts the windows that helpers were called to */
	atomic_t inside;		/* threads in the SM phase; zero shuts the door */
	wait_queue_head_t called;
	wait_queue_head_t finished;
	struct task_struct *helpers[VSIMT_MOST_WORKERS];
};

void vsimt_workers_init(struct vsimt_workers *workers, struct vsimt_sms *sms);
int vsimt_workers_resize(struct vsimt_workers *workers, u32 count, const char *name);
void vsimt_workers_run(struct vsimt_workers *workers, bool worth_help);

/* The engine's thread is a worker too. */
static inline u32 vsimt_workers_count(const struct vsimt_workers *workers)
{
	return workers->nr_helpers + 1;
}

#endif
