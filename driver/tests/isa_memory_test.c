// SPDX-License-Identifier: GPL-2.0-only
/* Loads, stores, atomics and log records, and the edges of each space. */
#include <linux/hash.h>
#include <linux/prandom.h>

#include "tests/isa_block.h"
#include "uapi/vsimt.h"

/* r2:3 = base + lane * stride */
#define AIM(base, stride)	VSIMT_ALU3(MADWIDE, U32, R(2), R(0), I(stride), base)

static void expect_span(struct kunit *test, const struct vsimt_test_warp *warp, u32 index,
			u64 address, u32 bytes)
{
	KUNIT_EXPECT_EQ(test, warp->step.spans[index].address, address);
	KUNIT_EXPECT_EQ(test, warp->step.spans[index].bytes, bytes);
}

/* The buffer straddles a multiple of 2^32, and so does the second access. */
static void spans(struct kunit *test)
{
	static const struct {
		s32 stride, offset;
		u32 count, bytes;
	} cases[] = { { 4, 0, 1, 128 }, { 4, 192, 1, 128 }, { 0, 8, 1, 4 }, { 32, 4, 32, 4 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct vsimt_insn code[] = {
			AIM(C_BUFFER, cases[i].stride),
			VSIMT_ST(GLOBAL, U32, R(2), cases[i].offset, R(0)),
			VSIMT_LD(GENERIC, U32, R(2), R(2), cases[i].offset),
		};
		struct vsimt_test_warp *warp = RUN(test, code);
		bool uniform = !cases[i].stride;

		EXPECT_ROW(test, warp, 2, uniform ? 31 : lane);
		KUNIT_EXPECT_EQ(test, warp->events[VSIMT_EVENT_GLOBAL], 2);
		KUNIT_EXPECT_EQ(test, warp->step.nr_spans, cases[i].count);
		expect_span(test, warp, 0, TEST_ADDRESS + cases[i].offset, cases[i].bytes);
	}
}

/* Each half of the warp has its own base, and its lanes are 0 or 8 bytes apart. */
static void tiles_of_pairs(struct kunit *test)
{
	for (int stride = 0; stride <= 8; stride += 8) {
		const struct vsimt_insn code[] = {
			AIM(C_BUFFER, stride),
			VSIMT_ALU(AND, U32, R(1), R(0), I(16)),
			VSIMT_ALU3(MADWIDE, U32, R(2), R(1), I(16), R(2)),
			VSIMT_ST(GLOBAL, U64, R(2), 0, R(0)),
			VSIMT_INSN(LD, U32, .flags = VSIMT_F_V2, .d = 3, .a = 2),
		};
		struct vsimt_test_warp *warp = RUN(test, code);

		EXPECT_ROW(test, warp, 3, stride ? lane : lane | 15);
		EXPECT_ROW(test, warp, 4, lane & 16);
		KUNIT_EXPECT_EQ(test, warp->global[64 + 4 * stride + 1], 16);
		KUNIT_EXPECT_EQ(test, warp->step.nr_spans, 2);
		expect_span(test, warp, 1, TEST_ADDRESS + 256 + 16 * stride, 8 + 15 * stride);
	}
}

static void masked_stores_leave_other_bytes(struct kunit *test)
{
	static const struct vsimt_insn code[] = {
		AIM(C_BUFFER, 4),
		VSIMT_ST(GLOBAL, U32, R(2), 0, I(-1)),
		VSIMT_SETP(LT, U32, P(1), R(0), I(9)),
		VSIMT_INSN(ST, U32, .guard = P(1), .flags = VSIMT_F_GLOBAL, .a = 2, .b = 0),
		VSIMT_INSN(ST, U8, .guard = VSIMT_NOT(P(1)), .a = 2, .b = 0, .imm = 1),
		VSIMT_LD(CONST, U32, R(1), R(2), 0),
	};
	struct vsimt_test_warp *warp = RUN(test, code);

	EXPECT_ROW(test, warp, 1, lane < 9 ? lane : 0xffff00ff | lane << 8);
	KUNIT_EXPECT_EQ(test, warp->events[VSIMT_EVENT_CONST], 1);
	KUNIT_EXPECT_EQ(test, warp->global[32], 0);
}

static void widths_in_every_space(struct kunit *test)
{
	static const u16 bases[] = { C_BUFFER, C_SHARED, C_LOCAL };

	for (size_t i = 0; i < ARRAY_SIZE(bases); i++) {
		const struct vsimt_insn code[] = {
			AIM(bases[i], bases[i] == C_LOCAL ? 0 : 16),
			VSIMT_ALU(SUB, U32, R(4), R(0), I(256)),
			VSIMT_ALU(ADD, U32, R(7), R(0), I(0x700)),
			VSIMT_INSN(ST, U32, .flags = VSIMT_F_V4, .a = 2, .b = 4),
			VSIMT_LD(GENERIC, U64, R(8), R(2), 8),
			VSIMT_INSN(LD, S16, .flags = VSIMT_F_WIDE, .d = 10, .a = 2),
			VSIMT_INSN(LD, U8, .flags = VSIMT_F_V2, .d = 12, .a = 2, .imm = 12),
			VSIMT_INSN(LD, U16, .flags = VSIMT_F_V4, .d = 2, .a = 2, .imm = 8),
		};
		struct vsimt_test_warp *warp = RUN(test, code);

		EXPECT_ROW(test, warp, 9, 0x700 + lane);
		EXPECT_ROW(test, warp, 10, lane - 256);
		EXPECT_ROW(test, warp, 11, U32_MAX);
		EXPECT_ROW(test, warp, 12, lane);
		EXPECT_ROW(test, warp, 13, 7);
		EXPECT_ROW(test, warp, 4, 0x700 + lane);
	}
}

/* Some lanes store and then load, at addresses that may repeat, be misaligned or lie outside. */
static struct vsimt_test_warp *run_scattered(struct kunit *test, struct rnd_state seed, u16 ordered)
{
	static const u8 types[] = { VSIMT_T_S8, VSIMT_T_U16, VSIMT_T_S32, VSIMT_T_U64 };
	u32 shape = prandom_u32_state(&seed), size = shape % 4;
	u32 elements = min(shape / 4 % 3, 4 - size), bytes = 1 << (size + elements);
	u32 step = bytes * (shape / 16 % 2 ? 1 : prandom_u32_state(&seed) % 6);
	u32 offset = shape / 32 % 8 ? bytes * (prandom_u32_state(&seed) % 40) : shape / 256 % 1024;
	bool shared = shape & BIT(20), widens = shape & BIT(21) && !elements && size < 3;
	u16 flags = ordered | elements * VSIMT_F_V2 | (shared ? VSIMT_F_SHARED : VSIMT_F_GLOBAL);
	const struct vsimt_insn code[] = {
		VSIMT_ALU3(MAD, U32, R(4), R(0), I(-201), I(77)),
		VSIMT_ALU3(MAD, U32, R(5), R(4), R(4), I(-3)),
		VSIMT_ALU(MUL, U32, R(6), R(5), R(4)),
		VSIMT_ALU(XOR, U32, R(7), R(6), R(5)),
		VSIMT_ALU(AND, U32, R(1), R(5), I(shape & BIT(22) ? 0 : shape >> 24)),
		VSIMT_SETP(EQ, U32, P(1), R(1), I(0)),
		VSIMT_ALU(AND, U32, R(1), R(0), I(shape & BIT(23) ? 31 : 13)),
		VSIMT_ALU3(MADWIDE, U32, R(2), R(1), I(step), shared ? I(0) : C_BUFFER),
		{ .op = VSIMT_OPC_ST, .type = types[size], .flags = flags, .guard = P(1),
		  .a = R(2), .b = R(4), .imm = offset },
		{ .op = VSIMT_OPC_LD, .type = types[size], .flags = flags | widens * VSIMT_F_WIDE,
		  .guard = shape % 5 ? P(1) : VSIMT_PT, .d = R(2), .a = R(2), .imm = offset },
	};

	return RUN(test, code);
}

/* Some lanes store, load and add at scattered words of shared or local memory. */
static struct vsimt_test_warp *run_words(struct kunit *test, struct rnd_state seed, u16 ordered)
{
	u32 shape = prandom_u32_state(&seed), factor = prandom_u32_state(&seed) % 200;
	bool local = shape & BIT(0);
	u16 flags = ordered ?: local ? VSIMT_F_LOCAL : VSIMT_F_SHARED;
	u32 words = (local ? TEST_LOCAL : TEST_BYTES) / 4 << !(shape / 2 % 16);
	const struct vsimt_insn code[] = {
		VSIMT_ALU(AND, U32, R(1), R(0), I(shape & BIT(5) ? 0 : shape >> 27)),
		VSIMT_SETP(EQ, U32, P(1), R(1), I(0)),
		VSIMT_ALU(AND, U32, R(1), R(0), I(shape & BIT(6) ? 31 : 15)),
		VSIMT_ALU(MUL, U32, R(1), R(1), I(factor)),
		VSIMT_ALU(SHR, U32, R(1), R(1), I(shape >> 8 & 3)),
		VSIMT_ALU(AND, U32, R(1), R(1), I(words - 1)),
		VSIMT_ALU3(MADWIDE, U32, R(2), R(1), I(4), local ? C_LOCAL : C_SHARED),
		VSIMT_INSN(ST, U32, .flags = flags, .guard = P(1), .a = R(2), .b = R(0)),
		VSIMT_INSN(LD, U32, .flags = flags, .d = R(4), .a = R(2)),
		VSIMT_INSN(ATOM, U32, .flags = ordered ? 0 : VSIMT_F_SHARED, .d = R(1), .a = R(2),
			   .b = R(1), .guard = local ? VSIMT_NOT(VSIMT_PT) : P(1)),
	};

	return RUN(test, code);
}

/* A volatile or generic access goes a lane at a time, and others a row at a time. */
static void rows_equal_lanes(struct kunit *test)
{
	struct rnd_state seed;

	for (u32 i = 0; i < 1200; i++) {
		typeof(run_words) *run = i % 2 ? run_words : run_scattered;
		struct vsimt_test_warp *rows, *lanes;

		prandom_seed_state(&seed, i * GOLDEN_RATIO_64);
		rows = run(test, seed, 0);
		lanes = run(test, seed, VSIMT_F_ORDERED);
		KUNIT_ASSERT_EQ(test, rows->events[VSIMT_EVENT_FAULT],
				lanes->events[VSIMT_EVENT_FAULT]);
		if (rows->events[VSIMT_EVENT_FAULT])
			continue;
		KUNIT_EXPECT_MEMEQ(test, rows->regs, lanes->regs, sizeof(rows->regs));
		KUNIT_EXPECT_MEMEQ(test, rows->global, lanes->global, TEST_BYTES);
		KUNIT_EXPECT_MEMEQ(test, rows->shared, lanes->shared, TEST_BYTES);
		KUNIT_EXPECT_EQ(test, rows->more_passes, lanes->more_passes);
	}
}

static void lanes_in_different_spaces(struct kunit *test)
{
	static const struct vsimt_insn code[] = {
		VSIMT_ST(GLOBAL, U32, C_BUFFER, 8, I(1)),
		VSIMT_ST(SHARED, U32, I(12), -4, I(2)),
		VSIMT_ST(LOCAL, U32, I(0), 8, R(0)),
		VSIMT_SETP(LT, U32, P(1), R(0), I(8)),
		VSIMT_ALU3(SELP, U64, R(2), C_BUFFER, C_SHARED, P(1)),
		VSIMT_SETP(LT, U32, P(1), R(0), I(16)),
		VSIMT_ALU3(SELP, U64, R(2), R(2), C_PARAM, P(1)),
		VSIMT_SETP(LT, U32, P(1), R(0), I(24)),
		VSIMT_ALU3(SELP, U64, R(2), R(2), C_LOCAL, P(1)),
		VSIMT_INSN(LD, U32, .flags = VSIMT_F_ORDERED, .d = 2, .a = 2, .imm = 8),
	};
	struct vsimt_test_warp *warp = RUN(test, code);

	EXPECT_ROW(test, warp, 2, lane < 8 ? 1 : lane < 16 ? 2 : lane < 24 ? 102 : lane);
	KUNIT_EXPECT_EQ(test, warp->events[VSIMT_EVENT_ORDERED], 1);
}

static void bad_addresses(struct kunit *test)
{
	static const struct {
		u16 base;
		struct vsimt_insn insn;
		u32 code, thread;
		u64 address;
	} cases[] = {
		{ C_BUFFER, VSIMT_LD(GLOBAL, U32, 1, 2, TEST_BYTES - 124), VSIMT_FAULT_ADDRESS, 31,
		  TEST_ADDRESS + TEST_BYTES },
		{ C_BUFFER, VSIMT_ST(GLOBAL, U32, 2, -4, 0), VSIMT_FAULT_ADDRESS, 0,
		  TEST_ADDRESS - 4 },
		{ C_BUFFER, VSIMT_LD(GLOBAL, U32, 1, 2, 2), VSIMT_FAULT_MISALIGNED, 0,
		  TEST_ADDRESS + 2 },
		{ C_BUFFER, VSIMT_INSN(RED, U64, .a = 2), VSIMT_FAULT_MISALIGNED, 1,
		  TEST_ADDRESS + 4 },
		{ I(0), VSIMT_LD(GENERIC, U8, 1, 2, 0), VSIMT_FAULT_ADDRESS, 0, 0 },
		{ I(0), VSIMT_ST(SHARED, U32, 2, TEST_BYTES - 8, 0), VSIMT_FAULT_ADDRESS, 2,
		  TEST_BYTES },
		{ I(0), VSIMT_LD(SHARED, U32, 1, 2, -4), VSIMT_FAULT_ADDRESS, 0, U32_MAX - 3 },
		{ I(0), VSIMT_ST(LOCAL, U32, 2, 0, 0), VSIMT_FAULT_ADDRESS, 16, TEST_LOCAL },
		{ I(0), VSIMT_ST(LOCAL, U32, 2, -4, 0), VSIMT_FAULT_STACK, 0, U32_MAX - 3 },
		{ I(0), VSIMT_LD_PARAM(U64, 4, 4 * TEST_PARAMS), VSIMT_FAULT_ADDRESS, 0, 16 },
		{ C_SHARED, VSIMT_LD(GLOBAL, U32, 1, 2, 0), VSIMT_FAULT_ADDRESS, 0,
		  VSIMT_WINDOW_SHARED },
		{ C_PARAM, VSIMT_ST(GENERIC, U32, 2, 0, 0), VSIMT_FAULT_ADDRESS, 0, 0 },
		{ C_LOCAL, VSIMT_INSN(ATOM, U32, .a = 2), VSIMT_FAULT_ADDRESS, 0, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct vsimt_insn code[] = { AIM(cases[i].base, 4), cases[i].insn };
		struct vsimt_test_warp *warp = RUN(test, code);

		vsimt_test_expect_fault(test, warp, cases[i].code, cases[i].thread,
					cases[i].address);
		KUNIT_EXPECT_EQ(test, warp->step.fault.pc, 1);
		KUNIT_EXPECT_EQ(test, !warp->step.fault.flags, cases[i].insn.op == VSIMT_OPC_LD);
		KUNIT_EXPECT_NULL(test, memchr_inv(warp->global, 0, TEST_BYTES));
	}
}

/* Every lane applies its number less 8 to one word, which starts as 5. */
static void atomics(struct kunit *test)
{
	static const struct {
		u8 mode, type;
		u32 seen_by_2, last;
	} cases[] = {
		{ VSIMT_ATOM_ADD, VSIMT_T_U32, -10, 245 },
		{ VSIMT_ATOM_MIN, VSIMT_T_S32, -8, -8 },
		{ VSIMT_ATOM_MIN, VSIMT_T_U32, 5, 0 },
		{ VSIMT_ATOM_MAX, VSIMT_T_S32, 5, 23 },
		{ VSIMT_ATOM_MAX, VSIMT_T_U16, 0xfff9, 0xffff },
		{ VSIMT_ATOM_AND, VSIMT_T_U32, 0, 0 },
		{ VSIMT_ATOM_OR, VSIMT_T_U32, -3, -1 },
		{ VSIMT_ATOM_XOR, VSIMT_T_U32, 4, 5 },
		{ VSIMT_ATOM_INC, VSIMT_T_U32, 7, 23 },
		{ VSIMT_ATOM_DEC, VSIMT_T_U32, 3, 7 },
		{ VSIMT_ATOM_EXCH, VSIMT_T_U32, -7, 23 },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		u16 base = i % 2 ? C_SHARED : C_BUFFER;
		const struct vsimt_insn code[] = {
			VSIMT_ST(GENERIC, U32, base, 4, I(5)),
			VSIMT_ALU(SUB, U32, R(1), R(0), I(8)),
			{ .op = VSIMT_OPC_ATOM, .type = cases[i / 2].type,
			  .mode = cases[i / 2].mode, .d = 1, .a = base, .b = 1, .imm = 4 },
		};
		struct vsimt_test_warp *warp = RUN(test, code);

		vsimt_test_expect_lane(test, warp, 1, 2, cases[i / 2].seen_by_2);
		KUNIT_EXPECT_EQ(test, (i % 2 ? warp->shared : warp->global)[1], cases[i / 2].last);
		KUNIT_EXPECT_EQ(test, warp->events[VSIMT_EVENT_ORDERED], !(i % 2));
	}
}

/* The bits 1 are the least subnormal, which only a global f32 add flushes. */
static void float_atomics(struct kunit *test)
{
	static const struct vsimt_insn code[] = {
		VSIMT_INSN(RED, F32, .a = C_BUFFER, .b = I(1)),
		VSIMT_INSN(RED, F32, .a = C_SHARED, .b = I(1)),
		VSIMT_INSN(RED, F16X2, .a = C_BUFFER, .b = I(1), .imm = 4),
		VSIMT_INSN(CVT, F64, .mode = VSIMT_T_U32, .d = 2, .a = 0),
		VSIMT_INSN(RED, F64, .a = C_BUFFER, .b = 2, .imm = 8),
	};
	struct vsimt_test_warp *warp = RUN(test, code);

	KUNIT_EXPECT_EQ(test, warp->global[0], 0);
	KUNIT_EXPECT_EQ(test, warp->shared[0], 32);
	KUNIT_EXPECT_EQ(test, warp->global[1], 32);
	KUNIT_EXPECT_EQ(test, warp->global[3], 0x407f0000);	/* 496 */
}

/* The arguments are cut short at the end of local memory, and the oldest records make way. */
static void log_records(struct kunit *test)
{
	static const struct vsimt_insn code[] = {
		VSIMT_ST(LOCAL, U32, I(TEST_LOCAL), -4, R(0)),
		VSIMT_ALU(ADD, U64, R(2), C_LOCAL, I(TEST_LOCAL - 12)),
		VSIMT_INSN(LOG, NONE, .mode = VSIMT_MSG_ASSERT, .a = C_BUFFER, .b = 2, .c = I(999)),
	};
	const u32 size = sizeof(struct vsimt_log_record) + 16;
	struct vsimt_test_warp *warp = RUN(test, code);
	const struct vsimt_log_record expected = {
		size, VSIMT_MSG_ASSERT, 12, 2, 9, TEST_ADDRESS,
		VSIMT_WINDOW_LOCAL + TEST_LOCAL - 12, { 2, 3, 4 }, { 31, 0, 0 },
	};
	const u8 *end = warp->log.bytes + warp->log.used;
	const u32 args[] = { 0, 0, 31, 0 };

	KUNIT_ASSERT_GE(test, warp->log.used, TEST_BYTES * 3 / 4);
	KUNIT_EXPECT_EQ(test, warp->log.used, (32 - warp->log.dropped) * size);
	KUNIT_EXPECT_MEMEQ(test, end - size, &expected, sizeof(expected));
	KUNIT_EXPECT_MEMEQ(test, end - 16, args, sizeof(args));
}

/* The format "%ld%%%.*s" is in shared memory; the string is in local memory, and then changes. */
static void log_texts(struct kunit *test)
{
#define PUT(offset, c)	VSIMT_ST(SHARED, U8, I(0), offset, I(c))
	static const struct vsimt_insn code[] = {
		PUT(0, '%'), PUT(1, 'l'), PUT(2, 'd'), PUT(3, '%'), PUT(4, '%'), PUT(5, '%'),
		PUT(6, '.'), PUT(7, '*'), PUT(8, 's'),
		VSIMT_ALU(ADD, U64, R(2), C_LOCAL, I(32)),
		VSIMT_ST(LOCAL, U32, I(0), 8, I(3)),
		VSIMT_ST(LOCAL, U64, I(0), 16, R(2)),
		VSIMT_ST(LOCAL, U32, I(0), 32, I(-1)),
		VSIMT_SETP(EQ, U32, P(1), R(0), I(7)),
		VSIMT_INSN(LOG, NONE, .guard = P(1), .a = C_SHARED, .b = C_LOCAL, .c = I(999)),
		VSIMT_ST(LOCAL, U32, I(0), 32, I(0)),
	};
	static const struct {
		u64 args[3];
		struct vsimt_log_text format;
		char format_text[16];
		struct vsimt_log_text string;
		char string_text[8];
	} body = {
		{ 0, 3, VSIMT_WINDOW_LOCAL + 32 },
		{ VSIMT_WINDOW_SHARED, 32 }, "%ld%%%.*s",
		{ VSIMT_WINDOW_LOCAL + 32, 24 }, "\xff\xff\xff",
	};
	struct vsimt_test_warp *warp = RUN(test, code);
	const struct vsimt_log_record *record = (void *)warp->log.bytes;

	KUNIT_ASSERT_EQ(test, warp->log.used, sizeof(*record) + sizeof(body));
	KUNIT_EXPECT_EQ(test, record->args_size, sizeof(body.args));
	KUNIT_EXPECT_MEMEQ(test, record + 1, &body, sizeof(body));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(spans),
	KUNIT_CASE(tiles_of_pairs),
	KUNIT_CASE(masked_stores_leave_other_bytes),
	KUNIT_CASE(widths_in_every_space),
	KUNIT_CASE(rows_equal_lanes),
	KUNIT_CASE(lanes_in_different_spaces),
	KUNIT_CASE(bad_addresses),
	KUNIT_CASE(atomics),
	KUNIT_CASE(float_atomics),
	KUNIT_CASE(log_records),
	KUNIT_CASE(log_texts),
	{}
};

static struct kunit_suite suite = { .name = "vsimt_isa_memory", .test_cases = cases };
kunit_test_suite(suite);
