// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bandwidth against occupancy, with one double for each thread. Usage:
 * stream KERNEL,... THREADS...; prints the threads in each SM, then GB/s for
 * each kernel.
 */
#include <string.h>

#include "../program.h"

/* Elements of an array: more than any L2 holds. */
#define LENGTH	(7 << 20)
/* Times that a launch fills the device, unless the arrays are too short for that. */
#define WAVES	100

#define STREAM_KERNEL(name, statement) \
	__global__ void name(double *a, const double *b, const double *c, const double *d, int n) \
	{ \
		int i = blockIdx.x * blockDim.x + threadIdx.x; \
		if (i < n) \
			statement; \
	}

STREAM_KERNEL(fill, a[i] = 0.25)
STREAM_KERNEL(scan, if (b[i] == 7.0) a[i] = 0)
STREAM_KERNEL(scale, a[i] = 1.5 * b[i])
STREAM_KERNEL(triad, a[i] = 1.5 * b[i] + c[i])
STREAM_KERNEL(triad4, a[i] = d[i] * b[i] + c[i])
STREAM_KERNEL(three, a[i] = b[i] - 2 * b[i + 1] + b[i + 2])
STREAM_KERNEL(five, a[i] = b[i] + b[i + 1] - 4 * b[i + 2] + b[i + 3] + b[i + 4])

static const struct kernel {
	const char *name;
	void (*function)(double *a, const double *b, const double *c, const double *d, int n);
	int arrays;
} kernels[] = {
	{ "init", fill, 1 }, { "read", scan, 1 }, { "scale", scale, 2 }, { "triad", triad, 3 },
	{ "triad4", triad4, 4 }, { "3pt", three, 2 }, { "5pt", five, 2 }, {}
};

static double *arrays[4];

/* Each launch takes the next part of the arrays, which has long left the caches. */
static void launch(const struct kernel *kernel, int n, int block, int shared)
{
	static int at;

	if (at + n > LENGTH)
		at = 0;
	kernel->function<<<n / block, block, shared>>>(arrays[0] + at, arrays[1] + at,
						       arrays[2] + at, arrays[3] + at, n);
	at += (n + 15) / 16 * 16;
}

/* Shared memory that is never used keeps further blocks off an SM. */
static double bandwidth(const struct kernel *kernel, int threads)
{
	int blocks = threads >= 128 && threads % 64 == 0 ? 2 : 1, block = threads / blocks;
	int shared = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / (blocks + 1) + 1024;
	int n = WAVES * threads * attribute(cudaDevAttrMultiProcessorCount);
	cudaEvent_t start, end;
	float ms;

	n = n < LENGTH / 2 ? n : LENGTH / block * block;
	for (int i = 0; i < kernel->arrays || i < 2; i++)
		if (!arrays[i])
			arrays[i] = (double *)device_array((LENGTH + 4) * sizeof(double), NULL);
	check(cudaFuncSetAttribute((void *)kernel->function,
				   cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
	check(cudaEventCreate(&start));
	check(cudaEventCreate(&end));
	launch(kernel, n, block, shared);
	check(cudaEventRecord(start, 0));
	launch(kernel, n, block, shared);
	check(cudaEventRecord(end, 0));
	finish_kernels();
	check(cudaEventElapsedTime(&ms, start, end));
	return (double)n * kernel->arrays * sizeof(double) / ms / 1e6;
}

static const struct kernel *find_kernel(const char *name)
{
	for (const struct kernel *kernel = kernels; kernel->name; kernel++)
		if (!strcmp(kernel->name, name))
			return kernel;
	fprintf(stderr, "stream: no kernel is called '%s'\n", name);
	exit(2);
}

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		int threads = argument(argc, argv, i, 16, 0);
		char *names = strdup(argv[1]);

		printf("%d", threads);
		for (char *name = strtok(names, ","); name; name = strtok(NULL, ","))
			printf(" %.0f", bandwidth(find_kernel(name), threads));
		putchar('\n');
		free(names);
	}
	return 0;
}
