// SPDX-License-Identifier: GPL-2.0-only
/* Coalescing, bank conflicts and the caches, apart from any SM. */
#include <kunit/test.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

#include "core/profile.h"
#include "mem/coalesce.h"
#include "mem/l1.h"
#include "mem/l2.h"

#define LANES		32
#define READ_LINE	(VSIMT_L2_READ | VSIMT_ALL_SECTORS)
#define WRITE_LINE	(VSIMT_L2_WRITE | VSIMT_ALL_SECTORS)
#define ATOMIC		(VSIMT_L2_READ | VSIMT_L2_WRITE)

struct fixture {
	struct vsimt_profile profile;
	struct vsimt_span spans[VSIMT_MAX_SPANS];
	struct vsimt_line lines[VSIMT_MAX_LINES];
	struct vsimt_counters counters;
	struct vsimt_l1 l1;
	struct vsimt_l2 l2;
};

/* Make empty caches, as the profile now is. */
static void rebuild(struct kunit *test)
{
	struct fixture *f = test->priv;
	size_t l2_bytes = vsimt_l2_bytes(&f->profile);
	void *memory = kunit_kzalloc(test, l2_bytes + vsimt_l1_bytes(&f->profile), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	f->l1 = (struct vsimt_l1){};
	vsimt_l2_init(&f->l2, &f->profile, memory);
	vsimt_l1_init(&f->l1, &f->profile, memory + l2_bytes);
}

/* The toy profile: a 16 KiB L1, and a DRAM that moves a sector in each cycle. */
static int set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	if (!f)
		return -ENOMEM;
	test->priv = f;
	f->profile = *vsimt_profile_builtin(0);
	rebuild(test);
	return 0;
}

static struct vsimt_span *strided(struct fixture *f, u64 base, u32 stride, u32 bytes)
{
	u32 lane;

	for (lane = 0; lane < LANES; lane++)
		f->spans[lane] = (struct vsimt_span){ base + lane * stride, bytes };
	return f->spans;
}

static u32 count_sectors(const struct vsimt_line *lines, u32 count)
{
	u32 sectors = 0;

	while (count--)
		sectors += vsimt_sector_count(lines[count].sectors);
	return sectors;
}

static void strides_coalesce(struct kunit *test)
{
	static const struct { u32 base, stride, bytes, lines, sectors; } cases[] = {
		{ 0, 0, 4, 1, 1 }, { 0, 4, 4, 1, 4 }, { 4, 4, 4, 2, 5 }, { 0, 8, 4, 2, 8 },
		{ 0, 16, 16, 4, 16 }, { 0, 32, 4, 8, 32 }, { 0, 128, 4, 32, 32 },
		{ 96, 1, 1, 1, 1 },
	};
	struct fixture *f = test->priv;
	u32 i, lines;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		strided(f, SZ_4G + cases[i].base, cases[i].stride, cases[i].bytes);
		lines = vsimt_coalesce(f->spans, LANES, f->lines);
		KUNIT_EXPECT_EQ_MSG(test, lines, cases[i].lines, "case %u", i);
		KUNIT_EXPECT_EQ_MSG(test, count_sectors(f->lines, lines), cases[i].sectors,
				    "case %u", i);
	}
}

static void strides_conflict(struct kunit *test)
{
	static const struct { u32 banks, stride, bytes, passes, conflicts; } cases[] = {
		{ 32, 0, 4, 1, 0 }, { 32, 1, 1, 1, 0 }, { 32, 4, 4, 1, 0 }, { 32, 8, 4, 2, 1 },
		{ 32, 8, 8, 2, 0 }, { 32, 12, 4, 1, 0 }, { 32, 16, 16, 4, 0 },
		{ 32, 128, 4, 32, 31 }, { 32, 132, 4, 1, 0 }, { 16, 4, 4, 2, 0 },
		{ 16, 64, 4, 32, 30 },
	};
	u32 i, passes, conflicts;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		passes = vsimt_bank_passes(strided(test->priv, 16, cases[i].stride, cases[i].bytes),
					   LANES, cases[i].banks, &conflicts);
		KUNIT_EXPECT_EQ_MSG(test, passes, cases[i].passes, "case %u", i);
		KUNIT_EXPECT_EQ_MSG(test, conflicts, cases[i].conflicts, "case %u", i);
	}
}

