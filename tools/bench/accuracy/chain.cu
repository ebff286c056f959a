// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hiding latency: each thread of one block runs a chain of dependent
 * multiply-adds. Usage: chain WARPS...
 */
#include "../program.h"

/* Enough that the code around the chain, which differs by compiler, does not count. */
#define LINKS 4096

__global__ void chain(float x, float *results, int *cycles)
{
	long long start = clock64();

	__syncthreads();
#pragma unroll
	for (int i = 0; i < LINKS; i++)
		x = x * x + 0.25f;
	results[threadIdx.x] = x;
	__syncthreads();
	if (threadIdx.x == 0)
		*cycles = clock64() - start;
}

int main(int argc, char **argv)
{
	float *results = (float *)device_array(1024 * sizeof(float), NULL);
	int *cycles = (int *)device_array(sizeof(int), NULL);

	puts("warps  cycles a link  cycles an instruction");
	for (int i = 1; i < argc; i++) {
		int warps = argument(argc, argv, i, 1, 0);
		double link;

		chain<<<1, warps * 32>>>(0.125f, results, cycles);
		link = (double)*(int *)fetch(cycles, sizeof(int)) / LINKS;
		printf("%5d  %13.1f  %21.1f\n", warps, link, link / warps);
	}
	return 0;
}
