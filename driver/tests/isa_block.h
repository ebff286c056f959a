/* SPDX-License-Identifier: GPL-2.0-only */
/* A block of threads with no SM or timing around it, for the tests of driver/isa. */
#ifndef VSIMT_TESTS_ISA_BLOCK_H
#define VSIMT_TESTS_ISA_BLOCK_H

#include <kunit/test.h>

#include "core/log.h"
#include "isa/warp.h"
#include "mem/buffer.h"

#define R	VSIMT_R
#define I	VSIMT_I
#define P	VSIMT_P

#define TEST_REGS	16
#define TEST_MAX_INSNS	40
#define TEST_BYTES	1024	/* of the buffer and of shared memory */
#define TEST_LOCAL	64
#define TEST_ADDRESS	0x7000ffffff00ULL
#define TEST_MHZ	1500

/* The pool holds TEST_ADDRESS and the three windows; parameter i is 100 + i. */
#define TEST_PARAMS	4
#define C_BUFFER	VSIMT_C(0)
#define C_SHARED	VSIMT_C(2)
#define C_LOCAL		VSIMT_C(4)
#define C_PARAM		VSIMT_C(6)
#define TEST_CONSTS	8

/* A program of one kernel, padded with exits. */
struct vsimt_test_blob {
	struct vsimt_isa_header header;
	struct vsimt_isa_kernel kernel;
	struct vsimt_insn code[TEST_MAX_INSNS];
	u64 consts[TEST_CONSTS / 2];
	char names[8];
};

/**
 * struct vsimt_test_warp - a warp that has run
 * @regs: its registers; r0 starts as the lane's number and the others as 0
 * @state: the rest of it
 * @global: the buffer at TEST_ADDRESS
 * @shared: its shared memory
 * @log: its log
 * @step: what its last step reported
 * @now: the clock, which each step advances by 1
 * @events: how often each event came
 * @more_passes: those of shared accesses over 32 banks, beyond the first of each
 * @runs: how often each instruction ran
 * @arrival: the last barrier's details
 */
struct vsimt_test_warp {
	struct vsimt_row regs[TEST_REGS + VSIMT_SPARE_ROWS + TEST_LOCAL / 4];
	struct vsimt_warp_state state;
	u32 global[TEST_BYTES / 4];
	u32 shared[TEST_BYTES / 4];
	struct vsimt_log log;
	struct vsimt_step step;
	u64 now;
	u32 events[VSIMT_EVENT_FAULT + 1];
	u32 more_passes;
	u32 runs[TEST_MAX_INSNS];
	struct vsimt_arrival arrival;
};

struct vsimt_test_blob *vsimt_test_blob(struct kunit *test, const struct vsimt_insn *code,
					size_t count);
struct vsimt_test_warp *vsimt_test_run(struct kunit *test, const struct vsimt_insn *code,
				       size_t count, const u32 ntid[3], u32 index);

/* Run the array @code in one full warp, until it exits or faults. */
#define RUN(test, code) \
	vsimt_test_run(test, code, sizeof(code) / sizeof(struct vsimt_insn), (u32[]){ 32, 1, 1 }, 0)

/* @value is an expression in "lane". */
#define EXPECT_ROW(test, warp, reg, value) \
	do { \
		for (u32 lane = 0; lane < VSIMT_WARP_SIZE; lane++) \
			vsimt_test_expect_lane(test, warp, reg, lane, value); \
	} while (0)

void vsimt_test_expect_lane(struct kunit *test, const struct vsimt_test_warp *warp, u32 reg,
			    u32 lane, u32 expected);
void vsimt_test_expect_fault(struct kunit *test, const struct vsimt_test_warp *warp, u32 code,
			     u32 thread, u64 address);

#endif /* VSIMT_TESTS_ISA_BLOCK_H */
