// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whole warps and part of a warp return early; the barrier must wait only for threads still alive.
 */
#include "check.cuh"

enum { T = 128 };

__global__ void mirror(int *out, int live)
{
	__shared__ int slot[T];
	int t = threadIdx.x;

	if (t >= live)
		return;
	slot[t] = t * t + 1;
	__syncthreads();
	out[t] = slot[live - 1 - t];
}

int main()
{
	const int counts[] = { 128, 64, 45, 1 };

	for (int live : counts) {
		int *d = zeroed<int>(T);

		mirror<<<1, T>>>(d, live);
		int *h = download(d, T);

		for (int t = 0; t < T; t++)
			SAME(h[t], t < live ? (live - 1 - t) * (live - 1 - t) + 1 : 0);
	}
	return verdict();
}
