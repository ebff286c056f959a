// SPDX-License-Identifier: GPL-2.0-only
/* What SUBMIT, SYNC, the host calls and the log accept and refuse. */
#include "fixture.h"

/* Submit a good operation with one field changed. */
#define submit_with(c, good, change) ({						\
	struct vsimt_op op = (good);						\
										\
	(void)(change);								\
	vsimt_submit((c).context, &op, 1, NULL);				\
})

CASE(batch_errors)
{
	struct client c = open_private(0);
	struct {
		struct vsimt_op op;
		uint64_t later;
	} ops[2] = { { .op.kind = VSIMT_OP_TIMESTAMP }, { .op.kind = VSIMT_OP_TIMESTAMP } };
	struct vsimt_submit good = { vsimt_address(ops), sizeof(ops[0]), ARRAY_SIZE(ops) };

	EXPECT_EQ(0, call_with(c.fd, SUBMIT, good, 0));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SUBMIT, good, arg.count = 0));
	EXPECT_EQ(-E2BIG, call_with(c.fd, SUBMIT, good, arg.count = VSIMT_MAX_BATCH + 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SUBMIT, good, arg.stride = sizeof(ops[0].op) - 8));
	EXPECT_EQ(-E2BIG, call_with(c.fd, SUBMIT, good, arg.stride = 1 << 31));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SUBMIT, good, arg.flags = 1 << 31));
	EXPECT_EQ(-EFAULT, call_with(c.fd, SUBMIT, good, arg.ops = NOWHERE));
	ops[1].later = 1;
	EXPECT_EQ(-E2BIG, raw(c.fd, VSIMT_IOCTL_SUBMIT, &good));
	EXPECT_EQ(1, good.failed);
}

CASE(a_batch_is_all_or_nothing)
{
	struct client c = open_private(0);
	uint32_t *word = new_buffer(&c, 4), *kept = new_buffer(&c, 4);
	struct args args = ARGS(word);
	struct vsimt_buffer buffer;
	struct vsimt_op ops[3];
	uint64_t seq;

	must(vsimt_find_buffer(c.context, kept, &buffer));
	vsimt_prep_launch(&ops[0], 0, c.program, K_COUNT, 1, 1, &args, sizeof(args));
	vsimt_prep(&ops[1], VSIMT_OP_UNBIND, 0);
	ops[1].buffer = buffer.handle;
	vsimt_prep_timestamp(&ops[2], NO_HANDLE, NULL);
	EXPECT_EQ(-ENOENT, vsimt_submit(c.context, ops, 3, &seq));
	EXPECT_SAYS("operation 2");
	ops[2] = ops[1];
	EXPECT_EQ(-ENOENT, vsimt_submit(c.context, ops, 3, &seq));
	ops[2] = ops[0];
	EXPECT_EQ(0, vsimt_submit(c.context, ops, 3, &seq));
	EXPECT_EQ(3, seq);
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	EXPECT_EQ(2, *word);
}

CASE(errors_of_every_kind_of_operation)
{
	struct client c = open_private(VSIMT_DEVICE_LOCKSTEP);
	uint64_t *bytes = new_buffer(&c, 64), cycles = 1;
	struct vsimt_op ops[7];

	vsimt_prep_timestamp(&ops[0], 0, bytes);
	vsimt_prep_hold(&ops[1], 0, 1, 1, &cycles, 1);
	vsimt_prep_copy(&ops[2], 0, bytes, bytes + 4, 8);
	vsimt_prep_fill(&ops[3], 0, bytes, 0, 8);
	vsimt_prep_wait(&ops[4], 0, 1);
	vsimt_prep_delay(&ops[5], 0, 1);
	vsimt_prep_host(&ops[6], 0, 0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++) {
		EXPECT_EQ(0, submit_with(c, ops[i], 0));
		EXPECT_EQ(-EINVAL, submit_with(c, ops[i], op.flags = 1 << 15));
		EXPECT_EQ(-ENOENT, submit_with(c, ops[i], op.stream = NO_HANDLE));
		EXPECT_EQ(-EINVAL, submit_with(c, ops[i], op.release = 2 * VSIMT_MAX_CYCLES));
		if (ops[i].kind != VSIMT_OP_HOLD)
			EXPECT_EQ(-EINVAL, submit_with(c, ops[i], op.launch.hint = 1));
	}
	EXPECT_EQ(-EINVAL, submit_with(c, ops[6], op.kind = 0));
	EXPECT_EQ(-EINVAL, submit_with(c, ops[6], op.kind = 1000));
	EXPECT_EQ(-ENOENT, submit_with(c, ops[6], op.kind = VSIMT_OP_UNBIND));
	EXPECT_EQ(-EFAULT, submit_with(c, ops[0], op.address += 64));
	EXPECT_EQ(-EINVAL, submit_with(c, ops[0], op.address++));
	EXPECT_EQ(-EINVAL, submit_with(c, ops[4], op.seq = ARRAY_SIZE(ops) + 1));
	EXPECT_EQ(-EINVAL, submit_with(c, ops[5], op.cycles = VSIMT_MAX_CYCLES + 1));
}

