// SPDX-License-Identifier: MIT
/*
 * Copies and fills. The device moves what it can reach. Pageable memory is
 * copied by the caller once an operation that only takes the time is complete,
 * or else staged, so that an asynchronous upload returns at once.
 */
#include "module.h"
#include "stream.h"

/* An upload waits for its stream rather than stage more than this. */
#define MAX_STAGED	(64 << 20)
#define EVERY_BYTE	0x0101010101010101ULL

/**
 * struct side - the source or the destination
 * @start: its first byte
 * @pitch: bytes between rows
 * @reachable: the device can reach all of it
 * @on_device: it is device or managed memory
 * @device_only: the host may not look at it, so nobody can tell when it changes
 */
struct side {
	char *start;
	size_t pitch;
	bool reachable, on_device, device_only;
};

struct transfer {
	struct side dst, src;
	size_t width, rows;
	cudaStream_t stream;
	bool async;
};

static cudaError_t classify(struct side *side, const struct transfer *t, bool must_reach)
{
	const struct cudart_block *block = cudart_find(side->start, 1);
	size_t span;

	if (side->pitch < t->width)
		return cudaErrorInvalidPitchValue;
	if (!side->start || __builtin_mul_overflow(t->rows - 1, side->pitch, &span) ||
	    __builtin_add_overflow(span, t->width, &span))
		return cudaErrorInvalidValue;
	side->reachable = block && cudart_holds(block, side->start, span);
	if (!side->reachable)
		return cudart_require(!must_reach && (!block || block->kind == CUDART_REGISTERED));
	side->on_device = block->kind < CUDART_PINNED;
	side->device_only = block->kind == CUDART_DEVICE;
	return cudaSuccess;
}

static void prepare(struct vsimt_op *op, enum vsimt_op_kind kind, const struct transfer *t)
{
	vsimt_prep(op, kind, t->stream->handle);
	op->copy.dst = vsimt_address(t->dst.start);
	op->copy.src = vsimt_address(t->src.start);
	op->copy.width = t->width;
	if (t->rows > 1) {
		op->copy.rows = t->rows;
		op->copy.dst_pitch = t->dst.pitch;
		op->copy.src_pitch = t->src.pitch;
	}
}

static cudaError_t submit(const struct vsimt_op *op, cudaStream_t stream, bool wait)
{
	uint64_t seq;

	return cudart_submit(op, &seq) ?: wait ? cudart_wait_stream(stream, seq, 0) : cudaSuccess;
}

static cudaError_t copy_on_device(const struct transfer *t)
{
	struct vsimt_op op;

	prepare(&op, VSIMT_OP_COPY, t);
	return submit(&op, t->stream, !t->async && !(t->dst.device_only && t->src.device_only));
}

static void move_rows(const struct side *dst, const struct transfer *t)
{
	cudart_pause();
	for (size_t row = 0; row < t->rows; row++)
		memmove(dst->start + row * dst->pitch, t->src.start + row * t->src.pitch, t->width);
	cudart_resume();
}

static cudaError_t copy_on_host(const struct transfer *t)
{
	struct vsimt_op op;
	cudaError_t error;

	if (t->dst.on_device || t->src.on_device) {
		vsimt_prep_copy(&op, t->stream->handle, NULL, NULL, t->width * t->rows);
		op.flags = VSIMT_COPY_TIME_ONLY |
			   (t->dst.on_device ? VSIMT_COPY_FROM_HOST : VSIMT_COPY_TO_HOST);
	} else {
		vsimt_prep_timestamp(&op, t->stream->handle, NULL);
	}
	error = submit(&op, t->stream, true);
	if (!error)
		move_rows(&t->dst, t);
	return error;
}

static cudaError_t copy_staged(struct transfer *t)
{
	struct side stage = { .pitch = t->width };
	struct cudart_block *block;
	cudaError_t error = cudart_allocate(&block, t->width * t->rows, CUDART_SCRATCH, false);

	if (error)
		return error;
	stage.start = block->base;
	move_rows(&stage, t);
	t->src = stage;
	error = copy_on_device(t);
	cudart_retire(block, &t->stream->retired);
	return error;
}

static cudaError_t copy(struct transfer *t, enum cudaMemcpyKind kind)
{
	bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
	bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
	cudaError_t error = cudart_resolve(&t->stream);

	if (kind > cudaMemcpyDefault)
		return cudaErrorInvalidMemcpyDirection;
	if (error || !t->width || !t->rows)
		return error;
	error = classify(&t->dst, t, to_device) ?: classify(&t->src, t, from_device);
	if (error)
		return error;
	if (t->dst.reachable && t->src.reachable)
		return copy_on_device(t);
	if (t->async && t->dst.on_device &&
	    cudart_scratch_used() + t->width * t->rows <= MAX_STAGED)
		return copy_staged(t);
	return copy_on_host(t);
}

static cudaError_t fill(struct transfer *t, int value)
{
	cudaError_t error = cudart_resolve(&t->stream);
	struct vsimt_op op;

	if (error || !t->width || !t->rows)
		return error;
	if (classify(&t->dst, t, true))
		return cudaErrorInvalidValue;
	prepare(&op, VSIMT_OP_FILL, t);
	op.copy.src = (uint8_t)value * EVERY_BYTE;
	return submit(&op, t->stream, !t->async && !t->dst.device_only);
}

/* Stands for the stream of a synchronous call. */
#define SYNCHRONOUS ((cudaStream_t)-1)

