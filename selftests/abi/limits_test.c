// SPDX-License-Identifier: GPL-2.0-only
/* Each limit refuses what passes it, names itself, and gives room back. */
#include <sys/resource.h>
#include <sys/stat.h>

#include "fixture.h"

#define CGROUP "/sys/fs/cgroup/vsimt-test"

CASE(a_query_shows_what_the_administrator_set)
{
	struct client c = open_shared();
	uint64_t value;

	set_limit("max_streams", 77);
	ASSERT_EQ(0, vsimt_get_limit(c.fd, "max_streams", &value));
	EXPECT_EQ(77, value);
	EXPECT_EQ(-ERANGE, write_text(PARAMETERS "/max_streams", "4000000000"));
	EXPECT_EQ(-EINVAL, write_text(PARAMETERS "/max_streams", "-1"));
	become(ALICE);
	EXPECT_EQ(-EACCES, write_text(PARAMETERS "/max_streams", "78"));
}

CASE(memory)
{
	struct client c = open_shared(), other = open_shared();
	void *first, *second = aligned_alloc(PAGE, 6 * MIB);
	uint64_t used = info_of(c.fd).memory_used;

	set_limit("max_memory_mib", 8);
	first = new_buffer(&c, 6 * MIB);
	EXPECT_EQ(-EDQUOT, vsimt_pin(c.context, second, 6 * MIB));
	EXPECT_EQ(-EDQUOT, vsimt_alloc(c.context, 6 * MIB, 0, &second));
	EXPECT_SAYS("max_memory_mib");
	EXPECT_EQ(0, vsimt_alloc(other.context, 6 * MIB, 0, &second));
	must(vsimt_free(c.context, first));
	EXPECT_EQ(0, vsimt_alloc(c.context, 6 * MIB, 0, &first));
	must(vsimt_free(c.context, first));
	EXPECT_TRUE(eventually(info_of(c.fd).memory_used == used));
}

CASE(memory_counts_what_only_a_mapping_keeps)
{
	struct client c = open_shared();
	struct vsimt_buffer_create create = { .address = VSIMT_ADDRESS_MIN, .size = 6 * MIB };
	void *mapped;

	set_limit("max_memory_mib", 8);
	must(raw(c.fd, VSIMT_IOCTL_BUFFER_CREATE, &create));
	mapped = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, c.fd, create.mmap_offset);
	must(raw(c.fd, VSIMT_IOCTL_BUFFER_DESTROY, &(struct vsimt_destroy){ create.handle }));
	EXPECT_EQ(-EDQUOT, call_with(c.fd, BUFFER_CREATE, create, 0));
	must(munmap(mapped, PAGE));
	EXPECT_TRUE(eventually(!call_with(c.fd, BUFFER_CREATE, create, 0)));
}

CASE(memory_counts_block_state_programs_and_the_queue)
{
	struct client c = open_shared();
	uint64_t *cycles = calloc(VSIMT_MAX_HOLDS, sizeof(*cycles));
	struct args args = {};
	struct vsimt_op op;
	size_t size;
	const void *blob = kernels_blob(&size);
	uint32_t program;
	int ret;

	set_limit("max_memory_mib", 2);
	vsimt_prep_launch(&op, 0, c.program, K_EMPTY, 1000, 256, &args, sizeof(args));
	op.launch.shape.local = 64 * 1024;
	EXPECT_EQ(-EDQUOT, vsimt_submit(c.context, &op, 1, NULL));
	vsimt_prep_hold(&op, 0, VSIMT_MAX_HOLDS, 32, cycles, VSIMT_MAX_HOLDS);
	EXPECT_EQ(-EDQUOT, vsimt_submit(c.context, &op, 1, NULL));
	EXPECT_TRUE(computes(&c, 0, 1));
	do {
		ret = vsimt_create_program(c.context, blob, size, &program);
	} while (!ret);
	EXPECT_EQ(-EDQUOT, ret);
	EXPECT_SAYS("max_memory_mib");
}

