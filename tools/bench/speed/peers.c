// SPDX-License-Identifier: GPL-2.0-only
/*
 * A benchmark in plain C or in OpenCL: prints the CPU seconds of its fastest
 * launch. Usage: peers NAME SIZE RUNS [KERNELS.cl]
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

union word {
	float real;
	unsigned int bits;
};

typedef void native_fn(const union word *a, const union word *b, union word *c, int n);

static void vecadd(const union word *a, const union word *b, union word *c, int n)
{
	for (int i = 0; i < n; i++)
		c[i].real = a[i].real + b[i].real;
}

static void sgemm(const union word *a, const union word *b, union word *c, int n)
{
	for (int i = 0; i < n * n; i++) {
		const union word *row = a + i / n * n, *column = b + i % n;
		float sum = 0;

		for (int k = 0; k < n; k++)
			sum += row[k].real * column[k * n].real;
		c[i].real = sum;
	}
}

static void reduce(const union word *a, const union word *b, union word *c, int n)
{
	for (int block = 0; block < n / 256; block++) {
		unsigned int sum = 0;

		for (int t = 0; t < 256; t++)
			sum += a[block * 256 + t].bits;
		c[block].bits = sum;
	}
}

static void collatz(const union word *a, const union word *b, union word *c, int n)
{
	for (int i = 0; i < n; i++) {
		unsigned int steps = 0;

		for (unsigned int x = i + 1; x != 1; steps++)
			x = x & 1 ? 3 * x + 1 : x / 2;
		c[i].bits = steps;
	}
}

static void manyblocks(const union word *a, const union word *b, union word *c, int n)
{
	for (int i = 0; i < n; i++)
		c[i].bits = i + 1;
}

/* A launch has @size times @threads work-items in each of its @dimensions. */
static const struct benchmark {
	const char *name;
	native_fn *native;
	int dimensions;
	size_t group;
	size_t threads;
} benchmarks[] = {
	{ "vecadd", vecadd, 1, 256, 1 }, { "sgemm", sgemm, 2, 16, 1 },
	{ "reduce", reduce, 1, 256, 1 }, { "collatz", collatz, 1, 128, 1 },
	{ "manyblocks", manyblocks, 1, 32, 32 }, {}
};

static const struct benchmark *benchmark = benchmarks;
static union word *arrays[3];
static size_t bytes;
static int size;
static cl_command_queue queue;
static cl_kernel kernel;

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static double best_of(int runs, void (*launch)(void))
{
	double best = INFINITY;

	while (runs--) {
		double start = cpu_seconds();

		launch();
		best = fmin(best, cpu_seconds() - start);
	}
	return best;
}

static void launch_native(void)
{
	benchmark->native(arrays[0], arrays[1], arrays[2], size);
}

static void check(cl_int error, const char *step)
{
	if (error)
		errx(EXIT_FAILURE, "OpenCL error %d in %s", error, step);
}

static void launch_opencl(void)
{
	size_t global[] = { size * benchmark->threads, size };
	size_t local[] = { benchmark->group, benchmark->group };

	check(clEnqueueNDRangeKernel(queue, kernel, benchmark->dimensions, NULL, global, local, 0,
				     NULL, NULL), "the launch");
	check(clFinish(queue), "the kernel");
}

static cl_context build_kernel(const char *path)
{
	FILE *file = fopen(path, "r");
	cl_platform_id platform;
	cl_device_id device;
	cl_context context;
	cl_program program;
	char *source = NULL;
	size_t length = 0;

	if (!file || getdelim(&source, &length, 0, file) < 0)
		err(EXIT_FAILURE, "%s", path);
	check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = clCreateCommandQueue(context, device, 0, NULL);
	program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, NULL);
	check(clBuildProgram(program, 1, &device, "", NULL, NULL), "the build");
	kernel = clCreateKernel(program, benchmark->name, NULL);
	return context;
}

/* The result must be that of plain C. */
static double time_opencl(const char *path, int runs)
{
	cl_context context = build_kernel(path);
	void *result = malloc(bytes);
	cl_mem buffer;
	double best;

	for (int i = 0; i < 3; i++) {
		buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, arrays[i], NULL);
		check(clSetKernelArg(kernel, i, sizeof(buffer), &buffer), "an argument");
	}
	check(clSetKernelArg(kernel, 3, sizeof(size), &size), "an argument");
	best = best_of(runs, launch_opencl);
	check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, result, 0, NULL, NULL),
	      "reading the result");
	launch_native();
	if (memcmp(result, arrays[2], bytes))
		errx(EXIT_FAILURE, "%s gave a wrong result", benchmark->name);
	return best;
}

int main(int argc, char **argv)
{
	while (argc > 3 && benchmark->name && strcmp(benchmark->name, argv[1]))
		benchmark++;
	if (argc < 4 || !benchmark->name)
		errx(EXIT_FAILURE, "usage: peers NAME SIZE RUNS [KERNELS.cl]");
	size = atoi(argv[2]);
	bytes = sizeof(union word) * size * (benchmark->dimensions == 2 ? size : 1);
	for (int i = 0; i < 3; i++) {
		arrays[i] = calloc(1, bytes);
		if (!arrays[i])
			err(EXIT_FAILURE, "%zu bytes", bytes);
	}
	for (int i = 0; i < (int)(bytes / sizeof(union word)); i++) {
		arrays[0][i].real = i % 7 - 3;
		arrays[1][i].real = i % 5 - 2;
	}
	printf("%.6f\n", argc > 4 ? time_opencl(argv[4], atoi(argv[3])) :
				    best_of(atoi(argv[3]), launch_native));
	return 0;
}
