// SPDX-License-Identifier: GPL-2.0-only
/* Greedy then oldest (Rogers, O'Connor and Aamodt, MICRO 2012). */
#include "policy/builtin.h"

const struct vsimt_warp_ops vsimt_warp_gto = {
	.name = "gto",
	.summary = "one warp until it stalls, then the oldest",
	.flags = VSIMT_WARP_GREEDY,
};
