// SPDX-License-Identifier: GPL-2.0-only
#include <linux/atomic.h>
#include <linux/bitfield.h>
#include <linux/errno.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/overflow.h>
#include <linux/sizes.h>

#include "capacity/occupancy.h"
#include "core/profile.h"
#include "core/why.h"

/* Far past any profile, and low enough for the arithmetic here. */
#define MAX_REQUEST	SZ_256M
#define MAX_REGISTERS	SZ_8K

/* Larger blocks set SPARE_BYTES aside for each that the warp slots allow. */
#define SMALL_BLOCK_WARPS	8
#define SPARE_BYTES		SZ_4K

/* Zero if the shape asks for a size that the device lacks. */
u32 vsimt_shape_warp_size(const struct vsimt_profile *profile, const struct vsimt_shape *shape)
{
	u32 size = FIELD_GET(VSIMT_SHAPE_WARP_MASK, shape->flags);

	if (!size || size == vsimt_warp_size(profile))
		return vsimt_warp_size(profile);
	return is_power_of_2(size) ? size & profile->warp_sizes : 0;
}

/* Pieces are as small as the block slots allow, without leaving warp slots empty. */
static u32 count_pieces(const struct vsimt_profile *profile, const struct vsimt_occupancy *o,
			u32 warps)
{
	if (!profile->spread_blocks || !(o->shape.flags & VSIMT_SHAPE_NO_BARRIER) ||
	    o->shape.shared || o->cluster_blocks)
		return 1;
	for (u32 size = DIV_ROUND_UP(profile->sm_warps, profile->sm_blocks); size < warps; size++)
		if (!(warps % size))
			return warps / size;
	return 1;
}

static u32 blocks_by_registers(const struct vsimt_profile *profile, u32 registers, u32 width,
			       struct vsimt_demand *demand, char *why)
{
	u32 in_warp = min(min_t(u32, registers, MAX_REGISTERS) * width,
			  profile->warp_registers ?: U32_MAX);
	u32 partitions = profile->register_partitions;
	u32 warps_in_share = 1;
	u64 checked;

	demand->shares = demand->warps;
	if (profile->register_block_warps) {
		warps_in_share = roundup(demand->warps, profile->register_block_warps);
		demand->shares = 1;
	}
	demand->share_registers = roundup(in_warp * warps_in_share, profile->register_unit);
	if (!registers)
		return U32_MAX;
	if (registers > profile->thread_registers)
		return vsimt_refuse(why, 0, "%u registers for a thread, but the most is %u",
				    registers, profile->thread_registers);
	checked = demand->share_registers;
	if (!profile->register_block_warps)
		checked *= roundup(demand->warps, profile->register_check_warps);
	if (checked > profile->block_registers)
		return vsimt_refuse(why, 0, "%llu registers for a block, but the most is %u",
				    checked, profile->block_registers);
	return profile->sm_registers / partitions / demand->share_registers * partitions /
	       demand->shares;
}

/* The smallest size that holds @bytes, or else the largest. */
static u32 carveout_for(const struct vsimt_profile *profile, u64 bytes)
{
	u32 i;

	for (i = 0; i < profile->carveout_count; i++)
		if (profile->carveout_kib[i] * SZ_1K >= bytes)
			return profile->carveout_kib[i] * SZ_1K;
	return profile->sm_shared;
}

static u32 blocks_by_shared(const struct vsimt_profile *profile, const struct vsimt_shape *shape,
			    struct vsimt_demand *demand, char *why)
{
	u32 allowed = shape->flags & VSIMT_SHAPE_SHARED_OPTIN ? profile->block_shared_optin :
								 profile->block_shared;
	u32 preferred = profile->sm_shared;

	if (shape->flags & VSIMT_SHAPE_CARVEOUT)
		preferred = (u64)preferred * shape->carveout_percent / 100;
	demand->shared = roundup(shape->shared + profile->shared_reserve, profile->shared_unit);
	demand->carveout = carveout_for(profile, max(preferred, demand->shared));
	if (demand->shared > allowed + profile->shared_reserve)
		return vsimt_refuse(why, 0, "%u shared bytes for a block, but the most is %u",
				    shape->shared, allowed);
	return demand->shared ? demand->carveout / demand->shared : U32_MAX;
}

/* A kernel needs room for its full occupancy, and may set more aside for its neighbours. */
static void choose_carveouts(const struct vsimt_profile *profile, const struct vsimt_occupancy *o,
			     struct vsimt_demand *demand)
{
	u32 spare = profile->carveout_spare_kib * SZ_1K;

	demand->most_carveout = profile->sm_shared;
	if (!(o->shape.flags & VSIMT_SHAPE_CARVEOUT)) {
		if (spare && demand->warps > SMALL_BLOCK_WARPS)
			spare = o->by_threads * SPARE_BYTES;
		spare = min_t(u64, spare, (u64)profile->sm_blocks * demand->shared);
		demand->least_carveout = carveout_for(profile, (u64)o->blocks * demand->shared);
		demand->carveout = max(demand->least_carveout, carveout_for(profile, spare));
	} else if (profile->carveout_ceiling) {
		demand->least_carveout = carveout_for(profile, demand->shared);
		demand->most_carveout = demand->carveout;
	} else {
		demand->least_carveout = demand->carveout;
	}
}

