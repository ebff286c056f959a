// SPDX-License-Identifier: GPL-2.0-only
/* Starting a warp, and naming its threads in faults. */
#include "isa/flow.h"
#include "isa/slow.h"

/**
 * vsimt_warp_init() - start a warp at its kernel's entry
 * @warp: the warp
 * @cta: its block
 * @index: which of the block's warps it is
 * @memory: vsimt_warp_bytes() for its registers and local memory
 *
 * @memory is not cleared, so it must hold nothing of another context's.
 */
void vsimt_warp_init(struct vsimt_warp_state *warp, const struct vsimt_cta_state *cta,
		     u32 index, void *memory)
{
	const struct vsimt_grid_state *grid = cta->grid;
	const struct vsimt_kernel *kernel = grid->kernel;
	u32 first_thread = index * VSIMT_WARP_SIZE;
	u32 threads = grid->ntid[0] * grid->ntid[1] * grid->ntid[2] - first_thread;

	warp->op = kernel->ops + kernel->entry;
	warp->join = NULL;
	warp->regs = memory;
	warp->consts = kernel->consts;
	warp->cta = cta;
	warp->code = kernel->ops;
	warp->live = threads < VSIMT_WARP_SIZE ? BIT(threads) - 1 : VSIMT_ALL_LANES;
	warp->active = warp->live;
	warp->nr_paths = 0;
	warp->patience = VSIMT_FIRST_PATIENCE;
	warp->first_thread = first_thread;
	warp->yielded = 0;
	warp->loopers = VSIMT_WARP_SIZE;
	warp->syncing = 0;
	warp->pending_lanes = 0;
	warp->polls_until = 0;
	warp->idled = 0;
	warp->preempted = 0;
	for (u32 i = 0; i < kernel->nr_preds; i += 2)
		*(u64 *)&warp->pred[i] = 0;
	warp->pred[VSIMT_PT] = VSIMT_ALL_LANES;
}

/* @lane's threadIdx in one dimension. */
u32 vsimt_thread_index(const struct vsimt_warp_state *warp, u32 lane, u32 dimension)
{
	const u32 *ntid = warp->cta->grid->ntid;
	u32 thread = warp->first_thread + lane;

	if (dimension == 0)
		return thread % ntid[0];
	return dimension == 1 ? thread / ntid[0] % ntid[1] : thread / ntid[0] / ntid[1];
}

enum vsimt_event vsimt_fault(const struct vsimt_warp_state *warp, const struct vsimt_decoded *op,
			     u32 lane, u32 code, u64 address, struct vsimt_lane_fault *fault)
{
	*fault = (struct vsimt_lane_fault){
		.code = code,
		.pc = warp->cta->grid->kernel->first_op + vsimt_pc(warp, op),
		.thread = warp->first_thread + lane,
		.address = address,
	};
	return VSIMT_EVENT_FAULT;
}
