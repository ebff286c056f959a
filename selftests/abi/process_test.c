// SPDX-License-Identifier: GPL-2.0-only
/* Signals, fork, exec, passed descriptors and mappings. */
#include <sys/socket.h>
#include <sys/time.h>

#include "fixture.h"

static uint32_t alarms;

static void count_alarm(int number)
{
	poke(&alarms, alarms + 1);
}

static void start_alarms(int flags)
{
	struct sigaction action = { .sa_handler = count_alarm, .sa_flags = flags };
	struct itimerval often = { { .tv_usec = 10000 }, { .tv_usec = 10000 } };

	must(sigaction(SIGALRM, &action, NULL));
	must(setitimer(ITIMER_REAL, &often, NULL));
}

CASE(every_wait_can_be_interrupted)
{
	struct client c = open_private(0), lockstep = open_private(VSIMT_DEVICE_LOCKSTEP);
	struct vsimt_trace_start trace = { .want = VSIMT_TRACE_WANT_OPS };
	struct vsimt_op op = { .kind = VSIMT_OP_TIMESTAMP };
	struct vsimt_submit one = { vsimt_address(&op), sizeof(op), 1 };
	struct vsimt_trace_record record;
	uint64_t closed = gate(&c, 0);

	must(vsimt_start_trace(c.group, &trace));
	launch_bare(&lockstep, 0, K_ENDLESS);
	set_limit("max_queued_ops", 1);
	start_alarms(0);
	EXPECT_EQ(-EINTR, raw(c.fd, VSIMT_IOCTL_SYNC, &(struct vsimt_sync){}));
	EXPECT_EQ(-EINTR, raw(lockstep.fd, VSIMT_IOCTL_SYNC, &(struct vsimt_sync){}));
	EXPECT_EQ(-EINTR, raw(c.fd, VSIMT_IOCTL_HOST_NEXT, &(struct vsimt_host){}));
	EXPECT_EQ(-EINTR, raw(c.fd, VSIMT_IOCTL_SUBMIT, &one));
	EXPECT_EQ(-1, read(c.group, &record, sizeof(record)));
	EXPECT_EQ(EINTR, errno);
	must(vsimt_host_done(c.context, closed));
	EXPECT_EQ(closed + 1, submit(&c, &op));
}

CASE(a_restarted_wait_keeps_its_deadline)
{
	struct client c = open_shared();
	struct vsimt_sync sync = { .deadline_ns = vsimt_deadline(SECOND / 5) };

	gate(&c, 0);
	start_alarms(SA_RESTART);
	EXPECT_EQ(-ETIMEDOUT, raw(c.fd, VSIMT_IOCTL_SYNC, &sync));
	EXPECT_LE(sync.deadline_ns, vsimt_deadline(0));
	EXPECT_LT(0, peek(&alarms));
}

CASE(signals_neither_lose_nor_repeat_a_submission)
{
	struct client c = open_shared();
	uint32_t *count = new_buffer(&c, 4), sent = 0;

	set_limit("max_queued_ops", 2);
	start_alarms(0);
	while (peek(&alarms) < 20) {
		launch(&c, 0, K_COUNT, 1, 1, ARGS(count));
		sent++;
	}
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	EXPECT_EQ(sent, *count);
}

CASE(a_wait_survives_being_stopped)
{
	struct client c = open_shared();
	uint64_t closed = gate(&c, 0);
	pid_t child = spawn(wait_for_all, &c);

	EXPECT_TRUE(eventually(state_of(child) == 'S'));
	must(kill(child, SIGSTOP));
	EXPECT_TRUE(eventually(state_of(child) == 'T'));
	must(kill(child, SIGCONT));
	EXPECT_TRUE(eventually(state_of(child) == 'S'));
	must(vsimt_host_done(c.context, closed));
	EXPECT_EQ(0, reap(child));
}

static uint32_t *inherited;

static int use_inherited(void *c)
{
	*inherited += 10;
	launch(c, 0, K_COUNT, 1, 5, ARGS(inherited));
	return !computes(c, 0, 1);
}

CASE(a_child_shares_the_context_and_its_exit_cancels_nothing)
{
	struct client c = open_shared();
	uint64_t closed = gate(&c, new_stream(&c));

	inherited = new_buffer(&c, 4);
	EXPECT_EQ(0, reap(spawn(use_inherited, &c)));
	EXPECT_EQ(15, *inherited);
	/* The child's buffer is still bound, at the address that the parent takes next. */
	EXPECT_TRUE(computes(&c, 0, 2));
	EXPECT_EQ(0, vsimt_host_done(c.context, closed));
	EXPECT_EQ(0, vsimt_wait_all(c.context));
}

CASE(pinned_pages_stay_the_parents_after_fork)
{
	struct client c = open_shared();
	uint32_t *word = aligned_alloc(PAGE, PAGE);
	pid_t child;

	must(vsimt_pin(c.context, word, 4));
	gate(&c, new_stream(&c));
	child = spawn(wait_for_all, &c);
	*word = 10;
	must(vsimt_wait_seq(c.context, launch(&c, 0, K_COUNT, 1, 5, ARGS(word))));
	EXPECT_EQ(15, *word);
	kill_and_reap(child);
}

static int run_example(void *unused)
{
	must(dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO));
	return execl("build/examples/saxpy", "saxpy", "tools/examples/saxpy.ptx", NULL);
}

