// SPDX-License-Identifier: GPL-2.0-only
/* Collatz step counts: neighbours loop for very different times. Usage: collatz [NUMBERS] */
#include "../program.h"

#define BLOCK 128

__host__ __device__ static int count_steps(unsigned int x)
{
	int n = 0;

	for (; x != 1; n++)
		x = x & 1 ? 3 * x + 1 : x / 2;
	return n;
}

__global__ void collatz(int *steps)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	steps[i] = count_steps(i + 1);
}

int main(int argc, char **argv)
{
	int n = argument(argc, argv, 1, BLOCK, 16384), wrong = 0;
	int *steps = (int *)device_array(n * sizeof(int), NULL);

	collatz<<<n / BLOCK, BLOCK>>>(steps);
	steps = (int *)fetch(steps, n * sizeof(int));
	for (int i = 0; i < n; i++)
		wrong += steps[i] != count_steps(i + 1);
	return verdict("collatz", wrong);
}
