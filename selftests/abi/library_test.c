// SPDX-License-Identifier: GPL-2.0-only
/* What libvsimt adds to the ioctls. It is also built for 32 bits. */
#include "fixture.h"

CASE(opening_says_what_to_do)
{
	struct vsimt_context *context;

	setenv(VSIMT_ENV_DEVICE, "/dev/vsimt-missing", 1);
	EXPECT_EQ(-ENOENT, vsimt_open(&context));
	EXPECT_SAYS("cannot open /dev/vsimt-missing");
	EXPECT_SAYS("ls /dev/vsimt*");
	EXPECT_EQ(-ENOTTY, vsimt_open_path("/dev/null", &context));
	EXPECT_SAYS("not a vsimt device");
	setenv(VSIMT_ENV_GROUP, "3x", 1);
	EXPECT_EQ(-EINVAL, vsimt_open(&context));
	setenv(VSIMT_ENV_GROUP, "3:", 1);
	EXPECT_EQ(-EINVAL, vsimt_open(&context));
	setenv(VSIMT_ENV_GROUP, "999", 1);
	EXPECT_EQ(-EBADF, vsimt_open(&context));
	EXPECT_SAYS("VSIMT_GROUP_FD=999");
	setenv(VSIMT_ENV_GROUP, "", 1);
	setenv(VSIMT_ENV_DEVICE, "", 1);
	EXPECT_EQ(0, vsimt_open(&context));
}

CASE(a_group_comes_before_a_path)
{
	struct client c = open_private(VSIMT_DEVICE_LOCKSTEP);
	struct vsimt_context *context;

	setenv(VSIMT_ENV_DEVICE, VSIMT_DEFAULT_DEVICE, 1);
	ASSERT_EQ(0, vsimt_export_group(c.group));
	EXPECT_EQ(0, fcntl(c.group, F_GETFD));
	ASSERT_EQ(0, vsimt_open(&context));
	EXPECT_STREQ(info_of(c.group).device, info_of(vsimt_fd(context)).device);
	EXPECT_TRUE(computes(&c, new_stream(&c), 1));
}

CASE(a_group_is_found_after_a_launcher_closes_its_descriptor)
{
	struct client c = open_private(0), other = open_private(0);
	int kept = must(dup(c.group));
	struct vsimt_context *context;

	EXPECT_EQ(-ENOTTY, vsimt_export_group(c.fd));
	ASSERT_EQ(0, vsimt_export_group(c.group));
	close(c.group);
	ASSERT_EQ(0, vsimt_open(&context));
	EXPECT_STREQ(info_of(kept).device, info_of(vsimt_fd(context)).device);
	vsimt_close(context);

	must(dup2(other.group, c.group));
	ASSERT_EQ(0, vsimt_open(&context));
	EXPECT_STREQ(info_of(kept).device, info_of(vsimt_fd(context)).device);
	close(kept);
	EXPECT_EQ(-ENOENT, vsimt_open(&context));
	EXPECT_SAYS("keep 'vsimt run' running");
}

CASE(an_unknown_name_lists_the_choices)
{
	struct client c = open_shared();
	struct vsimt_profile profile;
	uint64_t value;

	EXPECT_EQ(sizeof(profile), vsimt_find_profile(c.fd, "tx2", &profile));
	EXPECT_STREQ("tx2", profile.name);
	EXPECT_EQ(-ENOENT, vsimt_find_profile(c.fd, "tx3", &profile));
	EXPECT_SAYS("'tx3'");
	EXPECT_SAYS("h100");
	EXPECT_EQ(-ENOENT, vsimt_get_limit(c.fd, "max_nothing", &value));
	EXPECT_SAYS("max_streams");
}

CASE(addresses_come_in_order_with_a_gap)
{
	struct client a = open_shared(), b = open_shared();
	char *first = new_buffer(&a, PAGE), *second = new_buffer(&b, 1);

	EXPECT_EQ(sizeof(void *) == 8 ? 64ULL << 30 : 0x60000000, vsimt_address(first));
	EXPECT_EQ(first + 2 * PAGE, second);
	must(vsimt_free(b.context, second));
	EXPECT_EQ(second + 2 * PAGE, new_buffer(&a, 1));
}

CASE(addresses_are_reused_once_the_region_is_spent)
{
	struct client c = open_shared();
	char *freed = new_buffer(&c, 1), *kept = new_buffer(&c, 1), *next = kept, *last;
	void *refused;

	must(vsimt_free(c.context, freed));
	set_limit("max_memory_mib", 1);
	/* A refused buffer spends addresses and no memory. */
	do {
		last = next;
		ASSERT_EQ(-EDQUOT, vsimt_alloc(c.context, 512 * MIB, 0, &refused));
		next = new_buffer(&c, 1);
		must(vsimt_free(c.context, next));
	} while (next > last);
	EXPECT_EQ(kept + 2 * PAGE + 512 * MIB + PAGE, next);
	EXPECT_TRUE(computes(&c, 0, 1));
}

