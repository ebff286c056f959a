// SPDX-License-Identifier: GPL-2.0-only
/*
 * The exchange applies a window's messages in (cycle, SM, sequence) order. Whatever it
 * decides takes effect a whole window after the message at the earliest, so it never
 * matters where the window happened to end. Only requests for one slice of L2 affect each
 * other, so unless something else has to come between them, workers share the slices.
 */
#include <linux/log2.h>
#include <linux/sched.h>

#include "core/prefetch.h"
#include "sm/internal.h"

/* Messages between chances to reschedule. */
#define BREATH		64
/* Messages for which the host is fetching memory. */
#define LOOKAHEAD	32U

/* Messages by their cycle. Each bucket lists them as &vsimt_message.next does. */
struct agenda {
	DECLARE_BITMAP(filled, VSIMT_MAX_WINDOW);
	u32 buckets[VSIMT_MAX_WINDOW];
};

/* Which of them one pass takes. */
struct selection {
	u32 group;	/* the slices whose requests are served */
	u32 groups;	/* a power of two; 0 to take every message that is left */
};

static __always_inline bool is_selected(const struct vsimt_message *message, struct selection which)
{
	return !which.groups || (vsimt_message_is_request(message) &&
				 (message->group & (which.groups - 1)) == which.group);
}

/* Visiting them from the last SM's last leaves each bucket in order, with no comparisons. */
static void collate(const struct vsimt_sms *sms, struct selection which, struct agenda *agenda)
{
	u32 offset = 0, first = 0;

	agenda->filled[0] = 1;
	for (u32 i = sms->nr_busy; i--;) {
		const struct vsimt_sm *sm = sms->busy[i];
		struct vsimt_message *message = sm->messages + sm->nr_messages;

		if (i > 1)
			__builtin_prefetch(&sms->busy[i - 2]->messages);
		if (i)
			vsimt_prefetch(sms->busy[i - 1]->messages,
				       sms->busy[i - 1]->nr_messages * sizeof(*message));
		while (message-- > sm->messages) {
			if (!is_selected(message, which))
				continue;
			if (message->offset != offset) {
				agenda->buckets[offset] = first;
				offset = message->offset;
				first = agenda->buckets[offset];
				agenda->filled[BIT_WORD(offset)] |= BIT_MASK(offset);
			}
			message->next = first;
			first = (void *)message - sms->memory;
		}
	}
	agenda->buckets[offset] = first;
}

static __always_inline void serve(const struct vsimt_sms *sms, struct vsimt_message *message)
{
	if (message->store)
		vsimt_store_commit(vsimt_message_store(message));
	message->answer = vsimt_l2_access(&sms->l2, message->line, message->what,
					  sms->rules.start + message->offset);
	message->next = VSIMT_SERVED;
}

/* The access's requests came just before. Only a warp that wants a result waits for them. */
static u64 ordered_done(const struct vsimt_sm *sm, const struct vsimt_warp *warp, u64 cycle)
{
	if (sm->rules->functional || !warp->state.pending->nr_writes)
		return cycle + sm->rules->window;
	return vsimt_l1_own_done(&sm->l1, sm->l1.answered);
}

/* Finish the instruction that a warp is held in, even if its block has since faulted. */
static void finish(const struct vsimt_message *message, u64 cycle)
{
	struct vsimt_sm_block *block = message->block;
	struct vsimt_warp *warp = message->warp;
	u64 not_before = cycle + block->sm->rules->window;
	struct vsimt_lane_fault fault;

	if (warp->state.pending->insn.op == VSIMT_OPC_REQUEST) {
		block->cta.launch->serve(&block->cta, &warp->state, not_before);
	} else if (message->kind == VSIMT_MESSAGE_LOG) {
		vsimt_warp_log(&warp->state, block->cta.launch->log);
	} else {
		not_before = ordered_done(block->sm, warp, cycle);
		/* It was checked at issue, and no address map changes within a window. */
		WARN_ON_ONCE(!vsimt_warp_apply(&warp->state, &fault));
	}
	if (!block->cta.fault.code)
		vsimt_sm_hold(block->sm, warp, vsimt_stamp(not_before, VSIMT_FOR_MEMORY));
}

