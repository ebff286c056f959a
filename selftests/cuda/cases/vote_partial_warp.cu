// SPDX-License-Identifier: GPL-2.0-only
/* A 5x3x3 block is one full warp and one of 13 lanes; absent lanes must not vote or be counted. */
#include "check.cuh"

enum { T = 45, K = 5 };

__global__ void poll(unsigned int *out)
{
	unsigned int t = threadIdx.x + 5 * (threadIdx.y + 3 * threadIdx.z), *o = out + t * K;
	unsigned int present = t < 32 ? ~0u : (1u << (T - 32)) - 1;

	o[0] = __ballot_sync(present, t % 3 == 0);
	o[1] = __all_sync(present, t >= 32) != 0;
	o[2] = __any_sync(present, t == 44) != 0;
	o[3] = __syncthreads_count(t % 4 == 1);
	o[4] = __syncthreads_and(t < T) != 0;
}

int main()
{
	unsigned int *d = zeroed<unsigned int>(T * K), ballot[2] = { 0, 0 }, count = 0;

	poll<<<1, dim3(5, 3, 3)>>>(d);
	unsigned int *h = download(d, T * K);

	for (int t = 0; t < T; t++) {
		ballot[t / 32] |= (unsigned int)(t % 3 == 0) << t % 32;
		count += t % 4 == 1;
	}
	for (int t = 0; t < T; t++) {
		unsigned int *o = h + t * K;

		SAME(o[0], ballot[t / 32]);
		SAME(o[1], t >= 32);
		SAME(o[2], t >= 32);
		SAME(o[3], count);
		SAME(o[4], 1);
	}
	return verdict();
}
