// SPDX-License-Identifier: GPL-2.0-only
/*
 * Initialised __constant__ and __device__ data, a partial update at an offset, and state kept
 * between launches.
 */
#include "check.cuh"

__constant__ int weight[8] = { 2, 3, 5, 7, 11, 13, 17, 19 };
__device__ int tally = 100;
__device__ int *tally_at = &tally;

__global__ void weigh(int *out)
{
	int t = threadIdx.x;

	out[t] = weight[t * 3 % 8] * t;
	atomicAdd(tally_at, 1);
}

int main()
{
	int w[8] = { 2, 3, 5, 7, 11, 13, 17, 19 }, *d = zeroed<int>(40), count;

	for (int pass = 0; pass < 2; pass++) {
		weigh<<<1, 40>>>(d);
		int *h = download(d, 40);

		for (int t = 0; t < 40; t++)
			SAME(h[t], w[t * 3 % 8] * t);
		w[5] = -4;
		w[6] = -6;
		OK(cudaMemcpyToSymbol(weight, w + 5, 2 * sizeof(int), 5 * sizeof(int)));
	}
	OK(cudaMemcpyFromSymbol(&count, tally, sizeof(count)));
	SAME(count, 180);
	return verdict();
}
