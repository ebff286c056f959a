// SPDX-License-Identifier: GPL-2.0-only
/*
 * Device printf with 4- and 8-byte arguments interleaved, from a nested call; stdout is captured
 * and compared.
 */
#include <unistd.h>

#include "check.cuh"

#define FORMAT "<%d %.3f %d %d %d %lld %c %s %#06x %e 9%%>\n"
#define VALUES(k) \
	k, k * 0.25, -k, k + 1, k + 2, (long long)k << 35, 'a' + k, "lane", k * 40, 1.5f * k

__device__ __noinline__ void say(int k)
{
	printf(FORMAT, VALUES(k));
}

__global__ void speak()
{
	if (threadIdx.x % 16 == 3)
		say(threadIdx.x / 16 + 1);
}

int main()
{
	FILE *capture = tmpfile();
	int saved = dup(1);

	dup2(fileno(capture), 1);
	speak<<<1, 48>>>();
	cudaError_t status = cudaDeviceSynchronize();

	fflush(stdout);
	dup2(saved, 1);
	OK(status);
	char got[1024] = "", line[200];
	size_t total = 0;

	rewind(capture);
	size_t n = fread(got, 1, sizeof(got) - 1, capture);

	for (int k = 1; k <= 3; k++) { /* lines may come in any order */
		total += snprintf(line, sizeof(line), FORMAT, VALUES(k));
		SAME(strstr(got, line) != NULL, 1);
	}
	SAME(n, total);
	return verdict();
}
