// SPDX-License-Identifier: GPL-2.0-only
/* Finds programs that depend on the order of their blocks. */
#include "policy/builtin.h"

static u64 reverse_order(struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	return VSIMT_ORDER_REVERSE;
}

const struct vsimt_place_ops vsimt_place_reverse = {
	.name = "reverse",
	.summary = "as most-room, with the last block first",
	.order = reverse_order,
};
