/* SPDX-License-Identifier: GPL-2.0-only */
/* What the CUDA programs here share. */
#ifndef VSIMT_BENCH_PROGRAM_H
#define VSIMT_BENCH_PROGRAM_H

#include <stdio.h>
#include <stdlib.h>

/* Stop if a runtime call or a kernel has failed. */
static inline void check(cudaError_t error)
{
	if (error == cudaSuccess)
		return;
	fprintf(stderr, "%s\n", cudaGetErrorString(error));
	exit(1);
}

static inline void finish_kernels(void)
{
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());
}

/* Argument number @index, a positive multiple of @unit, or @otherwise if there is none. */
static inline int argument(int argc, char **argv, int index, int unit, int otherwise)
{
	char *end;
	long value;

	if (index >= argc)
		return otherwise;
	value = strtol(argv[index], &end, 10);
	if (*end || value < 1 || value > 1 << 28 || value % unit) {
		fprintf(stderr, "%s: '%s' is not a multiple of %d between 1 and 2^28\n", argv[0],
			argv[index], unit);
		exit(2);
	}
	return value;
}

static inline void *host_array(size_t bytes)
{
	void *array = calloc(1, bytes);

	check(array ? cudaSuccess : cudaErrorMemoryAllocation);
	return array;
}

/* Device memory, with a copy of @from unless that is NULL. */
static inline void *device_array(size_t bytes, const void *from)
{
	void *array;

	check(cudaMalloc(&array, bytes));
	if (from)
		check(cudaMemcpy(array, from, bytes, cudaMemcpyHostToDevice));
	return array;
}

/* Wait for the kernels, and return a copy of device memory. */
static inline void *fetch(const void *from, size_t bytes)
{
	void *array = host_array(bytes);

	finish_kernels();
	check(cudaMemcpy(array, from, bytes, cudaMemcpyDeviceToHost));
	return array;
}

static inline int attribute(enum cudaDeviceAttr which)
{
	int value;

	check(cudaDeviceGetAttribute(&value, which, 0));
	return value;
}

static inline int verdict(const char *name, int wrong)
{
	printf("%s: %s\n", name, wrong ? "FAIL" : "PASS");
	return wrong != 0;
}

#endif
