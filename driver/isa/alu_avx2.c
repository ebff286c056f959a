// SPDX-License-Identifier: GPL-2.0-only
#include "isa/slow.h"

bool vsimt_run_alu_avx2(struct vsimt_warp_state *warp, const struct vsimt_decoded *op, u32 lanes)
{
	return false;
}