static int check_shape(const struct vsimt_shape *shape, char *why)
{
	int i;

	if (shape->flags & ~(VSIMT_SHAPE_SHARED_OPTIN | VSIMT_SHAPE_CARVEOUT |
			     VSIMT_SHAPE_NO_BARRIER | VSIMT_SHAPE_WARP_MASK))
		return vsimt_refuse(why, -EINVAL, "unknown shape flags");
	if (shape->carveout_percent > (shape->flags & VSIMT_SHAPE_CARVEOUT ? 100 : 0))
		return vsimt_refuse(why, -EINVAL,
				    "carveout_percent needs VSIMT_SHAPE_CARVEOUT, and is at most 100");
	for (i = 0; i < 3; i++)
		if (!shape->block[i])
			return vsimt_refuse(why, -EINVAL, "a dimension of the block is zero");
	return 0;
}

static void find_limiters(struct vsimt_occupancy *o, char *why)
{
	o->blocks = min(min(o->by_threads, o->by_registers), min(o->by_shared, o->by_slots));
	o->limiters = (o->blocks == o->by_threads) << VSIMT_WAIT_THREADS |
		      (o->blocks == o->by_registers) << VSIMT_WAIT_REGISTERS |
		      (o->blocks == o->by_shared) << VSIMT_WAIT_SHARED |
		      (o->blocks == o->by_slots) << VSIMT_WAIT_BLOCKS;
	if (!o->blocks && !*why)
		scnprintf(why, VSIMT_WHY_SIZE, "the block needs more %s than an SM has",
			  !o->by_threads ? "warps" : !o->by_shared ? "shared memory" : "registers");
}

/**
 * vsimt_occupancy() - work out a block's demand and occupancy
 * @profile: the device
 * @occupancy: its shape and cluster_blocks are read, and its results but for clusters are
 *             filled in
 * @demand: filled in; meaningful if the block fits
 * @why: empty on entry; says why a block does not fit
 *
 * Return: 0, also for a block that never fits, or -EINVAL for a malformed shape.
 */
int vsimt_occupancy(const struct vsimt_profile *profile, struct vsimt_occupancy *occupancy,
		    struct vsimt_demand *demand, char *why)
{
	struct vsimt_shape shape = occupancy->shape;
	u32 offered = vsimt_shape_warp_size(profile, &shape);
	u32 width = offered ?: vsimt_warp_size(profile);
	u64 threads = array3_size(shape.block[0], shape.block[1], shape.block[2]);
	int err;

	err = check_shape(&shape, why);
	if (err)
		return err;
	shape.shared = min_t(u32, shape.shared, MAX_REQUEST);
	demand->warps = DIV_ROUND_UP(min_t(u64, threads, SZ_32K), width);
	occupancy->pieces = count_pieces(profile, occupancy, demand->warps);
	demand->warps /= occupancy->pieces;
	occupancy->warps = demand->warps;

	occupancy->by_slots = profile->sm_blocks;
	occupancy->by_shared = blocks_by_shared(profile, &shape, demand, why);
	occupancy->by_registers = blocks_by_registers(profile, shape.registers, width, demand, why);
	occupancy->by_threads = profile->sm_warps / demand->warps;
	if (threads > profile->block_threads)
		occupancy->by_threads =
			vsimt_refuse(why, 0, "%llu threads in a block, but the most is %u",
				     threads, profile->block_threads);
	if (!offered)
		occupancy->by_threads = vsimt_refuse(why, 0, "the device has no warps of %u",
						     FIELD_GET(VSIMT_SHAPE_WARP_MASK, shape.flags));
	find_limiters(occupancy, why);
	choose_carveouts(profile, occupancy, demand);

	demand->pooled = 0;
	demand->clustered = occupancy->cluster_blocks && profile->cluster_sm_blocks;
	if (demand->clustered) {
		occupancy->by_slots = min(profile->sm_blocks, profile->cluster_sm_blocks);
		find_limiters(occupancy, why);
	}
	occupancy->block_registers = demand->shares * demand->share_registers;
	occupancy->block_shared = demand->shared;
	occupancy->carveout = demand->carveout;
	return 0;
}

/* Totals alone must give the same occupancy, so it pays for what partitions would waste. */
void vsimt_demand_pool(struct vsimt_demand *demand, const struct vsimt_profile *profile,
		       u32 blocks_per_sm, u32 limiters)
{
	u32 registers = demand->shares * demand->share_registers;
	static atomic_t launches;

	if (limiters & BIT(VSIMT_WAIT_REGISTERS))
		registers = max(registers, min(profile->sm_registers / (blocks_per_sm + 1) + 1,
					       profile->sm_registers / blocks_per_sm));
	demand->shares = 1;
	demand->share_registers = registers;
	demand->pooled = atomic_inc_return(&launches) | BIT(31);
}