CASE(launch_errors)
{
	struct client c = open_private(0);
	static char name[VSIMT_KERNEL_NAME_SIZE + 1];
	struct args args = {};
	struct vsimt_op good;

	vsimt_prep_launch(&good, 0, c.program, K_EMPTY, 1, 32, &args, sizeof(args));
	EXPECT_EQ(0, submit_with(c, good, 0));
	EXPECT_EQ(-ENOENT, submit_with(c, good, op.launch.program = NO_HANDLE));
	EXPECT_EQ(-ENOENT, submit_with(c, good, op.launch.kernel = NR_KERNELS));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.flags = VSIMT_HOLD_WALL_CLOCK));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.priority = -1));
	EXPECT_EQ(-EINVAL, submit_with(c, good, (op.flags = VSIMT_LAUNCH_PRIORITY,
						 op.launch.priority = -6)));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.data_size--));
	EXPECT_EQ(-E2BIG, submit_with(c, good, op.launch.data_size = ~0));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.launch.data = NOWHERE));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.launch.name = NOWHERE));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.launch.sm_mask = NOWHERE));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.shape.flags = 1 << 31));
	EXPECT_EQ(-EINVAL, submit_with(c, good, (op.launch.shape.flags = VSIMT_SHAPE_CARVEOUT,
						 op.launch.shape.carveout_percent = 101)));
	for (int axis = 0; axis < 3; axis++) {
		EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.grid[axis] = 0));
		EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.shape.block[axis] = 0));
		EXPECT_EQ(-EINVAL, submit_with(c, good,
					       op.launch.grid[axis] = 1U << (axis ? 16 : 31)));
		EXPECT_EQ(-E2BIG, submit_with(c, good, op.launch.shape.block[axis] = 1 << 27));
	}
	memset(name, 'x', VSIMT_KERNEL_NAME_SIZE);
	EXPECT_EQ(-E2BIG, submit_with(c, good, op.launch.name = vsimt_address(name)));
	EXPECT_EQ(0, submit_with(c, good, op.launch.name = vsimt_address(name + 1)));
	EXPECT_TRUE(computes(&c, 0, 1));
}

CASE(hold_errors)
{
	struct client c = open_private(0);
	uint64_t cycles[3] = { 1, 2, 3 };
	struct vsimt_op good;

	vsimt_prep_hold(&good, 0, 3, 32, cycles, 3);
	EXPECT_EQ(0, submit_with(c, good, 0));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.data_size = 0));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.data_size = 16));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.data_size = 9));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.launch.program = c.program));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.launch.data = NOWHERE));
	EXPECT_EQ(-E2BIG, submit_with(c, good, (op.launch.grid[0] = VSIMT_MAX_HOLDS + 1,
						op.launch.data_size = 8 * op.launch.grid[0])));
	cycles[2] = VSIMT_MAX_CYCLES + 1;
	EXPECT_EQ(-EINVAL, submit_with(c, good, 0));
}

