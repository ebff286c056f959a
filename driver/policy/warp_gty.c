// SPDX-License-Identifier: GPL-2.0-only
/* Greedy then youngest. */
#include "policy/builtin.h"

static u64 gty_key(struct vsimt_env *env, const struct vsimt_warp_view *warp)
{
	return ~warp->arrival;
}

const struct vsimt_warp_ops vsimt_warp_gty = {
	.name = "gty",
	.summary = "one warp until it stalls, then the youngest",
	.flags = VSIMT_WARP_GREEDY,
	.key = gty_key,
};
