// SPDX-License-Identifier: GPL-2.0-only
/* The five kernels in OpenCL C. All take the same arguments. */

kernel void vecadd(global const float *a, global const float *b, global float *c, int n)
{
	int i = get_global_id(0);

	if (i < n)
		c[i] = a[i] + b[i];
}

kernel void sgemm(global const float *a, global const float *b, global float *c, int n)
{
	local float ta[16][16], tb[16][16];
	int tx = get_local_id(0), ty = get_local_id(1);
	int row = get_global_id(1), col = get_global_id(0);
	float sum = 0;

	for (int t = 0; t < n; t += 16) {
		ta[ty][tx] = a[row * n + t + tx];
		tb[ty][tx] = b[(t + ty) * n + col];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < 16; k++)
			sum += ta[ty][k] * tb[k][tx];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	c[row * n + col] = sum;
}

kernel void reduce(global const uint *a, global const uint *b, global uint *c, int n)
{
	local uint part[256];
	int t = get_local_id(0);

	part[t] = a[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int step = 128; step > 0; step /= 2) {
		if (t < step)
			part[t] += part[t + step];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (t == 0)
		c[get_group_id(0)] = part[0];
}

kernel void collatz(global const uint *a, global const uint *b, global uint *c, int n)
{
	uint steps = 0;

	for (uint x = get_global_id(0) + 1; x != 1; steps++)
		x = x & 1 ? 3 * x + 1 : x / 2;
	c[get_global_id(0)] = steps;
}

kernel void manyblocks(global const uint *a, global const uint *b, global uint *c, int n)
{
	if (get_local_id(0) == 0)
		c[get_group_id(0)] = get_group_id(0) + 1;
}
