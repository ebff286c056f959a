// SPDX-License-Identifier: MIT
/* Texture and surface objects: turning what a program asks for into a description. */
#include <math.h>
#include <string.h>

#include "array.h"
#include "handles.h"
#include "image_limits.h"
#include "uapi/vsimt_isa.h"

static CUresult set_format(struct vsimt_texture *t, const struct cudaChannelFormatDesc *format)
{
	static const uint8_t types[][3] = {
		[cudaChannelFormatKindSigned] = { VSIMT_T_S8, VSIMT_T_S16, VSIMT_T_S32 },
		[cudaChannelFormatKindUnsigned] = { VSIMT_T_U8, VSIMT_T_U16, VSIMT_T_U32 },
		[cudaChannelFormatKindFloat] = { 0, VSIMT_T_F16, VSIMT_T_F32 },
	};

	t->texel_bytes = cuda_texel_bytes(format);
	if (!t->texel_bytes)
		return CUDA_BAD_FORMAT;
	t->type = types[format->f][format->x / 16];
	t->channels = t->texel_bytes * 8 / format->x;
	return CUDA_SUCCESS;
}

static CUresult add_arrays(struct vsimt_texture *t, const cudaArray_t *arrays, unsigned int count)
{
	const struct cudaArray *first = *arrays;

	for (t->nr_levels = 0; t->nr_levels < count; arrays++) {
		const struct cudaPitchedPtr *volume = &(*arrays)->volume;

		t->levels[t->nr_levels++] = (struct vsimt_texture_level){
			(uintptr_t)volume->ptr,
			{ volume->xsize, volume->ysize, (*arrays)->extent.depth ?: 1 },
			volume->pitch,
		};
	}
	if (first->flags & cudaArrayCubemap)
		t->flags |= VSIMT_TEXTURE_CUBE | VSIMT_TEXTURE_NORMALIZED;
	else if (first->extent.depth && !(first->flags & cudaArrayLayered))
		t->flags |= VSIMT_TEXTURE_VOLUME;
	return set_format(t, &first->format);
}

/* A GPU aligns each allocation for a texture, but a pool's block may have moved in its buffer. */
static bool is_aligned(struct cuda_context *ctx, const void *start)
{
	const struct cuda_block *block = cuda_find(ctx, start, 1);

	return (block && block->pool && block->base == start) ||
	       !((uintptr_t)start % ctx->attributes[cudaDevAttrTextureAlignment]);
}

static CUresult add_memory(struct cuda_context *ctx, struct vsimt_texture *t, void *start,
			   size_t width, size_t height, size_t pitch)
{
	t->nr_levels = 1;
	*t->levels = (struct vsimt_texture_level){ (uintptr_t)start, { width, height, 1 }, pitch };
	return cuda_require(start && is_aligned(ctx, start) &&
			    !(pitch % ctx->attributes[cudaDevAttrTexturePitchAlignment]) &&
			    width - 1 < CUDA_MAX_LINEAR_WIDTH && height - 1 < UINT16_MAX &&
			    pitch <= UINT32_MAX);
}

static CUresult set_resource(struct cuda_context *ctx, struct vsimt_texture *t,
			     const struct cudaResourceDesc *r)
{
	const typeof(r->res.pitch2D) *rows = &r->res.pitch2D;
	cudaMipmappedArray_t mipmap = r->res.mipmap.mipmap;

	switch (r->resType) {
	case cudaResourceTypeArray:
		return cuda_check_array(ctx, r->res.array.array) ?:
		       add_arrays(t, &r->res.array.array, 1);
	case cudaResourceTypeMipmappedArray:
		return cuda_check_handle(&ctx->mipmaps, mipmap) ?:
		       add_arrays(t, mipmap->levels, mipmap->count);
	case cudaResourceTypeLinear:
		return set_format(t, &r->res.linear.desc) ?:
		       add_memory(ctx, t, r->res.linear.devPtr,
				  r->res.linear.sizeInBytes / t->texel_bytes, 1, 0);
	case cudaResourceTypePitch2D:
		return set_format(t, &rows->desc) ?:
		       cuda_require(rows->width <= rows->pitchInBytes / t->texel_bytes) ?:
		       add_memory(ctx, t, rows->devPtr, rows->width, rows->height,
				  rows->pitchInBytes);
	default:
		return CUDA_ERROR_INVALID_VALUE;
	}
}

