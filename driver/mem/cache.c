// SPDX-License-Identifier: GPL-2.0-only
/* Sizing caches. */
#include <linux/math64.h>

#include "mem/cache.h"

struct vsimt_modulus vsimt_modulus(u32 value)
{
	return (struct vsimt_modulus){
		value, reciprocal_value(value ?: 1), div_u64(U64_MAX, value ?: 1) + 1,
	};
}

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
struct vsimt_modulus vsimt_cache_sets(u32 most)
{
	while (!is_prime(most))
		most--;
	return vsimt_modulus(most);
}
