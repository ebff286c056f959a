// SPDX-License-Identifier: GPL-2.0-only
/* The rules that all ioctls share, and the queries. */
#include <sys/ioctl.h>

#include "fixture.h"
#include "requests.h"

CASE(each_call_needs_its_kind_of_descriptor)
{
	struct client c = open_private(0);

	for (int i = 0; i < NR_REQUESTS; i++) {
		char arg[PAGE] = {};

		if (requests[i].on == ON_EITHER)
			continue;
		EXPECT_EQ(-ENOTTY, raw(requests[i].on == ON_GROUP ? c.fd : c.group,
				       requests[i].number, arg))
			TH_LOG("%s", requests[i].name);
	}
}

CASE(unknown_calls)
{
	struct client c = open_private(0);
	char arg[64] = {};

	EXPECT_EQ(-ENOTTY, raw(c.fd, VSIMT_IOW(0x0f, flags), arg));
	EXPECT_EQ(-ENOTTY, raw(c.fd, VSIMT_IOW(0xff, flags), arg));
	EXPECT_EQ(-ENOTTY, raw(c.group, VSIMT_IOW(0xff, flags), arg));
	EXPECT_EQ(-ENOTTY, raw(c.fd, _IOW(VSIMT_IOCTL_TYPE + 2, 0x02, struct vsimt_flags), arg));
	EXPECT_EQ(0, isatty(c.fd));
	EXPECT_TRUE(computes(&c, 0, 1));
}

static unsigned long resized(unsigned long request, size_t size)
{
	return _IOC(_IOC_DIR(request), _IOC_TYPE(request), _IOC_NR(request), size);
}

CASE(each_call_refuses_a_bad_pointer_and_unknown_growth)
{
	struct client c = open_private(0);

	for (int i = 0; i < NR_REQUESTS; i++) {
		int fd = requests[i].on == ON_GROUP ? c.group : c.fd;
		size_t size = _IOC_SIZE(requests[i].number);
		char arg[PAGE] = {};

		arg[size + 7] = 1;
		EXPECT_EQ(-EFAULT, raw(fd, requests[i].number, (void *)NOWHERE))
			TH_LOG("%s", requests[i].name);
		EXPECT_EQ(-E2BIG, raw(fd, resized(requests[i].number, size + 8), arg))
			TH_LOG("%s", requests[i].name);
	}
}

CASE(structs_may_be_longer_or_shorter)
{
	struct client c = open_shared();
	struct {
		struct vsimt_stream_create known;
		uint64_t later[4];
	} longer = {};
	struct vsimt_stream_create shorter = { .pad = 1, .why = NOWHERE };
	size_t cut = offsetof(struct vsimt_stream_create, pad);

	EXPECT_EQ(0, raw(c.fd, resized(VSIMT_IOCTL_STREAM_CREATE, sizeof(longer)), &longer));
	EXPECT_TRUE(computes(&c, longer.known.handle, 1));
	EXPECT_EQ(0, raw(c.fd, resized(VSIMT_IOCTL_STREAM_CREATE, cut), &shorter));
	EXPECT_TRUE(computes(&c, shorter.handle, 2));
	EXPECT_EQ(1, shorter.pad);
	EXPECT_EQ(NOWHERE, shorter.why);
}

/* A number holds its struct's size, which alone may change, and only upwards. */
TEST(numbers_never_change)
{
	for (int i = 0; i < NR_REQUESTS; i++) {
		size_t first_size = _IOC_SIZE(requests[i].first_number);

		EXPECT_EQ(requests[i].first_number, resized(requests[i].number, first_size))
			TH_LOG("%s", requests[i].name);
		EXPECT_LE(first_size, _IOC_SIZE(requests[i].number))
			TH_LOG("%s", requests[i].name);
	}
}

#define EXPECT_AT(offset, type, member) EXPECT_EQ(offset, offsetof(struct vsimt_##type, member))

