// SPDX-License-Identifier: GPL-2.0-only
/*
 * The legacy default stream orders itself against blocking streams, and cudaStreamSynchronize
 * really blocks.
 */
#include "check.cuh"

__host__ __device__ unsigned int mix(unsigned int v, int n)
{
	while (n--)
		v = v * 22695477u + (v >> 5) + 1;
	return v;
}

__global__ void step(unsigned int *v, int tag, int n)
{
	*v = mix(*v + tag, n);
}

int main()
{
	cudaStream_t a, b;
	unsigned int *d = zeroed<unsigned int>(1), *pinned;

	OK(cudaMallocHost((void **)&pinned, 4));
	*pinned = 0;
	OK(cudaStreamCreate(&a));
	OK(cudaStreamCreate(&b));
	step<<<1, 1, 0, a>>>(d, 1, 40000);
	step<<<1, 1>>>(d, 2, 20000);
	step<<<1, 1, 0, b>>>(d, 3, 10000);
	OK(cudaMemcpyAsync(pinned, d, 4, cudaMemcpyDeviceToHost, b));
	OK(cudaStreamSynchronize(b));
	SAME(*pinned, mix(mix(mix(1, 40000) + 2, 20000) + 3, 10000));
	OK(cudaStreamQuery(b));
	return verdict();
}
