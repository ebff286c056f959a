// SPDX-License-Identifier: MIT
/* Streams, the default ones included. */
#include <pthread.h>

#include "current.h"
#include "handles.h"

#define LEGACY_ID 1

static uint64_t last_id = LEGACY_ID;

/* The last that the thread used of its streams, one in each context. The address marks them. */
static __thread cudaStream_t own_stream;
static pthread_key_t thread_exit;

void cuda_init_streams(struct cuda_context *ctx)
{
	ctx->legacy.id = LEGACY_ID;
	ctx->legacy.handle = VSIMT_NULL_STREAM;
	TAILQ_INIT(&ctx->legacy.retired);
}

int cuda_clamp_priority(struct cuda_context *ctx, int priority)
{
	return MAX(MIN(priority, 0), 1 - (int)ctx->profile.priority_levels);
}

static void make_spare(struct cuda_context *ctx, cudaStream_t stream)
{
	stream->id = 0;
	stream->thread = NULL;
	stream->strand = NULL;
	stream->next_spare = ctx->spare_streams;
	ctx->spare_streams = stream;
}

CUresult cuda_create_stream(struct cuda_context *ctx, cudaStream_t *result, unsigned int flags,
			    int priority)
{
	cudaStream_t stream = ctx->spare_streams ?: cuda_new_handle(&ctx->streams, sizeof(*stream));
	int ret;

	if (!stream)
		return CUDA_ERROR_OUT_OF_MEMORY;
	cuda_active->has_blocking |= !flags && result != &cuda_active->null_stream;
	ctx->spare_streams = stream->next_spare;
	*stream = (struct CUstream_st){
		.id = ++last_id,
		.flags = flags,
		.priority = cuda_clamp_priority(ctx, priority),
		.green = cuda_green_id(cuda_active),
		.retired = TAILQ_HEAD_INITIALIZER(stream->retired),
	};
	ret = vsimt_create_stream_in(ctx->device, cuda_active->partition,
				     flags ? VSIMT_STREAM_NONBLOCKING : 0, stream->priority,
				     vsimt_sms(NULL, 0), &stream->handle);
	if (ret)
		make_spare(ctx, stream);
	else
		*result = stream;
	return cuda_error(ctx, ret);
}

static CUresult check(struct cuda_context *ctx, cudaStream_t stream)
{
	return cuda_check_handle(&ctx->streams, stream) ?:
	       stream->id ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuda_destroy_stream(struct cuda_context *ctx, cudaStream_t stream)
{
	CUresult error = check(ctx, stream);
	struct cuda_block *block;

	if (error)
		return error;
	TAILQ_FOREACH(block, &stream->retired, in_queue)
		block->queue = NULL;
	TAILQ_INIT(&stream->retired);
	ctx->orphan_printing = MAX(ctx->orphan_printing, stream->printing);
	make_spare(ctx, stream);
	return cuda_error(ctx, vsimt_destroy_stream(ctx->device, stream->handle));
}

static bool is_own(cudaStream_t stream)
{
	return stream->thread == &own_stream && stream->green == cuda_green_id(cuda_active);
}

static void find_own(const void *node, VISIT visit __unused, void *found)
{
	if (is_own(*(const cudaStream_t *)node))
		*(cudaStream_t *)found = *(const cudaStream_t *)node;
}

static cudaStream_t find_own_stream(struct cuda_context *ctx)
{
	if (check(ctx, own_stream) || !is_own(own_stream)) {
		own_stream = NULL;
		twalk_r(ctx->streams, find_own, &own_stream);
	}
	return own_stream;
}

static void destroy_own_streams(void *mark __unused)
{
	cuda_lock();
	cuda_for_each_context(each) {
		cuda_active = each;
		if (cuda_is_live(each) && find_own_stream(each->ctx))
			cuda_destroy_stream(each->ctx, own_stream);
	}
	cuda_unlock();
}

static void __attribute__((constructor)) watch_threads(void)
{
	pthread_key_create(&thread_exit, destroy_own_streams);
}

static CUresult resolve_own(struct cuda_context *ctx, cudaStream_t *stream)
{
	if (!find_own_stream(ctx)) {
		CUresult error = cuda_create_stream(ctx, &own_stream, cudaStreamDefault, 0);

		if (error)
			return error;
		own_stream->thread = &own_stream;
		pthread_setspecific(thread_exit, &own_stream);
	}
	return cuda_give(stream, own_stream);
}

/* Only the real NULL stream orders other streams, but green contexts that share it take turns. */
static CUresult resolve_null(struct cuda_context *ctx, cudaStream_t *stream)
{
	cudaStream_t *green = &cuda_active->null_stream;

	if (!cuda_active->partition || cuda_active->has_blocking)
		return cuda_give(stream, &ctx->legacy);
	return (*green ? CUDA_SUCCESS : cuda_create_stream(ctx, green, cudaStreamDefault, 0)) ?:
	       cuda_give(stream, *green);
}

CUresult cuda_resolve(struct cuda_context *ctx, cudaStream_t *stream)
{
	if (*stream == cudaStreamPerThread)
		return resolve_own(ctx, stream);
	if (*stream == cudaStreamLegacy || !*stream)
		return resolve_null(ctx, stream);
	return check(ctx, *stream);
}

CUresult cuda_wait_stream(struct cuda_context *ctx, cudaStream_t stream, uint64_t seq,
			  uint32_t flags)
{
	uint64_t newest = ctx->submitted;
	CUresult error = seq ? cuda_wait(ctx, VSIMT_SYNC_SEQ, seq, flags) :
			 cuda_wait(ctx, VSIMT_SYNC_STREAM, stream->handle, flags);

	if (error)
		return error;
	cuda_reap(ctx, &stream->retired, seq ?: newest);
	if (stream->printing <= (seq ?: newest))
		stream->printing = 0;
	return CUDA_SUCCESS;
}
