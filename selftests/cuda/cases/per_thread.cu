// SPDX-License-Identifier: GPL-2.0-only
/* Built with --default-stream per-thread: one thread's kernel waits for another thread's. */
#include <pthread.h>

#include "check.cuh"

__global__ void await(volatile int *flag)
{
	while (!flag[0])
		;
	flag[1] = flag[0] + 1;
}

__global__ void raise_flag(volatile int *flag)
{
	flag[0] = 41;
}

static void *other_thread(void *flag)
{
	raise_flag<<<1, 1>>>((int *)flag);
	OK(cudaStreamSynchronize(0));
	return NULL;
}

int main()
{
	int *flag = zeroed<int>(2), seen;
	pthread_t thread;

	await<<<1, 1>>>(flag);
	pthread_create(&thread, NULL, other_thread, flag);
	pthread_join(thread, NULL);
	OK(cudaMemcpy(&seen, flag + 1, sizeof(seen), cudaMemcpyDeviceToHost));
	SAME(seen, 42);
	return verdict();
}
