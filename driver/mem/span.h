/* SPDX-License-Identifier: GPL-2.0-only */
/* The bytes that one instruction of a warp touched. */
#ifndef VSIMT_MEM_SPAN_H
#define VSIMT_MEM_SPAN_H

#include <linux/types.h>

/* Consecutive bytes that one or more lanes touched. */
struct vsimt_span {
	u64 address;
	u32 bytes;
};

/* 32 lanes move at most four words each, and those of local memory lie apart. */
#define VSIMT_MAX_SPANS		128

#endif
