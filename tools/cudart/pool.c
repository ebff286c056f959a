// SPDX-License-Identifier: MIT
/*
 * Stream-ordered allocation. A block that is freed in a stream serves that
 * stream's next allocation of its size, and otherwise goes back to the device
 * when the program has waited for the stream.
 */
#include <sys/param.h>

#include "handles.h"
#include "memory.h"
#include "stream.h"

/* How many of a stream's retired blocks an allocation looks at. */
#define REUSE_DEPTH 64

#define USED		cudaMemPoolAttrUsedMemCurrent
#define RESERVED	cudaMemPoolAttrReservedMemCurrent

/**
 * struct CUmemPoolHandle_st - a pool
 * @values: by attribute; the high mark of USED and of RESERVED follows it
 * @max_size: the most that may be in use, or 0
 * @destroyed: it lasts only until its blocks are gone
 */
struct CUmemPoolHandle_st {
	uint64_t values[cudaMemPoolAttrUsedMemHigh + 1];
	size_t max_size;
	bool destroyed;
};

static void *pools;
static cudaMemPool_t default_pool, current_pool;

static void count(cudaMemPool_t pool, enum cudaMemPoolAttr what, uint64_t bytes)
{
	pool->values[what] += bytes;
	pool->values[what + 1] = MAX(pool->values[what + 1], pool->values[what]);
}

static void free_if_done(cudaMemPool_t pool)
{
	if (pool->destroyed && !pool->values[RESERVED])
		cudart_free_handle(&pools, pool);
}

void cudart_pool_return(const struct cudart_block *block)
{
	block->pool->values[USED] -= block->size;
}

void cudart_pool_shrink(const struct cudart_block *block)
{
	block->pool->values[RESERVED] -= block->size;
	free_if_done(block->pool);
}

static cudaError_t create(cudaMemPool_t *result, size_t max_size)
{
	cudaMemPool_t pool = cudart_new_handle(&pools, sizeof(*pool));

	if (!pool)
		return cudaErrorMemoryAllocation;
	pool->values[cudaMemPoolReuseFollowEventDependencies] = 1;
	pool->values[cudaMemPoolReuseAllowOpportunistic] = 1;
	pool->values[cudaMemPoolReuseAllowInternalDependencies] = 1;
	pool->max_size = max_size;
	*result = pool;
	return cudaSuccess;
}

static cudaError_t need_default(void)
{
	return default_pool ? cudaSuccess : create(&default_pool, 0);
}

static cudaError_t check(cudaMemPool_t pool)
{
	return cudart_require(!cudart_check_handle(&pools, pool) && !pool->destroyed);
}

static struct cudart_block *reuse(cudaStream_t stream, cudaMemPool_t pool, size_t size)
{
	struct cudart_block *block;
	unsigned int depth = 0;

	TAILQ_FOREACH_REVERSE(block, &stream->retired, cudart_blocks, in_stream) {
		if (block->pool == pool && block->size == size) {
			cudart_revive(block);
			return block;
		}
		if (++depth == REUSE_DEPTH)
			break;
	}
	return NULL;
}

static cudaError_t allocate(void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream)
{
	cudaError_t error = cudart_resolve(&stream) ?: cudart_give(pointer, NULL);
	struct cudart_block *block;

	if (error || !size)
		return error;
	if (pool->max_size && size > pool->max_size - pool->values[USED])
		return cudaErrorMemoryAllocation;
	block = reuse(stream, pool, size);
	if (!block) {
		error = cudart_allocate(&block, size, CUDART_DEVICE, false);
		if (error)
			return error;
		block->pool = pool;
		count(pool, RESERVED, size);
	}
	error = cudart_publish(block, pointer);
	if (!error)
		count(pool, USED, size);
	return error;
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
	return CUDART_CALL(need_default() ?:
			   allocate(pointer, size, current_pool ?: default_pool, stream));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
				    cudaStream_t stream)
{
	return CUDART_CALL(check(pool) ?: allocate(pointer, size, pool, stream));
}

static cudaError_t free_in_stream(void *pointer, cudaStream_t stream)
{
	struct cudart_block *block = cudart_find(pointer, 1);
	struct vsimt_op mark;
	cudaError_t error;

	if (!pointer)
		return cudaSuccess;
	if (!block || block->base != pointer || block->borrowed || block->kind != CUDART_DEVICE)
		return cudaErrorInvalidValue;
	cudart_withdraw(block);
	if (block->pool)
		cudart_pool_return(block);
	/* The mark gives the free its place in the order against the NULL stream. */
	vsimt_prep_timestamp(&mark, stream->handle, NULL);
	error = cudart_submit(&mark, NULL);
	cudart_retire(block, error ? NULL : &stream->retired);
	return error;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
	return CUDART_CALL(cudart_resolve(&stream) ?: free_in_stream(pointer, stream));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
	return CUDART_CALL(cudart_check_ordinal(device) ?: need_default() ?:
			   cudart_give(pool, default_pool));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
	return CUDART_CALL(cudart_check_ordinal(device) ?: need_default() ?:
			   cudart_give(pool, current_pool ?: default_pool));
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
	return CUDART_CALL(cudart_check_ordinal(device) ?: check(pool) ?:
			   cudart_give(&current_pool, pool));
}

static cudaError_t check_props(const struct cudaMemPoolProps *props)
{
	if (!props || props->allocType != cudaMemAllocationTypePinned)
		return cudaErrorInvalidValue;
	if (props->handleTypes || props->location.type != cudaMemLocationTypeDevice)
		return cudart_unsupported("cudaMemPoolCreate of an exportable or host pool");
	return cudart_check_ordinal(props->location.id);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *props)
{
	return CUDART_CALL(cudart_require(pool) ?: check_props(props) ?:
			   create(pool, props->maxSize));
}

static cudaError_t destroy(cudaMemPool_t pool)
{
	if (pool == default_pool)
		return cudaErrorInvalidValue;
	if (pool == current_pool)
		current_pool = NULL;
	pool->destroyed = true;
	free_if_done(pool);
	return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
	return CUDART_CALL(check(pool) ?: destroy(pool));
}

static cudaError_t check_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
	return check(pool) ?:
	       cudart_require(value && attribute && attribute < ARRAY_SIZE(pool->values));
}

static cudaError_t get_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
	if (attribute < cudaMemPoolAttrReleaseThreshold)
		return cudart_give((int *)value, pool->values[attribute]);
	return cudart_give((uint64_t *)value, pool->values[attribute]);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
	return CUDART_CALL(check_attribute(pool, attribute, value) ?:
			   get_attribute(pool, attribute, value));
}

static cudaError_t set_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
	uint64_t *slot = &pool->values[attribute];

	if (attribute < cudaMemPoolAttrReleaseThreshold)
		return cudart_give(slot, !!*(int *)value);
	if (attribute == cudaMemPoolAttrReleaseThreshold)
		return cudart_give(slot, *(uint64_t *)value);
	/* Zero resets a high mark to the present value. */
	return cudart_require(attribute != USED && attribute != RESERVED && !*(uint64_t *)value) ?:
	       cudart_give(slot, slot[-1]);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
	return CUDART_CALL(check_attribute(pool, attribute, value) ?:
			   set_attribute(pool, attribute, value));
}

/* A pool keeps nothing that it is known to be done with. */
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep __unused)
{
	return CUDART_CALL(check(pool));
}

void cudart_reset_pools(void)
{
	cudart_free_handles(&pools);
	default_pool = NULL;
	current_pool = NULL;
}
