/* SPDX-License-Identifier: MIT */
/* Blocks of memory that the device can reach. Each has one address, on host and device. */
#ifndef CUDART_MEMORY_H
#define CUDART_MEMORY_H

#include <sys/queue.h>

#include "runtime.h"

enum cudart_block_kind {
	CUDART_DEVICE,
	CUDART_MANAGED,
	CUDART_PINNED,
	CUDART_REGISTERED,
	/* The runtime's own host memory, which the program never sees. */
	CUDART_SCRATCH,
};

/**
 * struct cudart_block - an allocation, a registered range or a variable
 * @base: its first byte
 * @size: the bytes that were asked for
 * @kind: what the program takes it for
 * @flags: those that the program gave
 * @order: log2 of its room in a slab, or 0 if it is not in one
 * @guarded: no later block gets its buffer, so that a use after free faults
 * @borrowed: its memory is the program's or a module's, and is not freed with it
 * @pool: the pool that counts it, or NULL
 * @seq: if it is retired, the operation after which it is free
 * @queue: if it is retired, the list that @in_stream is on, or NULL
 * @link: on a free list, or among the spare, retired or registered blocks
 * @in_stream: among the retired blocks of one stream
 */
struct cudart_block {
	char *base;
	size_t size;
	enum cudart_block_kind kind;
	unsigned int flags;
	unsigned int order;
	bool guarded;
	bool borrowed;
	cudaMemPool_t pool;
	uint64_t seq;
	struct cudart_blocks *queue;

	TAILQ_ENTRY(cudart_block) link, in_stream;
};

TAILQ_HEAD(cudart_blocks, cudart_block);

/* blocks.c */

/* A @guarded block is one whose overruns should fault. May block. */
cudaError_t cudart_allocate(struct cudart_block **block, size_t size, enum cudart_block_kind kind,
			    bool guarded);

/* Describe memory that is someone else's, and publish it. */
cudaError_t cudart_borrow(struct cudart_block **block, void *base, size_t size,
			  enum cudart_block_kind kind);

/* Let cudart_find() see a block, and give its address. On failure it is released. */
cudaError_t cudart_publish(struct cudart_block *block, void **pointer);
void cudart_withdraw(struct cudart_block *block);

/* A published block that overlaps this range, or NULL. */
struct cudart_block *cudart_find(const void *pointer, size_t size);

static inline bool cudart_holds(const struct cudart_block *block, const void *pointer, size_t size)
{
	size_t offset = (uintptr_t)pointer - (uintptr_t)block->base;

	return offset <= block->size && size <= block->size - offset;
}

/* Free a block that is not published, and that the device no longer uses. */
void cudart_release(struct cudart_block *block);

/*
 * Free it once the work submitted so far is known to be complete: that of the
 * stream whose retired blocks are @queue, or all of it if @queue is NULL.
 */
void cudart_retire(struct cudart_block *block, struct cudart_blocks *queue);

/* Take a retired block back. */
void cudart_revive(struct cudart_block *block);

/* The work up to @seq is complete, in the stream of @queue or else in all. */
void cudart_reap(struct cudart_blocks *queue, uint64_t seq);

/* Bytes of the runtime's own memory in use, and of the device's. */
size_t cudart_scratch_used(void);
size_t cudart_device_used(void);

static inline size_t cudart_device_size(void)
{
	return (size_t)cudart.profile.memory_mib << 20;
}

void cudart_reset_blocks(void);

/* pool.c */

/* The memory of a block that a pool counts goes back to the device. */
void cudart_pool_shrink(const struct cudart_block *block);

/* The program has freed such a block. */
void cudart_pool_return(const struct cudart_block *block);
void cudart_reset_pools(void);

/* registered.c */

void cudart_reset_registered(void);

#endif
