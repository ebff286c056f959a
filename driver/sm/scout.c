// SPDX-License-Identifier: GPL-2.0-only
/* Having the host fetch the SMs that run next. */
#include "core/prefetch.h"
#include "sm/scout.h"

/* Steps for the two further SMs. They come first, so a warp's head is fetched this far ahead. */
#define LEAD		(2U * VSIMT_MAX_SCHEDULERS)
#define FASTEST_PACE	2U
#define TAG_BYTES	(6 * VSIMT_HOST_LINE)
/* Of a longer scoreboard or queue, only some is likely to be used. */
#define MOST_BYTES	(16 * VSIMT_HOST_LINE)
#define MOST_REQUESTS	32U
#define LINE_REQUESTS	(VSIMT_HOST_LINE / sizeof(struct vsimt_completion))
/* A warp with fewer entries left in its issue list is likely to run in this window. */
#define NEAR_END	12

/* This reads nothing of the SM. */
static __always_inline void fetch_fixed(const struct vsimt_sm *sm, u32 part)
{
	vsimt_prefetch(&sm->schedulers[part], offsetof(struct vsimt_scheduler, wake));
	if (part == 0)
		vsimt_prefetch(sm, offsetof(struct vsimt_sm, schedulers));
	if (part == 1)
		vsimt_prefetch(&sm->step, 3 * VSIMT_HOST_LINE);
	if (part == 2)
		vsimt_prefetch(&sm->l1, offsetof(struct vsimt_l1, tlb) + VSIMT_HOST_LINE);
	if (part == 3)
		vsimt_prefetch(&sm->stores, VSIMT_HOST_LINE);
}

static __always_inline void fetch_slots(const struct vsimt_scheduler *scheduler)
{
	u32 first, bytes;

	if (!scheduler->resident)
		return;
	first = round_down(__builtin_ctzll(scheduler->resident), VSIMT_HOST_LINE / sizeof(u64));
	bytes = (fls64(scheduler->resident) - first) * sizeof(u64);
	vsimt_prefetch(&scheduler->wake[first], bytes);
	vsimt_prefetch(&scheduler->warps[first], bytes);
	vsimt_prefetch(&scheduler->lineup, sizeof(scheduler->lineup));
}

static __always_inline void fetch_some(const void *start, size_t bytes)
{
	vsimt_prefetch(start, min_t(size_t, bytes, MOST_BYTES));
}

/* What its accesses will use, if they are like those of its last window. */
static __always_inline void fetch_queues(const struct vsimt_sm *sm, u32 part)
{
	const struct vsimt_l1 *l1 = &sm->l1;

	fetch_slots(&sm->schedulers[part]);
	if (part == 0) {
		fetch_some(sm->loads, (sm->nr_loads + 2) * sizeof(*sm->loads));
	} else if (part == 1) {
		fetch_some(sm->messages, (sm->nr_sent + 2) * sizeof(*sm->messages));
	} else if (part == 2 && sm->stores.end > 1) {
		fetch_some(sm->stores.log, sm->stores.end * sizeof(*sm->stores.log));
		vsimt_prefetch(sm->stores.chains, sizeof(sm->stores.chains));
	} else if (part == 3 && sm->nr_sent) {
		vsimt_prefetch(l1->tlb, sizeof(l1->tlb));
		for (u32 i = 0; i <= min(sm->nr_sent, MOST_REQUESTS); i += LINE_REQUESTS) {
			__builtin_prefetch(&l1->done[(vsimt_l1_gate(l1) + i) & l1->mask]);
			__builtin_prefetch(&l1->done[(l1->answered - i) & l1->mask]);
		}
	}
}

