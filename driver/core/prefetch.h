/* SPDX-License-Identifier: GPL-2.0-only */
/* Having the host fetch memory ahead of its use. */
#ifndef VSIMT_CORE_PREFETCH_H
#define VSIMT_CORE_PREFETCH_H

#include <linux/compiler.h>
#include <linux/types.h>

#define VSIMT_HOST_LINE	64

/* Unlike prefetch_range(), this unrolls, and does not vanish on UML. */
static __always_inline void vsimt_prefetch(const void *start, size_t bytes)
{
	if (__builtin_constant_p(bytes)) {
#pragma GCC unroll 8
		for (size_t offset = 0; offset < bytes; offset += VSIMT_HOST_LINE)
			__builtin_prefetch(start + offset);
	} else {
		for (size_t offset = 0; offset < bytes; offset += VSIMT_HOST_LINE)
			__builtin_prefetch(start + offset);
	}
	/* Or GCC finds that a caller which only prefetches does nothing, and drops it. */
	asm volatile("");
}

/* The same for memory that is the caller's. A host drops prefetches in a crowd, but not loads. */
static __always_inline void vsimt_touch(const void *start, size_t bytes)
{
	for (size_t offset = 0; offset < bytes; offset += VSIMT_HOST_LINE)
		(void)READ_ONCE(*(const u8 *)(start + offset));
}

#endif
