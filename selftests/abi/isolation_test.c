// SPDX-License-Identifier: GPL-2.0-only
/* What one client of a shared device can and cannot do to another. */
#include <grp.h>
#include <sched.h>
#include <sys/stat.h>

#include "fixture.h"

CASE(the_device_and_debugfs_are_closed_to_strangers)
{
	struct vsimt_context *context;
	struct stat device;

	must(stat(VSIMT_DEFAULT_DEVICE, &device));
	EXPECT_EQ(0660, device.st_mode & 07777);
	must(setgroups(0, NULL) ?: setgid(BOB) ?: setuid(BOB));
	EXPECT_EQ(-EACCES, vsimt_open_path(VSIMT_DEFAULT_DEVICE, &context));
	EXPECT_SAYS("group");
	EXPECT_EQ(0, read_tree(DEBUGFS));
}

CASE(anothers_handles_and_addresses_mean_nothing)
{
	struct client owner = open_shared(), reader = open_shared(), writer = open_shared();
	uint32_t *secret = new_buffer(&owner, 4), *loot = new_buffer(&reader, 4);
	uint32_t stream = new_stream(&owner);
	struct vsimt_op op;

	*secret = 42;
	EXPECT_TRUE(computes(&owner, stream, 1));
	EXPECT_EQ(-ENOENT, vsimt_destroy_stream(reader.context, stream));
	EXPECT_EQ(-ENOENT, vsimt_host_done(reader.context, gate(&owner, stream)));
	EXPECT_EQ(MAP_FAILED, mmap64(NULL, 4, PROT_READ, MAP_SHARED, reader.fd,
				     vsimt_address(secret)));
	vsimt_prep_copy(&op, 0, loot, secret, 4);
	EXPECT_EQ(-EFAULT, vsimt_submit(reader.context, &op, 1, NULL));

	launch(&reader, 0, K_MOVE, 1, 1, ARGS(secret, .q = vsimt_address(loot)));
	launch(&writer, 0, K_COUNT, 1, 1, ARGS(secret));
	EXPECT_EQ(-EIO, vsimt_wait_all(reader.context));
	EXPECT_EQ(-EIO, vsimt_wait_all(writer.context));
	EXPECT_EQ(0, *loot);
	EXPECT_EQ(42, *secret);
	EXPECT_EQ(VSIMT_FAULT_NONE, fault_of(owner.fd).code);
	EXPECT_TRUE(computes(&owner, 0, 2));
}

CASE(one_address_is_different_memory_in_two_contexts)
{
	struct client c[] = { open_shared(), open_shared() };
	struct vsimt_buffer_create create = { .address = VSIMT_ADDRESS_MIN, .size = 4 };
	uint32_t *words[2];

	for (int i = 0; i < 2; i++) {
		must(call_with(c[i].fd, BUFFER_CREATE, create, 0));
		words[i] = mmap(NULL, 4, PROT_READ, MAP_SHARED, c[i].fd, create.address);
	}
	for (int i = 0; i < 10; i++)
		launch(&c[i & 1], 0, K_COUNT, 1, 1 + (i & 1), (struct args){ create.address });
	ASSERT_EQ(0, vsimt_wait_all(c[0].context) ?: vsimt_wait_all(c[1].context));
	EXPECT_EQ(5, *words[0]);
	EXPECT_EQ(10, *words[1]);
}

CASE(a_new_buffer_is_zero_to_the_end_of_its_page)
{
	for (int round = 0; round < 4; round++) {
		struct client c = open_shared();
		uint8_t *bytes = new_buffer(&c, 16 * PAGE - 100), seen = 0;

		for (int i = 0; i < 16 * PAGE; i++)
			seen |= bytes[i];
		EXPECT_EQ(0, seen);
		memset(bytes, 0xff, 16 * PAGE);
		close_client(&c);
	}
}