/* A block has no warp left, or has faulted. It leaves, unless its stores keep it. */
static void end(struct vsimt_sms *sms, struct vsimt_sm_block *block, u64 now,
		struct list_head *ended)
{
	bool clustered = block->state.grid->cluster_blocks;

	if (clustered)
		vsimt_cluster_leave(sms, block, now);
	if (vsimt_sm_drain(block))
		return;
	vsimt_sm_detach(block, now);
	sms->clustered -= clustered;
	list_add_tail(&block->cta.link, ended);
}

/* The blocks whose remote accesses faulted have run on to the window's end, and stop there. */
static void end_doomed(struct vsimt_sms *sms, const struct vsimt_sm *sm, struct list_head *ended)
{
	for (u32 i = 0; i < sm->nr_messages; i++) {
		struct vsimt_sm_block *block = sm->messages[i].block;

		if (block->stage != VSIMT_STAY_RUNNING || !block->cta.fault.code)
			continue;
		vsimt_lsu_collect(block->sm);
		block->cta.end = sms->rules.end;
		end(sms, block, sms->rules.end, ended);
	}
}

static void deliver(struct vsimt_sms *sms, const struct vsimt_message *message,
		    struct list_head *ended)
{
	u64 cycle = sms->rules.start + message->offset;

	vsimt_lsu_answer(message->block->sm);
	if (message->kind == VSIMT_MESSAGE_END)
		end(sms, message->block, cycle, ended);
	else if (message->kind == VSIMT_MESSAGE_TRIGGER)
		message->block->cta.launch->trigger(&message->block->cta, cycle);
	else if (message->kind == VSIMT_MESSAGE_REMOTE)
		vsimt_cluster_reach(sms, message->warp, cycle);
	else if (message->kind == VSIMT_MESSAGE_ARRIVE)
		vsimt_cluster_arrive(sms, message->block, cycle);
	else if (message->kind == VSIMT_MESSAGE_TRANSFER)
		vsimt_bulk_carry(sms, message->warp, cycle);
	else if (message->kind == VSIMT_MESSAGE_AWAIT)
		vsimt_bulk_await(sms, message->warp);
	else if (message->kind == VSIMT_MESSAGE_STALL)
		vsimt_cluster_stall(sms, message->block);
	else
		finish(message, cycle);
}

static __always_inline void foresee(const struct vsimt_sms *sms,
				    const struct vsimt_message *message)
{
	if (!vsimt_message_is_request(message)) {
		vsimt_prefetch(message->block, offsetof(struct vsimt_sm_block, cluster));
		return;
	}
	__builtin_prefetch(vsimt_l2_set(&sms->l2, message->line));
	if (message->store)
		vsimt_prefetch(vsimt_message_store(message), 3 * VSIMT_HOST_LINE);
}

/* By now, what foresee() fetched has come. */
static __always_inline void approach(const struct vsimt_message *message)
{
	if (!vsimt_message_is_request(message))
		vsimt_prefetch(message->block->sm, offsetof(struct vsimt_sm, schedulers));
	else if (message->store)
		vsimt_store_prefetch(vsimt_message_store(message));
}

static __always_inline void apply(struct vsimt_sms *sms, struct vsimt_message *message,
				  struct list_head *ended)
{
	if (vsimt_message_is_request(message))
		serve(sms, message);
	else
		deliver(sms, message, ended);
}

static void work_through(struct vsimt_sms *sms, struct selection which, struct list_head *ended)
{
	struct vsimt_message *coming[LOOKAHEAD];
	struct agenda agenda = {};
	u32 offset, count = 0;

	collate(sms, which, &agenda);
	for_each_set_bit(offset, agenda.filled, VSIMT_MAX_WINDOW) {
		for (u32 next = agenda.buckets[offset]; next;) {
			struct vsimt_message *message = sms->memory + next;

			next = message->next;
			foresee(sms, message);
			if (count >= LOOKAHEAD / 2)
				approach(coming[(count - LOOKAHEAD / 2) % LOOKAHEAD]);
			if (count >= LOOKAHEAD)
				apply(sms, coming[count % LOOKAHEAD], ended);
			coming[count++ % LOOKAHEAD] = message;
			if (!(count % BREATH))
				cond_resched();
		}
	}
	for (u32 i = count - min(count, LOOKAHEAD); i < count; i++)
		apply(sms, coming[i % LOOKAHEAD], ended);
}

