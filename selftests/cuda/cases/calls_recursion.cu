// SPDX-License-Identifier: GPL-2.0-only
/*
 * Real calls: recursion to a different depth per lane, a struct returned by value, a divergent
 * function pointer.
 */
#include "check.cuh"

enum { T = 40 };

struct Pair {
	int nodes;
	long long sum;
};

__host__ __device__ __noinline__ Pair walk(int n)
{
	if (n < 2)
		return Pair{ 1, n + 1 };
	Pair a = walk(n - 1), b = walk(n / 3);

	return Pair{ a.nodes + b.nodes + 1, a.sum * 2 - b.sum + n };
}

__device__ __noinline__ int triple(int v)
{
	return v * 3;
}

__device__ __noinline__ int negate(int v)
{
	return -v;
}

__device__ int (*table[2])(int) = { triple, negate };

__global__ void run(long long *out)
{
	int t = threadIdx.x;
	Pair p = walk(t % 7);

	out[t] = p.sum * 1000 + table[t % 2](p.nodes);
}

int main()
{
	long long *d = zeroed<long long>(T);

	run<<<1, T>>>(d);
	long long *h = download(d, T);

	for (int t = 0; t < T; t++) {
		Pair p = walk(t % 7);

		SAME(h[t], p.sum * 1000 + (t % 2 ? -p.nodes : p.nodes * 3));
	}
	return verdict();
}
