// SPDX-License-Identifier: GPL-2.0-only
/* Faults that other GPU drivers have had, in the lifetimes of their objects. */
#include <sched.h>

#include "fixture.h"

static uint32_t stop;

static void *poll_hard(void *c)
{
	while (!peek(&stop)) {
		must(vsimt_wait_all(((struct client *)c)->context));
		sched_yield();
	}
	return NULL;
}

CASE(a_job_may_finish_before_its_submitter_returns)
{
	struct client c = open_private(0);
	pthread_t waiter = start_thread(poll_hard, &c);
	unsigned int batches = rounds(20000, 1000, 200);
	struct args args = {};
	struct vsimt_op ops[4];
	uint64_t seq;

	for (int i = 0; i < 4; i++)
		vsimt_prep_launch(&ops[i], new_stream(&c), c.program, K_EMPTY, 1, 1, &args,
				  sizeof(args));
	for (unsigned int i = 1; i <= batches; i++) {
		ASSERT_EQ(0, vsimt_submit(c.context, ops, 4, &seq));
		ASSERT_EQ(4 * i, seq);
	}
	poke(&stop, 1);
	join_thread(waiter);
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	EXPECT_EQ(4 * batches, stats_of(c.fd).ctas);
}

#define BATCH 64

static uint32_t *counter;

static int submit_for_ever(void *arg)
{
	struct args args = ARGS(counter);
	struct client *c = arg;
	struct vsimt_op ops[BATCH];

	for (int i = 0; i < BATCH; i++)
		vsimt_prep_launch(&ops[i], 0, c->program, K_COUNT, 1, 1, &args, sizeof(args));
	for (;;)
		must(vsimt_submit(c->context, ops, BATCH, NULL));
	return 0;
}

CASE(sigkill_in_a_submit_leaves_whole_batches)
{
	struct client c = open_private(0);
	pthread_t waiter = start_thread(poll_hard, &c);
	uint64_t state = 2;

	counter = new_buffer(&c, 4);
	set_limit("max_queued_ops", 4 * BATCH);
	for (unsigned int i = rounds(300, 20, 5); i; i--) {
		uint32_t before = peek(counter);
		pid_t child = spawn(submit_for_ever, &c);

		ASSERT_TRUE(eventually(peek(counter) > before));
		usleep(random_below(&state, 2000));
		ASSERT_EQ(128 + SIGKILL, kill_and_reap(child));
		ASSERT_EQ(0, vsimt_wait_all(c.context));
		ASSERT_EQ(0, *counter % BATCH);
	}
	poke(&stop, 1);
	join_thread(waiter);
}

enum predicament { ENDLESS, AT_BARRIER, QUEUE_FULL, COPYING, NR_PREDICAMENTS };

static void get_into(struct client *c, enum predicament predicament)
{
	struct vsimt_op op;

	if (predicament == ENDLESS) {
		start_spinning(c, new_stream(c), K_SPIN);
		launch(c, 0, K_ENDLESS, INT32_MAX, 32, ARGS(NULL));
	} else if (predicament == AT_BARRIER) {
		start_spinning(c, 0, K_BARRIER);
	} else if (predicament == QUEUE_FULL) {
		gate(c, 0);
		while (poll_now(c->fd) & POLLOUT)
			launch_bare(c, 0, K_EMPTY);
	} else {
		vsimt_prep_fill(&op, 0, new_buffer(c, MIB), 1, MIB);
		for (int i = 0; i < 16; i++)
			submit(c, &op);
		gate(c, 0);
	}
}

static int get_stuck(void *arg)
{
	uint32_t *shared = arg;
	struct client c = shared[1] ? open_private(0) : open_shared();

	get_into(&c, shared[2]);
	poke(shared, 1);
	stamp(&c, 0, NULL);
	return vsimt_wait_all(c.context);
}

CASE(close_or_kill_frees_everything_whatever_is_stuck)
{
	uint32_t *shared = shared_page();

	set_limit("max_queued_ops", 32);
	for (int i = 0; i < 2 * NR_PREDICAMENTS; i++) {
		struct client c = i & 1 ? open_private(0) : open_shared();
		pid_t child;

		get_into(&c, i / 2);
		close_client(&c);
		ASSERT_TRUE(eventually(live_objects() <= self->objects));

		memcpy(shared, (uint32_t[]){ 0, i & 1, i / 2 }, 3 * sizeof(*shared));
		child = spawn(get_stuck, shared);
		ASSERT_TRUE(eventually(peek(shared) && state_of(child) == 'S'));
		EXPECT_EQ(128 + SIGKILL, kill_and_reap(child));
		ASSERT_TRUE(eventually(live_objects() <= self->objects));
	}
}

