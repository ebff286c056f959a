// SPDX-License-Identifier: GPL-2.0-only
/* Bit operations, conversions, shuffles, atomics and vector types, against known values. */
#include "check.cuh"

struct totals {
	int add, sub, least, most, swapped;
	unsigned int bits, wrapped;
	unsigned long long wide;
	float single;
	double full;
};

#define HOLDS(condition) (void)((condition) || atomicMax(bad_line, __LINE__))

/* @zero keeps the compiler from working the answers out. */
__global__ void probe(int *bad_line, totals *sum, const float4 *vector, int zero)
{
	int lane = threadIdx.x;
	float4 v = __ldg(vector);
	double2 pair = make_double2(v.x, v.w);

	HOLDS(pair.x == 1 && pair.y == 4 && sizeof(uchar3) == 3 && alignof(int2) == 8);
	HOLDS(__popc(0xf0f0 + zero) == 8 && __popcll(~0ull + zero) == 64);
	HOLDS(__clz(zero) == 32 && __clzll(1 + zero) == 63 && __ffs(40 + zero) == 4);
	HOLDS(__brev(3 + zero) == 0xc0000000 && __ffsll((1ll << 40) + zero) == 41);
	HOLDS(__mul24(-3 + zero, 5) == -15 && __umulhi(1u << 31, 6 + zero) == 3);
	HOLDS(__umul64hi(1ull << 63, 6 + zero) == 3 && __sad(2 + zero, 9, 1) == 8);
	HOLDS(__byte_perm(0x33221100 + zero, 0x77665544, 0x7250) == 0x77225500);
	HOLDS(__funnelshift_l(0x80000000 + zero, 1, 1) == 3 && __hadd(7 + zero, -2) == 2);
	HOLDS(__float_as_int(v.x) == 0x3f800000 && __double2hiint(pair.x) == 0x3ff00000);
	HOLDS(__float2int_rd(-v.x / 2) == -1 && __double2ll_ru(pair.x / 2) == 1);
	HOLDS(__saturatef(v.z) == 1 && min(-1 + zero, 2u) == 2 && max(v.x, 2.5) == 2.5);
	HOLDS(isnan(sqrtf(-v.x)) && isinf(v.x / zero) && abs(-7 + zero) == 7);
#ifndef __NVCC__
	HOLDS(exp((long long)zero) == 1 && log2(8ull + zero) == 3 && sin((short)zero) == 0);
#endif
	HOLDS(__shfl_sync(~0u, lane, 3, 8) == (lane & ~7) + 3);
	HOLDS(__shfl_up_sync(~0u, lane * 0.5, 2) == (lane < 2 ? lane : lane - 2) * 0.5);
	HOLDS(__shfl_down_sync(~0u, lane, 1, 16) == (lane % 16 == 15 ? lane : lane + 1));
	HOLDS(__shfl_xor_sync(~0u, (long long)lane << 33, 5) == (long long)(lane ^ 5) << 33);
	HOLDS(__match_any_sync(~0u, lane / 4) == 0xfu << (lane & ~3));

	atomicAdd(&sum->add, lane);
	atomicSub(&sum->sub, lane);
	atomicMin(&sum->least, 5 - lane);
	atomicMax_block(&sum->most, lane);
	atomicCAS(&sum->swapped, 0, 9);
	atomicOr(&sum->bits, 1u << lane / 2);
	atomicInc(&sum->wrapped, 9);
	atomicAdd_system(&sum->wide, 1ull << 32);
	atomicAdd(&sum->single, 0.25f);
	atomicAdd(&sum->full, 0.5);
}

int main()
{
	float4 vector = make_float4(1, 2, 3, 4);
	totals *sum = zeroed<totals>(1);
	int *bad_line = zeroed<int>(1);

	probe<<<1, 32>>>(bad_line, sum, upload(&vector, 1), 0);
	SAME(*download(bad_line, 1), 0);
	sum = download(sum, 1);
	SAME(sum->add, 496);
	SAME(sum->sub, -496);
	SAME(sum->least, -26);
	SAME(sum->most, 31);
	SAME(sum->swapped, 9);
	SAME(sum->bits, 0xffff);
	SAME(sum->wrapped, 2);
	SAME(sum->wide, 1ll << 37);
	SAME(sum->single, 8);
	SAME(sum->full, 16);
	return verdict();
}
