/* SPDX-License-Identifier: GPL-2.0-only */
/* One program, written by hand, that holds every kernel of these tests. */
#ifndef SELFTESTS_ABI_KERNELS_H
#define SELFTESTS_ABI_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Those before K_SPIN end by themselves. */
enum kernel {
	K_EMPTY,
	K_MIX,		/* p[i] = a hash of i and m in n rounds, through shared memory */
	K_COUNT,	/* each thread adds 1 to *p */
	K_MOVE,		/* *q = *p */
	K_SMID,		/* p[block] = its SM */
	K_PRINT,	/* logs the n bytes at q, with the format p */
	K_SPIN,		/* adds 1 to *q, then waits until *p is not zero */
	K_BARRIER,	/* as K_SPIN in warp 0, while the others wait at a barrier */
	K_ENDLESS,
	K_DIVIDE,	/* endless, with the slowest arithmetic */
	K_DEADLOCK,	/* two warps wait at two barriers */
	K_TRAP,
	K_DIRTY,	/* writes m to registers, shared and local memory */
	K_SNOOP,	/* ORs what it finds in them into *p */
	NR_KERNELS
};

/* Every kernel takes these. */
struct args {
	uint64_t p;
	uint64_t q;
	uint32_t n;
	uint32_t m;
};

#define KERNEL_SHARED_BYTES	4096
#define KERNEL_REGISTERS	16

const void *kernels_blob(size_t *size);
/* Whether K_MIX left the right values, for blocks of an even number of threads. */
bool mix_is_right(const uint32_t *out, uint32_t count, uint32_t n, uint32_t m);

#endif
