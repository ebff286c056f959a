/* SPDX-License-Identifier: GPL-2.0-only */
/* Some files are built once for each lane path, which VSIMT_PATH then names. */
#ifndef VSIMT_ISA_PATH_H
#define VSIMT_ISA_PATH_H

#include <linux/bitops.h>

#ifndef VSIMT_PATH
#define VSIMT_PATH	baseline
#endif

/* This build's version of a function. */
#define ON_PATH(name)	__PASTE(name##_, VSIMT_PATH)

/* UML's hweight64() never uses the instruction. */
static __always_inline u32 vsimt_count_bits(u64 mask)
{
#ifdef __POPCNT__
	return __builtin_popcountll(mask);
#else
	return hweight64(mask);
#endif
}

#endif /* VSIMT_ISA_PATH_H */
