// SPDX-License-Identifier: MIT
/*
 * The allocator. A block with a buffer to itself has an unbound page after it,
 * so an overrun faults, but it costs system calls and a mapping. Once a program
 * has made many small ones, the rest share slabs. The buffers of large blocks
 * that need no guard are kept for a while, since loops ask for them again.
 */
#include <errno.h>
#include <search.h>
#include <sys/param.h>

#include "memory.h"

#define ALIGNMENT		256
#define SLAB_SIZE		(1 << 20)
#define MIN_ORDER		3
#define MAX_ORDER		16
#define MAX_SMALL_BUFFERS	512
#define MAX_SPARE_BYTES		(64 << 20)

/* Slabs of one kind of buffer. They last until a reset. */
struct arena {
	uintptr_t next, end;
	struct cudart_blocks free[MAX_ORDER + 1];
};

static struct arena device_arena, host_arena;
static unsigned int small_buffers;
static size_t used[CUDART_SCRATCH + 1];
static size_t spare_bytes;
static void *published;
static struct cudart_blocks spares = TAILQ_HEAD_INITIALIZER(spares);
static struct cudart_blocks retired = TAILQ_HEAD_INITIALIZER(retired);

static uint32_t buffer_flags(const struct cudart_block *block)
{
	return block->kind >= CUDART_PINNED ? VSIMT_BUFFER_HOST : 0;
}

static struct arena *arena_of(const struct cudart_block *block)
{
	return buffer_flags(block) ? &host_arena : &device_arena;
}

static int carve(struct cudart_block *block)
{
	struct arena *arena = arena_of(block);
	struct cudart_blocks *list = &arena->free[block->order];
	struct cudart_block *spare = TAILQ_FIRST(list);
	size_t room = 1UL << block->order;
	uintptr_t start = roundup(arena->next, MIN(room, ALIGNMENT));

	if (spare) {
		TAILQ_REMOVE(list, spare, link);
		block->base = spare->base;
		free(spare);
		return 0;
	}
	if (start + room > arena->end) {
		void *slab;
		int ret = vsimt_alloc(cudart.context, SLAB_SIZE, buffer_flags(block), &slab);

		if (ret)
			return ret;
		start = (uintptr_t)slab;
		arena->end = start + SLAB_SIZE;
	}
	arena->next = start + room;
	block->base = (char *)start;
	return 0;
}

static void forget_spare(struct cudart_block *spare)
{
	TAILQ_REMOVE(&spares, spare, link);
	spare_bytes -= spare->size;
	free(spare);
}

static void trim_spares(size_t bytes)
{
	while (spare_bytes > bytes) {
		struct cudart_block *oldest = TAILQ_LAST(&spares, cudart_blocks);

		vsimt_free(cudart.context, oldest->base);
		forget_spare(oldest);
	}
}

static bool take_spare(struct cudart_block *block)
{
	struct cudart_block *spare;

	TAILQ_FOREACH(spare, &spares, link) {
		if (spare->size == block->size && spare->kind == block->kind) {
			block->base = spare->base;
			forget_spare(spare);
			return true;
		}
	}
	return false;
}

static int place(struct cudart_block *block)
{
	if (block->kind == CUDART_DEVICE &&
	    block->size > cudart_device_size() - cudart_device_used())
		return -ENOMEM;
	if (block->order)
		return carve(block);
	if (!block->guarded && take_spare(block))
		return 0;
	if (block->size > VSIMT_ADDRESS_END)
		return -ENOMEM;
	/* Kernels that read up to the alignment past their data work on hardware. */
	return vsimt_alloc(cudart.context, roundup(block->size, ALIGNMENT), buffer_flags(block),
			   (void **)&block->base);
}

static unsigned int choose_order(size_t size, enum cudart_block_kind kind, bool guarded)
{
	unsigned int order = MIN_ORDER;

	if (size > 1 << MAX_ORDER)
		return 0;
	if (guarded && small_buffers < MAX_SMALL_BUFFERS) {
		small_buffers++;
		return 0;
	}
	while (1UL << order < (kind == CUDART_SCRATCH ? size : MAX(size, ALIGNMENT)))
		order++;
	return order;
}

