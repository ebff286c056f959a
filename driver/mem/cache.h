/* SPDX-License-Identifier: GPL-2.0-only */
/* A set-associative cache of sectored lines. It holds tags, never data. */
#ifndef VSIMT_MEM_CACHE_H
#define VSIMT_MEM_CACHE_H

#include <linux/compiler.h>
#include <linux/gfp.h>
#include <linux/hash.h>
#include <linux/minmax.h>
#include <linux/reciprocal_div.h>

#include "mem/span.h"

/* A user's profile decides these sizes, so failure is an ordinary answer. */
#define VSIMT_GFP_MODEL		(GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

/* Bits of a line's number: buffers lie below 1 << 47, and local memory above. */
#define VSIMT_LINE_BITS		41

/**
 * struct vsimt_way - a cached line; a set lists them from the most recently used
 * @tag: see vsimt_tag()
 * @state: the cache's own; zero in a new line
 */
struct vsimt_way {
	u32 tag;
	u32 state;
} __aligned(8);

/* A divisor that is used often. */
struct vsimt_modulus {
	u32 value;
	struct reciprocal_value inverse;
	u64 fraction;	/* 1 / @value in fixed point, rounded up */
};

struct vsimt_modulus vsimt_modulus(u32 value);
struct vsimt_modulus vsimt_cache_sets(u32 most);

/* The quotient's fraction, rounded up, gives the remainder exactly for any divisor under 2^31. */
static __always_inline u32 vsimt_modulo(u32 n, struct vsimt_modulus modulus)
{
	return ((n * modulus.fraction >> 32) + 1) * modulus.value >> 32;
}

/*
 * Equal addresses of different owners are different lines. A hash halves the host
 * memory that tags take, and tells apart any two lines of an owner within 128 GiB.
 */
static __always_inline u32 vsimt_tag(u64 line, u32 owner)
{
	return hash_64(line | (u64)owner << VSIMT_LINE_BITS, 32);
}

/*
 * Put a line first in a @set of @ways, and return the place that it had. If it was
 * absent that is @ways, and *@evicted is the line that made way.
 */
static __always_inline u32 vsimt_cache_touch(struct vsimt_way *set, u32 ways, u32 tag,
					     struct vsimt_way *evicted)
{
	struct vsimt_way moving = { tag };

	for (u32 i = 0; i < ways; i++) {
		swap(moving, set[i]);
		if (moving.tag == tag) {
			set[0] = moving;
			return i;
		}
	}
	*evicted = moving;
	return ways;
}

#endif
