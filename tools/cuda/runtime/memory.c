// SPDX-License-Identifier: MIT
/* The calls that allocate, free and describe device, managed and pinned memory. */
#include "work.h"

#define PITCH_ALIGNMENT	512
#define HOST_FLAGS	(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)

/* A capture may forbid it. */
#define UNSAFE_CALL(result) CUDART_CALL(cuda_check_unsafe(&cudart) ?: (result))

cudaError_t cudaMalloc(void **pointer, size_t size)
{
	return UNSAFE_CALL(cuda_malloc(&cudart, pointer, size, CUDA_DEVICE, 0));
}

static CUresult allocate_rows(void **pointer, size_t *pitch, struct cudaExtent extent)
{
	size_t size;

	if (!pitch)
		return CUDA_ERROR_INVALID_VALUE;
	*pitch = roundup(extent.width, PITCH_ALIGNMENT);
	if (*pitch < extent.width || __builtin_mul_overflow(*pitch, extent.height, &size) ||
	    __builtin_mul_overflow(size, extent.depth, &size))
		return CUDA_ERROR_OUT_OF_MEMORY;
	return cuda_malloc(&cudart, pointer, size, CUDA_DEVICE, 0);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
	return UNSAFE_CALL(allocate_rows(pointer, pitch, (struct cudaExtent){ width, height, 1 }));
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitched, struct cudaExtent extent)
{
	struct cudaPitchedPtr empty = { .xsize = extent.width, .ysize = extent.height };

	return UNSAFE_CALL(cuda_give(pitched, empty) ?:
			   allocate_rows(&pitched->ptr, &pitched->pitch, extent));
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned int flags)
{
	bool valid = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;

	return UNSAFE_CALL(cuda_require(valid) ?:
			   cuda_malloc(&cudart, pointer, size, CUDA_MANAGED, flags));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned int flags)
{
	return UNSAFE_CALL(cuda_require(!(flags & ~HOST_FLAGS)) ?:
			   cuda_malloc(&cudart, pointer, size, CUDA_PINNED,
				       flags | cudaHostAllocMapped));
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
	return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFree(void *pointer)
{
	return CUDART_AT(pointer, cuda_check_unsafe(&cudart) ?: cuda_free(&cudart, pointer, false));
}

cudaError_t cudaFreeHost(void *pointer)
{
	return CUDART_AT(pointer, cuda_check_unsafe(&cudart) ?: cuda_free(&cudart, pointer, true));
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned int flags)
{
	return UNSAFE_CALL(cuda_register(&cudart, pointer, size, flags));
}

cudaError_t cudaHostUnregister(void *pointer)
{
	return UNSAFE_CALL(cuda_unregister(&cudart, pointer));
}

static CUresult get_host_flags(unsigned int *flags, const void *host)
{
	const struct cuda_block *block = cuda_find(&cudart, host, 1);

	return cuda_require(block && block->kind >= CUDA_PINNED) ?: cuda_give(flags, block->flags);
}

cudaError_t cudaHostGetFlags(unsigned int *flags, void *host)
{
	return CUDART_CALL(get_host_flags(flags, host));
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned int flags)
{
	return CUDART_CALL(cuda_require(!flags) ?: get_host_flags(&flags, host) ?:
			   cuda_give(device, host));
}

static struct cudaPointerAttributes describe(void *pointer)
{
	static const enum cudaMemoryType types[] = {
		[CUDA_DEVICE] = cudaMemoryTypeDevice,
		[CUDA_MANAGED] = cudaMemoryTypeManaged,
		[CUDA_PINNED] = cudaMemoryTypeHost,
		[CUDA_REGISTERED] = cudaMemoryTypeHost,
	};
	const struct cuda_block *block = cuda_find_anywhere(pointer, NULL);

	return (struct cudaPointerAttributes){
		.type = block ? types[block->kind] : cudaMemoryTypeUnregistered,
		.device = block ? 0 : cudaInvalidDeviceId,
		.devicePointer = block ? pointer : NULL,
		.hostPointer = block && block->kind == CUDA_DEVICE ? NULL : pointer,
	};
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
	return CUDART_QUERY(cuda_give(attributes, describe((void *)pointer)));
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
	return CUDART_CALL(cuda_memory_info(&cudart, available, total));
}