CASE(a_job_that_ends_at_its_deadline_completes_once)
{
	struct vsimt_trace_start trace = { .want = VSIMT_TRACE_WANT_OPS };
	struct client first = open_private(VSIMT_DEVICE_LOCKSTEP);
	int outcomes[2] = {}, budget = 100000;

	must(vsimt_start_trace(first.group, &trace));
	for (int over = -2048; over <= 2048; over += abs(over) > 4 ? abs(over) / 2 : 1) {
		struct client c = open_in(first.group);
		struct vsimt_trace_record records[16];
		int ret, count, completions = 0;

		must(set_budget(&c, budget));
		hold(&c, 0, 1, budget + over);
		ret = vsimt_wait_all(c.context);
		ASSERT_TRUE(!ret || ret == -EIO);
		outcomes[!ret]++;
		close_client(&c);
		while (!completions) {
			count = must(vsimt_read_trace(first.group, records, ARRAY_SIZE(records)));
			for (int i = 0; i < count; i++)
				completions += records[i].type == VSIMT_TRACE_OP;
		}
		EXPECT_EQ(1, completions);
	}
	EXPECT_LT(0, outcomes[0]);
	EXPECT_LT(0, outcomes[1]);
}

static struct {
	struct client c;
	unsigned long destroy;
	uint32_t newest;
	uint32_t destroyed;
} race;

static int destroy(uint32_t handle)
{
	return raw(race.c.fd, race.destroy, &(struct vsimt_destroy){ handle });
}

static void *destroy_the_next(void *unused)
{
	while (!peek(&stop)) {
		for (uint32_t ahead = 0; ahead < 2; ahead++)
			race.destroyed += !destroy(peek(&race.newest) + ahead);
		sched_yield();
	}
	return NULL;
}

static uint32_t create(unsigned int i)
{
	struct vsimt_buffer_create buffer = { .address = (i + 1) * VSIMT_ADDRESS_MIN, .size = 1 };
	size_t size;
	const void *blob = kernels_blob(&size);
	uint32_t handle;

	if (race.destroy == VSIMT_IOCTL_STREAM_DESTROY)
		return new_stream(&race.c);
	if (race.destroy == VSIMT_IOCTL_PROGRAM_DESTROY) {
		must(vsimt_create_program(race.c.context, blob, size, &handle));
		return handle;
	}
	must(raw(race.c.fd, VSIMT_IOCTL_BUFFER_CREATE, &buffer));
	return buffer.handle;
}

CASE(one_thread_creates_while_another_destroys_the_next_handle)
{
	unsigned long calls[] = {
		VSIMT_IOCTL_BUFFER_DESTROY, VSIMT_IOCTL_PROGRAM_DESTROY, VSIMT_IOCTL_STREAM_DESTROY,
	};
	unsigned int count = rounds(4000, 500, 100);

	race.c = open_shared();
	must(vsimt_destroy_program(race.c.context, race.c.program));
	for (size_t kind = 0; kind < ARRAY_SIZE(calls); kind++) {
		uint32_t highest = 0;
		pthread_t thread;

		race.destroy = calls[kind];
		race.destroyed = 0;
		poke(&stop, 0);
		thread = start_thread(destroy_the_next, NULL);
		for (unsigned int i = 0; i < count; i++) {
			poke(&race.newest, create(i));
			highest = MAX(highest, race.newest);
			sched_yield();
		}
		poke(&stop, 1);
		join_thread(thread);
		for (uint32_t handle = 1; handle <= highest; handle++)
			race.destroyed += !destroy(handle);
		EXPECT_EQ(count, race.destroyed);
	}
}

static void *close_the_next(void *fd)
{
	while (!peek(&stop)) {
		close(*(int *)fd);
		sched_yield();
	}
	return NULL;
}

