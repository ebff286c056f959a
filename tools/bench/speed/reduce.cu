// SPDX-License-Identifier: GPL-2.0-only
/* A tree reduction in shared memory, one sum for each block. Usage: reduce [ELEMENTS] */
#include "../program.h"

#define BLOCK 256

__global__ void reduce(const int *in, int *out)
{
	__shared__ int part[BLOCK];
	int t = threadIdx.x;

	part[t] = in[blockIdx.x * BLOCK + t];
	__syncthreads();
	for (int step = BLOCK / 2; step > 0; step /= 2) {
		if (t < step)
			part[t] += part[t + step];
		__syncthreads();
	}
	if (t == 0)
		out[blockIdx.x] = part[0];
}

int main(int argc, char **argv)
{
	int n = argument(argc, argv, 1, BLOCK, 262144), blocks = n / BLOCK, wrong = 0;
	int *in = (int *)host_array(n * sizeof(int));
	int *out = (int *)device_array(blocks * sizeof(int), NULL);

	for (int i = 0; i < n; i++)
		in[i] = i % 1009;
	reduce<<<blocks, BLOCK>>>((int *)device_array(n * sizeof(int), in), out);
	out = (int *)fetch(out, blocks * sizeof(int));
	for (int block = 0; block < blocks; block++) {
		int want = 0;

		for (int t = 0; t < BLOCK; t++)
			want += in[block * BLOCK + t];
		wrong += out[block] != want;
	}
	return verdict("reduce", wrong);
}
