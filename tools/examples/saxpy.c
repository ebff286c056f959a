// SPDX-License-Identifier: MIT
/* Run the kernel of saxpy.ptx with libvsimt and the translator. */
#include <err.h>
#include <stdio.h>

#include <libvsimt.h>
#include <vsimt_ptx.h>

#define COUNT	10000
#define THREADS	256

static void check(int ret)
{
	if (ret < 0)
		errx(1, "%s", vsimt_why());
}

static void run(struct vsimt_context *context, uint32_t program, uint32_t kernel)
{
	struct {
		uint64_t x, y;
		float a;
		uint32_t n;
	} params = { .a = 2, .n = COUNT };
	struct vsimt_op op;
	float *x, *y;

	check(vsimt_alloc(context, COUNT * sizeof(*x), 0, (void **)&x));
	check(vsimt_alloc(context, COUNT * sizeof(*y), 0, (void **)&y));
	for (int i = 0; i < COUNT; i++) {
		x[i] = i;
		y[i] = 1;
	}

	params.x = vsimt_address(x);
	params.y = vsimt_address(y);
	vsimt_prep_launch(&op, VSIMT_NULL_STREAM, program, kernel, (COUNT + THREADS - 1) / THREADS,
			  THREADS, &params, sizeof(params));
	check(vsimt_submit(context, &op, 1, NULL));
	check(vsimt_wait_all(context));

	for (int i = 0; i < COUNT; i++)
		if (y[i] != 2 * i + 1)
			errx(1, "y[%d] is %g", i, y[i]);
}

int main(int argc, char **argv)
{
	const struct vsimt_ptx_kernel *kernel;
	struct vsimt_ptx_module *module;
	struct vsimt_context *context;
	struct vsimt_ptx_loaded loaded;
	struct vsimt_ptx_error error;
	struct vsimt_stats stats;

	if (argc != 2)
		errx(2, "usage: saxpy PATH/saxpy.ptx");
	if (vsimt_ptx_open(argv[1], &module, &error))
		errx(1, "%s", error.message);
	kernel = vsimt_ptx_find_kernel(module, "saxpy");
	if (!kernel || kernel->refusal)
		errx(1, "%s", kernel ? kernel->refusal : "the file has no kernel named saxpy");

	check(vsimt_open(&context));
	check(vsimt_ptx_load(context, module, &loaded));
	run(context, loaded.program, kernel->index);
	check(vsimt_get_stats(vsimt_fd(context), &stats));
	printf("%d results are right, from %llu blocks\n", COUNT, stats.ctas);

	vsimt_close(context);
	vsimt_ptx_free(module);
	return 0;
}
