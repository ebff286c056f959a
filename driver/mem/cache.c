// SPDX-License-Identifier: GPL-2.0-only
/* Making and sizing caches. */
#include <linux/errno.h>
#include <linux/slab.h>

#include "mem/cache.h"

static bool is_prime(u32 n)
{
	u32 divisor;

	for (divisor = 2; divisor * divisor <= n; divisor++)
		if (n % divisor == 0)
			return false;
	return true;
}

/*
 * Hardware hashes addresses to sets, by functions that are not published. A
 * prime number of sets has the same effect: consecutive lines fill the cache
 * evenly, and so do lines at any common stride.
 */
void vsimt_cache_resize(struct vsimt_cache *cache, u32 bytes)
{
	cache->nr_sets = bytes / VSIMT_LINE_BYTES / cache->ways;
	while (!is_prime(cache->nr_sets))
		cache->nr_sets--;
}

int vsimt_cache_init(struct vsimt_cache *cache, u32 bytes, u32 ways)
{
	cache->ways = ways;
	vsimt_cache_resize(cache, bytes);
	cache->sets = kvcalloc(cache->nr_sets * ways, sizeof(*cache->sets), VSIMT_GFP_MODEL);
	return cache->sets ? 0 : -ENOMEM;
}

void vsimt_cache_fini(struct vsimt_cache *cache)
{
	kvfree(cache->sets);
}