/* Check the spans against a map of the words that they touch in the first 2 KiB. */
static void check_against_map(struct kunit *test, u32 count, const unsigned long *words)
{
	u32 in_bank[VSIMT_MAX_BANKS] = {}, sectors[SZ_2K / VSIMT_LINE_BYTES] = {};
	struct fixture *f = test->priv;
	u32 i, passes = 0, conflicts;

	for_each_set_bit(i, words, SZ_2K / 4) {
		passes = max(passes, ++in_bank[i % VSIMT_MAX_BANKS]);
		sectors[i / 32] |= BIT(i / 8 % VSIMT_LINE_SECTORS);
	}
	KUNIT_ASSERT_EQ(test, vsimt_bank_passes(f->spans, count, 32, &conflicts), passes);
	for (i = vsimt_coalesce(f->spans, count, f->lines); i--;) {
		KUNIT_ASSERT_EQ(test, (u32)f->lines[i].sectors, sectors[f->lines[i].number]);
		sectors[f->lines[i].number] = 0;
	}
	KUNIT_ASSERT_NULL(test, memchr_inv(sectors, 0, sizeof(sectors)));
}

static void random_spans_match_a_map(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct rnd_state seed;
	u32 round, i;

	prandom_seed_state(&seed, 1);
	for (round = 0; round < 500; round++) {
		u32 count = 1 + prandom_u32_state(&seed) % LANES, range = 16 << round % 5;
		DECLARE_BITMAP(words, SZ_2K / 4) = {};

		for (i = 0; i < count; i++) {
			u32 first = prandom_u32_state(&seed) % range;
			u32 length = 1 + prandom_u32_state(&seed) % (VSIMT_MAX_SPANS / count);

			f->spans[i] = (struct vsimt_span){ first * 4, length * 4 };
			bitmap_set(words, first, length);
		}
		check_against_map(test, count, words);
	}
}

static void lanes_of_an_atomic_take_turns_on_a_word(struct kunit *test)
{
	struct fixture *f = test->priv;
	u32 conflicts;

	KUNIT_EXPECT_EQ(test, vsimt_coalesce_atomic(strided(f, 0, 4, 4), LANES, f->lines), 1);
	KUNIT_EXPECT_EQ(test, vsimt_atomic_passes(f->spans, LANES, 32, &conflicts), 1);
	f->spans[9].address = 0;
	KUNIT_EXPECT_EQ(test, vsimt_coalesce_atomic(f->spans, LANES, f->lines), 2);
	KUNIT_EXPECT_EQ(test, vsimt_coalesce_atomic(strided(f, 0, 0, 4), LANES, f->lines), LANES);
	KUNIT_EXPECT_EQ(test, vsimt_atomic_passes(f->spans, LANES, 32, &conflicts), LANES);
	KUNIT_EXPECT_EQ(test, conflicts, LANES - 1);
}

static void remainders_are_exact(struct kunit *test)
{
	struct rnd_state seed;

	prandom_seed_state(&seed, 1);
	for (u32 round = 0; round < 2000; round++) {
		u32 divisor = 1 + (prandom_u32_state(&seed) >> 2 >> round % 31);
		u32 last = rounddown(U32_MAX, divisor);
		const u32 numbers[] = { 0, last - 1, last, U32_MAX, prandom_u32_state(&seed) };

		for (u32 i = 0; i < ARRAY_SIZE(numbers); i++)
			KUNIT_ASSERT_EQ(test, vsimt_modulo(numbers[i], vsimt_modulus(divisor)),
					numbers[i] % divisor);
	}
}

static u32 look_up(struct vsimt_l1 *l1, u64 line, u32 owner, u32 sectors)
{
	u32 age = U32_MAX;

	return vsimt_l1_lookup(l1, vsimt_l1_set(l1, line), vsimt_tag(line, owner), sectors, &age);
}

/* The lines that miss in one pass over @count of them. */
static u32 sweep(struct vsimt_l1 *l1, u32 count, u32 stride, u32 owner)
{
	u32 i, misses = 0;

	for (i = 0; i < count; i++)
		misses += look_up(l1, i * stride, owner, 1);
	return misses;
}

static void l1_holds_its_size_at_any_stride(struct kunit *test)
{
	struct vsimt_l1 *l1 = &((struct fixture *)test->priv)->l1;
	u32 stride, lines = 31 * 4;

	for (stride = 1; stride <= SZ_4K; stride *= 2) {
		KUNIT_EXPECT_EQ(test, sweep(l1, lines, stride, stride), lines);
		KUNIT_EXPECT_EQ(test, sweep(l1, lines, stride, stride), 0);
	}
	sweep(l1, 2 * lines, 1, 0);
	KUNIT_EXPECT_EQ(test, sweep(l1, 2 * lines, 1, 0), 2 * lines);
}

