// SPDX-License-Identifier: GPL-2.0-only
/* Many clients of several users, killed at random, while policies switch and debugfs is read. */
#include <sys/resource.h>

#include "fixture.h"

#define CLIENTS		32

static struct {
	uint32_t stop;
	uint32_t checked[CLIENTS];
} *shared;

static int group;
static uint64_t state;

static uint32_t below(uint32_t bound)
{
	return random_below(&state, bound);
}

/* A kernel in one stream, then a copy in another, behind a wait. */
static bool one_job(struct client *c)
{
	uint32_t blocks = 1 + below(8), threads = 2 + 2 * below(64), size = 4 * blocks * threads;
	uint32_t *out = new_buffer(c, size), *copy = new_buffer(c, size);
	uint32_t first = new_stream(c), second = new_stream(c);
	struct args args = ARGS(out, .n = below(1 << below(9)), .m = below(~0));
	struct vsimt_op op;
	bool right;

	hold(c, first, 1 + below(4), below(100000));
	wait_on(c, second, launch(c, first, K_MIX, blocks, threads, args));
	vsimt_prep_copy(&op, second, copy, out, size);
	submit(c, &op);
	must(vsimt_free_in_stream(c->context, out, second));
	must(vsimt_destroy_stream(c->context, first));
	must(vsimt_wait_stream(c->context, second));
	right = mix_is_right(copy, blocks * threads, args.n, args.m);
	must(vsimt_free(c->context, copy));
	must(vsimt_destroy_stream(c->context, second));
	return right;
}

static struct client open_for(long slot)
{
	return slot & 1 ? open_shared() : open_in(group);
}

static bool one_accident(long slot)
{
	static const enum kernel kernels[] = { K_ENDLESS, K_COUNT, K_TRAP, K_DEADLOCK };
	struct client c = open_for(slot);
	bool ended;

	must(set_budget(&c, 20000));
	launch_bare(&c, 0, kernels[below(ARRAY_SIZE(kernels))]);
	ended = below(2) || vsimt_wait_all(c.context) == -EIO;
	close_client(&c);
	return ended;
}

static int client(void *arg)
{
	long slot = (long)arg;
	struct client c;

	state = state * CLIENTS + slot;
	/* Or they would keep the killer and the devices off the CPUs. */
	must(setpriority(PRIO_PROCESS, 0, 10));
	become(ALICE + slot % 5);
	c = open_for(slot);
	do {
		if (!one_job(&c) || (!below(16) && !one_accident(slot)))
			return 1;
		shared->checked[slot]++;
	} while (!peek(&shared->stop));
	return 0;
}

static int read_debugfs(void *unused)
{
	while (!peek(&shared->stop)) {
		if (!read_tree(DEBUGFS))
			return 1;
		usleep(20000);
	}
	return 0;
}

static void set_policy(const struct vsimt_policy_info *policy)
{
	static const char *const levels[] = { "context", "queue", "place", "warp" };
	char path[128];

	must(vsimt_set_policy(group, policy->level, policy->name));
	snprintf(path, sizeof(path), SYSFS "/policy/%s", levels[policy->level]);
	must(write_text(path, "%s", policy->name));
}

CASE(soak)
{
	unsigned int seconds = rounds(600, 4, 10), kills = 0, checked = 0, nr_policies = 0;
	struct vsimt_profile profile = small_profile();
	struct vsimt_policy_info policies[64];
	pid_t clients[CLIENTS], readers[2];

	shared = shared_page();
	state = test_seed();
	profile.slice_us = 10;
	profile.switch_us = 1;
	group = must(make_device(&profile, 0, 3));
	while (nr_policies < ARRAY_SIZE(policies) &&
	       vsimt_get(group, VSIMT_QUERY_POLICY, nr_policies, &policies[nr_policies],
			 sizeof(policies[0])) > 0)
		nr_policies++;
	for (long slot = 0; slot < CLIENTS; slot++)
		clients[slot] = spawn(client, (void *)slot);
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		readers[i] = spawn(read_debugfs, NULL);

	for (uint64_t end = vsimt_deadline(seconds * SECOND); vsimt_deadline(0) < end; kills++) {
		long slot = below(CLIENTS);

		usleep(below(100000));
		EXPECT_EQ(128 + SIGKILL, kill_and_reap(clients[slot]));
		clients[slot] = spawn(client, (void *)slot);
		set_policy(&policies[below(nr_policies)]);
		if (!below(8))
			must(vsimt_set_workers(group, 1 + below(4)));
	}

	poke(&shared->stop, 1);
	for (int slot = 0; slot < CLIENTS; slot++) {
		EXPECT_EQ(0, reap(clients[slot]));
		checked += shared->checked[slot];
	}
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		EXPECT_EQ(0, reap(readers[i]));
	for (unsigned int i = 0; i < nr_policies; i++)
		if (policies[i].flags & VSIMT_POLICY_DEFAULT)
			set_policy(&policies[i]);
	EXPECT_LT(0, kills);
	EXPECT_EQ(0, stats_of(group).evictions);
	TH_LOG("%u s: %u results checked, %u kills and policy switches, %llu preemptions", seconds,
	       checked, kills, stats_of(group).preemptions);
}

TEST_HARNESS_MAIN
