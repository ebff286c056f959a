/* SPDX-License-Identifier: GPL-2.0-only */
/* Running a warp's instructions, with a trace or without. Each lane path compiles this. */
#ifndef VSIMT_SM_EXECUTE_H
#define VSIMT_SM_EXECUTE_H

#include "isa/step.h"
#include "sm/lanes.h"
#include "sm/sm.h"

/* In functional mode a warp runs this many instructions before the next has a turn. */
#define BURST_LENGTH	256
#define SPAN_EFFORT	50

/* Whether it matters when, or on which SM, @op runs. */
static __always_inline bool is_timely(const struct vsimt_decoded *op)
{
	if (likely(op->form > VSIMT_FORM_CONTROL))
		return false;
	if (op->form == VSIMT_FORM_MEMORY)
		return vsimt_op_is_ordered(op);
	if (op->insn.op != VSIMT_OPC_SREG)
		return op->insn.op == VSIMT_OPC_SLEEP || op->insn.op == VSIMT_OPC_WAIT;
	return (op->insn.mode >= VSIMT_SR_CLOCK && op->insn.mode <= VSIMT_SR_GLOBALTIMER_HI) ||
	       op->insn.mode == VSIMT_SR_SMID || op->insn.mode == VSIMT_SR_WARPID;
}

static __always_inline void keep_details(struct vsimt_warp *warp, const struct vsimt_step *step,
					 enum vsimt_event event)
{
	if (event == VSIMT_EVENT_BARRIER)
		warp->arrival = step->arrival;
	else if (event == VSIMT_EVENT_SLEEP)
		warp->sleep = step->wake;
	else if (event == VSIMT_EVENT_FAULT)
		warp->fault = step->fault;
}

/* Add what an access touched to its @entry, and return the entry after that. */
static noinline union vsimt_entry *note_access(struct vsimt_sm *sm, union vsimt_entry *entry,
					       const struct vsimt_decoded *op,
					       enum vsimt_event event)
{
	struct vsimt_step *step = &sm->step;
	bool has_lines = vsimt_event_has_lines(event);
	u32 passes, conflicts = 0;

	step->effort += step->nr_spans * SPAN_EFFORT;
	if (event == VSIMT_EVENT_SHARED)
		passes = vsimt_bank_passes(step->spans, step->nr_spans, sm->rules->banks,
					   &conflicts);
	else
		passes = vsimt_coalesce(step->spans, step->nr_spans, &entry[2].line);
	if (!has_lines && passes == 1 && !vsimt_op_is_ordered(op))
		return entry + 1;
	entry->code |= event;
	entry[1].passes = passes;
	entry[1].conflicts = conflicts;
	return entry + 2 + (has_lines ? passes : 0);
}

/* The commonest way to need one pass: a plain access to one or two spans within a row of banks. */
static __always_inline bool is_one_pass(const struct vsimt_sm *sm, const struct vsimt_decoded *op)
{
	const struct vsimt_span *first = sm->step.spans, *last = first + sm->step.nr_spans - 1;
	u32 low = min(first->address, last->address) & -VSIMT_BANK_BYTES;
	u32 high = max(first->address + first->bytes, last->address + last->bytes);

	return op->form == VSIMT_FORM_SHARED && sm->step.nr_spans <= 2 &&
	       high - low <= sm->rules->banks * VSIMT_BANK_BYTES;
}

/* Make a warp's next trace. Its first instruction issues at @now, unless that is unknown. */
static __always_inline void vsimt_sm_execute(struct vsimt_sm *sm, struct vsimt_warp *warp, u64 now)
{
	union vsimt_entry *entry = warp->trace;

	warp->cursor = entry;
	while (entry < warp->trace + VSIMT_TRACE_LENGTH) {
		const struct vsimt_decoded *op = warp->state.op;
		enum vsimt_event event;

		if (is_timely(op) && (entry != warp->trace || now == VSIMT_UNKNOWN))
			break;
		vsimt_sm_exert(sm, VSIMT_ISSUE_EFFORT);
		vsimt_entry_fill(entry, warp, VSIMT_EVENT_NONE);
		event = vsimt_step(&warp->state, &sm->step, now);
		if (likely(!event) || (event == VSIMT_EVENT_SHARED && is_one_pass(sm, op))) {
			entry++;
		} else if (event <= VSIMT_EVENT_ORDERED) {
			entry = note_access(sm, entry, op, event);
			if (event == VSIMT_EVENT_ORDERED)
				return;
		} else {
			entry->code |= event;
			keep_details(warp, &sm->step, event);
			return;
		}
	}
	vsimt_entry_fill(entry, warp, VSIMT_PENDING);
}

/* Functional mode: run and count instructions up to an event. The last is at the cursor. */
static __always_inline enum vsimt_event vsimt_sm_burst(struct vsimt_sm *sm, struct vsimt_warp *warp,
						       u64 now)
{
	const struct vsimt_decoded *op;
	enum vsimt_event event;
	u32 count = 0, lanes = 0;

	do {
		vsimt_sm_exert(sm, VSIMT_ISSUE_EFFORT);
		op = warp->state.op;
		lanes += vsimt_count_lanes(warp->state.active);
		event = vsimt_step(&warp->state, &sm->step, now);
	} while (++count < BURST_LENGTH && event <= VSIMT_EVENT_LOCAL);
	warp->issued += count;
	warp->lanes += lanes;
	warp->trace->code = (const void *)op - (const void *)warp->code;
	keep_details(warp, &sm->step, event);
	return event;
}

#endif