CASE(buffers)
{
	struct client c = open_shared();
	void *first = new_buffer(&c, 1), *extra;

	set_limit("max_buffers", 2);
	new_buffer(&c, 1);
	EXPECT_EQ(-EDQUOT, vsimt_alloc(c.context, 1, 0, &extra));
	EXPECT_SAYS("max_buffers");
	must(vsimt_free(c.context, first));
	EXPECT_EQ(0, vsimt_alloc(c.context, 1, 0, &extra));
}

CASE(programs)
{
	struct client c = open_shared();
	size_t size;
	const void *blob = kernels_blob(&size);
	uint32_t extra;

	set_limit("max_programs", 1);
	EXPECT_EQ(-EDQUOT, vsimt_create_program(c.context, blob, size, &extra));
	EXPECT_SAYS("max_programs");
	must(vsimt_destroy_program(c.context, c.program));
	set_limit("max_program_kib", size / 1024);
	EXPECT_EQ(-EDQUOT, vsimt_create_program(c.context, blob, size, &extra));
	EXPECT_SAYS("max_program_kib");
	set_limit("max_program_kib", size / 1024 + 1);
	EXPECT_EQ(0, vsimt_create_program(c.context, blob, size, &extra));
}

CASE(local_memory_of_a_thread)
{
	struct client c = open_shared();
	struct args args = {};
	struct vsimt_op op;

	set_limit("max_local_kib", 1);
	vsimt_prep_launch(&op, 0, c.program, K_DIRTY, 1, 1, &args, sizeof(args));
	op.launch.shape.local = 1024;
	EXPECT_EQ(0, vsimt_submit(c.context, &op, 1, NULL));
	op.launch.shape.local++;
	EXPECT_EQ(-EDQUOT, vsimt_submit(c.context, &op, 1, NULL));
	EXPECT_SAYS("max_local_kib");
	op.launch.shape.local = ~0;
	EXPECT_EQ(-EDQUOT, vsimt_submit(c.context, &op, 1, NULL));
}

CASE(streams)
{
	struct client c = open_shared();
	uint32_t first = new_stream(&c), extra;

	set_limit("max_streams", 2);
	new_stream(&c);
	EXPECT_EQ(-EDQUOT, vsimt_create_stream(c.context, 0, 0, NULL, &extra));
	EXPECT_SAYS("max_streams");
	must(vsimt_destroy_stream(c.context, first));
	EXPECT_EQ(0, vsimt_create_stream(c.context, 0, 0, NULL, &extra));
}

static int stamp_once(void *c)
{
	return stamp(c, 0, NULL) != 3;
}

CASE(a_full_queue_blocks_or_says_so)
{
	struct client c = open_shared();
	struct vsimt_op ops[3] = { [0 ... 2] = { .kind = VSIMT_OP_TIMESTAMP } };
	uint64_t closed = gate(&c, 0);
	pid_t blocked;

	set_limit("max_queued_ops", 2);
	stamp(&c, 0, NULL);
	EXPECT_EQ(0, poll_now(c.fd));
	EXPECT_EQ(-EDQUOT, vsimt_submit(c.context, ops, 3, NULL));
	EXPECT_SAYS("max_queued_ops");
	EXPECT_EQ(-EAGAIN, vsimt_submit_strided(c.context, ops, sizeof(ops[0]), 1,
						VSIMT_SUBMIT_NONBLOCK, NULL));
	must(fcntl(c.fd, F_SETFL, O_NONBLOCK));
	EXPECT_EQ(-EAGAIN, vsimt_submit(c.context, ops, 1, NULL));
	must(fcntl(c.fd, F_SETFL, 0));

	blocked = spawn(stamp_once, &c);
	EXPECT_TRUE(eventually(state_of(blocked) == 'S'));
	must(vsimt_host_done(c.context, closed));
	EXPECT_EQ(0, reap(blocked));
}

