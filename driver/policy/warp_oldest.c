// SPDX-License-Identifier: GPL-2.0-only
/* Oldest first. Equal keys fall back on age, so there is nothing to say. */
#include "policy/builtin.h"

const struct vsimt_warp_ops vsimt_warp_oldest = {
	.name = "oldest",
	.summary = "the oldest ready warp, at every issue",
};
