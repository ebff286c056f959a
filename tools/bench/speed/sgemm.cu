// SPDX-License-Identifier: GPL-2.0-only
/* C = A * B with shared-memory tiles. Usage: sgemm [ROWS] */
#include "../program.h"

#define TILE 16

__global__ void sgemm(const float *a, const float *b, float *c, int n)
{
	__shared__ float ta[TILE][TILE], tb[TILE][TILE];
	int tx = threadIdx.x, ty = threadIdx.y;
	int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
	float sum = 0;

	for (int t = 0; t < n; t += TILE) {
		ta[ty][tx] = a[row * n + t + tx];
		tb[ty][tx] = b[(t + ty) * n + col];
		__syncthreads();
		for (int k = 0; k < TILE; k++)
			sum += ta[ty][k] * tb[k][tx];
		__syncthreads();
	}
	c[row * n + col] = sum;
}

int main(int argc, char **argv)
{
	int n = argument(argc, argv, 1, TILE, 128), wrong = 0;
	size_t bytes = sizeof(float) * n * n;
	float *a = (float *)host_array(bytes), *b = (float *)host_array(bytes);
	float *c = (float *)device_array(bytes, NULL);
	dim3 grid(n / TILE, n / TILE), block(TILE, TILE);

	/* Small integers, so that the sums are exact. */
	for (int i = 0; i < n * n; i++) {
		a[i] = i % 7 - 3;
		b[i] = i % 5 - 2;
	}
	sgemm<<<grid, block>>>((float *)device_array(bytes, a), (float *)device_array(bytes, b), c,
			       n);
	c = (float *)fetch(c, bytes);
	for (int i = 0; i < n * n; i++) {
		float want = 0;

		for (int k = 0; k < n; k++)
			want += a[i / n * n + k] * b[k * n + i % n];
		wrong += c[i] != want;
	}
	return verdict("sgemm", wrong);
}
