// SPDX-License-Identifier: GPL-2.0-only
/*
 * Time some work on a new private device, and print one line: warp
 * instructions, cycles, and seconds.
 */
#include <argp.h>
#include <err.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "libvsimt.h"
#include "uapi/vsimt_isa.h"
#include "uapi/vsimt_trace.h"

#define BATCH		1000
#define TRACE_RECORDS	4096

static struct vsimt_device_create device;
static const char *profile_name = "v100", *policy;
static unsigned int blocks = 1, launches, batch = BATCH;
static bool traced;

static const struct argp_option options[] = {
	{ "profile", 'p', "NAME", 0, "a built-in profile (default: v100)", 0 },
	{ "policy", 'P', "NAME", 0, "the warp policy", 0 },
	{ "workers", 'w', "N", 0, "threads that run SMs", 0 },
	{ "functional", 'f', NULL, 0, "no caches or latencies", 0 },
	{ "trace", 't', NULL, 0, "read a record of every block", 0 },
	{ "launches", 'l', "N", 0, "with no PROGRAM: launch an empty kernel N times", 0 },
	{ "blocks", 'b', "N", 0, "one-warp blocks in each launch", 0 },
	{ "one-by-one", '1', NULL, 0, "submit and wait for each launch alone", 0 },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key == 'p')
		profile_name = arg;
	else if (key == 'P')
		policy = arg;
	else if (key == 'w')
		device.workers = atoi(arg);
	else if (key == 'f')
		device.flags |= VSIMT_DEVICE_FUNCTIONAL;
	else if (key == 't')
		traced = true;
	else if (key == 'l')
		launches = atoi(arg);
	else if (key == 'b')
		blocks = atoi(arg);
	else if (key == '1')
		batch = 1;
	else if (key == ARGP_KEY_NO_ARGS && !launches)
		argp_usage(state);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static int check(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", vsimt_why());
	return result;
}

static void *discard_trace(void *group)
{
	static struct vsimt_trace_record records[TRACE_RECORDS];

	while (vsimt_read_trace((long)group, records, TRACE_RECORDS) >= 0)
		;
	return NULL;
}

static int make_device(void)
{
	struct vsimt_trace_start trace = { .want = VSIMT_TRACE_WANT_OPS | VSIMT_TRACE_WANT_CTAS };
	struct vsimt_context *context;
	struct vsimt_profile profile;
	pthread_t reader;
	long group;

	check(vsimt_open(&context));
	check(vsimt_find_profile(vsimt_fd(context), profile_name, &profile));
	device.profile = vsimt_address(&profile);
	device.profile_size = sizeof(profile);
	group = check(vsimt_create_device(context, &device));
	vsimt_close(context);
	if (policy)
		check(vsimt_set_policy(group, VSIMT_LEVEL_WARP, policy));
	if (traced) {
		check(vsimt_start_trace(group, &trace));
		if (pthread_create(&reader, NULL, discard_trace, (void *)group))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	return group;
}

static void run_program(int group, char **argv)
{
	int status;
	pid_t child;

	check(vsimt_export_group(group));
	child = fork();
	if (!child) {
		if (freopen("/dev/null", "w", stdout))
			execv(argv[0], argv);
		err(EXIT_FAILURE, "%s", argv[0]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 || status)
		errx(EXIT_FAILURE, "%s failed", argv[0]);
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* Returns the seconds from the first submission to the last completion. */
static double launch_empty(int group)
{
	static const struct {
		struct vsimt_isa_header header;
		struct vsimt_isa_kernel kernel;
		struct vsimt_insn code;
		char name[8];
	} blob = {
		{ VSIMT_ISA_MAGIC, VSIMT_ISA_VERSION, 1, 1, .names_size = sizeof(blob.name) },
		{ .nr_insns = 1, .regs_charged = 16 }, VSIMT_EXIT(VSIMT_PT), "nothing",
	};
	static struct vsimt_op ops[BATCH];
	struct vsimt_context *context;
	uint32_t program, stream;
	double start;

	check(vsimt_open_group(group, &context));
	check(vsimt_create_program(context, &blob, sizeof(blob), &program));
	check(vsimt_create_stream(context, 0, 0, NULL, &stream));
	for (int i = 0; i < BATCH; i++)
		vsimt_prep_launch(&ops[i], stream, program, 0, blocks, VSIMT_WARP_SIZE, NULL, 0);
	start = seconds();
	for (unsigned int left = launches, count; left; left -= count) {
		count = left < batch ? left : batch;
		check(vsimt_submit(context, ops, count, NULL));
		if (batch == 1 || left == count)
			check(vsimt_wait_all(context));
	}
	return seconds() - start;
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options, .parser = parse_option,
		.args_doc = "[-- PROGRAM [ARGUMENT...]]",
	};
	struct vsimt_stats stats;
	double elapsed = 0;
	int first, group;

	argp_parse(&argp, argc, argv, 0, &first, NULL);
	group = make_device();
	if (launches)
		elapsed = launch_empty(group);
	else
		run_program(group, argv + first);
	check(vsimt_get_stats(group, &stats));
	printf("%llu %llu %.6f\n", stats.counters.warp_instructions, stats.run_cycles,
	       elapsed ?: stats.host_ns / 1e9);
	return 0;
}
