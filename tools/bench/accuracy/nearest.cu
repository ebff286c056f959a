// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cache-sensitive kernel: the assignment step of k-means, two blocks to an SM.
 * Each thread reads its own point again for every centre, so a warp reuses a line
 * for each feature and a full SM needs 256 KiB. Usage: nearest [BLOCKS]
 */
#include "../program.h"

#define BLOCK		1024
#define FEATURES	32
#define CENTRES		8

/* One feature of all @n points lies together. */
__host__ __device__ static int find_nearest(const int *point, int n, int features)
{
	int best = 0, least = 1 << 30;

#pragma unroll 1
	for (int centre = 0; centre < CENTRES; centre++) {
		int distance = 0;

#pragma unroll 8
		for (int i = 0; i < features; i++) {
			int difference = point[i * n] - centre;

			distance += difference * difference;
		}
		if (distance < least) {
			least = distance;
			best = centre;
		}
	}
	return best;
}

/* Without the bounds, some compilers take so many registers that only one block fits. */
__global__ void __launch_bounds__(BLOCK, 2) nearest(const int *points, int features, int *labels)
{
	int i = blockIdx.x * BLOCK + threadIdx.x;

	labels[i] = find_nearest(points + i, gridDim.x * BLOCK, features);
}

int main(int argc, char **argv)
{
	int blocks = argument(argc, argv, 1, 1, 2 * attribute(cudaDevAttrMultiProcessorCount));
	int n = blocks * BLOCK, wrong = 0;
	size_t bytes = sizeof(int) * n * FEATURES;
	int *points = (int *)host_array(bytes);
	int *labels = (int *)device_array(n * sizeof(int), NULL);

	for (int i = 0; i < n * FEATURES; i++)
		points[i] = lrand48() % CENTRES;
	nearest<<<blocks, BLOCK>>>((int *)device_array(bytes, points), FEATURES, labels);
	labels = (int *)fetch(labels, n * sizeof(int));
	for (int i = 0; i < n; i++)
		wrong += labels[i] != find_nearest(points + i, n, FEATURES);
	return verdict("nearest", wrong);
}
