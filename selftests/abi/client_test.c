// SPDX-License-Identifier: GPL-2.0-only
/* Clients' arrivals, hosts and figures. Their tasks are delays, so times are exact. */
#include "fixture.h"

#define WORK	1000000ULL

static struct client c;

static uint32_t make_task(const struct vsimt_graph_node *nodes, uint32_t count)
{
	struct vsimt_graph_edge edge = { 0, 1 };
	uint32_t graph;

	must(vsimt_create_graph(c.context, nodes, count, &edge, count > 1, &graph));
	return graph;
}

/* It takes @cycles from its call, which takes @host_cycles. */
static struct vsimt_graph_node step(uint64_t host_cycles, uint64_t cycles)
{
	struct vsimt_graph_node node = { .latency = 1, .host_cycles = host_cycles };

	vsimt_prep_delay(&node.op, 0, cycles - 1);
	return node;
}

static uint32_t plain_task(void)
{
	struct vsimt_graph_node node = step(0, WORK);

	return make_task(&node, 1);
}

static uint32_t start(struct vsimt_client_create rule)
{
	struct vsimt_op op;

	rule.graph = rule.graph ?: plain_task();
	must(vsimt_create_client(c.context, &rule));
	vsimt_prep_client(&op, new_stream(&c), rule.handle);
	submit(&c, &op);
	return rule.handle;
}

static struct vsimt_client_stats read_stats(uint32_t client)
{
	struct vsimt_client_stats stats;

	must(vsimt_get_client_stats(c.context, client, &stats));
	return stats;
}

static struct vsimt_client_stats finish(uint32_t client)
{
	must(vsimt_wait_all(c.context));
	return read_stats(client);
}

#define START(...) start((struct vsimt_client_create){ __VA_ARGS__ })
#define RUN(kind, ...) finish(START(.arrivals = VSIMT_ARRIVALS_##kind, __VA_ARGS__))
#define EXPECT_WITHIN(percent, wanted, got) EXPECT_GE(percent, percent_off(wanted, got))

static uint64_t percent_off(uint64_t wanted, uint64_t got)
{
	return howmany(100 * (MAX(wanted, got) - MIN(wanted, got)), wanted);
}

CASE(a_closed_loop_keeps_its_depth)
{
	struct vsimt_client_stats stats;

	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	stats = RUN(CLOSED, .depth = 3, .warmup = WORK * 21 / 4, .duration = WORK * 21 / 2);
	EXPECT_EQ(10, stats.requests);
	EXPECT_EQ(10500, stats.served);
	EXPECT_EQ(3, stats.backlog);
	EXPECT_EQ(3 * WORK, stats.p50);
	EXPECT_EQ(3 * WORK, stats.mean);
	EXPECT_EQ(WORK, stats.mean_service);

	stats = RUN(CLOSED, .depth = 1, .interval = 3 * WORK, .duration = 20 * WORK);
	EXPECT_EQ(5, stats.requests);
	EXPECT_EQ(WORK, stats.max);
}

CASE(a_list_queues_and_misses)
{
	uint64_t times[] = { 0, 0, WORK / 2, 9 * WORK };
	struct vsimt_client_stats stats;

	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	stats = RUN(LIST, .times = vsimt_address(times), .requests = 4, .slo = 2 * WORK);
	EXPECT_EQ(4, stats.requests);
	EXPECT_EQ(1, stats.slo_missed);
	EXPECT_EQ(WORK, stats.p50);
	EXPECT_EQ(WORK * 5 / 2, stats.p99);
	EXPECT_WITHIN(1, WORK * 13 / 8, stats.mean);
	EXPECT_EQ(10 * WORK, stats.cycles);
}

CASE(overload_takes_no_memory)
{
	struct vsimt_client_stats stats;
	uint64_t used;
	uint32_t client;

	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	client = START(.arrivals = VSIMT_ARRIVALS_PERIODIC, .interval = WORK / 4,
		       .duration = 20000 * WORK);
	used = info_of(c.fd).memory_used;
	stats = finish(client);
	EXPECT_GE(used, info_of(c.fd).memory_used);
	EXPECT_EQ(20000, stats.requests);
	EXPECT_EQ(60000, stats.backlog);
	EXPECT_WITHIN(1, 7500 * WORK, stats.p50);
	EXPECT_WITHIN(1, 13500 * WORK, stats.p90);
	EXPECT_WITHIN(1, 14850 * WORK, stats.p99);
}

/* At a load of one half, an M/D/1 queue's mean latency is one and a half times the service. */
CASE(poisson_arrivals_follow_theory_and_their_seed)
{
	struct vsimt_client_stats runs[3];

	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	for (int i = 0; i < 3; i++) {
		runs[i] = RUN(POISSON, .interval = 2 * WORK, .seed = i / 2,
			      .duration = 60000 * WORK);
		EXPECT_WITHIN(2, 30000, runs[i].requests);
		EXPECT_WITHIN(3, WORK * 3 / 2, runs[i].mean);
	}
	EXPECT_EQ(runs[0].mean, runs[1].mean);
	EXPECT_NE(runs[0].mean, runs[2].mean);
}

CASE(each_host_runs_ahead_until_it_waits)
{
	struct vsimt_graph_node nodes[] = { step(WORK, 3 * WORK), step(WORK, WORK) };
	uint32_t single, deep, waiting, resting;

	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	single = START(.graph = make_task(nodes, 2), .depth = 1, .requests = 5);
	deep = START(.graph = make_task(nodes, 2), .depth = 2, .requests = 5);
	resting = START(.graph = make_task(nodes, 2), .depth = 2, .requests = 5, .rest = 7 * WORK);
	nodes[0].flags = VSIMT_NODE_HOST_WAITS;
	waiting = START(.graph = make_task(nodes, 2), .depth = 2, .requests = 5);
	EXPECT_EQ(5 * WORK, finish(single).last_service);
	EXPECT_EQ(4 * WORK, finish(deep).last_service);
	EXPECT_EQ(9 * WORK, finish(resting).last_service);
	EXPECT_EQ(5 * WORK, finish(waiting).last_service);
}

