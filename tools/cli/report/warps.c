// SPDX-License-Identifier: GPL-2.0-only
/* --warps: what each warp of one SM issued, and what each scheduler waited for, as text. */
#include <ctype.h>
#include <inttypes.h>
#include <stddef.h>
#include <sys/param.h>

#include "figures.h"
#include "uapi/vsimt_isa.h"
#include "view.h"

#define LABEL_WIDTH	20
#define LEAST_COLUMNS	20
#define MOST_COLUMNS	400
#define MOST_SCHEDULERS	4

#define COUNTER(name) (offsetof(struct vsimt_counters, name) / sizeof(__u64))

static const char unit_letters[] = {
	[VSIMT_UNIT_INT] = 'I', [VSIMT_UNIT_FP32] = 'F', [VSIMT_UNIT_FP64] = 'D',
	[VSIMT_UNIT_SFU] = 'S', [VSIMT_UNIT_LSU] = 'M', [VSIMT_UNIT_CTRL] = 'C',
	[VSIMT_UNIT_TENSOR] = 'T',
};

/* With no stall between two issues, the first was of several machine instructions. */
static const char stall_letters[] = {
	[0] = '#',
	[COUNTER(stall_dependency)] = 'd', [COUNTER(stall_memory)] = 'm',
	[COUNTER(stall_barrier)] = 'b', [COUNTER(stall_unit)] = 'u',
	[COUNTER(stall_policy)] = 'p', [COUNTER(stall_no_warp)] = ' ',
	[COUNTER(stall_tensor)] = 't',
};

/* A column shows the first issue in it. @block is the first one seen in the slot. */
struct warp_row {
	char cells[MOST_COLUMNS];
	uint32_t block;
	uint8_t scheduler;
	bool used;
};

/* @next is the first column that nothing is known about. */
struct scheduler_row {
	char cells[MOST_COLUMNS];
	unsigned int next;
	bool used;
};

/* A column is @step cycles wide. */
struct warps {
	struct view view;
	struct warp_range range;
	unsigned int columns;
	uint64_t step;
	uint64_t issues;
	struct warp_row warps[VSIMT_MAX_SM_WARPS];
	struct scheduler_row schedulers[MOST_SCHEDULERS];
};

static void start(struct view *view)
{
	struct warps *warps = (struct warps *)view;
	int width = (int)terminal_columns(STDOUT_FILENO) - LABEL_WIDTH - 2;
	int room = MIN(MAX(width, LEAST_COLUMNS), MOST_COLUMNS);
	uint64_t cycles = warps->range.to ? warps->range.to - warps->range.from : (uint64_t)room;

	warps->step = howmany(cycles, room);
	warps->columns = howmany(cycles, warps->step);
}

static void mark_scheduler(struct warps *warps, const struct vsimt_trace_issue *issue,
			   unsigned int column)
{
	struct scheduler_row *row = &warps->schedulers[issue->scheduler];
	uint64_t end = issue->cycle + warps->view.tally->session->profile.issue_interval;
	char stall = issue->stall < sizeof(stall_letters) ? stall_letters[issue->stall] : '?';

	for (; row->next < MIN(column, warps->columns); row->next++)
		row->cells[row->next] = stall;
	for (; row->next < warps->columns && warps->range.from + row->next * warps->step < end;
	     row->next++)
		row->cells[row->next] = '#';
	row->used = true;
}

static void add_issue(struct view *view, const struct vsimt_trace_issue *issue)
{
	struct warps *warps = (struct warps *)view;
	struct warp_row *row = &warps->warps[issue->slot % VSIMT_MAX_SM_WARPS];
	char letter = issue->unit < sizeof(unit_letters) ? unit_letters[issue->unit] : '?';
	uint64_t column;

	if (!warps->range.to) {
		warps->range.from = issue->cycle;
		warps->range.to = issue->cycle + warps->columns;
	}
	if (issue->cycle < warps->range.from || issue->scheduler >= MOST_SCHEDULERS)
		return;
	column = MIN((issue->cycle - warps->range.from) / warps->step, warps->columns);
	mark_scheduler(warps, issue, column);
	if (column == warps->columns)
		return;
	warps->issues++;
	if (!row->used)
		*row = (struct warp_row){
			.block = issue->block, .scheduler = issue->scheduler, .used = true,
		};
	if (!row->cells[column])
		row->cells[column] = issue->lanes == UINT32_MAX ? letter : tolower(letter);
}

/* Takes @label. */
static void print_row(const struct warps *warps, char *label, const char *cells, char empty)
{
	fprintf(warps->view.file, "%-*s|", LABEL_WIDTH, label);
	for (unsigned int column = 0; column < warps->columns; column++)
		fputc(cells[column] ?: empty, warps->view.file);
	fputs("|\n", warps->view.file);
	free(label);
}

static void print_scheduler(const struct warps *warps, unsigned int scheduler)
{
	print_row(warps, cli_format("scheduler %u", scheduler), warps->schedulers[scheduler].cells,
		  ' ');
	for (unsigned int slot = 0; slot < VSIMT_MAX_SM_WARPS; slot++) {
		const struct warp_row *row = &warps->warps[slot];

		if (row->used && row->scheduler == scheduler)
			print_row(warps, cli_format(" warp %2u, block %u", slot, row->block),
				  row->cells, '.');
	}
}

static void print_warps(struct view *view)
{
	const struct warps *warps = (struct warps *)view;
	const struct totals *totals = &view->tally->totals;

	if (!warps->issues) {
		fprintf(view->file, "SM %u issued nothing%s; ", warps->range.sm,
			warps->range.to ? " in that range" : "");
		if (totals->ops)
			fprintf(view->file, "kernels ran in cycles %" PRIu64 "-%" PRIu64 "\n",
				totals->start, totals->end);
		else
			fprintf(view->file, "no kernel ended%s\n",
				tally_has_window(view->tally) ? " in the window" : "");
		return;
	}
	fprintf(view->file, "SM %u, cycles %" PRIu64 "-%" PRIu64 ", %s a column, %s\n",
		warps->range.sm, warps->range.from, warps->range.to,
		words_count(warps->step, "cycle", "cycles").text,
		words_count(warps->issues, "issue", "issues").text);
	for (unsigned int scheduler = 0; scheduler < MOST_SCHEDULERS; scheduler++)
		if (warps->schedulers[scheduler].used)
			print_scheduler(warps, scheduler);
	fputs("scheduler: # issues; waits for d dependency, m memory, b barrier, u unit, p policy,",
	      view->file);
	fputs(" t tensor\n"
	      "warp: I integer, F FP32, D FP64, S special, M memory, C control, T tensor\n"
	      "      (lower case: only some of its lanes)\n",
	      view->file);
}

struct view *warps_view(const struct warp_range *range)
{
	struct warps *warps = cli_calloc(1, sizeof(*warps));

	warps->view = (struct view){ .start = start, .issue = add_issue, .finish = print_warps };
	warps->range = *range;
	return &warps->view;
}
