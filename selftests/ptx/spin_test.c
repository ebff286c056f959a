// SPDX-License-Identifier: GPL-2.0-only
/* Loops that wait for the clock end on time, and cost few instructions. */
#include "kselftest_harness.h"
#include "runner.h"

#define LONG_WAIT	1000000000
#define SHORT_WAIT	100000
/* A turn of the loop and the reads of the clock around it. */
#define SLACK		400

static void expect_wait(struct __test_metadata *_metadata, const char *body, uint64_t duration,
			uint64_t per_thread)
{
	const struct run *run = run_body("", body, 32);

	ASSERT_EQ(VSIMT_FAULT_NONE, run->fault.code);
	EXPECT_LT(run->warp_instructions, per_thread ? 20000 : 2500);
	for (uint32_t t = 0; t < 32; t++) {
		EXPECT_GE(run->out[t], duration + t * per_thread);
		EXPECT_LT(run->out[t], duration + t * per_thread + SLACK);
	}
}

TEST(elapsed_cycles)
{
	expect_wait(_metadata, "mov.u64 u, %clock64; loop: mov.u64 v, %clock64; sub.s64 r, v, u;"
		    "setp.lt.s64 p, r, 1000000000; @p bra loop;", LONG_WAIT, 0);
}

TEST(deadline_tested_at_the_top)
{
	expect_wait(_metadata, "mov.u64 u, %globaltimer; add.u64 w, u, 1000000000;"
		    "loop: mov.u64 v, %globaltimer; setp.ge.u64 p, v, w; @p bra done; bra loop;"
		    "done: sub.u64 r, v, u;", LONG_WAIT, 0);
}

TEST(short_clock_that_wraps)
{
	expect_wait(_metadata, "nanosleep.u32 900000; mov.u32 a, %clock; loop: mov.u32 b, %clock;"
		    "sub.s32 x, b, a; setp.lt.s32 p, x, 2100000000; @p bra loop;", 2100000000, 0);
}

TEST(seconds_as_a_double)
{
	expect_wait(_metadata, "mov.u64 u, %clock64; loop: mov.u64 v, %clock64; sub.s64 r, v, u;"
		    "cvt.rn.f64.s64 w, r; mul.f64 w, w, 1e-9; setp.lt.f64 p, w, 1.0; @p bra loop;",
		    LONG_WAIT, 0);
}

TEST(timer_read_twice_against_rollover)
{
	expect_wait(_metadata, "mov.u64 u, %globaltimer; loop: mov.u64 v, %globaltimer;"
		    "shr.u64 w, v, 32; cvt.u32.u64 a, w; mov.u32 b, %globaltimer_hi;"
		    "setp.eq.u32 p, a, b; @p bra same; cvt.u64.u32 v, b; shl.b64 v, v, 32;"
		    "same: sub.u64 r, v, u; setp.lt.u64 p, r, 9000000000; @p bra loop;",
		    9ull * LONG_WAIT, 0);
}

TEST(timer_joined_from_its_halves)
{
#define HALVES	"mov.u64 u, %globaltimer; loop: mov.u32 a, %globaltimer_hi;" \
		"mov.u32 b, %globaltimer_lo; mov.u32 c, %globaltimer_hi; setp.eq.s32 p, a, c;" \
		"selp.b32 b, b, 0, p; cvt.u64.u32 v, c; cvt.u64.u32 w, b;"
#define TEST_V	"sub.s64 r, v, u; setp.lt.u64 p, r, 9000000000; @p bra loop;"
	expect_wait(_metadata, HALVES "bfi.b64 v, v, w, 32, 32;" TEST_V, 9ull * LONG_WAIT, 0);
	expect_wait(_metadata, HALVES "shl.b64 v, v, 32; or.b64 v, v, w;" TEST_V, 9ull * LONG_WAIT,
		    0);
}

TEST(through_a_volatile_local_variable)
{
	expect_wait(_metadata, ".local .u64 now; cvta.local.u64 w, now; mov.u64 u, %clock64;"
		    "loop: mov.u64 v, %clock64; st.volatile.u64 [w], v; ld.volatile.u64 v, [w];"
		    "sub.s64 r, v, u; setp.lt.s64 p, r, 1000000000; @p bra loop;", LONG_WAIT, 0);
}

TEST(duration_loaded_on_each_turn)
{
	expect_wait(_metadata, "st.global.u64 [ours], 1000000000; mov.u64 u, %clock64;"
		    "loop: mov.u64 v, %clock64; ld.global.u64 w, [ours]; sub.s64 r, v, u;"
		    "setp.lt.s64 p, r, w; @p bra loop;", LONG_WAIT, 0);
}

TEST(a_deadline_for_each_lane)
{
	expect_wait(_metadata, "mad.wide.u32 w, t, 1000000, 1000000000; mov.u64 u, %clock64;"
		    "loop: mov.u64 v, %clock64; sub.s64 r, v, u; setp.lt.s64 p, r, w; @p bra loop;",
		    LONG_WAIT, 1000000);
}

TEST(very_short_waits)
{
	for (unsigned int duration = 1; duration < SHORT_WAIT; duration *= 3) {
		char body[200];

		snprintf(body, sizeof(body), "mov.u64 u, %%clock64; loop: mov.u64 v, %%clock64;"
			 "sub.s64 r, v, u; setp.lt.s64 p, r, %u; @p bra loop;", duration);
		expect_wait(_metadata, body, duration, 0);
	}
}

TEST(turns_that_can_be_seen_are_all_made)
{
	const struct run *run;

	run = run_body("", "mov.u64 u, %clock64; loop: add.u32 x, x, 1; mov.u64 v, %clock64;"
		       "sub.s64 v, v, u; setp.lt.s64 p, v, 100000; @p bra loop;", 1);
	EXPECT_GT(run->out[0], SHORT_WAIT / SLACK);
	run = run_body("", ".local .u32 n; st.local.u32 [n], 0; mov.u64 u, %clock64;"
		       "loop: ld.local.u32 x, [n]; add.u32 x, x, 1; st.local.u32 [n], x;"
		       "mov.u64 v, %clock64; sub.s64 v, v, u; setp.lt.s64 p, v, 100000;"
		       "@p bra loop;", 1);
	EXPECT_GT(run->out[0], SHORT_WAIT / SLACK);
	/* The condition is false only for 100 cycles in every 2^16. */
	run = run_body("",
		       "nanosleep.u32 1000; mov.u64 u, %clock64; loop: mov.u64 v, %clock64;"
		       "and.b64 w, v, 0xffff; setp.ge.u64 p, w, 100; @p bra loop; sub.u64 r, v, u;",
		       1);
	EXPECT_LT(run->out[0], 1 << 16);
}

TEST_HARNESS_MAIN
