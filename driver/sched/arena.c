// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/limits.h"
#include "core/objects.h"
#include "core/why.h"
#include "sched/arena.h"

#define SLOT_ALIGN	64
#define CHUNK_BYTES	SZ_1M
/* Pools that no queued launch wants are kept for the next, within these bounds. */
#define IDLE_BYTES	SZ_128M
#define IDLE_POOLS	32

struct chunk {
	struct list_head link;
	size_t bytes;
	u32 nr_slots;
	u8 memory[];
};

#define CHUNK_OVERHEAD	(sizeof(struct chunk) + SLOT_ALIGN)

void vsimt_arena_init(struct vsimt_arena *arena, struct vsimt_quota *quota)
{
	INIT_LIST_HEAD(&arena->pools);
	arena->quota = quota;
}

static void free_pool(struct vsimt_arena *arena, struct vsimt_pool *pool)
{
	struct chunk *chunk, *next;

	list_for_each_entry_safe(chunk, next, &pool->chunks, link) {
		vsimt_quota_uncharge(arena->quota, chunk->bytes);
		kvfree(chunk);
		vsimt_object_freed(VSIMT_OBJECT_ARENA_CHUNK);
		cond_resched();
	}
	list_del(&pool->link);
	kfree(pool);
}

/* Free idle pools, but for the most recently used that fit in @bytes. */
static void trim(struct vsimt_arena *arena, size_t bytes)
{
	struct vsimt_pool *pool, *next;
	u32 kept = 0;

	list_for_each_entry_safe(pool, next, &arena->pools, link) {
		size_t size = pool->nr_slots * pool->slot_size;

		if (pool->wanted)
			continue;
		if (size < bytes && kept++ < IDLE_POOLS)
			bytes -= size;
		else
			free_pool(arena, pool);
	}
}

/* No launch is queued. */
void vsimt_arena_fini(struct vsimt_arena *arena)
{
	trim(arena, 0);
}

/* Eight sizes for each doubling, so that similar kernels share a pool. */
static size_t size_class(size_t size)
{
	return ALIGN(size, max_t(size_t, SLOT_ALIGN, rounddown_pow_of_two(size | 1) / 8));
}

static struct vsimt_pool *find_pool(struct vsimt_arena *arena, struct vsimt_slot_shape shape)
{
	struct vsimt_pool *pool;

	list_for_each_entry(pool, &arena->pools, link)
		if (pool->shape.state == shape.state && pool->shape.data == shape.data &&
		    pool->shape.warps == shape.warps)
			return pool;

	trim(arena, IDLE_BYTES);
	pool = kzalloc(sizeof(*pool), GFP_KERNEL_ACCOUNT);
	if (!pool)
		return NULL;
	INIT_LIST_HEAD(&pool->chunks);
	INIT_LIST_HEAD(&pool->free);
	pool->shape = shape;
	/* An odd number of lines spreads the slots over the sets of the host's cache. */
	pool->slot_size = (shape.state + shape.data) | SLOT_ALIGN;
	list_add(&pool->link, &arena->pools);
	return pool;
}

/* Note that a launch may have @slots blocks resident. vsimt_arena_fill() makes it so. */
struct vsimt_pool *vsimt_arena_reserve(struct vsimt_arena *arena, struct vsimt_slot_shape shape,
				       u32 slots, u32 device_slots)
{
	struct vsimt_pool *pool;

	shape.state = ALIGN(shape.state, SLOT_ALIGN);
	shape.data = size_class(shape.data);
	pool = find_pool(arena, shape);
	if (!pool)
		return NULL;
	list_move(&pool->link, &arena->pools);
	pool->wanted += slots;
	pool->largest = max(pool->largest, slots);
	pool->device_slots = device_slots;
	return pool;
}

/* A stream runs one grid at a time. */
static u32 shortfall(const struct vsimt_pool *pool, u32 streams)
{
	u32 needed = min3(pool->wanted, (u64)pool->largest * streams, (u64)pool->device_slots);

	return needed > pool->nr_slots ? needed - pool->nr_slots : 0;
}

/* Zeroed, so that a block never sees bytes that its own context did not write. */
static struct chunk *new_chunk(struct vsimt_arena *arena, size_t slot_size, u32 slots, char *why)
{
	struct chunk *chunk;
	size_t bytes;
	int err;

	slots = clamp_t(u32, (CHUNK_BYTES - CHUNK_OVERHEAD) / slot_size, 1, slots);
	bytes = CHUNK_OVERHEAD + slots * slot_size;
	err = fatal_signal_pending(current) ? -EINTR : vsimt_quota_charge(arena->quota, bytes, why);
	if (err)
		return ERR_PTR(err);
	chunk = kvzalloc(bytes, GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (!chunk) {
		vsimt_quota_uncharge(arena->quota, bytes);
		return ERR_PTR(vsimt_refuse(why, -ENOMEM,
					    "no memory for resident blocks of %zu bytes each",
					    slot_size));
	}
	vsimt_object_made(VSIMT_OBJECT_ARENA_CHUNK);
	chunk->bytes = bytes;
	chunk->nr_slots = slots;
	return chunk;
}

static void add_chunk(struct vsimt_pool *pool, struct chunk *chunk)
{
	u8 *slot = PTR_ALIGN(&chunk->memory[0], SLOT_ALIGN);
	u32 i;

	list_add(&chunk->link, &pool->chunks);
	for (i = 0; i < chunk->nr_slots; i++, slot += pool->slot_size)
		list_add_tail((struct list_head *)slot, &pool->free);
	pool->nr_slots += chunk->nr_slots;
	pool->nr_free += chunk->nr_slots;
}

/* Grow the pools to what is reserved. @lock, the device's, is dropped while allocating. */
int vsimt_arena_fill(struct vsimt_arena *arena, u32 streams, struct mutex *lock, char *why)
	__must_hold(lock)
{
	struct vsimt_pool *pool;
	bool trimmed = false;
	u32 slots;

	list_for_each_entry(pool, &arena->pools, link) {
		while ((slots = shortfall(pool, streams))) {
			struct chunk *chunk;

			mutex_unlock(lock);
			chunk = new_chunk(arena, pool->slot_size, slots, why);
			cond_resched();
			mutex_lock(lock);
			if (!IS_ERR(chunk)) {
				add_chunk(pool, chunk);
				continue;
			}
			if (!pool->wanted)
				break;
			if (trimmed)
				return PTR_ERR(chunk);
			trim(arena, 0);
			trimmed = true;
		}
	}
	return 0;
}
