// SPDX-License-Identifier: GPL-2.0-only
/*
 * Dynamic shared memory lies after the static part, is aligned, private to a block, and its extern
 * names alias.
 */
#include "check.cuh"

enum { T = 64, B = 6 };

extern __shared__ double pool[];
extern __shared__ double pool_again[];

__global__ void fill(int *out, int n)
{
	__shared__ volatile char guard[3];
	int t = threadIdx.x;

	if (t < 3)
		guard[t] = t + 1;
	for (int i = t; i < n; i += T)
		pool[i] = i + 5000 * blockIdx.x;
	__syncthreads();
	out[blockIdx.x * T + t] = (int)pool_again[n - 1 - t] + guard[t % 3];
}

int main()
{
	const int sizes[] = { T, 4000 };

	for (int n : sizes) {
		int *d = zeroed<int>(B * T);

		fill<<<B, T, n * sizeof(double)>>>(d, n);
		int *h = download(d, B * T);

		for (int i = 0; i < B * T; i++)
			SAME(h[i], n - 1 - i % T + 5000 * (i / T) + i % T % 3 + 1);
	}
	return verdict();
}
