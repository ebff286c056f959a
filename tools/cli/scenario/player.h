/* SPDX-License-Identifier: GPL-2.0-only */
/* Playing a scenario on a device. What the driver refuses is a mistake in the file. */
#ifndef VSIMT_PLAYER_H
#define VSIMT_PLAYER_H

#include "cli/report/report.h"
#include "cli/task/graph.h"
#include "ptx/base/vsimt_ptx.h"
#include "scenario.h"

/* A PTX file, loaded in one process. Processes share its @module. */
struct player_program {
	const char *path;
	size_t process;
	struct vsimt_ptx_module *module;
	uint32_t handle;
};

struct player_stream {
	uint32_t handle;
	uint64_t last_seq;
};

/* @data is what op.launch.data points to. */
struct player_op {
	struct vsimt_op op;
	void *data;
	uint64_t seq;
};

/* @streams has a handle for each of its task's. */
struct player_client {
	const struct recording *recording;
	uint32_t *streams;
	uint32_t handle;
};

/* One pass of a task over its steps, in cycles. */
struct player_iteration {
	uint64_t start;
	uint64_t end;
};

struct player_task {
	uint32_t alarm_stream;
	size_t step;
	bool waiting;
	bool at_barrier;
	struct player_iteration *iterations;
	size_t iteration_count;
	size_t iterations_ended;
};

/*
 * But for @programs, the arrays match the scenario's. An operation's tag is its
 * index plus one. @good_shapes is a tsearch() tree of those that were found to fit.
 */
struct player {
	const struct scenario *scenario;
	const struct session *session;
	struct vsimt_context **contexts;
	uint32_t *partitions;
	struct player_stream *streams;
	void **buffers;
	struct player_op *ops;
	uint32_t *graphs;
	struct player_client *clients;
	struct player_task *tasks;
	struct player_program *programs;
	size_t program_count;
	void *good_shapes;
};

/* Make the contexts, partitions, streams, buffers, programs, graphs and clients. */
void player_prepare(struct player *player, const struct scenario *scenario,
		    const struct session *session);

/* Give the scenario's names to the reports. */
void player_name_parts(const struct player *player, struct tally *tally);

/* A process that has ended is no error here: the others go on, and player_wait() reports it. */
int player_queue(const struct player *player, struct vsimt_context *context,
		 const struct vsimt_op *op, uint64_t *seq);
void player_submit(struct player *player, size_t op);
void player_run_tasks(struct player *player);

void player_prepare_client(struct player *player, size_t client);
void player_name_client(const struct player *player, size_t client, struct tally *tally,
			uint32_t context);
void player_start_clients(const struct player *player);

/* After the run. For its slowdown, each client also runs briefly on a device of its own. */
void player_tally_clients(const struct player *player, struct tally *tally, bool with_slowdown);

/* A scenario with one client of the task in @source. @arrivals may be NULL. */
struct node lone_task_input(struct input *input, struct source *source, const char *arrivals,
			    const struct session_options *options);

/* Wait for everything. If a process ended in a fault, say so and give false. */
bool player_wait(struct player *player);

/* Write the bytes of a buffer. */
void player_dump(const struct player *player, size_t buffer, FILE *file);

/* Exit, blaming @place, if @result is an error of libvsimt's. */
void player_check(int result, struct node place);

/* Say @text about a process on stderr, with no control characters. Takes @text. */
void player_warn(const struct player *player, size_t process, char *text);
/* Fill in the program, kernel and parameters of a launch. */
void player_prepare_code(struct player *player, size_t op);

/* Print what the kernels of a process printed, to stderr, since stdout may take a report. */
void player_print_log(const struct player *player, size_t process, uint32_t size);

/* Where the instruction at fault is in its PTX file, or "". Free it. */
char *player_locate_fault(const struct player *player, size_t process);

/* Opens one of the examiner's result files in @folder for each task. */
struct view *results_view(const struct player *player, const char *folder);

/* After report_finish(). False if a file could not be written. */
bool results_write(struct view *view);

#endif
