// SPDX-License-Identifier: MIT
/* The process's modules, and their symbols by the addresses that name them. */
#include "binary.h"
#include "current.h"
#include "graph.h"

static LIST_HEAD(, cuda_binary) binaries;
static void *handles, *symbols;

static int compare(const void *left, const void *right)
{
	const struct cuda_symbol *a = left, *b = right;

	return cuda_compare_handles(a->host, b->host);
}

static struct cuda_symbol *find(const void *host)
{
	struct cuda_symbol key = { .host = host }, **node = tfind(&key, &symbols, compare);

	return node ? *node : NULL;
}

struct cuda_symbol *cuda_find_symbol(struct cuda_context *ctx, const void *host)
{
	struct cuda_symbol *symbol = find(host);

	return symbol && (cuda_binary_of(symbol->module)->owner ?: ctx) == ctx ? symbol : NULL;
}

struct cuda_symbol *cuda_find_named(struct cuda_binary *binary, const char *name, bool is_kernel)
{
	struct cuda_symbol *symbol;

	SLIST_FOREACH(symbol, &binary->module.symbols, link)
		if (symbol->is_kernel == is_kernel && !strcmp(symbol->name, name))
			break;
	return symbol;
}

/* Several modules may hold one template's instance. The first serves. */
CUresult cuda_add_symbol(struct cuda_symbol wanted)
{
	struct cuda_symbol *symbol = malloc(sizeof(*symbol));

	if (!symbol)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*symbol = wanted;
	symbol->host = symbol->host ?: symbol;
	symbol->index = symbol->module->nr_symbols++;
	SLIST_INSERT_HEAD(&symbol->module->symbols, symbol, link);
	return tsearch(symbol, &symbols, compare) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

struct cuda_binary *cuda_new_binary(const struct cuda_wrapper *wrapper)
{
	struct cuda_binary *binary = cuda_new_handle(&handles, sizeof(*binary));

	if (binary) {
		binary->module.wrapper = wrapper;
		LIST_INSERT_HEAD(&binaries, binary, link);
	}
	return binary;
}

CUresult cuda_check_binary(struct cuda_binary *binary)
{
	return cuda_check_handle(&handles, binary);
}

void cuda_free_binary(struct cuda_binary *binary)
{
	struct cuda_module *module = &binary->module;
	struct cuda_symbol *symbol;

	cuda_for_each_context(each) {
		cuda_orphan_nodes(&each->own, module);
		cuda_unload(&each->own, module);
	}
	LIST_REMOVE(binary, link);
	while ((symbol = SLIST_FIRST(&module->symbols))) {
		SLIST_REMOVE_HEAD(&module->symbols, link);
		if (find(symbol->host) == symbol)
			tdelete(symbol, &symbols, compare);
		free(symbol->title);
		free(symbol);
	}
	vsimt_ptx_free(module->ptx[CUDA_NEWEST]);
	vsimt_ptx_free(module->ptx[CUDA_OLDER]);
	cuda_free_handle(&handles, binary);
}

void cuda_free_owned(struct cuda_context *ctx)
{
	for (struct cuda_binary *binary = LIST_FIRST(&binaries), *next; binary; binary = next) {
		next = LIST_NEXT(binary, link);
		if (binary->owner == ctx)
			cuda_free_binary(binary);
	}
}

CUresult cuda_keep_loaded(struct cuda_context *ctx, struct cuda_binary *binary)
{
	struct cuda_loaded *loaded;

	return cuda_load(ctx, &binary->module, &loaded) ?: cuda_give(&binary->keep_loaded, true);
}

CUresult cuda_load_kept(struct cuda_context *ctx)
{
	CUresult error = CUDA_SUCCESS;
	struct cuda_binary *binary;

	LIST_FOREACH(binary, &binaries, link)
		if (binary->keep_loaded && !error)
			error = cuda_keep_loaded(ctx, binary);
	return error;
}
