/* SPDX-License-Identifier: MIT */
/* The contexts of a process as programs name them, and each thread's choice among them. */
#ifndef CUDA_CURRENT_H
#define CUDA_CURRENT_H

#include "context.h"

/**
 * struct CUctx_st - a context's handle
 * @ctx: @own, or for a green context the primary's
 * @id: never used again in this process, though the struct is; 0 while it is not in use
 * @partition: a green context's, or 0
 * @sms: those of @partition
 * @null_stream: stands for the NULL stream in a green context, unless it @has_blocking
 * @has_blocking: it has made streams that must synchronise with its NULL stream
 * @next: in the list that starts at the primary
 * @own: its state, unless it is green
 *
 * The struct is never freed, since other threads' stacks may still name it.
 */
struct CUctx_st {
	struct cuda_context *ctx;
	uint64_t id;
	uint32_t partition;
	uint64_t sms[VSIMT_MAX_SM_WORDS];
	cudaStream_t null_stream;
	bool has_blocking;
	struct CUctx_st *next;
	struct cuda_context own;
};

typedef struct CUctx_st *CUcontext;

/* current.c */

/* It is opened for questions about the device too, before it is in use. */
extern struct CUctx_st cuda_primary;

/* The context of the call that this thread is in. */
extern __thread CUcontext cuda_active;

#define cuda_for_each_context(each) for (CUcontext each = &cuda_primary; each; each = each->next)

static inline bool cuda_is_live(CUcontext handle)
{
	return handle && handle->id && handle->ctx->device;
}

static inline uint64_t cuda_green_id(CUcontext handle)
{
	return handle->partition ? handle->id : 0;
}

CUresult cuda_check_context(CUcontext handle);

/* The context in which @object is a stream, an event or an address, or NULL. */
CUcontext cuda_owner_of(const void *object);

/* The same for device memory alone, which neither the host nor another context can reach. */
CUcontext cuda_holder_of(const void *address);

/* The block at @address in any context, or NULL. @owner may be NULL. */
const struct cuda_block *cuda_find_anywhere(const void *address, CUcontext *owner);

/* The top of the thread's stack, or NULL. Setting NULL pops. */
CUcontext cuda_current(void);
CUresult cuda_set_current(CUcontext handle);
CUresult cuda_push(CUcontext handle);
CUresult cuda_pop(CUcontext *handle);

/* process.c. Those that end a context block. */

/* Whether cuda_start() has ever succeeded. It opens the primary's state. */
extern bool cuda_started;
CUresult cuda_start(void);

/* The runtime keeps the primary context until a reset, and makes it the thread's. */
CUresult cuda_use_primary(void);
CUresult cuda_retain_primary(void);
CUresult cuda_release_primary(void);
CUresult cuda_reset_primary(void);

/* It is green, and holds the primary, if @sms is not NULL. */
CUresult cuda_create_context(CUcontext *handle, const uint64_t *sms);
CUresult cuda_destroy_context(CUcontext handle);

/* whole.c. These block. A green context's streams count among the primary's too. */

CUresult cuda_wait_context(CUcontext handle);
CUresult cuda_record_context(CUcontext handle, cudaEvent_t event);
CUresult cuda_queue_context_wait(CUcontext handle, cudaEvent_t event);

/* stray.c */

void cuda_watch_strays(void);

#endif
