// SPDX-License-Identifier: GPL-2.0-only
/* Making an L1, and trading it for shared memory. */
#include <linux/errno.h>
#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "mem/coalesce.h"
#include "mem/l1.h"

int vsimt_l1_init(struct vsimt_l1 *l1, const struct vsimt_profile *profile)
{
	/* Each scheduler finishes the instruction that takes it past the limit. */
	u32 outstanding = profile->l1_misses + (profile->schedulers + 1) * VSIMT_MAX_LINES;

	l1->limit = profile->l1_misses;
	l1->bytes = profile->l1_kib * SZ_1K;
	l1->mask = roundup_pow_of_two(outstanding) - 1;
	l1->done = kvcalloc(l1->mask + 1, sizeof(*l1->done), VSIMT_GFP_MODEL);
	if (!l1->done)
		return -ENOMEM;
	return vsimt_cache_init(&l1->cache, l1->bytes, profile->l1_ways);
}

/* Also undoes a vsimt_l1_init() of zeroed memory that failed. */
void vsimt_l1_fini(struct vsimt_l1 *l1)
{
	vsimt_cache_fini(&l1->cache);
	kvfree(l1->done);
}

void vsimt_l1_set_carveout(struct vsimt_l1 *l1, u32 bytes)
{
	vsimt_cache_resize(&l1->cache, l1->bytes - min(bytes, l1->bytes));
}
