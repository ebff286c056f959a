// SPDX-License-Identifier: GPL-2.0-only
/* A cooperative grid passes values round between blocks; tiles and coalesced groups add up. */
#include <cooperative_groups.h>

#include "check.cuh"

namespace cg = cooperative_groups;

enum { B = 12, T = 64, N = B * T, ROUNDS = 4, STEP = 101 };

__global__ void rotate(int *slots, int *sums)
{
	cg::grid_group grid = cg::this_grid();
	auto tile = cg::tiled_partition<8>(cg::this_thread_block());
	int rank = grid.thread_rank(), value = rank;

	for (int round = 0; round < ROUNDS; round++) {
		slots[rank] = value;
		grid.sync();
		value = slots[(rank + STEP) % N];
		grid.sync();
	}
	slots[rank] = value;
	for (int by = tile.size() / 2; by; by /= 2)
		value += tile.shfl_down(value, by);
	if (!tile.thread_rank()) {
		cg::coalesced_group leaders = cg::coalesced_threads();

		atomicAdd(&sums[0], value);
		if (!leaders.thread_rank())
			atomicAdd(&sums[1], leaders.size());
	}
}

/* Seven scattered lanes make a tile of four and one of three. */
__global__ void split(int *out)
{
	if (threadIdx.x % 3 != 1)
		return;
	auto tile = cg::tiled_partition(cg::coalesced_threads(), 4);

	out[threadIdx.x / 3] = tile.size() * 10 + tile.thread_rank();
}

int main()
{
	int *slots = zeroed<int>(N), *sums = zeroed<int>(2), *h;
	void *args[] = { &slots, &sums };

	for (int launch = 0; launch < 2; launch++)
		OK(cudaLaunchCooperativeKernel(rotate, B, T, args));
	h = download(slots, N);
	for (int i = 0; i < N; i++)
		SAME(h[i], (i + ROUNDS * STEP) % N);
	h = download(sums, 2);
	SAME(h[0], N * (N - 1));
	SAME(h[1], 2 * N / 8);
	SAME(cudaLaunchCooperativeKernel(rotate, 1 << 20, T, args),
	     cudaErrorCooperativeLaunchTooLarge);
	SAME(cudaGetLastError(), cudaErrorCooperativeLaunchTooLarge);

	split<<<1, 20>>>(slots);
	h = download(slots, 7);
	for (int i = 0; i < 7; i++)
		SAME(h[i], (i < 4 ? 40 : 30) + i % 4);
	return verdict();
}
