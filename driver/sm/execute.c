// SPDX-License-Identifier: GPL-2.0-only
/* Running warps to make their issue lists. Each lane path compiles this. */
#include "isa/step.h"
#include "sm/lanes.h"
#include "sm/phase.h"
#include "sm/prefetch.h"

/* Whether the next instruction of a warp could tell that it ran early. */
static __always_inline bool must_wait(const struct vsimt_warp_state *warp, u8 hazards)
{
	return warp->op->hazards & hazards && warp->active & vsimt_pred(warp, warp->op->insn.guard);
}

static __always_inline union vsimt_entry *aside_entry(const struct vsimt_sm *sm)
{
	return (union vsimt_entry *)sm->step.aside.data;
}

/* Enter @count consecutive instructions from @first on, and return the entry of the last. */
static __always_inline union vsimt_entry *fill_stretch(union vsimt_entry *entry,
						       union vsimt_entry first, u32 count)
{
	/* In rounds, which may run into the slack. */
	for (u32 word = 0; word < 2 * count; word += VEC_LANES) {
		vec words = vec_lane_ids(0) + word;
		vec codes = first.code + words / 2 * (u32)sizeof(struct vsimt_decoded);

		vec_store((u32 *)entry + word,
			  vec_pick(-(words % 2), vec_splat(first.lanes), codes));
	}
	return entry + count - 1;
}

/*
 * Run a warp, and add to its issue list from @entry on. Its first instruction issues at
 * @now, unless that is unknown. Returns the entry that now ends the issue list, and in
 * *@kind how the last instruction ended it.
 */
static __always_inline union vsimt_entry *extend(struct vsimt_sm *sm, struct vsimt_warp *warp,
						 union vsimt_entry *entry, u64 now, u32 *kind)
{
	*kind = VSIMT_PENDING;
	sm->step.hazards = vsimt_phase_hazards(warp);
	sm->step.early = now == VSIMT_UNKNOWN;
	sm->step.aside.data = (u8 *)(warp->list + warp->length);
	for (;; sm->step.early = true) {
		int room = aside_entry(sm) - entry - VSIMT_ISSUE_LIST_SLACK;
		const struct vsimt_decoded *op = warp->state.op;
		enum vsimt_event event;
		union vsimt_entry next;
		u32 count = room;

		if (room <= 0 || (must_wait(&warp->state, sm->step.hazards) && sm->step.early))
			break;
		vsimt_entry_fill(&next, warp, VSIMT_EVENT_NONE);
		event = vsimt_stretch(&warp->state, &sm->step, now, &count);
		if (unlikely(!count))
			break;
		vsimt_sm_exert(sm, count * VSIMT_ISSUE_EFFORT);
		op += count - 1;
		entry = fill_stretch(entry, next, count);
		if (likely(!event)) {
			entry++;
		} else if (event == VSIMT_EVENT_TENSOR) {
			entry++->code |= event;
		} else if (event <= VSIMT_EVENT_ORDERED) {
			entry = vsimt_note_access(sm, entry, op, event);
			if (event == VSIMT_EVENT_ORDERED) {
				*kind = event;
				break;
			}
		} else {
			*kind = vsimt_warp_keep_event(warp, &sm->step, event);
			entry++->code |= *kind;
			break;
		}
	}
	warp->length = aside_entry(sm) - warp->list;
	warp->pending = entry - warp->list;
	if (*kind == VSIMT_SYNC || *kind == VSIMT_EVENT_EXIT)
		warp->pending = U16_MAX;
	vsimt_entry_fill(entry, warp, VSIMT_PENDING);
	/* If its kind is mispredicted, the entry after it is taken for an instruction. */
	entry[1].code = 0;
	vsimt_phase_note(warp, *kind);
	return entry;
}

static __always_inline void new_timed_warp(struct vsimt_sm *sm, struct vsimt_sm_block *block,
					   u32 index)
{
	struct vsimt_warp *warp = vsimt_sm_block_warp(block, index);
	u32 slots = block->state.grid->kernel->nr_slots;

	vsimt_sm_block_new_warp(block, index);
	warp->regs = warp->state.regs;
	warp->stored = block->state.grid->kernel->regs_stored;
	warp->list = (union vsimt_entry *)&warp->board[slots];
	/* In rounds of eight, which may run into the issue list. */
	for (u32 i = 0; i < slots; i += 8)
		__builtin_memset(&warp->board[i], 0, 8 * sizeof(u64));
	sm->step.effort += slots;
}

static __always_inline void empty_list(struct vsimt_warp *warp, u32 length)
{
	warp->cursor = warp->list;
	warp->length = length;
	warp->issued_data = length;
}

/* All stores that the coming run has to see have issued. */
static __always_inline void forget_aside(struct vsimt_sm *sm)
{
	sm->step.aside.low = (const u8 *)ULONG_MAX;
	sm->step.aside.high = NULL;
}

/* Give a warp, whose next instruction issues at @now, its next issue list. */
void ON_THIS_PATH(step)(struct vsimt_sm *sm, struct vsimt_warp *warp, u64 now)
{
	const struct vsimt_kernel *kernel = warp->block->state.grid->kernel;
	u32 kind;

	vsimt_prefetch_run(kernel, warp, warp->regs, true);
	vsimt_prefetch_shared(warp->block, true);
	forget_aside(sm);
	empty_list(warp, vsimt_issue_list_length(kernel));
	extend(sm, warp, warp->list, now, &kind);
}

/* Give some @warps of a block, which are free to go on, their next issue lists. */
void ON_THIS_PATH(execute)(struct vsimt_sm *sm, struct vsimt_sm_block *block, u32 warps)
{
	u32 length = vsimt_issue_list_length(block->state.grid->kernel);
	u32 longest = 0, tightest = length;
	bool together = warps == block->live, first = true;
	union vsimt_entry *ends[VSIMT_WARP_SIZE];
	u32 round = warps, stopped;

	if (block->started) {
		const struct vsimt_warp *warp = vsimt_sm_block_warp(block, __ffs(warps));

		vsimt_prefetch_run(block->state.grid->kernel, warp, warp->regs, true);
	}
	vsimt_prefetch_shared(block, false);
	forget_aside(sm);
	do {
		stopped = 0;
		vsimt_for_each_bit(index, round) {
			struct vsimt_warp *warp = vsimt_sm_block_warp(block, index);
			union vsimt_entry *from;
			u32 kind;

			if (first) {
				vsimt_prefetch_next_warp(block, index, warps, true);
				if (!block->started)
					new_timed_warp(sm, block, index);
				empty_list(warp, length);
			}
			from = first ? warp->list : ends[index];
			ends[index] = extend(sm, warp, from, VSIMT_UNKNOWN, &kind);
			if (!block->started)
				vsimt_sm_block_keep_data(block, warp);
			if (kind == VSIMT_EVENT_EXIT)
				warps &= ~BIT(index);
			else if (kind == VSIMT_PENDING)
				stopped |= BIT(index);
			else if (kind != VSIMT_SYNC)
				together = false;
			longest = max_t(u32, longest, ends[index] - from);
			tightest = min_t(u32, tightest, warp->list + warp->length - ends[index]);
		}
		block->started = true;
		first = false;
		/* A warp that stopped alone now has shared memory to itself. */
		if (stopped & (stopped - 1) || stopped == round)
			break;
		round = stopped ?: warps;
	} while (together && round && longest + VSIMT_ISSUE_LIST_SLACK <= tightest);
}