CASE(a_group_passes_through_exec)
{
	struct client c = open_private(0);

	must(vsimt_export_group(c.group));
	EXPECT_EQ(0, reap(spawn(run_example, NULL)));
	EXPECT_EQ(1, stats_of(c.group).launches);
}

static int spin_and_exec(void *running)
{
	struct client c = open_shared();

	start_spinning(&c, 0, K_SPIN);
	poke(running, 1);
	return execlp("sleep", "sleep", "1000", NULL);
}

CASE(exec_ends_a_context)
{
	uint32_t *running = shared_page();
	pid_t child = spawn(spin_and_exec, running);

	EXPECT_TRUE(eventually(peek(running)));
	EXPECT_TRUE(eventually(live_objects() <= self->objects));
	EXPECT_EQ(128 + SIGKILL, kill_and_reap(child));
}

/* Send @fd with a word, or receive both if @fd is negative. */
static int pass(int socket, int fd, uint32_t *word)
{
	uint64_t control[CMSG_SPACE(sizeof(fd)) / 8 + 1];
	struct iovec data = { word, sizeof(*word) };
	struct msghdr message = { NULL, 0, &data, 1, control, CMSG_SPACE(sizeof(fd)) };
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);

	*header = (struct cmsghdr){ CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	must(fd < 0 ? recvmsg(socket, &message, 0) : sendmsg(socket, &message, 0));
	memcpy(&fd, CMSG_DATA(header), sizeof(fd));
	return fd;
}

static int queue_and_send(void *socket)
{
	struct vsimt_buffer_create create = { .address = VSIMT_ADDRESS_MIN, .size = 4 };
	struct client c;
	uint32_t closed;

	become(ALICE);
	c = open_shared();
	must(raw(c.fd, VSIMT_IOCTL_BUFFER_CREATE, &create));
	closed = gate(&c, 0);
	launch(&c, 0, K_COUNT, 1, 7, (struct args){ create.address });
	return pass(*(int *)socket, c.fd, &closed) < 0;
}

CASE(a_passed_context_outlives_its_maker)
{
	uint32_t closed, *word;
	int sockets[2], fd;

	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
	ASSERT_EQ(0, reap(spawn(queue_and_send, &sockets[0])));
	become(BOB);
	fd = pass(sockets[1], -1, &closed);
	EXPECT_EQ(0, raw(fd, VSIMT_IOCTL_HOST_DONE, &(struct vsimt_host){ .seq = closed }));
	EXPECT_EQ(0, raw(fd, VSIMT_IOCTL_SYNC, &(struct vsimt_sync){}));
	word = mmap(NULL, 4, PROT_READ, MAP_SHARED, fd, VSIMT_ADDRESS_MIN);
	ASSERT_NE(MAP_FAILED, word);
	EXPECT_EQ(7, *word);
}

CASE(munmap_takes_nothing_from_a_kernel)
{
	struct client c = open_shared();
	uint32_t *out = new_buffer(&c, 3 * PAGE), *pinned = shared_page(), *again;
	uint64_t closed = gate(&c, 0);

	must(vsimt_pin(c.context, pinned, PAGE));
	launch(&c, 0, K_MIX, 3, 1024, ARGS(out, .n = 1));
	launch(&c, 0, K_MIX, 1, 1024, ARGS(pinned, .n = 1));
	must(munmap((char *)out + PAGE, PAGE));
	must(munmap(out, 3 * PAGE));
	must(munmap(pinned, PAGE));
	must(vsimt_host_done(c.context, closed));
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	again = mmap64(NULL, 3 * PAGE, PROT_READ, MAP_SHARED, c.fd, vsimt_address(out));
	ASSERT_NE(MAP_FAILED, again);
	EXPECT_TRUE(mix_is_right(again, 3 * 1024, 1, 0));
}

CASE(a_mapping_outlives_its_handle_and_descriptor)
{
	struct client c = open_private(0);
	uint32_t *words = new_buffer(&c, 3 * PAGE);
	struct vsimt_buffer buffer;

	must(vsimt_wait_seq(c.context, launch(&c, 0, K_MIX, 3, 1024, ARGS(words, .n = 1))));
	must(vsimt_find_buffer(c.context, words, &buffer));
	must(raw(c.fd, VSIMT_IOCTL_BUFFER_DESTROY, &(struct vsimt_destroy){ buffer.handle }));
	close(c.fd);
	close(c.group);
	must(mprotect((char *)words + PAGE, PAGE, PROT_READ));
	EXPECT_TRUE(mix_is_right(words, 3 * 1024, 1, 0));
}

CASE(arguments_may_lie_in_a_buffer)
{
	struct client c = open_shared();
	struct vsimt_op *op = new_buffer(&c, 4 * PAGE);
	struct vsimt_stream_create *create = (void *)((char *)op + PAGE);

	op->kind = VSIMT_OP_TIMESTAMP;
	EXPECT_EQ(0, raw(c.fd, VSIMT_IOCTL_STREAM_CREATE, create));
	EXPECT_EQ(0, vsimt_submit(c.context, op, 1, NULL));
	EXPECT_LT(0, vsimt_get_stats(c.fd, (void *)((char *)op + 2 * PAGE)));
}

TEST_HARNESS_MAIN
