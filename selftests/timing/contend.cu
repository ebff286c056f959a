// SPDX-License-Identifier: GPL-2.0-only
/*
 * Three streams contend through atomics, a lock and fences. The program checks
 * what must hold in any order, and prints what depends on the order.
 */
#include "../../tools/bench/program.h"

#define STREAMS	3
#define BLOCKS	24
#define THREADS	256
#define ROUNDS	3

struct state {
	float sum;
	unsigned int tickets;
	unsigned int drawn;
	int lock;
	unsigned int entries;
	unsigned int order;
	unsigned int finished[STREAMS];
	unsigned int parts[STREAMS][BLOCKS];
	unsigned int totals[STREAMS];
};

/* Plain accesses, which only the lock keeps apart. */
__device__ static void enter(struct state *s, unsigned int name)
{
	while (atomicCAS(&s->lock, 0, 1))
		;
	__threadfence();
	s->entries++;
	s->order = s->order * 31 + name;
	__threadfence();
	atomicExch(&s->lock, 0);
}

/* The block that finishes last adds up what the others left. */
__device__ static void hand_in(struct state *s, int stream)
{
	s->parts[stream][blockIdx.x] = blockIdx.x + 1;
	__threadfence();
	if (atomicAdd(&s->finished[stream], 1) != BLOCKS - 1)
		return;
	for (int block = 0; block < BLOCKS; block++)
		s->totals[stream] += ((volatile unsigned int *)s->parts[stream])[block];
}

__global__ void contend(struct state *s, int stream)
{
	unsigned int name = (stream * BLOCKS + blockIdx.x) * THREADS + threadIdx.x, x = name;

	for (int round = 0; round < ROUNDS; round++) {
		/* Enough work in each window for the other workers to be woken. */
		for (int i = 0; i < 16; i++)
			x = (x ^ x >> 7) * 2654435761U;
		if (threadIdx.x % 32 == round) {
			atomicAdd(&s->drawn, atomicAdd(&s->tickets, 1) * x);
			atomicAdd(&s->sum, 1.0f / (1 + x % 1000));
		}
		if (threadIdx.x == 0 && round == 0)
			enter(s, name);
	}
	if (threadIdx.x == 0)
		hand_in(s, stream);
}

int main(void)
{
	struct state *s = (struct state *)device_array(sizeof(*s), host_array(sizeof(*s)));
	cudaStream_t streams[STREAMS];
	int wrong;

	for (int i = 0; i < STREAMS; i++) {
		check(cudaStreamCreateWithPriority(&streams[i], cudaStreamDefault, -i));
		contend<<<BLOCKS, THREADS, 0, streams[i]>>>(s, i);
	}
	s = (struct state *)fetch(s, sizeof(*s));
	printf("sum %a, drawn %#x, order %#x\n", s->sum, s->drawn, s->order);
	wrong = s->tickets != STREAMS * BLOCKS * THREADS / 32 * ROUNDS ||
		s->entries != STREAMS * BLOCKS;
	for (int i = 0; i < STREAMS; i++)
		wrong |= s->totals[i] != BLOCKS * (BLOCKS + 1) / 2;
	return verdict("contend", wrong);
}
