// SPDX-License-Identifier: GPL-2.0-only
/* Print the registers that a kernel is charged, then launch it. */
#include "../cases/check.cuh"

__global__ void mix(float *values)
{
	float kept[40];

	for (int i = 0; i < 40; i++)
		kept[i] = values[i];
	__syncthreads();
	for (int i = 0; i < 40; i++)
		values[i] = sinf(kept[i]) * kept[39 - i];
}

int main()
{
	cudaFuncAttributes attributes;

	OK(cudaFuncGetAttributes(&attributes, mix));
	printf("Used %d registers\n", attributes.numRegs);
	mix<<<1, 1>>>(zeroed<float>(40));
	OK(cudaDeviceSynchronize());
	return verdict();
}
