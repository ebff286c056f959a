// SPDX-License-Identifier: GPL-2.0-only
/* The other file of linked.cu. */
__device__ int factor = 3;

__device__ int scale(int value)
{
	return value * factor;
}