CASE(a_full_queue_moves_a_lockstep_clock)
{
	struct client c = open_private(VSIMT_DEVICE_LOCKSTEP);

	set_limit("max_queued_ops", 4);
	for (int i = 0; i < 20; i++)
		hold(&c, 0, 1, AGES);
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	EXPECT_EQ(20, stats_of(c.fd).ctas);
}

CASE(planned_work_passes_a_full_queue_on_a_private_device_only)
{
	struct client c = open_private(VSIMT_DEVICE_LOCKSTEP), shared = open_shared();
	struct vsimt_op op = { .kind = VSIMT_OP_TIMESTAMP, .release = 5 };
	struct vsimt_op ops[] = { op, op, op, op, op };

	set_limit("max_queued_ops", ARRAY_SIZE(ops) - 1);
	for (int i = 0; i < 4; i++)
		must(vsimt_submit_strided(c.context, ops, sizeof(op), ARRAY_SIZE(ops),
					  VSIMT_SUBMIT_PLANNED, NULL));
	EXPECT_EQ(0, stats_of(c.fd).ops);
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	EXPECT_EQ(5, stats_of(c.fd).last_cycle);
	EXPECT_EQ(-EPERM, vsimt_submit_strided(shared.context, &op, sizeof(op), 1,
					       VSIMT_SUBMIT_PLANNED, NULL));
}

static int bob_opens_a_context_and_a_device(void *unused)
{
	become(BOB);
	open_private(0);
	return 0;
}

CASE(contexts_of_a_user)
{
	struct vsimt_context *extra;
	struct client first;
	int group;

	set_limit("max_contexts", 2);
	become(ALICE);
	first = open_shared();
	group = must(vsimt_attach_device(first.context));
	open_in(group);
	EXPECT_EQ(-EDQUOT, vsimt_open_group(group, &extra));
	EXPECT_SAYS("max_contexts");
	EXPECT_EQ(-EDQUOT, vsimt_open_path(VSIMT_DEFAULT_DEVICE, &extra));
	EXPECT_SAYS("max_contexts");
	close_client(&first);
	EXPECT_TRUE(eventually(!vsimt_open_path(VSIMT_DEFAULT_DEVICE, &extra)));
}

CASE(private_devices_of_a_user)
{
	struct vsimt_profile profile = small_profile();
	struct client first;

	set_limit("max_private_devices", 1);
	first = open_private(0);
	close(first.group);
	EXPECT_EQ(-EDQUOT, make_device(&profile, 0, 0));
	EXPECT_SAYS("max_private_devices");
	EXPECT_EQ(0, reap(spawn(bob_opens_a_context_and_a_device, NULL)));
	vsimt_close(first.context);
	EXPECT_TRUE(eventually(make_device(&profile, 0, 0) >= 0));
}

CASE(workers)
{
	struct vsimt_profile profile = small_profile();
	int group;

	set_limit("max_workers", 2);
	EXPECT_EQ(-EDQUOT, make_device(&profile, 0, 3));
	EXPECT_SAYS("max_workers");
	group = must(make_device(&profile, 0, 2));
	EXPECT_EQ(-EDQUOT, vsimt_set_workers(group, 4));
	EXPECT_SAYS("4 workers exceed max_workers");
	EXPECT_EQ(2, info_of(group).workers);
}

CASE(device_time_of_a_launch)
{
	uint64_t ms = small_profile().clock_mhz * 1000;
	struct client c;

	set_limit("max_launch_ms", 2);
	c = open_private(VSIMT_DEVICE_LOCKSTEP);
	/* A budget of its own cannot raise the administrator's. */
	set_budget(&c, AGES);
	for (int i = 0; i < 4; i++)
		hold(&c, 0, 1, ms);
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	hold(&c, 0, 1, 3 * ms);
	EXPECT_EQ(-EIO, vsimt_wait_all(c.context));
	EXPECT_EQ(VSIMT_FAULT_BUDGET, fault_of(c.fd).code);
}

