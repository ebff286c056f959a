// SPDX-License-Identifier: GPL-2.0-only
/* A __managed__ variable is one place for host and device, and starts again after a reset. */
#include "../cases/check.cuh"

__managed__ int counter = 5;

__global__ void count()
{
	atomicAdd(&counter, 1);
}

int main()
{
	int copy;

	counter *= 2;
	count<<<2, 16>>>();
	OK(cudaDeviceSynchronize());
	SAME(counter, 42);
	OK(cudaMemcpyFromSymbol(&copy, counter, sizeof(copy)));
	SAME(copy, 42);
	OK(cudaDeviceReset());
	OK(cudaFree(NULL));
	SAME(counter, 5);
	return verdict();
}
