// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: switch_test [SWITCHES ON THE LIVE CLOCK]
 *
 * Switch every level while clients work, and check their results.
 */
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

static void switch_all(int group, const struct choices *levels)
{
	for (int i = 0; i < VSIMT_LEVEL_COUNT; i++)
		must(vsimt_set_policy(group, i, levels[i].names[rand() % levels[i].count]));
}

static void switch_in_lockstep(int group, const struct choices *levels, struct client *clients,
			       int rounds)
{
	for (int i = 0; i < CLIENTS; i++)
		client_submit(&clients[i]);
	for (int round = 0; round < rounds; round++) {
		struct vsimt_sync query = { .flags = VSIMT_SYNC_QUERY };
		struct client *client = &clients[round % CLIENTS];

		switch_all(group, levels);
		/* A query that fails moves the clock by a step. */
		if (!vsimt_wait(client->context, &query)) {
			client_finish(client);
			client_submit(client);
		}
	}
	for (int i = 0; i < CLIENTS; i++)
		client_finish(&clients[i]);
}

static void switch_live(int group, const struct choices *levels, struct client *clients, int rounds)
{
	pthread_t threads[CLIENTS];

	for (int i = 0; i < CLIENTS; i++)
		if (pthread_create(&threads[i], NULL, keep_working, &clients[i]))
			ksft_exit_fail_msg("cannot start a thread\n");
	while (rounds--) {
		switch_all(group, levels);
		wait_for_progress(group);
	}
	stop = true;
	for (int i = 0; i < CLIENTS; i++)
		pthread_join(threads[i], NULL);
}

static void test_switching(bool lockstep, int rounds)
{
	int group = work_device(lockstep ? VSIMT_DEVICE_LOCKSTEP : 0, 2);
	struct choices levels[VSIMT_LEVEL_COUNT] = {};
	struct client clients[CLIENTS];
	struct vsimt_stats stats;

	list_policies(group, levels);
	for (int i = 0; i < CLIENTS; i++)
		client_open(&clients[i], group);
	(lockstep ? switch_in_lockstep : switch_live)(group, levels, clients, rounds);

	must(vsimt_get_stats(group, &stats));
	ksft_print_msg("%llu launches, %llu preemptions\n", stats.launches, stats.preemptions);
	ksft_test_result(stats.preemptions && !stats.evictions && !stats.faults,
			 "%d switches of all levels, %s\n", rounds,
			 lockstep ? "in lockstep" : "on the live clock");
}

/* Without the harness, whose time limit is too short for an emulated debug kernel. */
int main(int argc, char **argv)
{
	/* On the live clock an emulated guest does minutes of work between so many switches. */
	bool emulated = !strcmp(getenv("VSIMT_KERNEL") ?: "", "debug");

	ksft_print_header();
	ksft_set_plan(2);
	srand(1);
	test_switching(true, SWITCHES);
	test_switching(false, argc > 1 ? atoi(argv[1]) : emulated ? 20 : SWITCHES);
	ksft_finished();
}