CASE(copy_errors)
{
	struct client c = open_private(0);
	char *a = new_buffer(&c, 100), *b = new_buffer(&c, 100);
	struct vsimt_op good;

	vsimt_prep_copy(&good, 0, a, b, 100);
	EXPECT_EQ(0, submit_with(c, good, 0));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.copy.width++));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.copy.dst++));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.copy.src--));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.copy.dst = -1));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.flags = VSIMT_COPY_TIME_ONLY));

	good.copy = (struct vsimt_op_copy){ good.copy.dst, good.copy.src, 10, 4, 30, 30 };
	EXPECT_EQ(0, submit_with(c, good, 0));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.copy.dst_pitch++));
	EXPECT_EQ(-EFAULT, submit_with(c, good, op.copy.src_pitch++));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.copy.dst_pitch = 9));
	EXPECT_EQ(-EINVAL, submit_with(c, good, op.kind = VSIMT_OP_FILL));
	/* Each of these wraps to a small extent. */
	EXPECT_GT(0, submit_with(c, good, op.copy.rows = (1ULL << 63) + 1));
	EXPECT_GT(0, submit_with(c, good, op.copy.dst_pitch = UINT64_MAX / 3 + 1));
	EXPECT_GT(0, submit_with(c, good, op.copy.src_pitch = UINT64_MAX / 3));
	EXPECT_EQ(0, vsimt_wait_all(c.context));
}

CASE(sync_errors)
{
	struct client c = open_private(0);
	struct vsimt_sync good = { .scope = VSIMT_SYNC_SEQ, .target = gate(&c, 0) };

	EXPECT_EQ(-EBUSY, call_with(c.fd, SYNC, good, arg.flags = VSIMT_SYNC_QUERY));
	EXPECT_EQ(-ETIMEDOUT, call_with(c.fd, SYNC, good, arg.deadline_ns = 1));
	must(vsimt_host_done(c.context, good.target));
	EXPECT_EQ(0, call_with(c.fd, SYNC, good, arg.deadline_ns = UINT64_MAX));
	EXPECT_EQ(0, call_with(c.fd, SYNC, good, arg.deadline_ns = 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SYNC, good, arg.scope = VSIMT_SYNC_CLOCK + 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SYNC, good, arg.scope = VSIMT_SYNC_CONTEXT));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SYNC, good, arg.flags = 1 << 31));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SYNC, good, arg.pad = 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SYNC, good, arg.target++));
	EXPECT_EQ(-ENOENT, vsimt_wait_stream(c.context, NO_HANDLE));
	EXPECT_EQ(-ENOENT, call_with(c.fd, SYNC, good,
				     (arg.scope = VSIMT_SYNC_STREAM, arg.target = 1ULL << 32)));
}

CASE(a_sleep_moves_a_lockstep_clock)
{
	struct client c = open_private(VSIMT_DEVICE_LOCKSTEP);
	struct vsimt_sync sleep = { .scope = VSIMT_SYNC_CLOCK, .target = 1ULL << 40 };

	EXPECT_EQ(0, vsimt_wait(c.context, &sleep));
	EXPECT_EQ(sleep.target, sleep.now);
	EXPECT_EQ(0, call_with(c.fd, SYNC, sleep, arg.target = 0));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SYNC, sleep, arg.target = VSIMT_MAX_CYCLES + 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, SYNC, sleep, arg.flags = VSIMT_SYNC_PASSIVE));
	must(vsimt_set_lockstep(c.group, 0));
	EXPECT_EQ(-EINVAL, vsimt_wait(c.context, &sleep));
}

CASE(ended_blocks_count_while_their_launch_waits_for_a_predecessor)
{
	struct client c = open_private(VSIMT_DEVICE_LOCKSTEP);
	struct vsimt_sync sleep = { .scope = VSIMT_SYNC_CLOCK, .target = AGES / 2 };
	uint64_t long_time = AGES, short_time = 1000;
	struct vsimt_op op;

	vsimt_prep_hold(&op, 0, 1, 32, &long_time, 1);
	op.flags = VSIMT_LAUNCH_SIGNAL_AT_START;
	submit(&c, &op);
	vsimt_prep_hold(&op, 0, 3, 32, &short_time, 1);
	op.flags = VSIMT_LAUNCH_EARLY;
	submit(&c, &op);
	must(vsimt_wait(c.context, &sleep));
	EXPECT_EQ(0, stats_of(c.fd).launches);
	EXPECT_EQ(3, stats_of(c.fd).ctas);
	EXPECT_EQ(3, stats_of(c.group).ctas);
	must(vsimt_wait_all(c.context));
	EXPECT_EQ(4, stats_of(c.group).ctas);
}

