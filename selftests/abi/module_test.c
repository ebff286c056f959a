// SPDX-License-Identifier: GPL-2.0-only
/* Faults that other GPU drivers have had, when devices, policies or the module go away. */
#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "fixture.h"
#include "inject.h"

#define EXTRA		CONFIGFS "/extra"
#define EXTRA_DEVICE	"/dev/vsimt1"

static int open_module(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s.ko", getenv("VSIMT_MODULE_DIR"), name);
	return must(open(path, O_RDONLY | O_CLOEXEC));
}

static int load(int fd)
{
	return syscall(SYS_finit_module, fd, "", 0) ? -errno : 0;
}

static int unload(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

static int next_callback(void *c)
{
	return -raw(((struct client *)c)->fd, VSIMT_IOCTL_HOST_NEXT, &(struct vsimt_host){});
}

CASE(a_device_is_removed_under_its_clients)
{
	struct vsimt_trace_start trace = { .want = VSIMT_TRACE_WANT_CTAS };
	struct vsimt_op op = { .kind = VSIMT_OP_TIMESTAMP };
	struct vsimt_trace_record record;
	struct vsimt_context *late;
	struct client c, grouped;
	pid_t waiters[2];
	uint32_t *flag;
	int group;

	must(mkdir(EXTRA, 0755));
	must(write_text(EXTRA "/enable", "1"));
	c = open_path(EXTRA_DEVICE);
	group = must(vsimt_attach_device(c.context));
	grouped = open_in(group);
	must(vsimt_start_trace(group, &trace));
	flag = start_spinning(&c, 0, K_SPIN);
	waiters[0] = spawn(wait_for_all, &c);
	waiters[1] = spawn(next_callback, &grouped);
	EXPECT_TRUE(eventually(state_of(waiters[0]) == 'S' && state_of(waiters[1]) == 'S'));

	ASSERT_EQ(0, rmdir(EXTRA));
	EXPECT_EQ(ENODEV, reap(waiters[0]));
	EXPECT_EQ(ENODEV, reap(waiters[1]));
	EXPECT_EQ(-ENOENT, vsimt_open_path(EXTRA_DEVICE, &late));
	EXPECT_EQ(-ENODEV, vsimt_open_group(group, &late));
	EXPECT_EQ(-ENODEV, vsimt_submit(c.context, &op, 1, NULL));
	ASSERT_EQ(POLLHUP, poll_now(group) & POLLHUP);
	EXPECT_EQ(-ENODEV, vsimt_read_trace(group, &record, 1));
	EXPECT_EQ(POLLERR, poll_now(c.fd) & POLLERR);
	EXPECT_EQ(VSIMT_FAULT_REMOVED, fault_of(c.fd).code);
	EXPECT_EQ(64, flag[1]);
	poke(flag, 1);
}

/* The lockstep clock stands still, so the policy is not evicted first. */
static struct client wait_under_a_policy_that_never_picks(void)
{
	struct client c = open_private(VSIMT_DEVICE_LOCKSTEP);
	struct vsimt_sync query = { .flags = VSIMT_SYNC_QUERY };

	must(vsimt_set_policy(c.group, VSIMT_LEVEL_QUEUE, "bad:fault=2"));
	launch_bare(&c, 0, K_EMPTY);
	for (int i = 0; i < 50; i++)
		must(vsimt_wait(c.context, &query) == -EBUSY ? 0 : -1);
	return c;
}

static int wait_passively(void *waiting)
{
	struct client c = wait_under_a_policy_that_never_picks();
	struct vsimt_sync sync = { .flags = VSIMT_SYNC_PASSIVE };

	poke(waiting, 1);
	return vsimt_wait(c.context, &sync);
}

CASE(close_kill_and_unload_under_a_policy_that_never_picks)
{
	uint32_t *waiting = shared_page();
	struct client c;
	pid_t child;

	must(load(open_module("selftests/policy/bad_queue")));
	c = wait_under_a_policy_that_never_picks();
	close_client(&c);
	child = spawn(wait_passively, waiting);
	EXPECT_TRUE(eventually(peek(waiting)));
	EXPECT_EQ(128 + SIGKILL, kill_and_reap(child));

	c = wait_under_a_policy_that_never_picks();
	EXPECT_EQ(0, unload("bad_queue"));
	EXPECT_EQ(0, vsimt_wait_all(c.context));
	EXPECT_EQ(1, stats_of(c.fd).ctas);
}

CASE(an_open_descriptor_or_a_mapping_keeps_the_module)
{
	struct client c = open_private(0);
	void *mapped = new_buffer(&c, PAGE);

	close(c.fd);
	close(c.group);
	EXPECT_EQ(-EWOULDBLOCK, unload("vsimt"));
	must(munmap(mapped, PAGE));
	open_private(0);
	EXPECT_EQ(-EWOULDBLOCK, unload("vsimt"));
}

static int open_and_read(void *stop)
{
	while (!peek(stop)) {
		close(open(VSIMT_DEFAULT_DEVICE, O_RDWR));
		usleep(500);
		read_tree(DEBUGFS);
		read_tree(SYSFS "/");
		usleep(500);
	}
	return 0;
}

CASE(load_and_unload_race_with_opens_and_debugfs_reads)
{
	int module = open_module("vsimt");
	uint32_t *stop = shared_page();
	pid_t racer = spawn(open_and_read, stop);
	struct client c;

	for (unsigned int i = rounds(100, 20, 3); i; i--) {
		ASSERT_TRUE(eventually(!unload("vsimt")));
		ASSERT_EQ(0, load(module));
		usleep(1000 * (i % 4));
	}
	poke(stop, 1);
	EXPECT_EQ(0, reap(racer));
	c = open_shared();
	EXPECT_TRUE(computes(&c, 0, 1));
}

/*
 * The kernel's tracing code warns when it cannot register a module's events. A
 * bad parameter stops a load just after that, well before the module's own steps.
 */
static int sites_of_the_loader(int module)
{
	inject_arm(INT_MAX);
	syscall(SYS_finit_module, module, "workers=none", 0);
	return INT_MAX - inject_disarm() + 32;
}

CASE(each_step_of_loading_fails_in_turn)
{
	int module = open_module("vsimt"), refusals = 0, ret = -1, first, nth;
	bool injected = true;
	struct client c;

	if (!inject_prepare())
		SKIP(return, "the kernel has no fault injection");
	ASSERT_TRUE(eventually(!unload("vsimt")));
	first = sites_of_the_loader(module);
	for (nth = first; injected; nth += rounds(1, 1, 37)) {
		if (!ret)
			ASSERT_TRUE(eventually(!unload("vsimt")));
		ASSERT_NE(0, access(VSIMT_DEFAULT_DEVICE, F_OK));
		ASSERT_NE(0, access(DEBUGFS, F_OK));
		ASSERT_NE(0, access(CONFIGFS, F_OK));
		inject_arm(nth);
		ret = load(module);
		injected = !inject_disarm();
		refusals += !!ret;
	}
	TH_LOG("%d sites, of which %d refused the load", nth - first, refusals);
	ASSERT_EQ(0, ret);
	EXPECT_LT(0, refusals);
	c = open_shared();
	EXPECT_TRUE(computes(&c, 0, 1));
}

TEST_HARNESS_MAIN
