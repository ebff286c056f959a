// SPDX-License-Identifier: GPL-2.0-only
/* The driver's occupancy equals that of the CUDA toolkit's calculator, where it is installed. */
#include <stdlib.h>

#include "kselftest_harness.h"
#include "libvsimt.h"

#if __has_include("cuda_occupancy.h")
#include <cuda_occupancy.h>

#define SHAPES		10000
#define WARP_SIZE	32
/* The calculator knows no older devices, and toy is no device at all. */
#define OLDEST_MAJOR	3
#define COVERED		7

static unsigned int draw(unsigned int *seed, unsigned int least, unsigned int most)
{
	return least + rand_r(seed) % (most - least + 1);
}

/* Mostly shapes that fit, and some a little past each limit. */
static struct vsimt_shape draw_shape(const struct vsimt_profile *profile, unsigned int *seed)
{
	struct vsimt_shape shape = { .block = { 1, 1, 1 } };

	shape.block[0] = draw(seed, 1, (profile->block_threads + 16) >> draw(seed, 0, 3));
	shape.registers = draw(seed, 0, 260 >> draw(seed, 0, 3));
	if (draw(seed, 0, 3))
		shape.shared = draw(seed, 0, (profile->sm_shared + 2048) >> draw(seed, 0, 6));
	if (profile->carveout_count && draw(seed, 0, 1))
		shape.flags |= VSIMT_SHAPE_SHARED_OPTIN;
	if (profile->carveout_count && !draw(seed, 0, 2)) {
		shape.flags |= VSIMT_SHAPE_CARVEOUT;
		shape.carveout_percent = draw(seed, 0, 100);
	}
	return shape;
}

static cudaOccError calculate(const struct vsimt_profile *profile, const struct vsimt_shape *shape,
			      cudaOccResult *result)
{
	bool opts_in = shape->flags & VSIMT_SHAPE_SHARED_OPTIN;
	cudaOccDeviceProp device = {
		.computeMajor = profile->compute_major,
		.computeMinor = profile->compute_minor,
		.maxThreadsPerBlock = profile->block_threads,
		.maxThreadsPerMultiprocessor = profile->sm_warps * WARP_SIZE,
		.regsPerBlock = profile->block_registers,
		.regsPerMultiprocessor = profile->sm_registers,
		.warpSize = WARP_SIZE,
		.sharedMemPerBlock = profile->block_shared,
		.sharedMemPerMultiprocessor = profile->sm_shared,
		.numSms = profile->sms,
		.sharedMemPerBlockOptin = profile->block_shared_optin,
		.reservedSharedMemPerBlock = profile->shared_reserve,
	};
	cudaOccFuncAttributes kernel = {
		.maxThreadsPerBlock = profile->block_threads,
		.numRegs = shape->registers,
		.shmemLimitConfig = opts_in ? FUNC_SHMEM_LIMIT_OPTIN : FUNC_SHMEM_LIMIT_DEFAULT,
		.maxDynamicSharedSizeBytes = opts_in ? profile->block_shared_optin : 0,
		.numBlockBarriers = 1,
	};
	cudaOccDeviceState state = {
		.carveoutConfig = shape->flags & VSIMT_SHAPE_CARVEOUT ? shape->carveout_percent :
									SHAREDMEM_CARVEOUT_DEFAULT,
	};

	return cudaOccMaxActiveBlocksPerMultiprocessor(result, &device, &kernel, &state,
						       shape->block[0], shape->shared);
}

static unsigned int limiters(const cudaOccResult *result)
{
	return !!(result->limitingFactors & OCC_LIMIT_WARPS) << VSIMT_WAIT_THREADS |
	       !!(result->limitingFactors & OCC_LIMIT_REGISTERS) << VSIMT_WAIT_REGISTERS |
	       !!(result->limitingFactors & OCC_LIMIT_SHARED_MEMORY) << VSIMT_WAIT_SHARED |
	       !!(result->limitingFactors & OCC_LIMIT_BLOCKS) << VSIMT_WAIT_BLOCKS;
}

static void compare(struct __test_metadata *_metadata, int fd, const struct vsimt_profile *profile)
{
	unsigned int seed = 1, fitting = 0;

	for (int i = 0; i < SHAPES; i++) {
		struct vsimt_occupancy ours = {
			.shape = draw_shape(profile, &seed),
			.profile = vsimt_address(profile),
			.profile_size = sizeof(*profile),
		};
		cudaOccResult theirs = {};

		ASSERT_EQ(0, vsimt_get_occupancy(fd, &ours));
		/* Asked for more shared memory than an SM has, the calculator gives an error. */
		if (calculate(profile, &ours.shape, &theirs) != CUDA_OCC_SUCCESS)
			ASSERT_GT(ours.shape.shared, profile->block_shared_optin);
		ASSERT_EQ(theirs.activeBlocksPerMultiprocessor, ours.blocks) {
			TH_LOG("%s: %u threads, %u registers, %u shared, flags %u, carve-out %u",
			       profile->name, ours.shape.block[0], ours.shape.registers,
			       ours.shape.shared, ours.shape.flags, ours.shape.carveout_percent);
		}
		if (ours.blocks)
			ASSERT_EQ(limiters(&theirs), ours.limiters);
		fitting += !!ours.blocks;
	}
	EXPECT_GT(fitting, SHAPES / 2);
}

TEST(equals_the_toolkit)
{
	struct vsimt_context *context;
	struct vsimt_profile profile;
	int covered = 0;

	ASSERT_EQ(0, vsimt_open(&context));
	for (int i = 0; vsimt_get(vsimt_fd(context), VSIMT_QUERY_BUILTIN_PROFILE, i, &profile,
				  sizeof(profile)) > 0; i++) {
		if (profile.compute_major < OLDEST_MAJOR || !strcmp(profile.name, "toy"))
			continue;
		compare(_metadata, vsimt_fd(context), &profile);
		covered++;
	}
	EXPECT_GE(covered, COVERED);
	vsimt_close(context);
}
#else
TEST(equals_the_toolkit)
{
	SKIP(return, "the CUDA toolkit's cuda_occupancy.h is not installed");
}
#endif

TEST_HARNESS_MAIN
