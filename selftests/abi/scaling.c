// SPDX-License-Identifier: GPL-2.0-only
/* What ten times the streams, buffers, queued launches and clients cost, as ratios. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "client.h"
#include "system.h"

#define RUNS	5
#define BATCH	100

/* Each workload calls this when it holds the most. */
static long peak_kib;

static void note_peak(void)
{
	peak_kib = kernel_kib();
}

static void queue_launches(struct client *c, int count, bool own_streams)
{
	struct args args = {};
	struct vsimt_op ops[BATCH];
	uint64_t closed = gate(c, 0);

	for (int done = 0; done < count; done += BATCH) {
		for (int i = 0; i < BATCH; i++) {
			vsimt_prep_launch(&ops[i], 0, c->program, K_EMPTY, 1, 32, &args,
					  sizeof(args));
			if (own_streams)
				must(vsimt_create_stream(c->context, 0, 0, NULL, &ops[i].stream));
		}
		must(vsimt_submit(c->context, ops, BATCH, NULL));
	}
	note_peak();
	must(vsimt_host_done(c->context, closed));
	must(vsimt_wait_all(c->context));
}

static void streams(struct client *c, int count)
{
	queue_launches(c, count, true);
}

static void launches(struct client *c, int count)
{
	queue_launches(c, count, false);
}

static void buffers(struct client *c, int count)
{
	uint32_t **words = calloc(count, sizeof(*words));

	for (int i = 0; i < count; i++) {
		words[i] = new_buffer(c, PAGE);
		launch(c, 0, K_COUNT, 1, 32, ARGS(words[i]));
	}
	must(vsimt_wait_all(c->context));
	note_peak();
	for (int i = 0; i < count; i++)
		must(vsimt_free(c->context, words[i]));
	free(words);
}

static void clients(struct client *first, int count)
{
	struct client *c = calloc(count, sizeof(*c));

	for (int i = 0; i < count; i++) {
		c[i] = open_in(first->group);
		for (int j = 0; j < 4; j++)
			launch_bare(&c[i], 0, K_EMPTY);
	}
	note_peak();
	for (int i = 0; i < count; i++) {
		must(vsimt_wait_all(c[i].context));
		close_client(&c[i]);
	}
	free(c);
}

struct cost {
	double ms;
	double kib;
};

/* The least time and the most memory of several runs, each on a new device. */
static struct cost measure(void (*workload)(struct client *, int), int count)
{
	struct cost cost = { 1e30, 0 };
	long objects = live_objects();

	for (int run = 0; run < RUNS; run++) {
		struct client c = open_private(VSIMT_DEVICE_LOCKSTEP);
		long before = kernel_kib();
		uint64_t start = vsimt_deadline(0);
		double ms;

		workload(&c, count);
		close_client(&c);
		ms = (vsimt_deadline(0) - start) / 1e6;
		cost.ms = MIN(cost.ms, ms);
		cost.kib = MAX(cost.kib, peak_kib - before);
		must(eventually(live_objects() <= objects) - 1);
	}
	return cost;
}

int main(void)
{
	static const struct {
		const char *name;
		void (*workload)(struct client *c, int count);
		int usual;
	} rows[] = {
		{ "streams", streams, 1000 },
		{ "buffers", buffers, 1000 },
		{ "queued launches", launches, 5000 },
		{ "clients", clients, 100 },
	};

	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 4096, 4096 }));
	printf("%-16s %6s %9s %9s %9s %9s\n", "", "usual", "ms", "x10 time", "KiB", "x10 memory");
	for (size_t i = 0; i < sizeof(rows) / sizeof(rows[0]); i++) {
		struct cost usual = measure(rows[i].workload, rows[i].usual);
		struct cost more = measure(rows[i].workload, 10 * rows[i].usual);

		printf("%-16s %6d %9.1f %9.1f %9.0f %9.1f\n", rows[i].name, rows[i].usual, usual.ms,
		       more.ms / usual.ms, usual.kib, more.kib / usual.kib);
	}
	return 0;
}