static void l1_evicts_the_least_recent(struct kunit *test)
{
	struct vsimt_l1 *l1 = &((struct fixture *)test->priv)->l1;
	u32 sets = l1->sets.value;

	sweep(l1, 4, sets, 1);
	KUNIT_EXPECT_EQ(test, look_up(l1, 0, 1, 3), 2);
	KUNIT_EXPECT_EQ(test, look_up(l1, 4 * sets, 1, 1), 1);
	KUNIT_EXPECT_EQ(test, look_up(l1, 0, 1, 3), 0);
	KUNIT_EXPECT_EQ(test, look_up(l1, sets, 1, 1), 1);
}

static void l1_follows_the_carveout(struct kunit *test)
{
	struct vsimt_l1 *l1 = &((struct fixture *)test->priv)->l1;

	vsimt_l1_set_carveout(l1, SZ_8K);
	sweep(l1, 100, 1, 1);
	KUNIT_EXPECT_EQ(test, sweep(l1, 100, 1, 1), 100);
	vsimt_l1_set_carveout(l1, SZ_1M);
	KUNIT_EXPECT_EQ(test, l1->sets.value, 0);
	vsimt_l1_set_carveout(l1, 0);
	sweep(l1, 100, 1, 3);
	KUNIT_EXPECT_EQ(test, sweep(l1, 100, 1, 3), 0);
}

static void l1_makes_room_in_order(struct kunit *test)
{
	struct vsimt_l1 *l1 = &((struct fixture *)test->priv)->l1;

	while (vsimt_l1_request(l1) < l1->limit)
		KUNIT_EXPECT_EQ(test, vsimt_l1_gate(l1), 0);
	KUNIT_EXPECT_EQ(test, vsimt_l1_gate(l1), 1);
	KUNIT_EXPECT_FALSE(test, vsimt_l1_is_answered(l1, 1));
	vsimt_l1_answer(l1, SZ_4G + 100);
	vsimt_l1_answer(l1, SZ_4G - 100);
	KUNIT_EXPECT_EQ(test, vsimt_l1_own_done(l1, 2), SZ_4G - 100);
	KUNIT_EXPECT_EQ(test, vsimt_l1_done(l1, 2), SZ_4G + 100);
}

static void the_tlb_has_a_reach(struct kunit *test)
{
	struct fixture *f = test->priv;

	for (u32 pages = 16; pages <= 17; pages++) {
		u32 misses = 0;

		f->profile.tlb_pages = 16;
		rebuild(test);
		for (u32 i = 0; i < 3 * pages; i++)
			misses += vsimt_tlb_misses(&f->l1, i % pages * VSIMT_PAGE_LINES + i, 1);
		KUNIT_EXPECT_EQ(test, misses, pages == 16 ? pages : 3 * pages);
	}
}

/* Returns when the answer is there. */
static u64 ask(struct fixture *f, u64 cycle, u64 line, u32 what)
{
	struct vsimt_l2_answer answer;

	answer = vsimt_l2_access(&f->l2, vsimt_l2_locate(&f->l2.whole, line, 1), what, cycle);
	vsimt_l2_count(&f->counters, answer);
	return cycle + answer.wait;
}

/* When the last of @count requests at @cycle is answered, which are @stride lines apart. */
static u64 ask_many(struct fixture *f, u64 cycle, u32 count, u32 stride, u32 what)
{
	u64 done = 0;

	for (u32 i = 0; i < count; i++)
		done = max(done, ask(f, cycle, i * stride, what));
	return done - cycle;
}

static void l2_misses_then_hits(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_EQ(test, ask(f, 1000, 7, READ_LINE), 1400);
	/* The line is on its way, and cannot be had any sooner. */
	KUNIT_EXPECT_EQ(test, ask(f, 1010, 7, READ_LINE), 1400);
	KUNIT_EXPECT_EQ(test, ask(f, 2000, 7, READ_LINE), 2200);
	KUNIT_EXPECT_EQ(test, ask(f, 3000, 8, READ_LINE), 3400);
	KUNIT_EXPECT_EQ(test, f->counters.l2_hits, 8);
	KUNIT_EXPECT_EQ(test, f->counters.l2_misses, 8);
	KUNIT_EXPECT_EQ(test, f->counters.dram_read_bytes, 256);
}