CASE(host_errors)
{
	struct client c = open_private(0);
	struct vsimt_host good = { .seq = gate(&c, 0), .deadline_ns = 1 };
	uint64_t other = stamp(&c, 0, NULL);

	EXPECT_EQ(-ETIMEDOUT, call_with(c.fd, HOST_NEXT, good, 0));
	EXPECT_EQ(-EINVAL, call_with(c.fd, HOST_NEXT, good, arg.flags = 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, HOST_NEXT, good, arg.pad = 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, HOST_DONE, good, arg.flags = 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, HOST_DONE, good, arg.pad = 1));
	EXPECT_EQ(-ENOENT, vsimt_host_done(c.context, other));
	EXPECT_EQ(-ENOENT, vsimt_host_done(c.context, other + 1));
	EXPECT_EQ(0, vsimt_host_done(c.context, good.seq));
	EXPECT_EQ(-ENOENT, vsimt_host_done(c.context, good.seq));
}

CASE(an_ended_context_takes_no_work)
{
	struct client c = open_private(0);
	uint32_t *word = new_buffer(&c, 4), stream = new_stream(&c);
	struct vsimt_op op = { .kind = VSIMT_OP_TIMESTAMP };
	uint64_t seq, tag;

	gate(&c, stream);
	launch(&c, stream, K_COUNT, 1, 1, ARGS(word));
	EXPECT_EQ(0, vsimt_cancel(c.fd));
	EXPECT_EQ(0, vsimt_cancel(c.fd));
	EXPECT_EQ(-EIO, vsimt_wait_all(c.context));
	EXPECT_SAYS("cancelled");
	EXPECT_EQ(-EIO, vsimt_submit(c.context, &op, 1, NULL));
	EXPECT_EQ(-EIO, vsimt_next_callback(c.context, 0, &seq, &tag));
	EXPECT_EQ(POLLERR, poll_now(c.fd) & POLLERR);
	EXPECT_EQ(0, *word);
	EXPECT_EQ(0, vsimt_free(c.context, word));
	EXPECT_EQ(0, vsimt_destroy_stream(c.context, stream));
}

static struct vsimt_sync print(struct client *c, uint32_t threads)
{
	char *text = strcpy(new_buffer(c, 16), "%d\n");
	struct vsimt_sync sync = {};

	launch(c, 0, K_PRINT, 1, threads, ARGS(text, .q = vsimt_address(text + 8), .n = 4));
	must(vsimt_wait(c->context, &sync));
	return sync;
}

CASE(the_log_is_read_whole_and_once)
{
	struct client c = open_private(0);
	struct vsimt_context_set late = { .mask = VSIMT_CONTEXT_SET_LOG, .log_bytes = PAGE };
	uint32_t bytes = print(&c, 3).log_bytes, dropped;
	char log[PAGE];

	ASSERT_LT(0, bytes);
	EXPECT_EQ(-ENOSPC, vsimt_read_log(c.context, log, bytes - 1, NULL));
	EXPECT_EQ(-EFAULT, vsimt_read_log(c.context, (void *)NOWHERE, bytes, NULL));
	EXPECT_EQ(bytes, vsimt_read_log(c.context, log, sizeof(log), &dropped));
	EXPECT_EQ(0, dropped);
	EXPECT_EQ(0, vsimt_read_log(c.context, log, sizeof(log), NULL));
	late.log_bytes = bytes;
	EXPECT_EQ(0, vsimt_set_context(c.context, &late));
	EXPECT_EQ(bytes, print(&c, 4).log_bytes);
	EXPECT_EQ(-EBUSY, vsimt_set_context(c.context, &late));
}

CASE(a_refused_setting_leaves_the_log)
{
	struct client c = open_private(0);
	struct vsimt_context_set set = {
		.mask = VSIMT_CONTEXT_SET_LOG | VSIMT_CONTEXT_SET_WEIGHT, .log_bytes = 8,
	};

	EXPECT_EQ(-EINVAL, vsimt_set_context(c.context, &set));
	EXPECT_LT(8, print(&c, 3).log_bytes);
}

CASE(a_full_log_counts_what_it_drops)
{
	struct client c = open_private(0);
	uint32_t each, size, dropped;
	char log[PAGE];

	each = print(&c, 1).log_bytes;
	ASSERT_LT(0, each);
	print(&c, 1023);
	size = must(vsimt_read_log(c.context, log, sizeof(log), &dropped));
	EXPECT_LT(0, dropped);
	EXPECT_EQ(1024, size / each + dropped);
}

TEST_HARNESS_MAIN