static int32_t in_steps(float level)
{
	level = fminf(fmaxf(level, -VSIMT_TEXTURE_MAX_LEVELS), VSIMT_TEXTURE_MAX_LEVELS);
	return lroundf(ldexpf(level, VSIMT_TEXTURE_FRACTION_BITS));
}

/* Linear memory is only fetched from, and is zero outside. */
static CUresult set_sampler(struct vsimt_texture *t, const struct cudaTextureDesc *s, bool fetched)
{
	bool is_float = t->type == VSIMT_T_F16 || t->type == VSIMT_T_F32;
	bool linear = s->filterMode && !fetched, levels = s->mipmapFilterMode && t->nr_levels > 1;

	if (s->sRGB || s->seamlessCubemap)
		return cuda_unsupported("an sRGB texture or a seamless cube map");
	if (s->readMode && t->type != VSIMT_T_F16 && t->texel_bytes == 4 * t->channels)
		return CUDA_BAD_NORM;
	if ((linear || levels) && !is_float && !s->readMode)
		return CUDA_BAD_FILTER;
	t->flags |= (s->normalizedCoords && !fetched ? VSIMT_TEXTURE_NORMALIZED : 0) |
		    (linear ? VSIMT_TEXTURE_LINEAR : 0) |
		    (levels ? VSIMT_TEXTURE_LINEAR_LEVELS : 0) |
		    (s->readMode ? VSIMT_TEXTURE_AS_FLOAT : 0);
	for (size_t i = 0; i < ARRAY_SIZE(t->edges); i++) {
		bool repeats = s->normalizedCoords && !(t->flags & VSIMT_TEXTURE_CUBE);

		if (s->addressMode[i] > cudaAddressModeBorder)
			return CUDA_ERROR_INVALID_VALUE;
		if (fetched || s->addressMode[i] == cudaAddressModeBorder)
			t->edges[i] = VSIMT_EDGE_BORDER;
		else
			t->edges[i] = repeats ? (uint32_t)s->addressMode[i] : VSIMT_EDGE_CLAMP;
	}
	if (!fetched)
		memcpy(t->border, s->borderColor, t->channels * sizeof(*t->border));
	t->bias = in_steps(s->mipmapLevelBias);
	t->least = in_steps(s->minMipmapLevelClamp);
	t->most = in_steps(s->maxMipmapLevelClamp);
	return CUDA_SUCCESS;
}

CUresult cuda_create_texture(struct cuda_context *ctx, struct cuda_texture **texture,
			     const struct cudaResourceDesc *resource,
			     const struct cudaTextureDesc *sampler)
{
	struct cuda_texture made = {};
	CUresult error = cuda_require(texture && resource) ?:
			 set_resource(ctx, &made.description, resource);

	if (error)
		return error;
	made.resource = *resource;
	if (sampler)
		made.sampler = *sampler;
	error = sampler ? set_sampler(&made.description, sampler,
				      resource->resType == cudaResourceTypeLinear) :
			  cuda_require(resource->resType == cudaResourceTypeArray);
	error = error ?: cuda_allocate_scratch(ctx, &made.block, sizeof(made));
	if (error)
		return error;
	*texture = memcpy(made.block->base, &made, sizeof(made));
	if (tsearch(*texture, &ctx->textures, cuda_compare_handles))
		return CUDA_SUCCESS;
	cuda_release(ctx, made.block);
	return CUDA_ERROR_OUT_OF_MEMORY;
}

/* Kernels that were launched may still use it. */
CUresult cuda_destroy_texture(struct cuda_context *ctx, struct cuda_texture *texture)
{
	if (!texture || !tdelete(texture, &ctx->textures, cuda_compare_handles))
		return cuda_require(!texture);
	cuda_retire(ctx, texture->block, NULL, ctx->submitted);
	return CUDA_SUCCESS;
}

void cuda_free_textures(struct cuda_context *ctx)
{
	while (ctx->textures)
		cuda_destroy_texture(ctx, *(struct cuda_texture **)ctx->textures);
	tdestroy(ctx->arrays, free);
	tdestroy(ctx->mipmaps, free);
}
