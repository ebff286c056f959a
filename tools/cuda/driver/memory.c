// SPDX-License-Identifier: MIT
/* Allocating memory, and questions about addresses. */
#include "driver.h"

#define READ_WRITE 3

enum pointer_attribute {
	POINTER_CONTEXT = 1,
	POINTER_MEMORY_TYPE,
	POINTER_ON_DEVICE,
	POINTER_ON_HOST,
	POINTER_SYNC_MEMOPS = 6,
	POINTER_BUFFER_ID,
	POINTER_IS_MANAGED,
	POINTER_DEVICE,
	POINTER_CAN_IPC,
	POINTER_RANGE_START,
	POINTER_RANGE_SIZE,
	POINTER_IS_MAPPED,
	POINTER_HANDLE_TYPES,
	POINTER_CAN_RDMA,
	POINTER_ACCESS,
	POINTER_POOL,
	POINTER_MAPPING_SIZE,
	POINTER_MAPPING_START,
	POINTER_BLOCK_ID,
	POINTER_CAN_DECOMPRESS,
};

cudaError_t cuMemAlloc_v2(void **pointer, size_t size)
{
	return size ? cudaMalloc(pointer, size) : CUDART_CALL(CUDA_ERROR_INVALID_VALUE);
}

cudaError_t cuMemAllocManaged(void **pointer, size_t size, unsigned int flags)
{
	return size ? cudaMallocManaged(pointer, size, flags) :
	       CUDART_CALL(CUDA_ERROR_INVALID_VALUE);
}

cudaError_t cuMemAllocPitch_v2(void **pointer, size_t *pitch, size_t width, size_t height,
			       unsigned int element)
{
	bool valid = width && height && (element == 4 || element == 8 || element == 16);

	return CUDART_CALL(cuda_require(valid)) ?: cudaMallocPitch(pointer, pitch, width, height);
}

static CUresult get_range(void **base, size_t *size, const struct cuda_block *block)
{
	if (!block)
		return CUDA_ERROR_NOT_FOUND;
	cuda_give(base, block->base);
	cuda_give(size, block->size);
	return CUDA_SUCCESS;
}

cudaError_t cuMemGetAddressRange_v2(void **base, size_t *size, const void *pointer)
{
	return CUDART_AT(pointer, get_range(base, size, cuda_find(&cudart, pointer, 1)));
}

/* All is zero for an address that the device does not know, unless the call is @strict. */
static CUresult describe(void *value, enum pointer_attribute attribute, void *pointer, bool strict)
{
	static const struct cuda_block unknown;
	CUcontext owner;
	const struct cuda_block *block = cuda_find_anywhere(pointer, &owner);
	bool known = block;

	if (strict && !known)
		return CUDA_ERROR_INVALID_VALUE;
	block = block ?: &unknown;
	switch (attribute) {
	case POINTER_CONTEXT:
		return cuda_give((CUcontext *)value, known ? owner : NULL);
	case POINTER_MEMORY_TYPE:
		return cuda_give((int *)value, !known ? cudaMemoryTypeUnregistered :
				 block->kind < CUDA_PINNED ? cudaMemoryTypeDevice :
				 cudaMemoryTypeHost);
	case POINTER_ON_DEVICE:
		return cuda_give((void **)value, known ? pointer : NULL);
	case POINTER_ON_HOST:
		return cuda_give((void **)value, block->kind == CUDA_DEVICE ? NULL : pointer) ?:
		       cuda_require(!strict || block->kind != CUDA_DEVICE);
	case POINTER_IS_MANAGED:
		return cuda_give((int *)value, block->kind == CUDA_MANAGED);
	case POINTER_DEVICE:
		return cuda_give((int *)value, known ? 0 : cudaInvalidDeviceId);
	case POINTER_BUFFER_ID:
	case POINTER_BLOCK_ID:
	case POINTER_RANGE_START:
	case POINTER_MAPPING_START:
		return cuda_give((void **)value, block->base);
	case POINTER_RANGE_SIZE:
	case POINTER_MAPPING_SIZE:
		return cuda_give((size_t *)value, block->size);
	case POINTER_IS_MAPPED:
		return cuda_give((int *)value, known);
	case POINTER_ACCESS:
		return cuda_give((int *)value, known ? READ_WRITE : 0);
	case POINTER_POOL:
		return cuda_give((cudaMemPool_t *)value, block->pool);
	case POINTER_HANDLE_TYPES:
		return cuda_give((uint64_t *)value, 0);
	case POINTER_SYNC_MEMOPS:
	case POINTER_CAN_IPC:
	case POINTER_CAN_RDMA:
	case POINTER_CAN_DECOMPRESS:
		return cuda_give((int *)value, 0);
	}
	return CUDA_ERROR_INVALID_VALUE;
}

cudaError_t cuPointerGetAttribute(void *value, enum pointer_attribute attribute, void *pointer)
{
	return CUDART_QUERY(describe(value, attribute, pointer, true));
}

cudaError_t cuPointerGetAttributes(unsigned int count, const enum pointer_attribute *attributes,
				   void **values, void *pointer)
{
	cudaError_t error = CUDART_QUERY(cuda_require(attributes && values));

	for (unsigned int i = 0; i < count && !error; i++)
		error = CUDART_QUERY(describe(values[i], attributes[i], pointer, false));
	return error;
}