/* The last member of each as first released, which moves if anything is put before it. */
TEST(structs_and_lists_grow_only_at_their_end)
{
	EXPECT_AT(80, info, group_key);
	EXPECT_AT(32, limit, value);
	EXPECT_AT(552, policy_info, module);
	EXPECT_AT(376, stats, counters.bank_conflicts);
	EXPECT_AT(248, sm_stats, counters.bank_conflicts);
	EXPECT_AT(72, fault, name);
	EXPECT_AT(604, profile, dram_turn_bytes);
	EXPECT_AT(120, op, launch.envreg);
	EXPECT_AT(64, op, copy.src_pitch);
	EXPECT_AT(64, trace_record, cta.wait);
	EXPECT_AT(152, trace_record, op.limiters);
	EXPECT_AT(71, trace_record, issues[1].stall);
	EXPECT_EQ(192, sizeof(struct vsimt_trace_record));
	EXPECT_EQ(9, VSIMT_QUERY_BPF_MISSING);
	EXPECT_EQ(3, VSIMT_LEVEL_WARP);
	EXPECT_EQ(12, VSIMT_FAULT_STRANDED);
	EXPECT_EQ(9, VSIMT_OP_DELAY);
	EXPECT_EQ(2, VSIMT_SYNC_SEQ);
	EXPECT_EQ(12, VSIMT_WAIT_DISPATCH);
	EXPECT_EQ(6, VSIMT_TRACE_ISSUES);
}

CASE(a_bad_why_pointer_hides_no_error)
{
	struct client c = open_shared();
	struct vsimt_stream_create create = { .priority = 1, .why = NOWHERE };

	EXPECT_EQ(-EINVAL, raw(c.fd, VSIMT_IOCTL_STREAM_CREATE, &create));
}

CASE(an_unwritable_result_leaves_no_object)
{
	struct client c = open_shared();
	struct vsimt_buffer_create *buffer = shared_page();
	struct vsimt_stream_create *stream = (void *)(buffer + 1);
	struct vsimt_program_create *program = (void *)(stream + 1);
	long before = live_objects();
	size_t size;

	*buffer = (struct vsimt_buffer_create){ .address = VSIMT_ADDRESS_MIN, .size = PAGE };
	program->blob = vsimt_address(kernels_blob(&size));
	program->size = size;
	must(mprotect(buffer, PAGE, PROT_READ));
	EXPECT_EQ(-EFAULT, raw(c.fd, VSIMT_IOCTL_BUFFER_CREATE, buffer));
	EXPECT_EQ(-EFAULT, raw(c.fd, VSIMT_IOCTL_STREAM_CREATE, stream));
	EXPECT_EQ(-EFAULT, raw(c.fd, VSIMT_IOCTL_PROGRAM_CREATE, program));
	EXPECT_TRUE(eventually(live_objects() <= before));
}

CASE(query_errors)
{
	struct client c = open_private(0), shared = open_shared();
	int attached = must(vsimt_attach_device(shared.context));
	char data[PAGE];
	struct vsimt_query good = { .data = vsimt_address(data), .size = sizeof(data) };

	EXPECT_EQ(0, call_with(c.fd, QUERY, good, 0));
	EXPECT_EQ(-EINVAL, call_with(c.fd, QUERY, good, arg.kind = 1000));
	EXPECT_EQ(-EINVAL, call_with(c.fd, QUERY, good, arg.pad = 1));
	EXPECT_EQ(-EINVAL, call_with(c.fd, QUERY, good, arg.index = 1));
	EXPECT_EQ(-E2BIG, call_with(c.fd, QUERY, good, arg.size = VSIMT_MAX_QUERY_BYTES + 1));
	EXPECT_EQ(-EFAULT, call_with(c.fd, QUERY, good, arg.data = NOWHERE));
	EXPECT_EQ(-ENOENT, vsimt_get(c.fd, VSIMT_QUERY_BUILTIN_PROFILE, ~0, data, 8));
	EXPECT_EQ(-ENOENT, vsimt_get(c.fd, VSIMT_QUERY_LIMIT, ~0, data, 8));
	EXPECT_EQ(-ENOENT, vsimt_get(c.fd, VSIMT_QUERY_POLICY, ~0, data, 8));
	EXPECT_EQ(-ENOENT, vsimt_get(c.group, VSIMT_QUERY_SM_STATS, SMALL_SMS, data, 8));
	EXPECT_LT(0, vsimt_get(c.group, VSIMT_QUERY_SM_STATS, SMALL_SMS - 1, data, 8));
	EXPECT_LT(0, vsimt_get(c.group, VSIMT_QUERY_POLICY_DUMP, 0, data, sizeof(data)));
	EXPECT_STREQ("", data);
	EXPECT_EQ(-EPERM, vsimt_get(attached, VSIMT_QUERY_SM_STATS, 0, data, 8));
	EXPECT_EQ(-EPERM, vsimt_get(attached, VSIMT_QUERY_POLICY_DUMP, 0, data, 8));
	EXPECT_EQ(-EPERM, vsimt_get(shared.fd, VSIMT_QUERY_SM_STATS, 0, data, 8));
}

