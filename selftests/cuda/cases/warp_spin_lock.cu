// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every lane fights for one lock. Needs independent thread scheduling (sm_70+); a pure
 * reconvergence stack hangs.
 */
#include "check.cuh"

enum { B = 2, T = 64 };

__global__ void contend(int *lock, volatile int *total)
{
	while (atomicCAS(lock, 0, 1) != 0) {
	}
	__threadfence();
	*total = *total + blockIdx.x * T + threadIdx.x + 1;
	__threadfence();
	atomicExch(lock, 0);
}

int main()
{
	int *d = zeroed<int>(2);

	contend<<<B, T>>>(d, d + 1);
	int *h = download(d, 2);

	SAME(h[0], 0);
	SAME(h[1], B * T * (B * T + 1) / 2);
	return verdict();
}
