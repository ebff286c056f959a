// SPDX-License-Identifier: GPL-2.0-only
/* With -rdc, a kernel uses a function and a variable of another file. */
#include "../cases/check.cuh"

extern __device__ int factor;
__device__ int scale(int value);

__global__ void apply(int *out)
{
	out[threadIdx.x] = scale(threadIdx.x) + factor;
}

int main()
{
	int *d = zeroed<int>(4), seven = 7;

	OK(cudaMemcpyToSymbol(factor, &seven, sizeof(seven)));
	apply<<<1, 4>>>(d);
	SAME(download(d, 4)[3], 28);
	return verdict();
}
