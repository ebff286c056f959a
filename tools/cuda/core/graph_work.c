// SPDX-License-Identifier: MIT
/* What a node does: checking it, and keeping a copy. */
#include "graph.h"

/* The keys in a kernel's "extra" list, which a NULL ends. */
#define EXTRA_BUFFER	((void *)1)
#define EXTRA_SIZE	((void *)2)

CUresult cuda_launch_of(struct cuda_context *ctx, const struct cuda_work *work, struct vsimt_op *op)
{
	const struct cudaKernelNodeParamsV2 *p = &work->params.kernel;
	cudaLaunchConfig_t config = { p->gridDim, p->blockDim, p->sharedMemBytes, NULL,
				      work->attrs, work->nr_attrs };
	uint32_t nr_params;

	if (!work->function)
		return CUDA_ERROR_INVALID_HANDLE;
	nr_params = work->function->symbol->kernel->nr_params;
	return cuda_require(cuda_shape_exists(ctx, &config)) ?:
	       cuda_prepare_launch(ctx, &config, work->function,
				   p->kernelParams ? p->kernelParams + nr_params : NULL, op);
}

struct cudaGraphNodeParams cuda_linear_copy(void *dst, const void *src, size_t size,
					    enum cudaMemcpyKind kind)
{
	return (struct cudaGraphNodeParams){
		.type = cudaGraphNodeTypeMemcpy,
		.memcpy.copyParams = {
			.srcPtr = { (void *)src, size, size, 1 },
			.dstPtr = { dst, size, size, 1 },
			.extent = { size, 1, 1 },
			.kind = kind,
		},
	};
}

CUresult cuda_transfer_of(struct cuda_context *ctx, const struct cudaGraphNodeParams *params,
			  struct cuda_transfer *t)
{
	const struct cudaMemcpy3DParms *p = &params->memcpy.copyParams;

	if (params->type == cudaGraphNodeTypeMemset)
		return cuda_describe_fill(&params->memset, t) ?:
		       cuda_require(!cuda_is_empty(t->extent)) ?: cuda_classify_fill(ctx, t);
	*t = (struct cuda_transfer){};
	cuda_set_direction(t, p->kind);
	return cuda_require(p->kind <= cudaMemcpyDefault && !cuda_is_empty(p->extent)) ?:
	       cuda_enter_volumes(ctx, t, p) ?: cuda_classify_copy(ctx, t);
}

static CUresult check_allocation(const struct cudaMemAllocNodeParamsV2 *p)
{
	const struct cudaMemPoolProps *props = &p->poolProps;

	return cuda_require(p->bytesize && props->allocType == cudaMemAllocationTypePinned &&
			    !props->handleTypes && !props->location.id &&
			    props->location.type == cudaMemLocationTypeDevice);
}

static CUresult check_conditional(struct cuda_context *ctx,
				  const struct cudaConditionalNodeParams *p)
{
	static const unsigned int most_bodies[] = {
		[cudaGraphCondTypeIf] = 2,
		[cudaGraphCondTypeWhile] = 1,
		[cudaGraphCondTypeSwitch] = VSIMT_MAX_GRAPH_NODES,
	};

	return cuda_require(p->type < ARRAY_SIZE(most_bodies) && p->size &&
			    p->size <= most_bodies[p->type] &&
			    cuda_find_resource(ctx, CUDA_CONDITION, p->handle));
}

CUresult cuda_check_work(struct cuda_context *ctx, const struct cuda_work *work)
{
	const struct cudaGraphNodeParams *p = &work->params;
	struct cuda_transfer transfer;
	struct vsimt_op op;

	switch (p->type) {
	case cudaGraphNodeTypeKernel:
		return cuda_launch_of(ctx, work, &op);
	case cudaGraphNodeTypeMemcpy:
	case cudaGraphNodeTypeMemset:
		return cuda_transfer_of(ctx, p, &transfer);
	case cudaGraphNodeTypeHost:
		return cuda_require(p->host.fn);
	case cudaGraphNodeTypeGraph:
		return cuda_require(p->graph.ownership <= cudaGraphChildGraphOwnershipMove) ?:
		       cuda_check_graph(ctx, p->graph.graph);
	case cudaGraphNodeTypeEmpty:
		return CUDA_SUCCESS;
	case cudaGraphNodeTypeWaitEvent:
	case cudaGraphNodeTypeEventRecord:
		return cuda_require(!cuda_check_event(ctx, p->eventWait.event));
	case cudaGraphNodeTypeExtSemaphoreSignal:
	case cudaGraphNodeTypeExtSemaphoreWait:
		return cuda_unsupported("a node for an external semaphore");
	case cudaGraphNodeTypeMemAlloc:
		return check_allocation(&p->alloc);
	case cudaGraphNodeTypeMemFree:
		return cuda_require(cuda_find_resource(ctx, CUDA_ALLOCATION,
						       vsimt_address(p->free.dptr)));
	case cudaGraphNodeTypeConditional:
		return check_conditional(ctx, &p->conditional);
	default:
		return CUDA_ERROR_INVALID_VALUE;
	}
}