CASE(a_recorded_copy_takes_its_time)
{
	struct vsimt_graph_node node = { .latency = 5 };

	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	vsimt_prep_copy(&node.op, 0, NULL, NULL, 3 * MIB + 1);
	node.op.flags = VSIMT_COPY_TIME_ONLY;
	node.op.copy.cycles = 12345;
	EXPECT_EQ(12350, RUN(CLOSED, .graph = make_task(&node, 1), .depth = 1, .requests = 1).max);
}

CASE(load_on_a_shared_device_goes_on_until_it_is_stopped)
{
	struct client other = open_shared();
	struct vsimt_graph_node node = {};
	uint64_t cycles = 100000;
	uint32_t client;

	c = open_shared();
	vsimt_prep_hold(&node.op, 0, 8, 256, &cycles, 1);
	client = START(.graph = make_task(&node, 1), .depth = 2);
	EXPECT_TRUE(computes(&other, 0, 1));
	EXPECT_TRUE(eventually(read_stats(client).requests > 10));
	must(vsimt_destroy_client(c.context, client));
	EXPECT_EQ(0, vsimt_wait_all(c.context));

	/* Not even a task with no nodes holds the clock up. */
	client = START(.graph = make_task(NULL, 0), .depth = 1);
	START(.graph = make_task(&node, 1), .depth = 2);
	EXPECT_TRUE(computes(&other, 0, 2));
	must(vsimt_cancel(c.fd));
	EXPECT_LT(0, read_stats(client).requests);
}

/* When a block can have ended that comes at WORK, and yields while a request has kernels left. */
static uint64_t end_of_yielding_block(uint32_t graph)
{
	uint64_t *end = new_buffer(&c, PAGE), cycles = 1000;
	uint32_t stream = new_stream(&c);
	struct vsimt_op op;

	must(vsimt_set_policy(c.group, VSIMT_LEVEL_CONTEXT, "reef"));
	START(.graph = graph, .arrivals = VSIMT_ARRIVALS_PERIODIC, .interval = 1000 * WORK,
	      .duration = 1500 * WORK, .slo = 100 * WORK);
	vsimt_prep_delay(&op, stream, WORK);
	submit(&c, &op);
	vsimt_prep_hold(&op, stream, 1, 32, &cycles, 1);
	submit(&c, &op);
	vsimt_prep_timestamp(&op, stream, end);
	submit(&c, &op);
	must(vsimt_wait_all(c.context));
	return *end;
}

CASE(a_body_that_was_not_chosen_leaves_no_kernels)
{
	struct vsimt_graph_node nodes[2] = { [1].parent = 1 };
	uint64_t cycles = 1000;
	uint32_t graph;

	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	vsimt_prep_nest(&nodes[0].op, VSIMT_NEST_IF, new_buffer(&c, PAGE));
	vsimt_prep_hold(&nodes[1].op, 0, 1, 32, &cycles, 1);
	must(vsimt_create_graph(c.context, nodes, 2, NULL, 0, &graph));
	EXPECT_EQ(1, end_of_yielding_block(graph) / WORK);
}

CASE(a_loop_does_not_count_off_later_kernels)
{
	struct vsimt_graph_node nodes[4] = { [1].parent = 1, [2] = step(0, 10 * WORK) };
	struct vsimt_graph_edge edges[] = { { 0, 2 }, { 2, 3 } };
	uint64_t cycles = 1000;
	uint32_t graph, *word;
	struct args count;

	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	word = new_buffer(&c, PAGE);
	*word = -3;
	count = ARGS(word);
	vsimt_prep_nest(&nodes[0].op, VSIMT_NEST_WHILE, word);
	vsimt_prep_launch(&nodes[1].op, 0, c.program, K_COUNT, 1, 1, &count, sizeof(count));
	vsimt_prep_hold(&nodes[3].op, 0, 1, 32, &cycles, 1);
	must(vsimt_create_graph(c.context, nodes, 4, edges, 2, &graph));
	EXPECT_EQ(10, end_of_yielding_block(graph) / WORK);
}

CASE(bad_clients_are_refused)
{
	struct vsimt_client_create good = { .depth = 1 }, list;
	uint64_t times[] = { 2, 1 };

	c = open_private(0);
	good.graph = plain_task();
	EXPECT_EQ(-ENOENT, call_with(c.fd, CLIENT_CREATE, good, arg.graph = NO_HANDLE));
	EXPECT_EQ(-EINVAL, call_with(c.fd, CLIENT_CREATE, good, arg.depth = 0));
	EXPECT_EQ(-E2BIG, call_with(c.fd, CLIENT_CREATE, good, arg.depth = -1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, CLIENT_CREATE, good, arg.duration = -1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, CLIENT_CREATE, good, memset(arg.name, 1, 32)));
	list = (struct vsimt_client_create){ .graph = good.graph };
	list.arrivals = VSIMT_ARRIVALS_POISSON;
	EXPECT_EQ(-EINVAL, vsimt_create_client(c.context, &list));
	EXPECT_SAYS("interval");
	list.arrivals = VSIMT_ARRIVALS_LIST;
	list.requests = 2;
	list.times = vsimt_address(times);
	EXPECT_EQ(-EINVAL, vsimt_create_client(c.context, &list));
	EXPECT_SAYS("time 1 is out of order");
}

TEST_HARNESS_MAIN
