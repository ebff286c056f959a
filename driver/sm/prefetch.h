/* SPDX-License-Identifier: GPL-2.0-only */
/* Having the host fetch a block or a warp that is about to run. */
#ifndef VSIMT_SM_PREFETCH_H
#define VSIMT_SM_PREFETCH_H

#include <linux/sizes.h>

#include "core/prefetch.h"
#include "sm/sm.h"

/* From a warp's key on: the fields that issuing uses, and the start of the scoreboard. */
#define VSIMT_ISSUE_BYTES	(4 * VSIMT_HOST_LINE)
/* Of more registers, only some are likely to be used. */
#define VSIMT_PREFETCH_ROWS	48U

static __always_inline void vsimt_prefetch_registers(const struct vsimt_kernel *kernel,
						     const struct vsimt_row *regs)
{
	const struct vsimt_row *end = regs + min(kernel->regs_stored, VSIMT_PREFETCH_ROWS);

	for (; regs < end; regs++)
		vsimt_prefetch(regs, sizeof(*regs));
}

/* A warp is about to run, with @regs unless those are in the cache. */
static __always_inline void vsimt_prefetch_run(const struct vsimt_kernel *kernel,
					       const struct vsimt_warp *warp, const void *regs,
					       bool timed)
{
	const union vsimt_entry *list = (const void *)&warp->board[kernel->nr_slots];

	vsimt_prefetch(&warp->state, 3 * VSIMT_HOST_LINE);
	vsimt_prefetch(&warp->key, timed ? VSIMT_ISSUE_BYTES : 2 * VSIMT_HOST_LINE);
	if (timed) {
		vsimt_prefetch(list, 4 * VSIMT_HOST_LINE);
		vsimt_prefetch((void *)(list + vsimt_issue_list_length(kernel)) - VSIMT_ROW_BYTES,
			       VSIMT_ROW_BYTES);
	}
	if (regs)
		vsimt_prefetch_registers(kernel, regs);
}

/* A block will arrive soon. */
static inline void vsimt_prefetch_block(const struct vsimt_sm_block *block, bool timed)
{
	vsimt_prefetch(block, offsetof(struct vsimt_sm_block, barriers[1]));
	vsimt_prefetch_run(block->state.grid->kernel, (const void *)block->warps, block->data,
			   timed);
}

/* One warp is likely to use only a small one whole. */
static inline void vsimt_prefetch_shared(const struct vsimt_sm_block *block, bool alone)
{
	u32 bytes = block->state.grid->shared_bytes;

	if (bytes <= (alone ? SZ_2K : SZ_16K))
		vsimt_prefetch(block->state.shared, bytes);
}

/* The warp at @index is about to run, and then the next of @warps. */
static __always_inline void vsimt_prefetch_next_warp(const struct vsimt_sm_block *block, u32 index,
						     u32 warps, bool timed)
{
	const struct vsimt_grid_state *grid = block->state.grid;
	const void *regs;

	if (!(warps >> index & 2))
		return;
	/* Unless warps are exiting at once, its registers follow this one's. */
	regs = block->started ? vsimt_sm_block_warp(block, index)->state.regs : (void *)block->data;
	if (index && regs == vsimt_sm_block_warp(block, index - 1)->state.regs)
		regs = NULL;
	else
		regs += vsimt_warp_bytes(grid->kernel, grid->local_bytes);
	vsimt_prefetch_run(grid->kernel, vsimt_sm_block_warp(block, index + 1), regs, timed);
}

#endif
