/* SPDX-License-Identifier: GPL-2.0-only */
/* For the code that each lane path compiles. */
#ifndef VSIMT_SM_LANES_H
#define VSIMT_SM_LANES_H

#include <linux/bitops.h>

static __always_inline u32 vsimt_count_lanes(u32 lanes)
{
	return __is_defined(__POPCNT__) ? __builtin_popcount(lanes) : hweight32(lanes);
}

#endif
