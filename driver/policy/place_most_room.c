// SPDX-License-Identifier: GPL-2.0-only
/* What NVIDIA GPUs do, and what the driver does for a policy that has no callbacks. */
#include "policy/builtin.h"

const struct vsimt_place_ops vsimt_place_most_room = {
	.name = "most-room",
	.summary = "the SM that could hold the most further blocks of the grid",
};