static __always_inline void fetch_warp(struct vsimt_scout *scout, u32 place)
{
	const struct vsimt_warp *warp = scout->warps[place];
	u32 aside = min_t(u32, (warp->issued_data - warp->length) * sizeof(*warp->list),
			  VSIMT_ASIDE_BYTES);

	if (warp->block != scout->block)
		vsimt_prefetch(warp->block, offsetof(struct vsimt_sm_block, barriers[1]));
	scout->block = warp->block;
	if (scout->idle >> place & 1)
		return;
	vsimt_prefetch(warp->cursor, 3 * VSIMT_HOST_LINE);
	fetch_some(warp->board, (void *)warp->list - (void *)warp->board);
	vsimt_prefetch((void *)(warp->list + warp->issued_data) - aside, aside);
	if (warp->list + warp->pending - warp->cursor < NEAR_END) {
		vsimt_prefetch(&warp->state, 3 * VSIMT_HOST_LINE);
		fetch_some(warp->regs, warp->stored * VSIMT_ROW_BYTES);
	}
}

static __always_inline void take_step(struct vsimt_scout *scout)
{
	u32 step = scout->step++, place = step - LEAD;

	if (step < scout->count)
		vsimt_prefetch(&scout->warps[step]->key, 2 * VSIMT_HOST_LINE);
	if (step < LEAD / 2) {
		if (scout->queues)
			fetch_queues(scout->queues, step);
	} else if (step < LEAD) {
		if (scout->sm)
			fetch_fixed(scout->sm, step - LEAD / 2);
	} else {
		if (place < scout->count)
			fetch_warp(scout, place);
		if (place * TAG_BYTES < scout->tag_bytes)
			vsimt_prefetch(scout->tags + place * TAG_BYTES, TAG_BYTES);
	}
}

static void list_warps(struct vsimt_scout *scout, const struct vsimt_scheduler *scheduler)
{
	u64 resident = scheduler->resident, busy = scheduler->due | (scheduler->loading & resident);
	u64 memory = scheduler->held_by[VSIMT_FOR_MEMORY] & resident;
	u64 blamed = (resident & -resident) | (memory & BIT_ULL(fls64(memory | 1) - 1));

	/* A warp whose access has no room in this window will not issue. */
	if (scheduler->gate_open >= scheduler->reach && scheduler->gate_open != VSIMT_UNKNOWN)
		busy &= ~scheduler->for_lsu | scheduler->loading;
	vsimt_for_each_bit(slot, busy | blamed) {
		scout->idle |= (~busy >> slot & 1) << scout->count;
		scout->warps[scout->count++] = vsimt_scheduler_warp(scheduler, slot);
	}
}

/*
 * Start on the SMs that run after one which is likely to have so many @turns. Any may be NULL.
 * The window of the @next is open.
 */
void vsimt_scout_begin(struct vsimt_scout *scout, const struct vsimt_sm *next,
		       const struct vsimt_sm *second, const struct vsimt_sm *third, u32 turns)
{
	const struct vsimt_scheduler *scheduler;

	scout->step = 0;
	scout->sm = third;
	scout->queues = second;
	scout->tag_bytes = 0;
	scout->count = 0;
	scout->idle = 0;
	scout->block = NULL;
	if (next) {
		const struct vsimt_l1 *l1 = &next->l1;
		const void *end = l1->tags + l1->sets.value * l1->ways;

		vsimt_for_each_scheduler(scheduler, next)
			list_warps(scout, scheduler);
		scout->tags = l1->done;
		scout->tag_bytes = next->tags_fetched ? end - scout->tags : 0;
	}
	scout->steps = LEAD + max(scout->count, scout->tag_bytes / TAG_BYTES);
	scout->pace = min(scout->steps / (turns + 1) + 1, FASTEST_PACE);
}

void vsimt_scout_advance(struct vsimt_scout *scout)
{
	for (u32 i = 0; i < scout->pace && scout->step < scout->steps; i++)
		take_step(scout);
}

/* Fetch what is left of the next SM, which is about to run. */
void vsimt_scout_finish(struct vsimt_scout *scout)
{
	u32 done = (max(scout->step, LEAD) - LEAD) * TAG_BYTES;

	if (done < scout->tag_bytes)
		vsimt_touch(scout->tags + done, scout->tag_bytes - done);
	scout->tag_bytes = 0;
	scout->steps = LEAD + scout->count;
	scout->pace = scout->steps;
	vsimt_scout_advance(scout);
}
