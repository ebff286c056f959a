// SPDX-License-Identifier: GPL-2.0-only
/* The cost of dispatch: one-warp blocks that each store a word. Usage: manyblocks [BLOCKS] */
#include "../program.h"

#define BLOCK 32

__global__ void mark(int *seen)
{
	if (threadIdx.x == 0)
		seen[blockIdx.x] = blockIdx.x + 1;
}

int main(int argc, char **argv)
{
	int blocks = argument(argc, argv, 1, 1, 100000), wrong = 0;
	int *seen = (int *)device_array(blocks * sizeof(int), NULL);

	mark<<<blocks, BLOCK>>>(seen);
	seen = (int *)fetch(seen, blocks * sizeof(int));
	for (int i = 0; i < blocks; i++)
		wrong += seen[i] != i + 1;
	return verdict("manyblocks", wrong);
}