CASE(one_thread_opens_while_another_closes_the_next_descriptor)
{
	struct client c = open_private(0), shared = open_shared();
	struct vsimt_profile profile = small_profile();
	struct vsimt_device_create device = { vsimt_address(&profile), sizeof(profile) };
	int next = must(dup(0));
	pthread_t thread = start_thread(close_the_next, &next);

	for (unsigned int i = rounds(250, 30, 10); i; i--) {
		int fds[] = {
			raw(c.group, VSIMT_IOCTL_CONTEXT_OPEN, &(struct vsimt_flags){}),
			raw(shared.fd, VSIMT_IOCTL_DEVICE_ATTACH, &(struct vsimt_flags){}),
			raw(shared.fd, VSIMT_IOCTL_DEVICE_CREATE, &device),
		};

		for (size_t j = 0; j < ARRAY_SIZE(fds); j++) {
			ASSERT_LE(0, fds[j]);
			close(fds[j]);
		}
	}
	poke(&stop, 1);
	join_thread(thread);
}

static void *read_statistics(void *group)
{
	uint64_t ctas = 0;

	while (!peek(&stop)) {
		uint64_t now = stats_of(*(int *)group).ctas;

		if (now < ctas || !read_tree(DEBUGFS))
			return (void *)1;
		ctas = now;
		read_tree("/proc/self/fdinfo");
	}
	return NULL;
}

static int come_and_go(void *group)
{
	struct client c = open_in(*(int *)group), own = open_private(0);

	for (int i = 0; i < 4; i++) {
		uint32_t stream = new_stream(&c);

		if (!computes(&c, stream, i))
			return 1;
		launch_bare(&c, stream, K_EMPTY);
		must(vsimt_destroy_stream(c.context, stream));
	}
	launch_bare(&own, 0, K_ENDLESS);
	return 0;
}

CASE(statistics_are_read_while_objects_come_and_go)
{
	struct client c = open_shared();
	int group = must(vsimt_attach_device(c.context));
	pthread_t reader = start_thread(read_statistics, &group);

	for (unsigned int i = rounds(200, 10, 3); i; i--)
		ASSERT_EQ(0, reap(spawn(come_and_go, &group)));
	poke(&stop, 1);
	EXPECT_EQ(0, join_thread(reader));
}

static void *wait_for_stream(void *c)
{
	return (void *)(long)vsimt_wait_stream(((struct client *)c)->context, 0);
}

static int wait_across_streams(void *running)
{
	struct client c = open_shared();
	uint32_t streams[] = { 0, new_stream(&c) };
	uint64_t seq;

	start_spinning(&c, 0, K_SPIN);
	seq = stamp(&c, 0, NULL);
	for (int i = 1; i < 20; i++) {
		wait_on(&c, streams[i & 1], seq);
		seq = launch_bare(&c, streams[i & 1], K_EMPTY);
	}
	start_thread(wait_for_stream, &c);
	poke(running, 1);
	return vsimt_wait_stream(c.context, streams[1]);
}

CASE(both_sides_of_a_wait_are_killed_together)
{
	uint32_t *running = shared_page();

	for (unsigned int i = rounds(100, 5, 3); i; i--) {
		pid_t child = spawn(wait_across_streams, running);

		ASSERT_TRUE(eventually(peek(running)));
		EXPECT_EQ(128 + SIGKILL, kill_and_reap(child));
		poke(running, 0);
	}
}

static int work_and_exec(void *unused)
{
	struct client c = open_shared();

	launch(&c, new_stream(&c), K_COUNT, 2, 32, ARGS(new_buffer(&c, 16 * PAGE)));
	return execl("build/selftests/abi/exit", "exit", NULL);
}

CASE(memory_returns_after_many_open_fork_exec_and_exit_cycles)
{
	unsigned int cycles = rounds(10000, 500, 20), warm_up = cycles / 10;
	long before = 0;

	for (unsigned int i = 0; i < warm_up + cycles; i++) {
		struct client c = open_shared();

		ASSERT_EQ(0, reap(spawn(work_and_exec, NULL)));
		close_client(&c);
		if (i == warm_up)
			before = kernel_kib();
	}
	EXPECT_TRUE(eventually(live_objects() <= self->objects));
	/* KASAN holds freed memory back; there kmemleak looks instead. */
	if (access("/sys/kernel/debug/kmemleak", F_OK)) {
		EXPECT_TRUE(eventually(kernel_kib() < before + 1024))
			TH_LOG("%ld KiB more than before", kernel_kib() - before);
	}
}

TEST_HARNESS_MAIN
