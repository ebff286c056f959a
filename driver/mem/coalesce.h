/* SPDX-License-Identifier: GPL-2.0-only */
/* From the bytes that a warp touched to cache lines, or to passes over the banks. */
#ifndef VSIMT_MEM_COALESCE_H
#define VSIMT_MEM_COALESCE_H

#include <linux/types.h>

#include "mem/span.h"

#define VSIMT_BANK_BYTES	4
#define VSIMT_MAX_BANKS		32
/* One for each lane. Only scattered wide accesses to local memory touch more. */
#define VSIMT_MAX_LINES		32

/* A line's number, and the sectors of it that were touched. */
struct vsimt_line {
	u64 sectors : 4;
	u64 number : 60;
};

/* Fill @lines with the first VSIMT_MAX_LINES, in order of first touch. Returns how many. */
u32 vsimt_coalesce(const struct vsimt_span *spans, u32 count, struct vsimt_line *lines);

/*
 * The passes that @banks banks, a power of two, need for an access. Each gives
 * one word a pass, to any number of lanes. *@conflicts is how many of them the
 * same number of consecutive words would not need.
 */
u32 vsimt_bank_passes(const struct vsimt_span *spans, u32 count, u32 banks, u32 *conflicts);

#endif
