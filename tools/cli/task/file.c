// SPDX-License-Identifier: GPL-2.0-only
/* A task's file: rows of CSV, each of a kind that its first cell names. */
#include <csv.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "cli/common/table.h"
#include "task.h"

#define TASK_VERSION	1

enum { KERNEL_NAME = 1, KERNEL_GRID, KERNEL_BLOCK = KERNEL_GRID + 3,
	KERNEL_REGISTERS = KERNEL_BLOCK + 3, KERNEL_SHARED, KERNEL_CLUSTER, KERNEL_BOUND,
	KERNEL_COLLECTIVE, KERNEL_GUESSED, KERNEL_COUNTERS };

enum { OP_WORK = 1, OP_STREAM, OP_TIME, OP_GAP, OP_HOST, OP_GRAPH, OP_OVERLAP, OP_WAITS,
	OP_HOST_WAITS, OP_BEFORE_WAIT };

static const char *const directions[] = { "to-device", "to-host", "device", "peer", "host", NULL };
static const char *const bounds[] = { "", "compute", "memory", "neither", NULL };
static const char *const counters[] = {
	"instructions", "tensor_cycles", "l2_bytes", "dram_bytes",
	"int_cycles", "fp32_cycles", "fp64_cycles", "sfu_cycles", "lsu_cycles",
	"issue_kept_cycles", "lsu_kept_cycles",
};

struct reader {
	struct task *task;
	bool begun;
	bool ended;
};

/* An empty cell, or one past the row's end, is zero. */
static uint64_t number(const struct table *row, size_t column, const char *what, uint64_t most)
{
	return *table_cell(row, column) ? table_whole(row, column, what, most) : 0;
}

static size_t index_of(const struct table *row, size_t column, const char *what, size_t count)
{
	if (!count)
		table_fail(row, "no %s has been declared", what);
	return count ? number(row, column, what, count - 1) : 0;
}

static size_t choice(const struct table *row, size_t column, const char *what,
		     const char *const *words)
{
	for (size_t i = 0; words[i]; i++)
		if (!strcmp(words[i], table_cell(row, column)))
			return i;
	table_refuse(row, column, what, "one of the words in vsimt-task(5)");
	return 0;
}

static bool has_room(const struct table *row, size_t count, size_t most, const char *what)
{
	if (count >= most)
		table_fail(row, "a task may have at most %zu %s", most, what);
	return count < most;
}

/* A copy of a cell that is printable UTF-8 of at most @most bytes. */
static char *text(const struct table *row, size_t column, const char *what, size_t most)
{
	char *copy = cli_printable(table_cell(row, column), most);

	if (strlen(copy) > most || strcmp(copy, table_cell(row, column))) {
		table_fail(row, "%s must be printable UTF-8 of at most %zu bytes", what, most);
		*copy = '\0';
	}
	return copy;
}

static void read_gpu(const struct table *row, struct task *task)
{
	char *name = text(row, 1, "the GPU's name", VSIMT_NAME_SIZE - 1);
	char *base = text(row, 2, "the GPU's base", VSIMT_NAME_SIZE - 1);

	snprintf(task->gpu.name, sizeof(task->gpu.name), "%s", name);
	snprintf(task->gpu.base, sizeof(task->gpu.base), "%s", base);
	free(name);
	free(base);
}

static void read_field(const struct table *row, struct task *task)
{
	for (unsigned int i = 0; i < VSIMT_FIELD_COUNT; i++) {
		if (strcmp(profile_fields[i].name, table_cell(row, 1)))
			continue;
		task->gpu.known[i] = true;
		task->gpu.fields[i] = number(row, 2, profile_fields[i].name, UINT32_MAX);
		return;
	}
	table_refuse(row, 1, "the field", "one that \"vsimt profiles\" shows");
}

static void read_rest(const struct table *row, struct task *task)
{
	task->rest_ns = number(row, 1, "rest_ns", TASK_MAX_NS);
}

static void read_stream(const struct table *row, struct task *task)
{
	char *end;
	long priority = strtol(table_cell(row, 1), &end, 10);

	if (*end || priority < -TASK_MAX_PRIORITY || priority > TASK_MAX_PRIORITY)
		table_refuse(row, 1, "the priority", "a whole number from -1024 to 1024");
	else if (has_room(row, task->stream_count, TASK_MAX_STREAMS, "streams"))
		*cli_append(task->priorities, task->stream_count) = priority;
}

static void read_name(const struct table *row, struct task *task)
{
	if (has_room(row, task->name_count, TASK_MAX_OPS, "names"))
		*cli_append(task->names, task->name_count) = text(row, 1, "a name", TASK_MAX_NAME);
}

static void add_work(const struct table *row, struct task *task, const struct task_work *work)
{
	if (has_room(row, task->work_count, TASK_MAX_OPS, "kernels, copies and fills"))
		*cli_append(task->works, task->work_count) = *work;
}