CASE(a_trace_and_its_statistics_show_no_other_client)
{
	struct client stranger = open_shared();
	struct vsimt_trace_start start = { .want = VSIMT_TRACE_WANT_OPS | VSIMT_TRACE_WANT_CTAS };
	int group = must(vsimt_attach_device(stranger.context)), count;
	struct client own = open_in(group);
	struct vsimt_trace_record records[64];

	must(vsimt_start_trace(group, &start));
	EXPECT_TRUE(computes(&stranger, 0, 1));
	launch_bare(&stranger, 0, K_TRAP);
	EXPECT_EQ(-EIO, vsimt_wait_all(stranger.context));
	must(vsimt_wait_seq(own.context, launch_bare(&own, 0, K_EMPTY)));
	count = must(vsimt_read_trace(group, records, ARRAY_SIZE(records)));
	for (int i = 0; i < count; i++)
		EXPECT_EQ(info_of(own.fd).context, records[i].context);
	EXPECT_EQ(1, stats_of(group).ctas);
	EXPECT_EQ(VSIMT_FAULT_NONE, fault_of(group).code);
}

CASE(a_fault_names_its_thread_and_sticks)
{
	struct client c = open_shared();
	uint32_t *out = new_buffer(&c, 4 * (2 * 64 + 63));
	uint64_t seq = launch(&c, 0, K_MIX, 3, 64, ARGS(out));
	struct vsimt_fault fault;

	EXPECT_EQ(-EIO, vsimt_wait_all(c.context));
	EXPECT_SAYS("(write) in mix, block (2,0,0), thread (63,0,0)");
	must(vsimt_cancel(c.fd));
	EXPECT_EQ(-EIO, vsimt_wait_seq(c.context, seq));
	fault = fault_of(c.fd);
	EXPECT_EQ(VSIMT_FAULT_ADDRESS, fault.code);
	EXPECT_EQ(vsimt_address(&out[2 * 64 + 63]), fault.address);
	EXPECT_EQ(seq, fault.seq);
	EXPECT_EQ(c.program, fault.program);
	EXPECT_EQ(K_MIX, fault.kernel);
	EXPECT_EQ(1, stats_of(c.fd).faults);
}

CASE(each_kind_of_fault_ends_its_context_alone)
{
	static const struct {
		enum kernel kernel;
		uint64_t offset;
		uint32_t code;
	} cases[] = {
		{ K_COUNT, PAGE, VSIMT_FAULT_ADDRESS },
		{ K_COUNT, 0xffff888000000000, VSIMT_FAULT_ADDRESS },
		{ K_MOVE, 1ULL << 48, VSIMT_FAULT_ADDRESS },
		{ K_COUNT, 2, VSIMT_FAULT_MISALIGNED },
		{ K_TRAP, 0, VSIMT_FAULT_TRAP },
		{ K_DEADLOCK, 0, VSIMT_FAULT_DEADLOCK },
		{ K_ENDLESS, 0, VSIMT_FAULT_BUDGET },
	};
	struct client bystander = open_shared();
	uint32_t *flag = start_spinning(&bystander, new_stream(&bystander), K_SPIN);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct client c = open_shared();
		uint64_t base = vsimt_address(new_buffer(&c, PAGE));

		must(set_budget(&c, 100000));
		launch(&c, 0, cases[i].kernel, 1, 64,
		       (struct args){ base + cases[i].offset, base });
		EXPECT_EQ(-EIO, vsimt_wait_all(c.context));
		EXPECT_EQ(cases[i].code, fault_of(c.fd).code);
		close_client(&c);
	}
	poke(flag, 1);
	EXPECT_EQ(0, vsimt_wait_all(bystander.context));
}

CASE(a_budget_counts_run_time_for_each_launch)
{
	struct client c = open_private(VSIMT_DEVICE_LOCKSTEP);
	struct vsimt_op op;

	must(set_budget(&c, 1000000));
	vsimt_prep_delay(&op, 0, AGES);
	submit(&c, &op);
	for (int i = 0; i < 5; i++)
		hold(&c, 0, 1, 900000);
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	must(set_budget(&c, 0));
	hold(&c, 0, 1, 2000000);
	EXPECT_EQ(0, vsimt_wait_all(c.context));
}