static void bandwidth_queues_requests(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_EQ(test, ask_many(f, 0, 1000, 1, READ_LINE), 400 + 999 * 4);
	KUNIT_EXPECT_EQ(test, ask_many(f, 10000, 1000, 1, READ_LINE), 200 + 999);
}

static void slices_share_the_work_at_any_stride(struct kunit *test)
{
	struct fixture *f = test->priv;

	f->profile.l2_slice_kib = f->profile.l2_kib / 8;
	for (u32 stride = 1; stride <= SZ_64K; stride *= 4) {
		rebuild(test);
		KUNIT_EXPECT_LT(test, ask_many(f, 0, 1024, stride, READ_LINE), 400 + 1024 * 5);
	}
	/* One line has only its slice. */
	KUNIT_EXPECT_EQ(test, ask_many(f, 10000, 100, 0, READ_LINE), 200 + 99 * 8);
}

static void copies_of_far_lines_take_room(struct kunit *test)
{
	struct fixture *f = test->priv;
	u32 lines = f->l2.whole.sets.value * f->profile.l2_ways;

	f->profile.l2_far_latency = 100;
	rebuild(test);
	KUNIT_EXPECT_EQ(test, ask(f, 0, 0, READ_LINE), 350);
	KUNIT_EXPECT_EQ(test, ask(f, 1000, 1, READ_LINE | VSIMT_L2_FAR), 1450);
	ask_many(f, 2000, lines / 2, 1, READ_LINE | VSIMT_L2_FAR);
	KUNIT_EXPECT_EQ(test, ask(f, 20000, 0, READ_LINE), 20200);
	ask_many(f, 30000, lines, 1, READ_LINE | VSIMT_L2_FAR);
	KUNIT_EXPECT_EQ(test, ask(f, 50000, 0, READ_LINE), 50350);
	ask_many(f, 60000, lines, 1, READ_LINE);
	KUNIT_EXPECT_EQ(test, ask(f, 80000, 0, READ_LINE), 80200);
}

static void refreshes_keep_the_mean_latency(struct kunit *test)
{
	struct fixture *f = test->priv;
	u64 longest = 0, sum = 0;

	f->profile.dram_refresh_cycles = 300;
	rebuild(test);
	for (u32 i = 0; i < 10000; i++) {
		u64 wait = ask(f, 100 * i, 5 * i, READ_LINE) - 100 * i;

		longest = max(longest, wait);
		sum += wait;
	}
	KUNIT_EXPECT_GT(test, longest, 650);
	KUNIT_EXPECT_LT(test, abs((s64)sum - 400 * 10000), 3 * 10000);
}

static void atomics_on_one_sector_take_turns(struct kunit *test)
{
	struct fixture *f = test->priv;

	f->profile.atomic_milli = 3500;
	f->profile.l2_write_bytes = 128;
	rebuild(test);
	ask_many(f, 0, 101, 1, READ_LINE);
	KUNIT_EXPECT_EQ(test, ask_many(f, 1000, 101, 1, ATOMIC | 1), 200 + 100);
	KUNIT_EXPECT_EQ(test, ask_many(f, 2000, 102, 0, ATOMIC | 1), 200 + 1 + 350);
	KUNIT_EXPECT_LT(test, ask(f, 2000, 1, READ_LINE), 2250);
}

static void stores_reach_dram_when_evicted(struct kunit *test)
{
	struct fixture *f = test->priv;

	ask_many(f, 0, f->l2.whole.sets.value * f->profile.l2_ways + 10, 1, VSIMT_L2_WRITE | 3);
	KUNIT_EXPECT_EQ(test, f->counters.dram_write_bytes, 10 * 2 * VSIMT_SECTOR_BYTES);
	KUNIT_EXPECT_EQ(test, f->counters.dram_read_bytes, 0);
}

static void partial_writes_cost_more_and_need_a_fill(struct kunit *test)
{
	struct fixture *f = test->priv;
	u32 lines = f->l2.whole.sets.value * f->profile.l2_ways;

	f->profile.l2_partial_bytes = 256;
	rebuild(test);
	KUNIT_EXPECT_EQ(test, ask_many(f, 0, lines, 1, VSIMT_L2_WRITE | VSIMT_L2_PARTIAL | 1),
			200 + 2 * (lines - 1));
	KUNIT_EXPECT_EQ(test, f->counters.dram_read_bytes, 0);
	ask(f, 10000, lines, WRITE_LINE);
	KUNIT_EXPECT_EQ(test, f->counters.dram_read_bytes, VSIMT_SECTOR_BYTES);
	KUNIT_EXPECT_EQ(test, ask(f, 20000, 1, VSIMT_L2_READ | 1), 20400);
}

