// SPDX-License-Identifier: GPL-2.0-only
/* The machine stays alive whatever runs: suspend, CPU hotplug, and the lockup watchdog. */
#include "fixture.h"

#define CPU1		"/sys/devices/system/cpu/cpu1/online"
#define WATCHDOG	"/proc/sys/kernel/watchdog_thresh"

struct load {
	struct client clients[2];
	uint32_t *flags[2];
	pid_t waiters[2];
};

/* A shared device and a private one with several workers, both busy and waited for. */
static void start_load(struct load *load)
{
	load->clients[0] = open_shared();
	load->clients[1] = open_private(0);
	must(vsimt_set_workers(load->clients[1].group, 3));
	for (int i = 0; i < 2; i++) {
		struct client *c = &load->clients[i];
		uint32_t *flag = new_buffer(c, 8);

		launch(c, 0, K_SPIN, SMALL_SMS, 32, ARGS(flag, .q = vsimt_address(flag + 1)));
		must(eventually(peek(flag + 1)) - 1);
		load->flags[i] = flag;
		load->waiters[i] = spawn(wait_for_all, c);
	}
}

static bool load_finishes(struct load *load)
{
	for (int i = 0; i < 2; i++) {
		poke(load->flags[i], 1);
		if (reap(load->waiters[i]) || !computes(&load->clients[i], 0, i))
			return false;
	}
	return true;
}

CASE(suspend)
{
	struct load load;

	/* Freezing is all that the driver takes part in, and the guest's 9p root cannot resume. */
	if (write_text("/sys/power/pm_test", "freezer"))
		SKIP(return, "the kernel cannot test suspend");
	write_text("/sys/module/suspend/parameters/pm_test_delay", "1");
	start_load(&load);
	EXPECT_EQ(0, write_text("/sys/power/state", "freeze"));
	EXPECT_TRUE(load_finishes(&load));
	must(write_text("/sys/power/pm_test", "none"));
}

CASE(cpu_hotplug)
{
	struct load load;

	if (access(CPU1, W_OK))
		SKIP(return, "no CPU can be taken offline");
	start_load(&load);
	for (unsigned int i = rounds(20, 1, 1); i; i--) {
		struct client *c = &load.clients[1];
		uint32_t *count = new_buffer(c, 4);
		uint64_t seq;

		EXPECT_EQ(0, write_text(CPU1, "0"));
		seq = launch(c, new_stream(c), K_COUNT, SMALL_SMS, 32, ARGS(count));
		EXPECT_EQ(0, vsimt_wait_seq(c->context, seq));
		EXPECT_EQ(SMALL_SMS * 32, *count);
		EXPECT_EQ(0, write_text(CPU1, "1"));
	}
	EXPECT_TRUE(load_finishes(&load));
}

static void slowest_arithmetic(struct client *c)
{
	launch(c, 0, K_DIVIDE, 160, 1024, ARGS(NULL));
}

static void largest_grid(struct client *c)
{
	uint64_t cycles = 0;
	struct vsimt_op op;

	vsimt_prep_hold(&op, 0, INT32_MAX, 1, &cycles, 1);
	op.launch.grid[1] = 65535;
	op.launch.grid[2] = 65535;
	submit(c, &op);
}

static void narrowest_rows(struct client *c)
{
	struct vsimt_op ops[256];

	vsimt_prep_fill(&ops[0], 0, new_buffer(c, 16 * MIB), 1, 1);
	ops[0].copy.rows = 16 * MIB;
	ops[0].copy.dst_pitch = 1;
	for (size_t i = 1; i < ARRAY_SIZE(ops); i++)
		ops[i] = ops[0];
	must(vsimt_submit(c->context, ops, ARRAY_SIZE(ops), NULL));
}

static void largest_blocks(struct client *c)
{
	struct args args = {};
	struct vsimt_op op;

	/* A full device of them would not fit in the guest. */
	close_client(c);
	*c = open_private(0);
	vsimt_prep_launch(&op, 0, c->program, K_EMPTY, INT32_MAX, 1024, &args, sizeof(args));
	op.launch.shape.local = 4 * 1024;
	submit(c, &op);
}

/*
 * The test shares one CPU with the device's thread, so on a kernel that does not
 * preempt it runs only when that thread yields. A lockup's report fails the run too.
 */
CASE(the_heaviest_work_yields_the_cpu)
{
	void (*loads[])(struct client *) = {
		slowest_arithmetic, largest_grid, narrowest_rows, largest_blocks,
	};
	long threshold = read_number(WATCHDOG, "");

	write_text(CPU1, "0");
	write_text(WATCHDOG, "%d", rounds(1, 10, 10));
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		struct client c = open_shared();

		loads[i](&c);
		EXPECT_EQ(-ETIMEDOUT, wait_ms(&c, rounds(5000, 300, 1000)));
		EXPECT_EQ(0, vsimt_cancel(c.fd));
		close_client(&c);
		EXPECT_TRUE(eventually(live_objects() <= self->objects));
	}
	write_text(WATCHDOG, "%ld", threshold);
	write_text(CPU1, "1");
}

TEST_HARNESS_MAIN
