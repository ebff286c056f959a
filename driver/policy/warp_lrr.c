// SPDX-License-Identifier: GPL-2.0-only
/* Loose round-robin: warps advance together, and so tend to stall together. */
#include "policy/builtin.h"

const struct vsimt_warp_ops vsimt_warp_lrr = {
	.name = "lrr",
	.summary = "the next ready warp after the one that issued last",
	.flags = VSIMT_WARP_ROTATE,
};
