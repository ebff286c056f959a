// SPDX-License-Identifier: GPL-2.0-only
/* The launches of a scenario that run real kernels. */
#include "cli/common/output.h"
#include "cuda/core/printf.h"
#include "player.h"

void player_check(int result, struct node place)
{
	if (result < 0)
		node_fail(place, "%s", vsimt_why());
	input_check(place.input);
}

static struct vsimt_ptx_module *open_module(struct node file)
{
	char *path = cli_beside(file.input->name, node_text(file, ""));
	struct vsimt_ptx_module *module;
	struct vsimt_ptx_error error;

	output_spare(path);
	if (vsimt_ptx_open(path, &module, &error))
		node_fail(file, "%s", error.message);
	input_check(file.input);
	free(path);
	return module;
}

static const struct player_program *load_program(struct player *player,
						 const struct scenario_op *op)
{
	size_t process = player->scenario->streams[op->stream].process;
	struct node file = node_get(op->place, "ptx");
	struct vsimt_ptx_module *module = NULL;
	struct player_program *program;
	struct vsimt_ptx_loaded loaded;

	for (size_t i = 0; i < player->program_count; i++) {
		program = &player->programs[i];
		if (strcmp(program->path, op->ptx))
			continue;
		if (program->process == process)
			return program;
		module = program->module;
	}
	program = cli_append(player->programs, player->program_count);
	program->path = op->ptx;
	program->process = process;
	program->module = module ?: open_module(file);
	player_check(vsimt_ptx_load(player->contexts[process], program->module, &loaded), file);
	program->handle = loaded.program;
	return program;
}

static void fail_unknown_kernel(const struct vsimt_ptx_module *module, const struct scenario_op *op)
{
	char names[512] = "";

	for (size_t i = 0; vsimt_ptx_kernel_at(module, i); i++)
		snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s%s",
			 i ? ", " : "", vsimt_ptx_kernel_at(module, i)->name);
	node_fail(node_get(op->place, "kernel"), "%s has no kernel \"%s\"; it has: %s", op->ptx,
		  op->kernel, names);
}

static const struct vsimt_ptx_kernel *find_kernel(const struct vsimt_ptx_module *module,
						  const struct scenario_op *op)
{
	const struct vsimt_ptx_kernel *kernel = vsimt_ptx_find_kernel(module, op->kernel);

	if (!kernel)
		fail_unknown_kernel(module, op);
	else if (kernel->refusal)
		node_fail(op->place, "%s", kernel->refusal);
	else if (kernel->nr_params != op->arg_count)
		node_fail(node_get(op->place, "args"), "%s takes %u arguments, not %zu", op->kernel,
			  kernel->nr_params, op->arg_count);
	input_check(op->place.input);
	return kernel;
}

static void *pack_arguments(const struct player *player, const struct scenario_op *op,
			    const struct vsimt_ptx_kernel *kernel)
{
	char *block = cli_calloc(kernel->param_size, 1);

	for (size_t i = 0; i < op->arg_count; i++) {
		const struct scenario_value *arg = &op->args[i];
		uint64_t bits = arg->is_buffer ? vsimt_address(player->buffers[arg->buffer]) :
						 arg->bits;

		if (arg->size != kernel->params[i].size)
			node_fail(arg->place, "has %zu bytes, but the kernel's parameter has %u",
				  arg->size, kernel->params[i].size);
		input_check(arg->place.input);
		memcpy(block + kernel->params[i].offset, &bits, arg->size);
	}
	return block;
}

/* The kernel's own size serves if the scenario gives none. */
static void apply_cluster(uint32_t size[3], const struct vsimt_ptx_kernel *kernel,
			  const struct scenario_op *op)
{
	const uint32_t *required = kernel->required_cluster;

	if (!size[0])
		memcpy(size, required, sizeof(kernel->required_cluster));
	if (required[0] && memcmp(size, required, sizeof(kernel->required_cluster)))
		node_fail(op->place, "%s requires clusters of %ux%ux%u", op->kernel, required[0],
			  required[1], required[2]);
	else if (!size[0] && kernel->explicit_cluster)
		node_fail(op->place, "%s requires a \"cluster\"", op->kernel);
	else if ((uint64_t)size[0] * size[1] * size[2] > (kernel->max_cluster_blocks ?: UINT64_MAX))
		node_fail(op->place, "%s takes at most %u blocks in a cluster", op->kernel,
			  kernel->max_cluster_blocks);
	input_check(op->place.input);
}

void player_prepare_code(struct player *player, size_t index)
{
	const struct scenario_op *source = &player->scenario->ops[index];
	const struct player_program *program = load_program(player, source);
	const struct vsimt_ptx_kernel *kernel = find_kernel(program->module, source);
	struct player_op *op = &player->ops[index];

	op->data = pack_arguments(player, source, kernel);
	op->op.launch.program = program->handle;
	op->op.launch.kernel = kernel->index;
	op->op.launch.data = vsimt_address(op->data);
	op->op.launch.data_size = kernel->param_size;
	apply_cluster(op->op.launch.cluster, kernel, source);
}

void player_warn(const struct player *player, size_t process, char *text)
{
	char *line = cli_format("process %s: %s", player->scenario->processes[process].name, text);
	char *printable = cli_printable(line, SIZE_MAX);

	warnx("%s", printable);
	free(printable);
	free(line);
	free(text);
}

void player_print_log(const struct player *player, size_t process, uint32_t size)
{
	char *log = cli_calloc(size, 1);
	uint32_t dropped;

	size = session_check(vsimt_read_log(player->contexts[process], log, size, &dropped));
	cuda_print_log(stderr, stderr, log, size);
	if (dropped)
		player_warn(player, process,
			    cli_format("its printf buffer overflowed, and lost %u messages",
				       dropped));
	free(log);
}

char *player_locate_fault(const struct player *player, size_t process)
{
	struct vsimt_ptx_location location;
	struct vsimt_fault fault;

	session_check(vsimt_get_fault(vsimt_fd(player->contexts[process]), &fault));
	for (size_t i = 0; i < player->program_count && fault.flags & VSIMT_FAULT_IN_THREAD; i++) {
		const struct player_program *program = &player->programs[i];

		if (program->process == process && program->handle == fault.program &&
		    !vsimt_ptx_locate(program->module, fault.pc, &location))
			return cli_format(", at %s:%u", program->path, location.ptx_line);
	}
	return cli_format("%s", "");
}
