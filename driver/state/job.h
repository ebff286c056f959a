/* SPDX-License-Identifier: GPL-2.0-only */
/* An operation from its submission to its completion, and what each kind of them does. */
#ifndef VSIMT_STATE_JOB_H
#define VSIMT_STATE_JOB_H

#include <linux/list.h>
#include <linux/rbtree.h>

#include "state/clock.h"
#include "uapi/vsimt.h"

struct vsimt_handles;
struct vsimt_job;

/**
 * struct vsimt_op_type - a kind of operation; of the hooks, only @begin is required
 * @name: for debugfs and tracepoints
 * @end: of the bytes of &struct vsimt_op that it uses
 * @flags: that it takes
 * @job_size: of its own struct, which begins with a &struct vsimt_job
 * @is_work: it keeps the device busy, and is reported even if cut short
 * @measure: the bytes that the job needs after its struct, or an errno
 * @decode: check it, and fetch what it points to; the client's lock alone is held
 * @admit: check it against its context's state, and reserve what it will need
 * @commit: its whole batch is sure to be queued
 * @begin: nothing holds it back; call vsimt_job_complete() now or later
 * @caught_up: it began on a signal, and now has no unfinished predecessor
 * @cancel: it has begun, and its context has ended
 * @describe: add to the record of its completion
 * @waits_for: debugfs's word for what it waits for now that it has begun, or NULL
 * @rewind: it has completed, and may begin again
 * @release: undo @decode and @admit, as far as they got
 *
 * From @admit on, the device's lock is held.
 */
struct vsimt_op_type {
	const char *name;
	u16 end;
	u16 flags;
	u16 job_size;
	bool is_work;
	ssize_t (*measure)(const struct vsimt_op *op, char *why);
	int (*decode)(struct vsimt_job *job, struct vsimt_handles *handles, char *why);
	int (*admit)(struct vsimt_job *job, char *why);
	void (*commit)(struct vsimt_job *job, struct vsimt_handles *handles);
	void (*begin)(struct vsimt_job *job);
	void (*caught_up)(struct vsimt_job *job);
	void (*cancel)(struct vsimt_job *job);
	void (*describe)(const struct vsimt_job *job, struct vsimt_trace_record *record);
	const char *(*waits_for)(const struct vsimt_job *job);
	void (*rewind)(struct vsimt_job *job);
	void (*release)(struct vsimt_job *job);
};

enum vsimt_job_state {
	VSIMT_JOB_RELEASE,			/* has yet to reach the device */
	VSIMT_JOB_ORDER,			/* waits for the job @waits_for_seq */
	VSIMT_JOB_CHANNEL,			/* waits only for its turn */
	VSIMT_JOB_BEGUN,			/* whatever its kind does */
	VSIMT_JOB_ENDED,			/* has done that, and is yet to complete */
};

/* What the maker of a job that is in no stream hears. The job is not freed. */
struct vsimt_job_events {
	void (*signalled)(struct vsimt_job *job);
	void (*completed)(struct vsimt_job *job);
};

/* The submitter's until it is queued; then queue/'s, under the device's lock. */
struct vsimt_job {
	const struct vsimt_op_type *type;
	const struct vsimt_job_events *events;	/* NULL if it is in its stream */
	struct vsimt_context *context;
	struct vsimt_stream *stream;
	struct list_head link;			/* in its batch, then in its stream */
	struct rb_node node;			/* in its context, by seq */
	struct list_head blocking_link;		/* if the NULL stream's rule covers it */
	struct list_head channel_link;
	struct list_head wake_link;		/* ready, or among another's dependents */
	struct list_head dependents;		/* jobs that wait for it */
	struct vsimt_timer timer;
	void (*then)(struct vsimt_job *job);	/* once the timer fires */
	enum vsimt_job_state state;
	bool deferred;				/* it is ready only so that @then is called */
	bool signalled;
	bool owed;				/* it counts in its client's kernels_left */
	bool waits_for_signal;			/* of the job @waits_for_seq */
	u32 unfinished;				/* signalled predecessors, and one for children */
	u32 children;				/* that its blocks asked for, until they complete */
	u32 latency;				/* from its beginning to the execution queue */
	u32 call_latency;			/* from its submission until the device knows */
	u64 call_cycles;			/* what that costs the host */
	size_t bytes;				/* charged to its context */
	u64 seq;
	u64 after;				/* a job of any stream that it waits for, or zero */
	u64 after_null;				/* the NULL stream's last job before it */
	u64 waits_for_seq;
	u64 submit;
	u64 settled;				/* when all before it has come, if that is sure */
	u64 ready;				/* when it came to wait only for its turn */
	struct vsimt_launch_spec *spec;		/* NULL unless it has blocks */
	struct vsimt_grid *grid;		/* those, once it has begun */
	struct vsimt_op op;			/* as submitted; its pointers are spent */
};

#define vsimt_job_of(rb) rb_entry_safe(rb, struct vsimt_job, node)

void vsimt_job_init(struct vsimt_job *job, const struct vsimt_op_type *type,
		    const struct vsimt_op *op, struct vsimt_stream *stream);
struct vsimt_job *vsimt_job_new(const struct vsimt_op_type *type, const struct vsimt_op *op,
				struct vsimt_stream *stream, char *why);
void vsimt_job_free(struct vsimt_job *job);
void vsimt_jobs_free(struct list_head *jobs);

#endif