static void read_kernel(const struct table *row, struct task *task)
{
	struct task_work work = {
		.kind = TASK_KERNEL,
		.name = index_of(row, KERNEL_NAME, "name", task->name_count),
		.registers = number(row, KERNEL_REGISTERS, "registers", UINT32_MAX),
		.shared = number(row, KERNEL_SHARED, "shared", UINT32_MAX),
		.cluster = number(row, KERNEL_CLUSTER, "cluster", UINT32_MAX),
		.bound = choice(row, KERNEL_BOUND, "bound", bounds),
		.flags = number(row, KERNEL_COLLECTIVE, "collective", 1) * TASK_COLLECTIVE |
			 number(row, KERNEL_GUESSED, "guessed", 1) * TASK_GUESSED_SHAPE,
	};

	for (int i = 0; i < 3; i++) {
		work.grid[i] = number(row, KERNEL_GRID + i, "the grid", UINT32_MAX);
		work.block[i] = number(row, KERNEL_BLOCK + i, "the block", UINT32_MAX);
	}
	for (int i = 0; i < TASK_COUNTERS; i++) {
		work.measured |= !!*table_cell(row, KERNEL_COUNTERS + i) << i;
		work.counters[i] = number(row, KERNEL_COUNTERS + i, counters[i], TASK_MAX_BYTES);
	}
	if (task_check_shape(&work))
		table_fail(row, "%s", task_check_shape(&work));
	add_work(row, task, &work);
}

static void read_copy(const struct table *row, struct task *task)
{
	add_work(row, task, &(struct task_work){
		.kind = TASK_COPY,
		.bytes = number(row, 1, "bytes", TASK_MAX_BYTES),
		.direction = choice(row, 2, "the direction", directions),
	});
}

static void read_fill(const struct table *row, struct task *task)
{
	add_work(row, task, &(struct task_work){
		.kind = TASK_FILL,
		.bytes = number(row, 1, "bytes", TASK_MAX_BYTES),
	});
}

/* The file counts back from the operation that waits. */
static uint16_t read_waits(const struct table *row, size_t column, const char *what,
			   struct task *task)
{
	const char *next = table_cell(row, column);
	uint16_t count = 0;

	while (*next && has_room(row, count, UINT16_MAX, "waits in one list") &&
	       has_room(row, task->wait_count, TASK_MAX_WAITS, "waits")) {
		char *end;
		unsigned long back = strtoul(next, &end, 10);

		if (!isdigit((unsigned char)*next) || !back || back > task->op_count) {
			table_refuse(row, column, what, "distances back to earlier operations");
			break;
		}
		*cli_append(task->waits, task->wait_count) = task->op_count - back;
		count++;
		next = end + strspn(end, " ");
	}
	return count;
}

static void read_op(const struct table *row, struct task *task)
{
	struct task_op op = {
		.work = index_of(row, OP_WORK, "work", task->work_count),
		.stream = index_of(row, OP_STREAM, "stream", task->stream_count),
		.time_ns = number(row, OP_TIME, "time_ns", TASK_MAX_NS),
		.gap_ns = number(row, OP_GAP, "gap_ns", TASK_MAX_NS),
		.host_ns = number(row, OP_HOST, "host_ns", TASK_MAX_NS),
		.graph = number(row, OP_GRAPH, "graph", 1),
		.overlap_ns = number(row, OP_OVERLAP, "overlap_ns", UINT32_MAX),
		.before_wait_ns = number(row, OP_BEFORE_WAIT, "before_wait_ns", TASK_MAX_NS),
		.first_wait = task->wait_count,
	};

	if (!op.time_ns)
		table_refuse(row, OP_TIME, "time_ns", "at least 1");
	op.waits = read_waits(row, OP_WAITS, "waits", task);
	op.host_waits = read_waits(row, OP_HOST_WAITS, "host_waits", task);
	if (has_room(row, task->op_count, TASK_MAX_OPS, "operations"))
		*cli_append(task->ops, task->op_count) = op;
}

