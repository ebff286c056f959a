// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lanes leave a data-dependent loop at different times, then all meet at a barrier, several times
 * over.
 */
#include "check.cuh"

enum { T = 96, ROUNDS = 5 };

__host__ __device__ unsigned int churn(unsigned int v)
{
	for (unsigned int n = v % 7; n; n--) {
		v = (v & 1) ? v * 3 + 1 : v / 2 + 5;
		if (v % 11 == 0)
			break;
	}
	return v;
}

__global__ void ring(unsigned int *out)
{
	__shared__ unsigned int slot[T];
	unsigned int t = threadIdx.x, v = t;

	for (int r = 0; r < ROUNDS; r++) {
		slot[t] = churn(v);
		__syncthreads();
		v = slot[(t + 37) % T] + r;
		__syncthreads();
	}
	out[t] = v;
}

int main()
{
	unsigned int *d = zeroed<unsigned int>(T), v[T], s[T];

	ring<<<1, T>>>(d);
	unsigned int *h = download(d, T);

	for (int t = 0; t < T; t++)
		v[t] = t;
	for (int r = 0; r < ROUNDS; r++) {
		for (int t = 0; t < T; t++)
			s[t] = churn(v[t]);
		for (int t = 0; t < T; t++)
			v[t] = s[(t + 37) % T] + r;
	}
	for (int t = 0; t < T; t++)
		SAME(h[t], v[t]);
	return verdict();
}
