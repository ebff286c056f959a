// SPDX-License-Identifier: MIT
/*
 * Addresses for buffers. They are given out in order from a fixed region, so a
 * program sees the same ones on every run, and a freed one is not used again
 * until the region is spent. All contexts of the process share the region.
 */
#include <errno.h>
#include <search.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"

/* Clear of the program, its heap and its libraries. UML's user space ends near 512 GiB. */
#if UINTPTR_MAX > UINT32_MAX
#define REGION_START	(64UL << 30)
#define REGION_END	(256UL << 30)
#else
#define REGION_START	0x60000000UL
#define REGION_END	0xb0000000UL
#endif

/* Protects cursor and ranges. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t cursor = REGION_START;
static void *ranges;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

/* A child must not inherit the lock from a thread that it does not have. */
static void __attribute__((constructor)) guard_fork(void)
{
	pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* Ranges that overlap are equal. */
int vsimt_range_compare(const void *left, const void *right)
{
	const struct vsimt_range *a = left, *b = right;

	return (a->start >= b->end) - (b->start >= a->end);
}

struct vsimt_range *vsimt_range_find(void *const *tree, struct vsimt_range range)
{
	struct vsimt_range **node = tfind(&range, tree, vsimt_range_compare);

	return node ? *node : NULL;
}

/* The next free place, or 0. A page stays empty after it, so that an overrun faults. */
static uintptr_t next_fit(size_t size)
{
	size_t guard = getpagesize();
	int laps = 0;

	if (size > REGION_END - REGION_START - guard)
		return 0;
	while (laps < 2) {
		struct vsimt_range wanted = { cursor, cursor + size + guard }, *taken;

		if (cursor > REGION_END - guard - size) {
			cursor = REGION_START;
			laps++;
			continue;
		}
		taken = vsimt_range_find(&ranges, wanted);
		cursor = taken ? taken->end + guard : wanted.end;
		if (!taken)
			return wanted.start;
	}
	return 0;
}

static int reserve_locked(struct vsimt_range *range, size_t size)
{
	/* A hint only: where something else has the region, any address serves. */
	void *start = mmap((void *)next_fit(size), size, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct vsimt_range **node;

	if (start == MAP_FAILED)
		return vsimt_fail(ENOMEM, "the process has no room to map %zu bytes", size);
	range->start = (uintptr_t)start;
	range->end = range->start + size;
	node = tsearch(range, &ranges, vsimt_range_compare);
	if (node && *node == range)
		return 0;
	munmap(start, size);
	if (node)
		return vsimt_fail(EFAULT, "the buffer near %p was unmapped but not freed", start);
	return vsimt_fail(ENOMEM, "no memory to record a buffer");
}

int vsimt_range_reserve(struct vsimt_range *range, size_t size)
{
	size_t page = getpagesize();
	int ret;

	if (size > SIZE_MAX - page)
		return vsimt_fail(ENOMEM, "the process has no room to map %zu bytes", size);
	take_lock();
	ret = reserve_locked(range, (size + page - 1) & -page);
	drop_lock();
	return ret;
}

void vsimt_range_release(struct vsimt_range *range)
{
	take_lock();
	tdelete(range, &ranges, vsimt_range_compare);
	drop_lock();
	munmap((void *)range->start, range->end - range->start);
}