static void scattered_reads_waste_dram(struct kunit *test)
{
	struct fixture *f = test->priv;

	f->profile.dram_burst_sectors = 2;
	f->profile.dram_row_bytes = 96;
	rebuild(test);
	KUNIT_EXPECT_EQ(test, ask_many(f, 0, 101, 8, VSIMT_L2_READ | 4), 400 + 2 + 99 * 3);
	KUNIT_EXPECT_EQ(test, f->counters.dram_read_bytes, 101 * 64);
	KUNIT_EXPECT_EQ(test, ask(f, 1000, 8, VSIMT_L2_READ | 8), 1200);
}

static void lumps_keep_the_mean_rate(struct kunit *test)
{
	struct fixture *f = test->priv;
	u64 longest = 0;

	f->profile.dram_lump_cycles = 50;
	for (u32 i = 0; i < 1000; i++)
		longest = max(longest, ask(f, 8 * i, SZ_1M + i, READ_LINE) - 8 * i);
	KUNIT_EXPECT_GT(test, longest, 500);
	KUNIT_EXPECT_LT(test, abs((s64)ask_many(f, 20000, 10000, 1, READ_LINE) - 40400), 400);
}

static void copies_take_dram_from_reads(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_EQ(test, vsimt_l2_stream(&f->l2, 0, 32000), 1000 - 400);
	KUNIT_EXPECT_EQ(test, ask(f, 0, 7, READ_LINE), 1400);
}

static void without_l2_all_goes_to_dram(struct kunit *test)
{
	struct fixture *f = test->priv;

	f->profile.l2_kib = 0;
	rebuild(test);
	ask(f, 0, 7, WRITE_LINE);
	KUNIT_EXPECT_EQ(test, ask(f, 1000, 7, READ_LINE), 1400);
	KUNIT_EXPECT_EQ(test, ask(f, 2000, 7, READ_LINE), 2400);
	KUNIT_EXPECT_EQ(test, f->counters.dram_write_bytes, VSIMT_LINE_BYTES);
}

static void turning_costs_bandwidth(struct kunit *test)
{
	struct fixture *f = test->priv;

	f->profile.l2_kib = 0;
	f->profile.dram_turn_bytes = 64;
	rebuild(test);
	for (u32 line = 0; line < 10; line++) {
		ask(f, 0, line, WRITE_LINE);
		KUNIT_EXPECT_EQ(test, ask(f, 0, line, READ_LINE), 400 + 6 + line * 12);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(strides_coalesce),
	KUNIT_CASE(strides_conflict),
	KUNIT_CASE(random_spans_match_a_map),
	KUNIT_CASE(lanes_of_an_atomic_take_turns_on_a_word),
	KUNIT_CASE(remainders_are_exact),
	KUNIT_CASE(l1_holds_its_size_at_any_stride),
	KUNIT_CASE(l1_evicts_the_least_recent),
	KUNIT_CASE(l1_follows_the_carveout),
	KUNIT_CASE(l1_makes_room_in_order),
	KUNIT_CASE(the_tlb_has_a_reach),
	KUNIT_CASE(l2_misses_then_hits),
	KUNIT_CASE(bandwidth_queues_requests),
	KUNIT_CASE(slices_share_the_work_at_any_stride),
	KUNIT_CASE(copies_of_far_lines_take_room),
	KUNIT_CASE(refreshes_keep_the_mean_latency),
	KUNIT_CASE(atomics_on_one_sector_take_turns),
	KUNIT_CASE(stores_reach_dram_when_evicted),
	KUNIT_CASE(partial_writes_cost_more_and_need_a_fill),
	KUNIT_CASE(scattered_reads_waste_dram),
	KUNIT_CASE(lumps_keep_the_mean_rate),
	KUNIT_CASE(copies_take_dram_from_reads),
	KUNIT_CASE(without_l2_all_goes_to_dram),
	KUNIT_CASE(turning_costs_bandwidth),
	{}
};

static struct kunit_suite memory_timing_suite = {
	.name = "vsimt_memory_timing",
	.init = set_up,
	.test_cases = cases,
};

kunit_test_suite(memory_timing_suite);
