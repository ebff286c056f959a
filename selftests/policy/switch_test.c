// SPDX-License-Identifier: GPL-2.0-only
/* Switch every level while clients work on the live clock, and check their results. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "kselftest.h"
#include "work.h"

#define CLIENTS		3
#define SWITCHES	1000
#define MAX_POLICIES	64

struct choices {
	char names[MAX_POLICIES][VSIMT_NAME_SIZE];
	unsigned int count;
};

static atomic_bool stop;

static void *keep_working(void *client)
{
	do {
		client_submit(client);
		client_finish(client);
	} while (!stop);
	return NULL;
}

static void list_policies(int group, struct choices *levels)
{
	struct vsimt_policy_info info;

	for (int i = 0; vsimt_get(group, VSIMT_QUERY_POLICY, i, &info, sizeof(info)) > 0; i++) {
		struct choices *level = &levels[info.level];

		if (level->count < MAX_POLICIES && !(info.flags & VSIMT_POLICY_MODULE))
			strcpy(level->names[level->count++], info.name);
	}
}

/* So that every combination gets to run. */
static void wait_for_progress(int group)
{
	struct vsimt_info info;
	uint64_t before;

	must(vsimt_get_info(group, &info));
	for (before = info.now; info.now == before; must(vsimt_get_info(group, &info)))
		usleep(50);
}

/* Without the harness, whose time limit is too short for an emulated debug kernel. */
int main(void)
{
	struct choices levels[VSIMT_LEVEL_COUNT] = {};
	struct client clients[CLIENTS];
	pthread_t threads[CLIENTS];
	int group = work_device(0, 2);
	struct vsimt_stats stats;

	ksft_print_header();
	ksft_set_plan(2);
	list_policies(group, levels);
	for (int i = 0; i < CLIENTS; i++) {
		client_open(&clients[i], group);
		if (pthread_create(&threads[i], NULL, keep_working, &clients[i]))
			ksft_exit_fail_msg("cannot start a thread\n");
	}
	srand(1);
	for (int round = 0; round < SWITCHES; round++) {
		for (int i = 0; i < VSIMT_LEVEL_COUNT; i++)
			must(vsimt_set_policy(group, i, levels[i].names[rand() % levels[i].count]));
		wait_for_progress(group);
	}
	stop = true;
	for (int i = 0; i < CLIENTS; i++)
		pthread_join(threads[i], NULL);

	must(vsimt_get_stats(group, &stats));
	ksft_print_msg("%llu launches, %llu preemptions\n", stats.launches, stats.preemptions);
	ksft_test_result(!stats.evictions && !stats.faults, "right results, and no eviction\n");
	ksft_test_result(stats.preemptions, "blocks were preempted meanwhile\n");
	ksft_finished();
}