CASE(host_time_of_a_launch)
{
	struct client c;

	set_limit("max_launch_host_ms", 50);
	c = open_shared();
	launch_bare(&c, 0, K_ENDLESS);
	EXPECT_EQ(-EIO, vsimt_wait_all(c.context));
	EXPECT_EQ(VSIMT_FAULT_BUDGET, fault_of(c.fd).code);
}

CASE(host_time_is_that_of_a_launchs_own_blocks)
{
	struct client heavy = open_private(0), light = open_in(heavy.group);

	set_limit("max_launch_host_ms", 100);
	must(vsimt_set_policy(heavy.group, VSIMT_LEVEL_CONTEXT, "shared"));
	hold(&light, 0, 1, AGES);
	launch_bare(&heavy, 0, K_ENDLESS);
	EXPECT_EQ(-EIO, vsimt_wait_all(heavy.context));
	EXPECT_EQ(0, fault_of(light.fd).code);
}

static void join_new_cgroup(void)
{
	must(write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory +cpu"));
	rmdir(CGROUP);
	must(mkdir(CGROUP, 0755));
	must(write_text(CGROUP "/cgroup.procs", "0"));
}

static long charged_mib(void)
{
	return read_number(CGROUP "/memory.current", "") / MIB;
}

CASE(memory_is_charged_to_the_callers_cgroup)
{
	struct client c = open_private(0);
	struct vsimt_trace_start trace = { .want = VSIMT_TRACE_WANT_OPS, .records = 1 << 16 };
	uint64_t *cycles = calloc(VSIMT_MAX_HOLDS, sizeof(*cycles));
	struct args args = {};
	struct vsimt_op op;

	join_new_cgroup();
	new_buffer(&c, 16 * MIB);
	EXPECT_LE(16, charged_mib());
	must(vsimt_start_trace(c.group, &trace));
	EXPECT_LE(16 + 12, charged_mib());
	gate(&c, 0);
	vsimt_prep_hold(&op, 0, VSIMT_MAX_HOLDS, 32, cycles, VSIMT_MAX_HOLDS);
	submit(&c, &op);
	EXPECT_LE(16 + 12 + 8, charged_mib());
	vsimt_prep_launch(&op, 0, c.program, K_EMPTY, 4, 256, &args, sizeof(args));
	op.launch.shape.local = 8 * 1024;
	submit(&c, &op);
	EXPECT_LE(16 + 12 + 8 + 8, charged_mib());
	close_client(&c);
	free(cycles);
	EXPECT_TRUE(eventually(charged_mib() < 4));
}

static int run_nicely(void *unused)
{
	char text[256], *rest = text, *word;
	struct client c;
	int threads = 0;

	join_new_cgroup();
	must(setpriority(PRIO_PROCESS, 0, 19));
	become(ALICE);
	c = open_private(0);
	must(vsimt_set_workers(c.group, 3));
	must(read_text(CGROUP "/cgroup.threads", text, sizeof(text)));
	while ((word = strsep(&rest, "\n")) && *word)
		threads += atoi(word) != getpid() && getpriority(PRIO_PROCESS, atoi(word)) == 19;
	return computes(&c, 0, 1) ? threads : 0;
}

CASE(a_private_devices_threads_have_their_owners_cgroup_and_nice_value)
{
	EXPECT_EQ(3, reap(spawn(run_nicely, NULL)));
	EXPECT_TRUE(eventually(!rmdir(CGROUP)));
}

static int overdraw(void *unused)
{
	struct client c = open_shared();
	void *base;

	join_new_cgroup();
	must(write_text(CGROUP "/memory.max", "16M"));
	return info_of(c.fd).memory_free > 16 * MIB ||
	       vsimt_alloc(c.context, 64 * MIB, 0, &base) != -ENOMEM || !computes(&c, 0, 1);
}

CASE(a_cgroups_limit_gives_an_error)
{
	EXPECT_EQ(0, reap(spawn(overdraw, NULL)));
	EXPECT_EQ(0, rmdir(CGROUP));
}

TEST_HARNESS_MAIN
