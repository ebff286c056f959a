// SPDX-License-Identifier: GPL-2.0-only
/* The figures of one run, from its --stats file. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/report/report.h"
#include "compare.h"
#include "uapi/vsimt_isa.h"

/* Cycles that launches took once their streams let them go, and would have taken alone. */
struct service {
	double taken;
	double alone;
};

static double number(struct node object, const char *key)
{
	return node_real(node_need(object, key), 0, 0, INFINITY);
}

static double volume(struct node kernel, const char *key)
{
	double product = 1;

	for (struct node side = node_items(node_need(kernel, key)); node_next(&side);)
		product *= node_real(side, 1, 0, INFINITY);
	return product;
}

/* Alone, a kernel would keep as many blocks resident as it has and the device holds. */
static struct service service_of(struct node kernel, size_t sms)
{
	double blocks = fmin(volume(kernel, "grid"), sms * number(kernel, "blocks_per_sm"));
	double warps = blocks * ceil(volume(kernel, "block") / VSIMT_WARP_SIZE);
	double in_stream = number(node_need(kernel, "wait_reasons"), "stream") *
			   number(kernel, "launches") / fmax(number(kernel, "ctas"), 1);

	return (struct service){
		.taken = number(kernel, "turnaround_cycles") - in_stream,
		.alone = number(kernel, "warp_cycles") / fmax(warps, 1),
	};
}

/* Jain's index of the clients' speeds. The clients are processes, or kernels if there is one. */
static double fairness(struct node top)
{
	bool by_process = node_count(node_need(top, "processes")) > 1;
	struct node kernels = node_need(top, "kernels");
	struct service *clients = cli_calloc(node_count(kernels), sizeof(*clients));
	double sum = 0, squares = 0, count = 0;
	json_t *first_kernels = json_object();

	for (struct node kernel = node_items(kernels); node_next(&kernel);) {
		const char *process = node_text(node_need(kernel, "process"), "");
		struct service service = service_of(kernel, node_count(node_need(top, "sms")));
		struct service *client;

		if (!by_process || !json_object_get(first_kernels, process))
			json_object_set_new(first_kernels, process, json_integer(kernel.index));
		client = &clients[json_integer_value(json_object_get(first_kernels, process))];
		client->taken += service.taken;
		client->alone += service.alone;
	}
	for (size_t i = 0; i < node_count(kernels); i++) {
		if (clients[i].taken > 0) {
			double speed = fmin(clients[i].alone / clients[i].taken, 1);

			sum += speed;
			squares += speed * speed;
			count++;
		}
	}
	json_decref(first_kernels);
	free(clients);
	return squares ? sum * sum / (count * squares) : NAN;
}

static void read_labels(struct node top, const char *profile, char **label)
{
	label[AXIS_PROFILE] = cli_format("%s", profile ?: node_text(node_need(top, "profile"), ""));
	label[AXIS_SEED] = cli_format("%" PRId64, node_int(node_get(top, "seed"), 0, 0, INT64_MAX));
	for (int axis = AXIS_FIRST_LEVEL; axis < AXIS_SEED; axis++)
		label[axis] = cli_format("%s", node_text(node_need(node_need(top, "policies"),
								   axis_name(axis)), ""));
}

static void read_figures(struct node top, double *figure)
{
	struct node waits = node_need(top, "wait_cycles");

	figure[FIGURE_CYCLES] = number(top, "cycles");
	figure[FIGURE_TIME] = figure[FIGURE_CYCLES] / number(top, "clock_mhz");
	figure[FIGURE_IPC] = number(top, "ipc");
	figure[FIGURE_WAIT_P50] = number(waits, "p50");
	figure[FIGURE_WAIT_P95] = number(waits, "p95");
	figure[FIGURE_WAIT_P99] = number(waits, "p99");
	figure[FIGURE_FAIRNESS] = fairness(top);
	figure[FIGURE_L1_HIT_RATE] = number(top, "l1_hits") /
				     (number(top, "l1_hits") + number(top, "l1_misses"));
	figure[FIGURE_DEADLINES] = number(top, "deadlines_missed");
	figure[FIGURE_PREEMPTIONS] = number(top, "preemptions");
	figure[FIGURE_EVICTIONS] = number(top, "evictions");
	figure[FIGURE_FAULTS] = number(top, "faults");
}

void results_add(struct results *results, const char *path, const char *profile)
{
	struct result *result = cli_append(results->items, results->count);
	struct input input;
	struct node top = input_load(&input, path);

	node_version(top, STATS_VERSION);
	read_labels(top, profile, result->label);
	read_figures(top, result->figure);
	result->lockstep = node_bool(node_need(top, "lockstep"), false);
	result->functional = node_bool(node_need(top, "functional"), false);
	input_check(&input);
	input_free(&input);
	if (result->lockstep != results->items->lockstep ||
	    result->functional != results->items->functional)
		warnx("%s differs from the first run in --lockstep or --functional, %s", path,
		      "so their cycles do not measure the same thing");
	/* By time, since profiles have clocks of their own. */
	result->figure[FIGURE_SPEEDUP] = results->items->figure[FIGURE_TIME] /
					 result->figure[FIGURE_TIME];
}