static CUresult unpack_extra(char *packed, size_t room, void **extra)
{
	const size_t *size = NULL;
	const void *buffer = NULL;

	for (; *extra; extra += 2) {
		if (*extra == EXTRA_BUFFER)
			buffer = extra[1];
		else if (*extra == EXTRA_SIZE)
			size = extra[1];
		else
			return CUDA_ERROR_INVALID_VALUE;
	}
	if (!room)
		return CUDA_SUCCESS;
	if (!buffer || !size || *size < room)
		return CUDA_ERROR_INVALID_VALUE;
	memcpy(packed, buffer, room);
	return CUDA_SUCCESS;
}

CUresult cuda_copy_arguments(void ***result, const struct vsimt_ptx_kernel *kernel, void **given,
			     void **extra)
{
	void **args = malloc(kernel->nr_params * sizeof(*args) + kernel->param_size + 1);
	char *packed;

	*result = args;
	if (!args)
		return CUDA_ERROR_OUT_OF_MEMORY;
	packed = (char *)(args + kernel->nr_params);
	for (uint32_t i = 0; i < kernel->nr_params; i++)
		args[i] = packed + kernel->params[i].offset;
	if (!extra)
		return cuda_pack_arguments(packed, kernel, given);
	return cuda_require(!given) ?: unpack_extra(packed, kernel->param_size, extra);
}

static CUresult copy_kernel(struct cuda_work *copy, const struct cuda_work *work)
{
	const struct cudaKernelNodeParamsV2 *p = &work->params.kernel;
	CUresult error = cuda_copy_arguments(&copy->params.kernel.kernelParams,
					     work->function->symbol->kernel, p->kernelParams,
					     p->extra);

	copy->params.kernel.extra = NULL;
	copy->attrs = calloc(work->nr_attrs + 1, sizeof(*copy->attrs));
	if (!copy->attrs)
		return CUDA_ERROR_OUT_OF_MEMORY;
	for (unsigned int i = 0; i < work->nr_attrs; i++)
		copy->attrs[i] = work->attrs[i];
	return error;
}

void cuda_free_work(struct cuda_work *work)
{
	if (work->params.type != cudaGraphNodeTypeKernel)
		return;
	free(work->params.kernel.kernelParams);
	free(work->attrs);
}

CUresult cuda_copy_work(struct cuda_work *copy, const struct cuda_work *work)
{
	CUresult error;

	*copy = *work;
	if (work->params.type != cudaGraphNodeTypeKernel)
		return CUDA_SUCCESS;
	if (!work->function)
		return CUDA_ERROR_INVALID_HANDLE;
	error = copy_kernel(copy, work);
	if (error)
		cuda_free_work(copy);
	return error;
}

CUresult cuda_revise_work(struct cuda_context *ctx, struct cuda_work *copy,
			  const struct cuda_work *old, struct cuda_work work)
{
	enum cudaGraphNodeType type = work.params.type;

	if (type != old->params.type)
		return CUDA_ERROR_INVALID_VALUE;
	if (type >= cudaGraphNodeTypeMemAlloc)
		return CUDA_ERROR_NOT_SUPPORTED;
	work.attrs = old->attrs;
	work.nr_attrs = old->nr_attrs;
	return cuda_check_work(ctx, &work) ?: cuda_copy_work(copy, &work);
}

/* The last one counts, as in a launch. */
static cudaLaunchAttribute *find_attribute(const struct cuda_work *work, cudaLaunchAttributeID id)
{
	for (unsigned int i = work->nr_attrs; i--;)
		if (work->attrs[i].id == id)
			return &work->attrs[i];
	return NULL;
}

CUresult cuda_get_work_attribute(const struct cuda_work *work, cudaLaunchAttributeID id,
				 cudaLaunchAttributeValue *value)
{
	const cudaLaunchAttribute *attribute = find_attribute(work, id);

	return cuda_give(value, attribute ? attribute->val : (cudaLaunchAttributeValue){});
}

static CUresult replace_attributes(struct cuda_context *ctx, struct cuda_work *work,
				   cudaLaunchAttribute *attrs, unsigned int count)
{
	struct cuda_work model = *work, copy;
	CUresult error;

	model.attrs = attrs;
	model.nr_attrs = count;
	error = cuda_revise_work(ctx, &copy, &model, model);
	if (error)
		return error;
	cuda_free_work(work);
	return cuda_give(work, copy);
}

CUresult cuda_set_work_attribute(struct cuda_context *ctx, struct cuda_work *work,
				 cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value)
{
	cudaLaunchAttribute attrs[work->nr_attrs + 1];
	unsigned int count = 0;

	if (!value)
		return CUDA_ERROR_INVALID_VALUE;
	for (unsigned int i = 0; i < work->nr_attrs; i++)
		if (work->attrs[i].id != id)
			attrs[count++] = work->attrs[i];
	attrs[count++] = (cudaLaunchAttribute){ id, *value };
	return replace_attributes(ctx, work, attrs, count);
}

CUresult cuda_copy_work_attributes(struct cuda_context *ctx, struct cuda_work *work,
				   const struct cuda_work *from)
{
	return replace_attributes(ctx, work, from->attrs, from->nr_attrs);
}