CASE(query_cuts_or_clears_its_answer)
{
	struct client c = open_shared();
	size_t full = sizeof(struct vsimt_info);
	uint8_t data[512];

	memset(data, 0xff, sizeof(data));
	EXPECT_EQ(full, vsimt_get(c.fd, VSIMT_QUERY_INFO, 0, NULL, 0));
	EXPECT_EQ(full, vsimt_get(c.fd, VSIMT_QUERY_INFO, 0, data, 4));
	EXPECT_EQ(VSIMT_ABI_VERSION, data[0]);
	EXPECT_EQ(0xff, data[4]);
	EXPECT_EQ(full, vsimt_get(c.fd, VSIMT_QUERY_INFO, 0, data, sizeof(data) - 1));
	for (size_t i = full; i < sizeof(data) - 1; i++)
		ASSERT_EQ(0, data[i]);
	EXPECT_EQ(0xff, data[sizeof(data) - 1]);
}

CASE(info_describes_the_descriptor)
{
	uint32_t flags = VSIMT_DEVICE_LOCKSTEP | VSIMT_DEVICE_BASELINE | VSIMT_DEVICE_FUNCTIONAL;
	struct client c = open_private(flags), other = open_in(c.group), shared = open_shared();
	uint64_t used = info_of(c.fd).memory_used;

	EXPECT_EQ(flags | VSIMT_DEVICE_PRIVATE, info_of(c.fd).device_flags);
	EXPECT_EQ(0, info_of(shared.fd).device_flags & VSIMT_DEVICE_PRIVATE);
	EXPECT_EQ(1, info_of(c.fd).workers);
	EXPECT_EQ(0, info_of(c.group).context);
	EXPECT_NE(0, info_of(c.fd).context);
	EXPECT_NE(info_of(other.fd).context, info_of(c.fd).context);
	new_buffer(&c, MIB);
	EXPECT_LE(used + MIB, info_of(c.fd).memory_used);
	EXPECT_TRUE(computes(&c, 0, 1));
}

static void expect_active_defaults(struct __test_metadata *_metadata, struct client c)
{
	int active[VSIMT_LEVEL_COUNT] = {};
	struct vsimt_policy_info policy;

	for (int i = 0; vsimt_get(c.fd, VSIMT_QUERY_POLICY, i, &policy, sizeof(policy)) > 0; i++) {
		ASSERT_GT(VSIMT_LEVEL_COUNT, policy.level);
		active[policy.level] += !!(policy.flags & VSIMT_POLICY_ACTIVE);
		EXPECT_EQ(!(policy.flags & VSIMT_POLICY_ACTIVE),
			  !(policy.flags & VSIMT_POLICY_DEFAULT));
	}
	for (int level = 0; level < VSIMT_LEVEL_COUNT; level++)
		EXPECT_EQ(1, active[level]);
}

CASE(each_level_has_one_active_policy_which_is_the_default_of_the_profile)
{
	struct vsimt_profile profile = small_profile();

	expect_active_defaults(_metadata, open_device(profile, 0, 1));
	profile.contexts_share = 1;
	profile.pipes = 1;
	profile.warp_rotation = 1;
	expect_active_defaults(_metadata, open_device(profile, 0, 1));
}

CASE(occupancy)
{
	struct client c = open_private(0);
	struct vsimt_profile profile = small_profile();
	struct vsimt_occupancy good = { .shape = { .block = { 256, 1, 1 }, .registers = 16 } }, got;

	got = good;
	ASSERT_EQ(0, vsimt_get_occupancy(c.group, &got));
	EXPECT_EQ(profile.sm_warps / 8, got.blocks);
	EXPECT_EQ(1 << VSIMT_WAIT_THREADS, got.limiters);
	got.shape.shared = profile.sm_shared + 1;
	ASSERT_EQ(0, vsimt_get_occupancy(c.fd, &got));
	EXPECT_EQ(0, got.blocks);
	EXPECT_SAYS("shared");

	EXPECT_EQ(-EINVAL, call_with(c.fd, OCCUPANCY, good, arg.shape.flags = 1 << 31));
	EXPECT_EQ(-EINVAL, call_with(c.fd, OCCUPANCY, good, arg.shape.block[1] = 0));
	good.profile = vsimt_address(&profile);
	good.profile_size = sizeof(profile);
	EXPECT_EQ(-EFAULT, call_with(c.fd, OCCUPANCY, good, arg.profile = NOWHERE));
	profile.sm_blocks = 3;
	ASSERT_EQ(0, vsimt_get_occupancy(c.fd, &good));
	EXPECT_EQ(3, good.blocks);
	profile.register_unit = 0;
	EXPECT_EQ(-EINVAL, vsimt_get_occupancy(c.fd, &good));
}

TEST_HARNESS_MAIN
