// SPDX-License-Identifier: GPL-2.0-only
/* c = a + b, one element for each thread. Usage: vecadd [ELEMENTS] */
#include "../program.h"

#define BLOCK 256

__global__ void vecadd(const float *a, const float *b, float *c, int n)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < n)
		c[i] = a[i] + b[i];
}

int main(int argc, char **argv)
{
	int n = argument(argc, argv, 1, BLOCK, 262144), wrong = 0;
	size_t bytes = n * sizeof(float);
	float *a = (float *)host_array(bytes), *b = (float *)host_array(bytes);
	float *c = (float *)device_array(bytes, NULL);

	for (int i = 0; i < n; i++) {
		a[i] = i;
		b[i] = 2 * i + 1;
	}
	vecadd<<<n / BLOCK, BLOCK>>>((float *)device_array(bytes, a),
				     (float *)device_array(bytes, b), c, n);
	c = (float *)fetch(c, bytes);
	for (int i = 0; i < n; i++)
		wrong += c[i] != a[i] + b[i];
	return verdict("vecadd", wrong);
}
