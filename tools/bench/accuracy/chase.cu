// SPDX-License-Identifier: GPL-2.0-only
/*
 * Load latency: one thread follows a random ring of pointers, one in each
 * 128-byte line. Usage: chase KIB...; prints each size and its cycles a load.
 */
#include "../program.h"

#define LINE_WORDS	(128 / sizeof(void *))
#define TIMED_LOADS	4096

/* A whole lap first leaves the caches as every later lap finds them. */
__global__ void chase(void **next, int lap, long long *result)
{
	long long start = 0;

	for (int timed = 0; timed < 2; timed++) {
		start = clock64();
		for (int i = 0; i < (timed ? TIMED_LOADS : lap); i++)
			next = (void **)*next;
		result[1] = (long long)next;
	}
	result[0] = clock64() - start;
}

static double latency(int kib)
{
	size_t bytes = kib * 1024UL, lines = kib * 8UL;
	void **ring = (void **)host_array(bytes), **device = (void **)device_array(bytes, NULL);
	long long *result = (long long *)device_array(2 * sizeof(*result), NULL);

	/* Put each line into the ring after a random earlier one. */
	ring[0] = device;
	for (size_t line = 1; line < lines; line++) {
		void **before = &ring[lrand48() % line * LINE_WORDS];

		ring[line * LINE_WORDS] = *before;
		*before = device + line * LINE_WORDS;
	}
	check(cudaMemcpy(device, ring, bytes, cudaMemcpyHostToDevice));
	free(ring);
	chase<<<1, 1>>>(device, lines, result);
	result = (long long *)fetch(result, sizeof(*result));
	check(cudaFree(device));
	return (double)*result / TIMED_LOADS;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		printf("%s %.1f\n", argv[i], latency(argument(argc, argv, i, 1, 0)));
	return 0;
}
