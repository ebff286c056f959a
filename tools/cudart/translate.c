// SPDX-License-Identifier: MIT
/* From the wrapper that a compiler registers to a translated module. */
#include <dlfcn.h>
#include <errno.h>

#include "fatbin.h"
#include "module.h"

#define WRAPPER_MAGIC	0x466243b1
#define WRAPPER_LINKED	2

/**
 * struct cudart_wrapper - what __cudaRegisterFatBinary() is given
 * @magic: WRAPPER_MAGIC
 * @version: WRAPPER_LINKED for the result of a device link
 * @code: a fat binary, or from clang the PTX text itself
 * @inputs: if linked, the fat binaries that went in, ended by NULL
 */
struct cudart_wrapper {
	uint32_t magic;
	uint32_t version;
	const char *code;
	const char *const *inputs;
};

static const char *file_of(const struct cudart_wrapper *wrapper)
{
	Dl_info info;

	return dladdr(wrapper, &info) && info.dli_fname[0] ? info.dli_fname : "the program";
}

/* clang 19 embeds PTX with no NUL after it, so it may run into the binary data that follows. */
static size_t text_length(const char *text)
{
	const unsigned char *at = (const unsigned char *)text;

	while (*at >= ' ' || (*at >= '\t' && *at <= '\r'))
		at++;
	return (const char *)at - text;
}

/* Add the PTX of @code, if it has any, to @sources. */
static int gather(const char *code, struct vsimt_ptx_source *sources, size_t *count)
{
	size_t size = cudart_fatbin_size(code);
	struct cudart_image image = {};
	int ret;

	if (size) {
		ret = cudart_fatbin_ptx(code, size, &image);
	} else {
		size = text_length(code);
		image = (struct cudart_image){ strndup(code, size), size };
		ret = image.data ? 0 : -ENOMEM;
	}
	if (!ret)
		sources[(*count)++] = (struct vsimt_ptx_source){ "PTX", image.data, image.size };
	return ret == -ENOENT ? 0 : ret;
}

static cudaError_t translate_units(struct cudart_module *module, const char *const *units,
				   size_t nr_units, struct vsimt_ptx_source *sources)
{
	const char *file = file_of(module->wrapper);
	struct vsimt_ptx_error why;
	size_t count = 0;
	int ret = 0;

	for (size_t i = 0; i < nr_units && !ret; i++)
		ret = gather(units[i], sources, &count);
	if (ret) {
		cudart_say("%s: cannot unpack its device code: %s", file,
			   ret == -EINVAL ? "it is damaged" : strerror(-ret));
		return cudaErrorInvalidKernelImage;
	}
	if (!count) {
		cudart_say("%s holds no PTX: rebuild it with nvcc -arch=compute_75 -cudart shared",
			   file);
		return cudaErrorNoKernelImageForDevice;
	}
	if (vsimt_ptx_translate(sources, count, &module->ptx, &why)) {
		cudart_say("%s: %s", file, why.message);
		return cudaErrorInvalidPtx;
	}
	return cudaSuccess;
}

static void charge(void *ptx, const char *kernel, uint32_t registers)
{
	vsimt_ptx_set_charged_regs(ptx, kernel, registers);
}

static void take_register_counts(struct cudart_module *module)
{
	uint32_t arch = cudart.profile.compute_major * 10 + cudart.profile.compute_minor;
	const char *code = module->wrapper->code;
	struct cudart_image cubin;

	if (cudart_fatbin_cubin(code, cudart_fatbin_size(code), arch, &cubin))
		return;
	cudart_cubin_registers(&cubin, charge, module->ptx);
	free(cubin.data);
}

cudaError_t cudart_translate(struct cudart_module *module)
{
	const struct cudart_wrapper *wrapper = module->wrapper;
	const char *const *units = &wrapper->code;
	struct vsimt_ptx_source *sources;
	cudaError_t error;
	size_t count = 1;

	if (wrapper->magic != WRAPPER_MAGIC) {
		cudart_say("%s: its device code is in an unknown format", file_of(wrapper));
		return cudaErrorInvalidKernelImage;
	}
	if (wrapper->version == WRAPPER_LINKED && wrapper->inputs && wrapper->inputs[0])
		for (units = wrapper->inputs; units[count];)
			count++;
	sources = calloc(count, sizeof(*sources));
	if (!sources)
		return cudaErrorMemoryAllocation;
	error = translate_units(module, units, count, sources);
	while (count--)
		free((char *)sources[count].text);
	free(sources);
	if (!error)
		take_register_counts(module);
	return error;
}