CASE(a_stranger_in_the_region_is_left_alone)
{
	struct client c = open_shared();
	char *first = new_buffer(&c, 1), *stranger;

	stranger = mmap(first + PAGE, 64 * MIB, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	ASSERT_EQ(first + PAGE, stranger);
	stranger[PAGE] = 1;
	gate(&c, new_stream(&c));
	for (int i = 0; i < 4; i++)
		EXPECT_TRUE(computes(&c, 0, i));
	EXPECT_EQ(1, stranger[PAGE]);
}

CASE(finding_and_freeing)
{
	struct client c = open_shared(), other = open_shared();
	struct vsimt_buffer found;
	char *base;

	EXPECT_EQ(-EINVAL, vsimt_alloc(c.context, 0, 0, (void **)&base));
	EXPECT_EQ(-ENOMEM, vsimt_alloc(c.context, SIZE_MAX, 0, (void **)&base));
	ASSERT_EQ(0, vsimt_alloc(c.context, 100, VSIMT_BUFFER_HOST, (void **)&base));
	ASSERT_EQ(0, vsimt_find_buffer(c.context, base + 99, &found));
	EXPECT_EQ(base, found.base);
	EXPECT_EQ(100, found.size);
	EXPECT_EQ(VSIMT_BUFFER_HOST, found.flags);
	EXPECT_EQ(-ENOENT, vsimt_find_buffer(c.context, base + 100, &found));
	EXPECT_EQ(-ENOENT, vsimt_find_buffer(other.context, base, &found));
	EXPECT_EQ(-ENOENT, vsimt_free(c.context, base + 1));
	EXPECT_EQ(-ENOENT, vsimt_free_in_stream(c.context, base, NO_HANDLE));
	*base = 1;
	EXPECT_EQ(0, vsimt_free(c.context, base));
	EXPECT_EQ(-ENOENT, vsimt_free(c.context, base));
}

CASE(pinning_takes_any_alignment)
{
	struct client c = open_shared();
	uint32_t *words = (uint32_t *)aligned_alloc(PAGE, 2 * PAGE) + 1000;

	ASSERT_EQ(0, vsimt_pin(c.context, words, 64 * sizeof(*words)));
	EXPECT_EQ(-EEXIST, vsimt_pin(c.context, words + 32, 4));
	must(vsimt_wait_seq(c.context, launch(&c, 0, K_MIX, 1, 64, ARGS(words, .n = 2))));
	EXPECT_EQ(0, vsimt_free(c.context, words));
	EXPECT_TRUE(mix_is_right(words, 64, 2, 0));
	EXPECT_EQ(0, vsimt_pin(c.context, words, 4));
}

static void *churn(void *c)
{
	uint32_t stream = new_stream(c);
	char mine[32];
	int local;

	snprintf(mine, sizeof(mine), "%p", &local);
	for (unsigned int i = rounds(500, 50, 5); i; i--) {
		if (!computes(c, stream, i))
			return "wrong result";
		vsimt_free(((struct client *)c)->context, &local);
		usleep(1);
		if (!strstr(vsimt_why(), mine))
			return "another thread's sentence";
	}
	return "";
}

CASE(threads_share_a_context)
{
	struct client c = open_shared();
	pthread_t threads[4];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = start_thread(churn, &c);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		EXPECT_STREQ("", (char *)join_thread(threads[i]));
}

TEST(time_rounds_to_nearest_and_saturates)
{
	EXPECT_EQ(1000, vsimt_cycles_to_ns(1530, 1530));
	EXPECT_EQ(1, vsimt_cycles_to_ns(1, 1530));
	EXPECT_EQ(2, vsimt_ns_to_cycles(1, 1530));
	EXPECT_EQ(5887058336432021, vsimt_cycles_to_ns(1ULL << 53, 1530));
	EXPECT_EQ(UINT64_MAX, vsimt_ns_to_cycles(UINT64_MAX, 1530));
	EXPECT_EQ(UINT64_MAX, vsimt_deadline(UINT64_MAX));
}

TEST(a_fault_is_one_line)
{
	struct vsimt_fault fault = {
		.code = VSIMT_FAULT_MISALIGNED,
		.flags = VSIMT_FAULT_IN_THREAD,
		.address = 0x1002,
		.pc = 7,
		.block = { 1, 2, 3 },
		.thread = { 4, 5, 6 },
		.name = "k",
	};
	char text[256];

	vsimt_describe_fault(&fault, text, sizeof(text));
	EXPECT_STREQ("misaligned address 0x1002 (read) in k, block (1,2,3), thread (4,5,6), pc 7",
		     text);
	vsimt_describe_fault(&(struct vsimt_fault){ .code = 1000 }, text, sizeof(text));
	EXPECT_STREQ("unknown fault", text);
}

TEST_HARNESS_MAIN
