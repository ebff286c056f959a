// SPDX-License-Identifier: GPL-2.0-only
/* The layout of a block's state and data, and setting them up. */
#include <linux/align.h>
#include <linux/math64.h>
#include <linux/string.h>

#include "sm/tenant.h"

static size_t board_bytes(const struct vsimt_launch *launch)
{
	return launch->state.kernel->nr_slots * sizeof(u64);
}

static size_t warp_stride(const struct vsimt_launch *launch)
{
	return ALIGN(offsetof(struct vsimt_warp, board) + board_bytes(launch),
		     __alignof__(struct vsimt_warp));
}

static size_t warp_data(const struct vsimt_launch *launch)
{
	return vsimt_warp_bytes(launch->state.kernel, launch->state.local_bytes);
}

size_t vsimt_cta_size(const struct vsimt_launch *launch)
{
	return sizeof(struct vsimt_tenant) + launch->warps * warp_stride(launch);
}

size_t vsimt_cta_data_size(const struct vsimt_launch *launch)
{
	return launch->warps * warp_data(launch) +
	       ALIGN(launch->state.shared_bytes, VSIMT_ROW_BYTES);
}

/* This is in the front phase, so it leaves what it can to vsimt_tenant_build(). */
void vsimt_cta_init(struct vsimt_cta *cta, void *data, const struct vsimt_launch *launch,
		    u64 index)
{
	struct vsimt_tenant *block = vsimt_tenant_of(cta);

	cta->launch = launch;
	cta->block = index;
	cta->fault.code = VSIMT_FAULT_NONE;
	block->drain = 0;
	block->stride = warp_stride(launch);
	block->live = GENMASK(launch->warps - 1, 0);
	block->waiting = 0;
	block->open = 0;
	block->loads = 0;
	block->built = false;
	block->data = data;
}

static void locate(struct vsimt_cta_state *state, u64 index)
{
	const u32 *size = state->grid->nctaid;

	if (index < size[0]) {
		state->ctaid[0] = index;
		state->ctaid[1] = 0;
		state->ctaid[2] = 0;
		return;
	}
	index = div_u64_rem(index, size[0], &state->ctaid[0]);
	state->ctaid[2] = div_u64_rem(index, size[1], &state->ctaid[1]);
}

void vsimt_tenant_build(struct vsimt_tenant *block)
{
	const struct vsimt_launch *launch = block->cta.launch;
	size_t data = warp_data(launch);

	block->state.grid = &launch->state;
	block->state.shared = block->data + launch->warps * data;
	locate(&block->state, block->cta.block);
	vsimt_for_each_bit(index, block->live) {
		struct vsimt_warp *warp = vsimt_tenant_warp(block, index);

		warp->block = block;
		warp->code = launch->state.kernel->ops;
		warp->floor = 0;
		vsimt_warp_init(&warp->state, &block->state, index, block->data + index * data);
		memset(warp->board, 0, board_bytes(launch));
	}
	block->built = true;
}

/* Start the views of a stay. */
void vsimt_tenant_describe(struct vsimt_tenant *block, u32 sm)
{
	vsimt_for_each_bit(index, block->live) {
		struct vsimt_warp *warp = vsimt_tenant_warp(block, index);

		warp->lanes = 0;
		warp->issued = 0;
		warp->key = 0;
		warp->view.grid = block->cta.launch->view;
		warp->view.block = block->cta.block;
		warp->view.arrival = block->arrival + index;
		warp->view.issued = 0;
		warp->view.last_issue = 0;
		warp->view.l1_hits = 0;
		warp->view.l1_misses = 0;
		warp->view.sm = sm;
		warp->view.index = index;
		warp->view.pc = 0;
		warp->view.unit = 0;
		warp->view.scratch = (struct vsimt_scratch){};
	}
	block->described = true;
}