cudaError_t cudart_allocate(struct cudart_block **result, size_t size, enum cudart_block_kind kind,
			    bool guarded)
{
	struct cudart_block *block = calloc(1, sizeof(*block));
	int ret;

	if (!block)
		return cudaErrorMemoryAllocation;
	block->size = size;
	block->kind = kind;
	block->guarded = guarded;
	block->order = choose_order(size, kind, guarded);
	ret = place(block);
	if (ret && (TAILQ_EMPTY(&retired) || !cudart_wait_idle())) {
		trim_spares(0);
		ret = place(block);
	}
	if (ret) {
		free(block);
		return cudart_error(ret == -E2BIG ? -ENOMEM : ret);
	}
	used[kind] += size;
	*result = block;
	return cudaSuccess;
}

void cudart_release(struct cudart_block *block)
{
	struct cudart_blocks *list = &arena_of(block)->free[block->order];

	if (block->pool)
		cudart_pool_shrink(block);
	if (!block->borrowed)
		used[block->kind] -= block->size;
	if (block->order) {
		TAILQ_INSERT_HEAD(list, block, link);
	} else if (block->borrowed) {
		free(block);
	} else if (block->guarded) {
		vsimt_free(cudart.context, block->base);
		free(block);
	} else {
		TAILQ_INSERT_HEAD(&spares, block, link);
		spare_bytes += block->size;
		trim_spares(MAX_SPARE_BYTES);
	}
}

/* Blocks that overlap are equal. */
static int compare(const void *left, const void *right)
{
	const struct cudart_block *a = left, *b = right;

	if ((uintptr_t)a->base < (uintptr_t)b->base)
		return -((uintptr_t)b->base - (uintptr_t)a->base >= a->size);
	return (uintptr_t)a->base - (uintptr_t)b->base >= b->size;
}

struct cudart_block *cudart_find(const void *pointer, size_t size)
{
	struct cudart_block key = { .base = (char *)pointer, .size = size };
	struct cudart_block **node = tfind(&key, &published, compare);

	return node ? *node : NULL;
}

cudaError_t cudart_publish(struct cudart_block *block, void **pointer)
{
	struct cudart_block **node = tsearch(block, &published, compare);

	if (!node || *node != block) {
		cudart_release(block);
		return node ? cudaErrorInvalidValue : cudaErrorMemoryAllocation;
	}
	*pointer = block->base;
	return cudaSuccess;
}

void cudart_withdraw(struct cudart_block *block)
{
	tdelete(block, &published, compare);
}

cudaError_t cudart_borrow(struct cudart_block **result, void *base, size_t size,
			  enum cudart_block_kind kind)
{
	struct cudart_block *block = malloc(sizeof(*block));
	cudaError_t error;

	if (!block)
		return cudaErrorMemoryAllocation;
	*block = (struct cudart_block){ base, size, kind, .borrowed = true };
	error = cudart_publish(block, &base);
	if (!error)
		*result = block;
	return error;
}

void cudart_retire(struct cudart_block *block, struct cudart_blocks *queue)
{
	block->seq = cudart.submitted;
	block->queue = queue;
	TAILQ_INSERT_TAIL(&retired, block, link);
	if (queue)
		TAILQ_INSERT_TAIL(queue, block, in_stream);
}

void cudart_revive(struct cudart_block *block)
{
	TAILQ_REMOVE(&retired, block, link);
	if (block->queue)
		TAILQ_REMOVE(block->queue, block, in_stream);
}

void cudart_reap(struct cudart_blocks *queue, uint64_t seq)
{
	struct cudart_block *block;

	while ((block = TAILQ_FIRST(queue ?: &retired)) && block->seq <= seq) {
		cudart_revive(block);
		cudart_release(block);
	}
}

size_t cudart_scratch_used(void)
{
	return used[CUDART_SCRATCH];
}

size_t cudart_device_used(void)
{
	return used[CUDART_DEVICE];
}

static void empty_arena(struct arena *arena)
{
	struct cudart_block *block, *next;

	for (unsigned int order = 0; order <= MAX_ORDER; order++) {
		for (block = TAILQ_FIRST(&arena->free[order]); block; block = next) {
			next = TAILQ_NEXT(block, link);
			free(block);
		}
		TAILQ_INIT(&arena->free[order]);
	}
	arena->next = 0;
	arena->end = 0;
}

/* Closing the context frees the buffers. */
void cudart_reset_blocks(void)
{
	cudart_reap(NULL, UINT64_MAX);
	trim_spares(0);
	tdestroy(published, free);
	published = NULL;
	empty_arena(&device_arena);
	empty_arena(&host_arena);
	memset(used, 0, sizeof(used));
	small_buffers = 0;
}