static void serve_groups(void *data, u32 first, u32 end)
{
	struct vsimt_sms *sms = data;

	for (u32 group = first; group < end; group++)
		work_through(sms, (struct selection){ group, sms->groups }, NULL);
}

static void prefetch_answers(const struct vsimt_sm *sm)
{
	const struct vsimt_l1 *l1 = &sm->l1;

	for (u32 i = 0; i < VSIMT_MAX_SCHEDULERS; i++)
		__builtin_prefetch(&sm->schedulers[i].next);
	for (u32 i = 0; i < min(sm->nr_messages, 64U); i += 4) {
		__builtin_prefetch(&sm->messages[i].block->cta.counters.l2_hits);
		__builtin_prefetch(&sm->messages[i].block->drain);
		__builtin_prefetch(&l1->done[(l1->answered + 1 + i) & l1->mask]);
	}
}

/* Each SM takes its answers, and keeps only its other messages. */
static void take_answers(void *data, u32 first, u32 end)
{
	struct vsimt_sms *sms = data;

	for (u32 i = first; i < end; i++) {
		struct vsimt_sm *sm = sms->busy[i];
		u32 kept = 0, others;

		if (i + 2 < end)
			__builtin_prefetch(&sms->busy[i + 2]->l1.answered);
		if (i + 1 < end)
			prefetch_answers(sms->busy[i + 1]);
		others = sm->nr_messages - (sm->l1.requested - sm->l1.answered);
		vsimt_lsu_answer(sm);
		for (u32 n = 0; kept < others; n++)
			if (!vsimt_message_is_request(&sm->messages[n]))
				sm->messages[kept++] = sm->messages[n];
		sm->nr_messages = kept;
		sm->nr_answered = kept;
	}
}

/* Returns whether there are requests, and they can be served before all other messages. */
static bool requests_stand_apart(const struct vsimt_sms *sms)
{
	bool any = false;

	for (u32 i = 0; i < sms->nr_busy; i++) {
		/* A line has a slice in each share of L2. */
		if (sms->busy[i]->ordered || sms->busy[i]->l2 != &sms->l2.whole)
			return false;
		any |= sms->busy[i]->l1.requested != sms->busy[i]->l1.answered;
	}
	return any;
}

u64 vsimt_sms_carry_copy(struct vsimt_sms *sms, u64 cycle, u32 bytes)
{
	lockdep_assert_held(sms->lock);
	return sms->rules.functional || sms->earliest == VSIMT_NEVER ? cycle :
	       vsimt_l2_stream(&sms->l2, cycle, bytes);
}

void vsimt_sms_exchange(struct vsimt_sms *sms, struct list_head *ended)
{
	u32 i;

	lockdep_assert_held(sms->lock);
	if (requests_stand_apart(sms)) {
		u32 workers = sms->helpers ? vsimt_workers_count(sms->helpers) : 1;

		sms->groups = rounddown_pow_of_two(workers);
		vsimt_workers_run(sms->helpers, serve_groups, sms, sms->groups);
		vsimt_workers_run(sms->helpers, take_answers, sms, sms->nr_busy);
	}
	work_through(sms, (struct selection){}, ended);
	for (i = 0; i < sms->nr_busy; i++) {
		struct vsimt_sm *sm = sms->busy[i];

		if (sm->nr_answered < sm->nr_messages)
			vsimt_lsu_answer(sm);
		if (unlikely(sms->doomed))
			end_doomed(sms, sm, ended);
		sm->nr_messages = 0;
		sm->nr_answered = 0;
		sm->ordered = false;
	}
	sms->doomed = false;
	/* A fence lasts a window. The process must see the stores on its two sides in order. */
	smp_wmb();
	for (i = 0; i < sms->nr_busy; i++)
		sms->next[sms->busy[i]->id] = vsimt_sm_next_cycle(sms->busy[i]);
	vsimt_sms_survey(sms);
	vsimt_sms_judge_policy(sms);
}
