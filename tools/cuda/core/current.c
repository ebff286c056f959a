// SPDX-License-Identifier: MIT
/* Finding contexts: each thread's stack of them, and the one that has an object. */
#include <pthread.h>

#include "current.h"
#include "handles.h"

/* A context under the top of a stack. */
struct covered {
	CUcontext handle;
	struct covered *next;
};

struct CUctx_st cuda_primary = { .ctx = &cuda_primary.own };
__thread CUcontext cuda_active = &cuda_primary;

static __thread CUcontext top;
static pthread_key_t below;

static void free_stack(void *first)
{
	for (struct covered *entry = first, *next; entry; entry = next) {
		next = entry->next;
		free(entry);
	}
}

static void __attribute__((constructor)) create_key(void)
{
	pthread_key_create(&below, free_stack);
}

CUresult cuda_check_context(CUcontext handle)
{
	cuda_for_each_context(each)
		if (each == handle)
			return cuda_is_live(each) ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
	return CUDA_ERROR_INVALID_CONTEXT;
}

CUcontext cuda_owner_of(const void *object)
{
	cuda_for_each_context(each) {
		struct cuda_context *ctx = &each->own;

		if (ctx->device && (!cuda_check_handle(&ctx->streams, object) ||
				    !cuda_check_handle(&ctx->events, object) ||
				    cuda_find(ctx, object, 1)))
			return each;
	}
	return NULL;
}

const struct cuda_block *cuda_find_anywhere(const void *address, CUcontext *result)
{
	CUcontext owner = cuda_owner_of(address);

	cuda_give(result, owner);
	return owner ? cuda_find(owner->ctx, address, 1) : NULL;
}

CUcontext cuda_holder_of(const void *address)
{
	CUcontext owner;
	const struct cuda_block *block = cuda_find_anywhere(address, &owner);

	return block && block->kind == CUDA_DEVICE ? owner : NULL;
}

CUcontext cuda_current(void)
{
	return top;
}

CUresult cuda_set_current(CUcontext handle)
{
	struct covered *entry = handle ? NULL : pthread_getspecific(below);

	top = entry ? entry->handle : handle;
	if (entry)
		pthread_setspecific(below, entry->next);
	free(entry);
	return CUDA_SUCCESS;
}

CUresult cuda_push(CUcontext handle)
{
	if (top) {
		struct covered *entry = malloc(sizeof(*entry));

		if (entry)
			*entry = (struct covered){ top, pthread_getspecific(below) };
		if (!entry || pthread_setspecific(below, entry)) {
			free(entry);
			return CUDA_ERROR_OUT_OF_MEMORY;
		}
	}
	return cuda_set_current(handle);
}

CUresult cuda_pop(CUcontext *handle)
{
	if (handle)
		*handle = top;
	return top ? cuda_set_current(NULL) : CUDA_ERROR_INVALID_CONTEXT;
}
