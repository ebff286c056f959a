// SPDX-License-Identifier: GPL-2.0-only
/* Coalescing into sectors, and shared-memory bank conflicts. */
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/math.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "mem/coalesce.h"

static u64 last_byte(const struct vsimt_span *span)
{
	return span->address + span->bytes - 1;
}

/* The lines of an access, by their hash. Places count from 1. */
struct line_table {
	u8 place[256];
};

/* Where the table has line @number of @lines, or would. */
static __always_inline u8 *find_line(struct line_table *table, const struct vsimt_line *lines,
				     u64 number)
{
	u8 slot = hash_32(number, 8);

	while (unlikely(table->place[slot]) && lines[table->place[slot] - 1].number != number)
		slot++;
	return &table->place[slot];
}

u32 vsimt_coalesce_any(const struct vsimt_span *spans, u32 count, struct vsimt_line *lines)
{
	struct line_table table = {};
	u32 used = 0;

	for (const struct vsimt_span *span = spans; span < spans + count; span++) {
		u64 address = span->address;
		u32 bytes = span->bytes;

		do {
			u32 part = vsimt_line_part(address, bytes);
			struct vsimt_line line = vsimt_line_of(address, part);
			u8 *place = find_line(&table, lines, line.number);

			if (*place) {
				lines[*place - 1].sectors |= line.sectors;
			} else if (used < VSIMT_MAX_LINES) {
				vsimt_assign_word(lines[used], line);
				*place = ++used;
			}
			address += part;
			bytes -= part;
		} while (unlikely(bytes));
	}
	return used;
}

u32 vsimt_coalesce_atomic(const struct vsimt_span *lanes, u32 count, struct vsimt_line *lines)
{
	u32 words[VSIMT_MAX_LINES], used = 0;
	struct line_table table = {};

	for (const struct vsimt_span *lane = lanes; lane < lanes + count; lane++) {
		struct vsimt_line line = vsimt_line_of(lane->address, lane->bytes);
		u32 word = BIT(lane->address % VSIMT_LINE_BYTES / 4);
		u8 *place = find_line(&table, lines, line.number);

		if (*place && !(words[*place - 1] & word)) {
			lines[*place - 1].sectors |= line.sectors;
			words[*place - 1] |= word;
		} else {
			words[used] = word;
			vsimt_assign_word(lines[used], line);
			*place = ++used;
		}
	}
	return used;
}

static u32 passes_for(u32 words, u32 banks)
{
	return (words + banks - 1) >> __ffs(banks);
}

/* The different words of an access, by their hash. Places count from 1. */
struct word_table {
	u8 place[2 * VSIMT_MAX_SPANS];
	u8 queued[VSIMT_MAX_BANKS];
};

/* @aligned has the bits of all spans' addresses and sizes. */
static noinline u32 count_passes(const struct vsimt_span *spans, u32 count, u32 banks, u32 aligned,
				 u32 *conflicts)
{
	u32 words[VSIMT_MAX_SPANS], used = 0, passes = 1, shift;
	struct word_table table = {};

	/* Words that always come together count as one, of fewer and wider banks. */
	aligned |= min(banks, 4U) * VSIMT_BANK_BYTES;
	shift = __ffs(aligned % VSIMT_BANK_BYTES ? VSIMT_BANK_BYTES : aligned);
	banks = banks * VSIMT_BANK_BYTES >> shift;

	for (const struct vsimt_span *span = spans; span < spans + count; span++) {
		u32 word = span->address >> shift, last = last_byte(span) >> shift;

		do {
			u8 slot = hash_32(word, 8);

			while (unlikely(table.place[slot]) && words[table.place[slot] - 1] != word)
				slot++;
			if (table.place[slot] || used == VSIMT_MAX_SPANS)
				continue;
			words[used] = word;
			table.place[slot] = ++used;
			passes = max_t(u32, passes, table.queued[word & (banks - 1)] + 1);
			table.queued[word & (banks - 1)]++;
		} while (word++ < last);
	}
	*conflicts = passes - passes_for(used, banks);
	return passes;
}

u32 vsimt_bank_passes(const struct vsimt_span *spans, u32 count, u32 banks, u32 *conflicts)
{
	u32 words, low = U32_MAX, high = 0, aligned = 0;

	for (u32 i = 0; i < count; i++) {
		aligned |= spans[i].address | spans[i].bytes;
		low = min_t(u32, low, spans[i].address);
		high = max_t(u32, high, last_byte(&spans[i]));
	}
	words = high / VSIMT_BANK_BYTES - low / VSIMT_BANK_BYTES + 1;
	if (count > 1 && words > banks)
		return count_passes(spans, count, banks, aligned, conflicts);
	*conflicts = 0;
	return passes_for(words, banks);
}

u32 vsimt_fragment_passes(const struct vsimt_span *lines, u32 count, u32 *conflicts)
{
	const u32 group = VSIMT_MAX_BANKS * VSIMT_BANK_BYTES / 16;
	u32 passes = 0, unused;

	for (const struct vsimt_span *first = lines; first < lines + count; first += group) {
		u32 used = 0;

		for (u32 i = 0; i < group; i++)
			used |= BIT(first[i].address / 16 % group);
		passes += used + 1 == BIT(group) ? 1 :
			  count_passes(first, group, VSIMT_MAX_BANKS, 16, &unused);
	}
	*conflicts = passes - count / group;
	return passes;
}

u32 vsimt_atomic_passes(const struct vsimt_span *lanes, u32 count, u32 banks, u32 *conflicts)
{
	u32 words = DIV_ROUND_UP(lanes->bytes, VSIMT_BANK_BYTES), passes = 0;
	u8 queued[VSIMT_MAX_BANKS] = {};

	for (const struct vsimt_span *lane = lanes; lane < lanes + count; lane++) {
		u8 *queue = &queued[lane->address / VSIMT_BANK_BYTES & (banks - 1)];

		*queue += passes_for(words, banks);
		passes = max_t(u32, passes, *queue);
	}
	*conflicts = passes - min(passes, passes_for(count * words, banks));
	return passes;
}