static int set_share(struct client *c, int priority, uint32_t weight)
{
	struct vsimt_context_set set = {
		.mask = VSIMT_CONTEXT_SET_PRIORITY | VSIMT_CONTEXT_SET_WEIGHT,
		.priority = priority,
		.weight = weight,
	};

	return vsimt_set_context(c->context, &set);
}

CASE(a_better_share_needs_cap_sys_nice)
{
	struct client c = open_shared(), own;

	EXPECT_EQ(0, set_share(&c, VSIMT_PRIORITY_HIGHEST, VSIMT_WEIGHT_MAX));
	become(ALICE);
	c = open_shared();
	EXPECT_EQ(-EACCES, set_share(&c, -1, VSIMT_WEIGHT_DEFAULT));
	EXPECT_SAYS("CAP_SYS_NICE");
	EXPECT_EQ(-EACCES, set_share(&c, 0, VSIMT_WEIGHT_DEFAULT + 1));
	EXPECT_EQ(0, set_share(&c, VSIMT_PRIORITY_LOWEST, 1));
	EXPECT_EQ(0, set_share(&c, 0, VSIMT_WEIGHT_DEFAULT));
	own = open_private(0);
	EXPECT_EQ(0, set_share(&own, VSIMT_PRIORITY_HIGHEST, VSIMT_WEIGHT_MAX));
	if (unshare(CLONE_NEWUSER))
		SKIP(return, "no user namespaces: %m");
	EXPECT_EQ(-EACCES, set_share(&c, -1, VSIMT_WEIGHT_DEFAULT));
}

static int alice_hogs(void *running)
{
	struct client c;

	become(ALICE);
	c = open_shared();
	start_spinning(&c, new_stream(&c), K_SPIN);
	hold(&c, 0, 100000, AGES);
	poke(running, 1);
	return vsimt_wait_all(c.context);
}

static int bob_computes(void *unused)
{
	struct client c;

	become(BOB);
	c = open_shared();
	return !computes(&c, 0, 1) || !computes(&c, new_stream(&c), 2);
}

CASE(one_users_hog_and_death_do_not_stop_another)
{
	uint32_t *running = shared_page();
	pid_t alice = spawn(alice_hogs, running), bob;

	ASSERT_TRUE(eventually(peek(running)));
	EXPECT_EQ(0, reap(spawn(bob_computes, NULL)));
	bob = spawn(bob_computes, NULL);
	EXPECT_EQ(128 + SIGKILL, kill_and_reap(alice));
	EXPECT_EQ(0, reap(bob));
}

CASE(stalled_streams_and_endless_copies_do_not_stop_another)
{
	struct client hog = open_shared(), c = open_shared();
	uint8_t *bytes = new_buffer(&c, PAGE);
	struct vsimt_op op;

	for (int i = 0; i < 2 * VSIMT_MAX_COPY_ENGINES; i++) {
		vsimt_prep_copy(&op, new_stream(&hog), NULL, NULL, VSIMT_MAX_COPY_BYTES);
		op.flags = VSIMT_COPY_TIME_ONLY;
		op.flags |= i & 1 ? VSIMT_COPY_FROM_HOST : VSIMT_COPY_TO_HOST;
		submit(&hog, &op);
	}
	for (int i = 0; i < 200; i++)
		hold(&hog, new_stream(&hog), 1, AGES);
	vsimt_prep_host(&op, new_stream(&hog), VSIMT_HOST_CALLBACK, 0);
	submit(&hog, &op);
	usleep(10000);

	EXPECT_TRUE(computes(&c, 0, 1));
	*bytes = 1;
	vsimt_prep_copy(&op, 0, bytes + 1, bytes, 1);
	op.flags = VSIMT_COPY_FROM_HOST;
	submit(&c, &op);
	EXPECT_EQ(0, wait_ms(&c, 20000));
	EXPECT_EQ(1, bytes[1]);
}

TEST_HARNESS_MAIN