static void read_row(const struct table *row, void *data)
{
	static const struct {
		const char *word;
		size_t cells;
		void (*read)(const struct table *row, struct task *task);
	} kinds[] = {
		{ "op", OP_BEFORE_WAIT + 1, read_op },
		{ "kernel", KERNEL_COUNTERS + TASK_COUNTERS, read_kernel },
		{ "copy", 3, read_copy }, { "fill", 2, read_fill }, { "name", 2, read_name },
		{ "stream", 2, read_stream }, { "gpu", 3, read_gpu }, { "field", 3, read_field },
		{ "rest", 2, read_rest },
	};
	struct reader *reader = data;
	size_t i = 0;

	while (i < ARRAY_SIZE(kinds) && strcmp(kinds[i].word, row->cells[0]))
		i++;
	if (!reader->begun) {
		if (number(row, 1, "the version", UINT32_MAX) != TASK_VERSION)
			table_refuse(row, 1, "the version", "1; a later one needs a newer vsimt");
	} else if (reader->ended) {
		table_fail(row, "nothing may follow the end");
	} else if (!strcmp(row->cells[0], "end")) {
		reader->ended = true;
	} else if (i == ARRAY_SIZE(kinds)) {
		table_refuse(row, 0, "the kind of row", "one of those in vsimt-task(5)");
	} else if (table_filled(row) > kinds[i].cells) {
		table_fail(row, "this kind of row has at most %zu cells", kinds[i].cells);
	} else {
		kinds[i].read(row, reader->task);
	}
	reader->begun = true;
}

/* A spreadsheet may have quoted the first cell. */
bool task_is_in(const struct source *source)
{
	return source_starts(source, TASK_MAGIC) || source_starts(source, "\"" TASK_MAGIC);
}

void task_read(struct task *task, struct source *source)
{
	struct reader reader = { .task = task };

	*task = (struct task){};
	if (!task_is_in(source))
		source_fail(source, "this is not a task; \"vsimt import\" makes one from a trace");
	table_read(source, table_separator(source, TASK_MAGIC), read_row, &reader);
	if (!reader.ended)
		source_fail(source, "the task is cut short; import it again");
	if (!*task->gpu.name)
		source_fail(source, "the task names no GPU");
	if (!task->op_count)
		source_fail(source, "the task has no operations");
}

static void write_text(FILE *file, const char *words)
{
	fputc(',', file);
	csv_fwrite(file, words, strlen(words));
}

static void write_kernel(FILE *file, const struct task_work *work)
{
	fprintf(file, "kernel,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%s,%d,%d", work->name,
		work->grid[0], work->grid[1], work->grid[2],
		work->block[0], work->block[1], work->block[2],
		work->registers, work->shared, work->cluster, bounds[work->bound],
		!!(work->flags & TASK_COLLECTIVE), !!(work->flags & TASK_GUESSED_SHAPE));
	for (int i = 0; work->measured >> i; i++) {
		fputc(',', file);
		if (work->measured >> i & 1)
			fprintf(file, "%" PRIu64, work->counters[i]);
	}
}

static void write_work(FILE *file, const struct task_work *work)
{
	if (work->kind == TASK_KERNEL)
		write_kernel(file, work);
	else if (work->kind == TASK_COPY)
		fprintf(file, "copy,%" PRIu64 ",%s", work->bytes, directions[work->direction]);
	else
		fprintf(file, "fill,%" PRIu64, work->bytes);
	fputc('\n', file);
}

static void write_waits(FILE *file, const struct task *task, size_t op, size_t first, size_t count)
{
	fputc(',', file);
	for (size_t i = 0; i < count; i++)
		fprintf(file, "%s%zu", i ? " " : "", op - task->waits[first + i]);
}

static void write_op(FILE *file, const struct task *task, size_t index)
{
	const struct task_op *op = &task->ops[index];
	bool waits = op->waits || op->host_waits || op->before_wait_ns;

	fprintf(file, "op,%u,%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64, op->work, op->stream,
		op->time_ns, op->gap_ns, op->host_ns);
	if (op->graph || op->overlap_ns || waits)
		fprintf(file, ",%d,%u", op->graph, op->overlap_ns);
	if (waits) {
		write_waits(file, task, index, op->first_wait, op->waits);
		write_waits(file, task, index, op->first_wait + op->waits, op->host_waits);
		fprintf(file, ",%" PRIu64, op->before_wait_ns);
	}
	fputc('\n', file);
}

void task_write(const struct task *task, FILE *file)
{
	fprintf(file, TASK_MAGIC ",%d\ngpu", TASK_VERSION);
	write_text(file, task->gpu.name);
	write_text(file, task->gpu.base);
	fputc('\n', file);
	for (unsigned int i = 0; i < VSIMT_FIELD_COUNT; i++)
		if (task->gpu.known[i])
			fprintf(file, "field,%s,%u\n", profile_fields[i].name, task->gpu.fields[i]);
	fprintf(file, "rest,%" PRIu64 "\n", task->rest_ns);
	for (size_t i = 0; i < task->stream_count; i++)
		fprintf(file, "stream,%d\n", task->priorities[i]);
	for (size_t i = 0; i < task->name_count; i++) {
		fputs("name", file);
		write_text(file, task->names[i]);
		fputc('\n', file);
	}
	for (size_t i = 0; i < task->work_count; i++)
		write_work(file, &task->works[i]);
	for (size_t i = 0; i < task->op_count; i++)
		write_op(file, task, i);
	fputs("end\n", file);
}
