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
#define ALL_SECTORS	0xf

struct fixture {
	struct vsimt_profile profile;
	struct vsimt_span spans[VSIMT_MAX_SPANS];
	struct vsimt_line lines[VSIMT_MAX_LINES];
	struct vsimt_counters counters;
	struct vsimt_l1 l1;
	struct vsimt_l2 l2;
};

/* The toy profile: a 16 KiB L1, and a DRAM that moves a sector in each cycle. */
static int set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	if (!f)
		return -ENOMEM;
	test->priv = f;
	f->profile = *vsimt_profile_builtin(0);
	return vsimt_l1_init(&f->l1, &f->profile) ?: vsimt_l2_init(&f->l2, &f->profile);
}

static void tear_down(struct kunit *test)
{
	struct fixture *f = test->priv;

	vsimt_l1_fini(&f->l1);
	vsimt_l2_fini(&f->l2);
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

/* The lines that miss in one pass over @count of them. */
static u32 sweep(struct vsimt_l1 *l1, u32 count, u32 stride, u32 owner)
{
	u32 i, misses = 0;
	u64 request = 0;

	for (i = 0; i < count; i++)
		misses += !!vsimt_l1_lookup(l1, vsimt_tag(i * stride, owner), 1, &request);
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
	u32 sets = l1->cache.nr_sets;
	u64 request = 0;

	sweep(l1, 4, sets, 1);
	KUNIT_EXPECT_EQ(test, vsimt_l1_lookup(l1, vsimt_tag(0, 1), 3, &request), 2);
	KUNIT_EXPECT_EQ(test, vsimt_l1_lookup(l1, vsimt_tag(4 * sets, 1), 1, &request), 1);
	KUNIT_EXPECT_EQ(test, vsimt_l1_lookup(l1, vsimt_tag(0, 1), 3, &request), 0);
	KUNIT_EXPECT_EQ(test, vsimt_l1_lookup(l1, vsimt_tag(sets, 1), 1, &request), 1);
}

static void l1_follows_the_carveout(struct kunit *test)
{
	struct vsimt_l1 *l1 = &((struct fixture *)test->priv)->l1;

	vsimt_l1_set_carveout(l1, SZ_8K);
	sweep(l1, 100, 1, 1);
	KUNIT_EXPECT_EQ(test, sweep(l1, 100, 1, 1), 100);
	vsimt_l1_set_carveout(l1, SZ_1M);
	sweep(l1, 1, 1, 2);
	KUNIT_EXPECT_EQ(test, sweep(l1, 1, 1, 2), 1);
	vsimt_l1_set_carveout(l1, 0);
	sweep(l1, 100, 1, 3);
	KUNIT_EXPECT_EQ(test, sweep(l1, 100, 1, 3), 0);
}

static void l1_answers_in_order_up_to_its_limit(struct kunit *test)
{
	struct vsimt_l1 *l1 = &((struct fixture *)test->priv)->l1;

	while (vsimt_l1_request(l1) < l1->limit)
		KUNIT_EXPECT_EQ(test, vsimt_l1_gate(l1), 0);
	KUNIT_EXPECT_EQ(test, vsimt_l1_gate(l1), 1);
	KUNIT_EXPECT_FALSE(test, vsimt_l1_is_answered(l1, 1));
	KUNIT_EXPECT_EQ(test, vsimt_l1_answer(l1, 400), 400);
	KUNIT_EXPECT_EQ(test, vsimt_l1_answer(l1, 200), 400);
	KUNIT_EXPECT_EQ(test, vsimt_l1_done(l1, 2), 400);
}

static u64 read_line(struct fixture *f, u64 cycle, u64 line, u32 owner)
{
	return vsimt_l2_read(&f->l2, cycle, vsimt_tag(line, owner), ALL_SECTORS, false,
			     &f->counters);
}

static void l2_misses_then_hits(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_EQ(test, read_line(f, 1000, 7, 1), 1400);
	/* The line is on its way, and cannot be had any sooner. */
	KUNIT_EXPECT_EQ(test, read_line(f, 1010, 7, 1), 1400);
	KUNIT_EXPECT_EQ(test, read_line(f, 2000, 7, 1), 2200);
	KUNIT_EXPECT_EQ(test, read_line(f, 3000, 7, 2), 3400);
	KUNIT_EXPECT_EQ(test, f->counters.l2_hits, 8);
	KUNIT_EXPECT_EQ(test, f->counters.l2_misses, 8);
	KUNIT_EXPECT_EQ(test, f->counters.dram_read_bytes, 256);
}

static void bandwidth_queues_requests(struct kunit *test)
{
	struct fixture *f = test->priv;
	u32 line;

	for (line = 0; line < 1000; line++)
		KUNIT_ASSERT_EQ(test, read_line(f, 0, line, 1), 400 + line * 4);
	for (line = 0; line < 1000; line++)
		KUNIT_ASSERT_EQ(test, read_line(f, 10000, line, 1), 10200 + line);
}

static void stores_reach_dram_when_evicted(struct kunit *test)
{
	struct fixture *f = test->priv;
	u32 line, lines = f->l2.cache.nr_sets * f->l2.cache.ways;

	for (line = 0; line < lines + 10; line++)
		vsimt_l2_write(&f->l2, line, vsimt_tag(line, 1), 3, &f->counters);
	KUNIT_EXPECT_EQ(test, f->counters.dram_write_bytes, 10 * 2 * VSIMT_SECTOR_BYTES);
	KUNIT_EXPECT_EQ(test, f->counters.dram_read_bytes, 0);
}

static void without_l2_all_goes_to_dram(struct kunit *test)
{
	struct fixture *f = test->priv;

	vsimt_cache_resize(&f->l2.cache, 0);
	vsimt_l2_write(&f->l2, 0, vsimt_tag(7, 1), ALL_SECTORS, &f->counters);
	KUNIT_EXPECT_EQ(test, read_line(f, 1000, 7, 1), 1400);
	KUNIT_EXPECT_EQ(test, read_line(f, 2000, 7, 1), 2400);
	KUNIT_EXPECT_EQ(test, f->counters.dram_write_bytes, VSIMT_LINE_BYTES);
}

static void turning_costs_bandwidth(struct kunit *test)
{
	struct fixture *f = test->priv;
	u32 line;

	vsimt_l2_fini(&f->l2);
	f->profile.l2_kib = 0;
	f->profile.dram_turn_bytes = 64;
	KUNIT_ASSERT_EQ(test, vsimt_l2_init(&f->l2, &f->profile), 0);
	for (line = 0; line < 10; line++) {
		vsimt_l2_write(&f->l2, 0, vsimt_tag(line, 1), ALL_SECTORS, &f->counters);
		KUNIT_EXPECT_EQ(test, read_line(f, 0, line, 2), 400 + 6 + line * 12);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(strides_coalesce),
	KUNIT_CASE(strides_conflict),
	KUNIT_CASE(random_spans_match_a_map),
	KUNIT_CASE(l1_holds_its_size_at_any_stride),
	KUNIT_CASE(l1_evicts_the_least_recent),
	KUNIT_CASE(l1_follows_the_carveout),
	KUNIT_CASE(l1_answers_in_order_up_to_its_limit),
	KUNIT_CASE(l2_misses_then_hits),
	KUNIT_CASE(bandwidth_queues_requests),
	KUNIT_CASE(stores_reach_dram_when_evicted),
	KUNIT_CASE(without_l2_all_goes_to_dram),
	KUNIT_CASE(turning_costs_bandwidth),
	{}
};

static struct kunit_suite memory_timing_suite = {
	.name = "vsimt_memory_timing",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};

kunit_test_suite(memory_timing_suite);