static struct transfer describe(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
				struct cudaExtent extent, cudaStream_t stream)
{
	return (struct transfer){
		.dst = { .start = dst, .pitch = dst_pitch },
		.src = { .start = (char *)src, .pitch = src_pitch },
		.width = extent.width,
		.rows = extent.height,
		.stream = stream == SYNCHRONOUS ? NULL : stream,
		.async = stream != SYNCHRONOUS,
	};
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
			      size_t width, size_t height, enum cudaMemcpyKind kind,
			      cudaStream_t stream)
{
	struct cudaExtent extent = { width, height, 1 };
	struct transfer t = describe(dst, dst_pitch, src, src_pitch, extent, stream);

	return CUDART_CALL(copy(&t, kind));
}

cudaError_t cudaMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
			 size_t width, size_t height, enum cudaMemcpyKind kind)
{
	return cudaMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t size, enum cudaMemcpyKind kind,
			    cudaStream_t stream)
{
	return cudaMemcpy2DAsync(dst, size, src, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t size, enum cudaMemcpyKind kind)
{
	return cudaMemcpyAsync(dst, src, size, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device,
				size_t size, cudaStream_t stream)
{
	return CUDART_LOCKED(cudart_check_ordinal(dst_device | src_device)) ?:
	       cudaMemcpyAsync(dst, src, size, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t size)
{
	return cudaMemcpyPeerAsync(dst, dst_device, src, src_device, size, SYNCHRONOUS);
}

static char *slice(struct cudaPitchedPtr volume, struct cudaPos corner, size_t z)
{
	return (char *)volume.ptr + ((corner.z + z) * volume.ysize + corner.y) * volume.pitch +
	       corner.x;
}

static cudaError_t check_volumes(const struct cudaMemcpy3DParms *parms)
{
	if (parms && (parms->srcArray || parms->dstArray))
		return cudart_unsupported("cudaMemcpy3D with an array");
	return cudart_require(parms && parms->srcPtr.ptr && parms->dstPtr.ptr);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream)
{
	cudaError_t error = CUDART_CALL(check_volumes(p));

	for (size_t z = 0; !error && z < p->extent.depth; z++)
		error = cudaMemcpy2DAsync(slice(p->dstPtr, p->dstPos, z), p->dstPtr.pitch,
					  slice(p->srcPtr, p->srcPos, z), p->srcPtr.pitch,
					  p->extent.width, p->extent.height, p->kind, stream);
	return error;
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *parms)
{
	return cudaMemcpy3DAsync(parms, SYNCHRONOUS);
}

/* @usual is the direction between the symbol and the host. */
static cudaError_t locate(char **start, const void *symbol, size_t offset, size_t size,
			  enum cudaMemcpyKind kind, enum cudaMemcpyKind usual)
{
	const struct cudart_block *block;
	cudaError_t error = cudart_find_variable(symbol, &block);

	if (error)
		return error;
	if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
		return cudaErrorInvalidMemcpyDirection;
	return cudart_require(offset <= block->size && size <= block->size - offset) ?:
	       cudart_give(start, block->base + offset);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t size, size_t offset,
				    enum cudaMemcpyKind kind, cudaStream_t stream)
{
	char *dst = NULL;

	return CUDART_CALL(locate(&dst, symbol, offset, size, kind, cudaMemcpyHostToDevice)) ?:
	       cudaMemcpyAsync(dst, src, size, kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t size, size_t offset,
			       enum cudaMemcpyKind kind)
{
	return cudaMemcpyToSymbolAsync(symbol, src, size, offset, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size, size_t offset,
				      enum cudaMemcpyKind kind, cudaStream_t stream)
{
	char *src = NULL;

	return CUDART_CALL(locate(&src, symbol, offset, size, kind, cudaMemcpyDeviceToHost)) ?:
	       cudaMemcpyAsync(dst, src, size, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t size, size_t offset,
				 enum cudaMemcpyKind kind)
{
	return cudaMemcpyFromSymbolAsync(dst, symbol, size, offset, kind, SYNCHRONOUS);
}

cudaError_t cudaMemset2DAsync(void *dst, size_t pitch, int value, size_t width, size_t height,
			      cudaStream_t stream)
{
	struct cudaExtent extent = { width, height, 1 };
	struct transfer t = describe(dst, pitch, NULL, 0, extent, stream);

	return CUDART_CALL(fill(&t, value));
}

cudaError_t cudaMemset2D(void *dst, size_t pitch, int value, size_t width, size_t height)
{
	return cudaMemset2DAsync(dst, pitch, value, width, height, SYNCHRONOUS);
}

cudaError_t cudaMemsetAsync(void *dst, int value, size_t size, cudaStream_t stream)
{
	return cudaMemset2DAsync(dst, size, value, size, 1, stream);
}

cudaError_t cudaMemset(void *dst, int value, size_t size)
{
	return cudaMemsetAsync(dst, value, size, SYNCHRONOUS);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr dst, int value, struct cudaExtent extent,
			      cudaStream_t stream)
{
	cudaError_t error = cudaSuccess;

	for (size_t z = 0; !error && z < extent.depth; z++)
		error = cudaMemset2DAsync(slice(dst, (struct cudaPos){}, z), dst.pitch, value,
					  extent.width, extent.height, stream);
	return error;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr dst, int value, struct cudaExtent extent)
{
	return cudaMemset3DAsync(dst, value, extent, SYNCHRONOUS);
}
