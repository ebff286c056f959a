// SPDX-License-Identifier: GPL-2.0-only
/* The instructions that take the host longest, to see how long an FPU section gets. */
#include "../program.h"

#define BLOCK	1024
#define ROUNDS	32
#define WORDS	(1 << 24)

/* Every lane of every load misses the host's caches. */
__global__ void scatter(unsigned int *words)
{
	unsigned int at = threadIdx.x;

	for (int i = 0; i < ROUNDS; i++)
		at = (at * 2654435761U + words[at] + 1) % WORDS;
	words[at] = 0;
}

__global__ void add_atomically(double *sums)
{
	__shared__ double sum;

	sum = 0;
	__syncthreads();
	for (int i = 0; i < ROUNDS; i++)
		atomicAdd(&sum, 1.0);
	__syncthreads();
	sums[threadIdx.x] = sum;
}

__global__ void calculate(double *results)
{
	double x = threadIdx.x + 2;
	long long n = ~0ULL >> 1;

	for (int i = 0; i < ROUNDS; i++) {
		x = __ddiv_ru(__dsqrt_rd(x), 0.3) + __sinf(x) + __expf(-x);
		n -= n % (threadIdx.x + i + 3);
	}
	results[threadIdx.x] = x + n;
}

/* The lanes meet from different instructions. */
__global__ void match(unsigned int *results)
{
	unsigned int x = threadIdx.x;

	for (int i = 0; i < ROUNDS; i++)
		x += x % 3 ? __match_any_sync(~0U, x) : __match_any_sync(~0U, x * x) / 2;
	results[threadIdx.x] = x;
}

__global__ void spill(unsigned int *results)
{
	uint4 local[ROUNDS];

	for (int i = 0; i < ROUNDS; i++)
		local[(i + threadIdx.x) % ROUNDS] = make_uint4(i, i, i, i);
	results[threadIdx.x] = local[results[threadIdx.x] % ROUNDS].x;
}

int main(void)
{
	void *memory = device_array(WORDS * sizeof(int), NULL);
	double *sums;

	check(cudaMemset(memory, 0, WORDS * sizeof(int)));
	scatter<<<1, BLOCK>>>((unsigned int *)memory);
	calculate<<<1, BLOCK>>>((double *)memory);
	match<<<1, BLOCK>>>((unsigned int *)memory);
	spill<<<1, BLOCK>>>((unsigned int *)memory);
	add_atomically<<<1, BLOCK>>>((double *)memory);
	sums = (double *)fetch(memory, sizeof(double));
	return verdict("slowest", *sums != BLOCK * ROUNDS);
}
