// SPDX-License-Identifier: GPL-2.0-only
/* Records for printf and assert. User space does the formatting. */
#include <linux/minmax.h>
#include <linux/string.h>

#include "core/log.h"
#include "isa/flow.h"
#include "isa/slow.h"
#include "isa/space.h"

static void log_lane(const struct vsimt_warp_state *warp, const struct vsimt_decoded *op, u32 lane,
		     struct vsimt_log *log)
{
	const struct vsimt_cta_state *cta = warp->cta;
	u64 args = vsimt_lane_b(warp, op, lane);
	u32 space = vsimt_generic_space(args);
	u64 address = space == VSIMT_F_GLOBAL ? args : (u32)args;
	struct vsimt_range range = vsimt_space_range(warp, space, address);
	u64 room = range.size - min(address - range.address, range.size);
	u32 bytes = min3(vsimt_lane_c(warp, op, lane), room, (u64)VSIMT_ISA_MAX_LOG_ARGS);
	u32 size = sizeof(struct vsimt_log_record) + round_up(bytes, 8);
	struct vsimt_log_record *record = vsimt_log_append(log, size);

	if (!record)
		return;

	memset(record, 0, size);
	record->size = size;
	record->kind = op->insn.mode;
	record->args_size = bytes;
	record->pc = cta->grid->kernel->first_op + vsimt_pc(warp, op);
	record->grid = cta->grid->id;
	record->format = vsimt_lane_a(warp, op, lane);
	record->args = args;
	for (u32 i = 0; i < 3; i++) {
		record->block[i] = cta->ctaid[i];
		record->thread[i] = vsimt_thread_index(warp, lane, i);
	}
	for (u32 i = 0; i < bytes; i++)
		((u8 *)(record + 1))[i] = READ_ONCE(*vsimt_space_at(&range, space, address + i, 1,
								    lane));
}

/**
 * vsimt_warp_log() - append the records for which a warp reported VSIMT_EVENT_LOG
 * @warp: the warp, which has not run since
 * @log: its context's log
 */
void vsimt_warp_log(const struct vsimt_warp_state *warp, struct vsimt_log *log)
{
	vsimt_for_each_lane(lane, warp->pending_lanes)
		log_lane(warp, warp->pending, lane, log);
}
