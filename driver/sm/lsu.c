// SPDX-License-Identifier: GPL-2.0-only
/*
 * The load/store unit, which an SM's schedulers share. It takes one line of a load, a store or
 * L2's answers, or one pass over the banks, in each cycle, in order of issue. A shared
 * or constant access of a single pass does not come here: a scheduler's own interval paces it.
 */
#include "isa/slow.h"
#include "mem/vm.h"
#include "sm/sm.h"
#include "uapi/vsimt.h"

/* Local memory lies above every buffer, with a range for each warp of each SM. */
#define LOCAL_FIRST_LINE	(VSIMT_ADDRESS_END / VSIMT_LINE_BYTES)
#define LOCAL_WARP_LINES	(VSIMT_ISA_MAX_LOCAL * VSIMT_WARP_SIZE / VSIMT_LINE_BYTES)
/* Those of the widest access without conflicts. */
#define PACED_PASSES		4U

/*
 * Queue @passes cycles of work, and return the last of them. The first few also count against
 * the scheduler's own pace, so that they and its single passes add up.
 */
static u64 occupy(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler, u32 passes, u64 now)
{
	u64 paced = now + min(passes, PACED_PASSES) * sm->rules->profile->lsu_interval;

	sm->lsu_free = max(now, sm->lsu_free) + passes;
	vsimt_lsu_reserve(scheduler, max(sm->lsu_free, paced));
	return sm->lsu_free - 1;
}

/* A scheduler's next memory instruction must not issue before @until. */
void vsimt_lsu_reserve(struct vsimt_scheduler *scheduler, u64 until)
{
	scheduler->port_free = max(scheduler->unit_free[VSIMT_UNIT_LSU], until);
	scheduler->unit_free[VSIMT_UNIT_LSU] = scheduler->port_free;
}

/* With too many requests outstanding, a scheduler's next memory instruction waits. */
static void update_gate(struct vsimt_l1 *l1, struct vsimt_scheduler *scheduler)
{
	scheduler->gate_open = vsimt_l1_is_answered(l1, scheduler->gate) ?
			       vsimt_l1_done(l1, scheduler->gate) : VSIMT_UNKNOWN;
	scheduler->unit_free[VSIMT_UNIT_LSU] = max(scheduler->port_free, scheduler->gate_open);
}

/* Stores to local memory are read back by the same thread, so L1 keeps them too. */
static bool uses_l1(const struct vsimt_decoded *op, enum vsimt_event event)
{
	if (event == VSIMT_EVENT_LOCAL)
		return true;
	return event == VSIMT_EVENT_GLOBAL && vsimt_only_reads(op) &&
	       (op->insn.flags & VSIMT_F_CACHE) != VSIMT_F_CG;
}

static u64 first_line(const struct vsimt_warp *warp, enum vsimt_event event)
{
	u64 owner = warp->block->state.smid * VSIMT_MAX_SM_WARPS + warp->state.warpid;

	return event == VSIMT_EVENT_LOCAL ? LOCAL_FIRST_LINE + owner * LOCAL_WARP_LINES : 0;
}

/* Whether @op reads memory that another warp may be about to write. */
static bool polls(const struct vsimt_decoded *op)
{
	return op->nr_writes && vsimt_insn_is_ordered(&op->insn);
}

/**
 * struct sender - an instruction that is making requests
 * @sm: its SM
 * @block: its block
 * @now: when it issued
 * @cycle: when the load/store unit comes to its next line
 * @owner: of its lines
 * @kind: of its next message
 * @sectors: how many it has requested
 */
struct sender {
	struct vsimt_sm *sm;
	struct vsimt_sm_block *block;
	u64 now;
	u64 cycle;
	u32 owner;
	enum vsimt_message_kind kind;
	u32 sectors;
};

/* Ask L2 for @what of a line, through the TLB and the SM's link. */
static __always_inline struct vsimt_message *request(struct sender *from, u64 line, u32 what)
{
	struct vsimt_sm *sm = from->sm;
	struct vsimt_message *message = vsimt_sm_send(sm, from->block, from->kind, from->now);
	struct vsimt_l2_line place = vsimt_l2_locate(sm->l2, line, from->owner);
	u64 leaves = max(from->cycle, sm->l2_link_free);

	sm->l2_link_free = leaves + sm->rules->link_cycles[what & VSIMT_ALL_SECTORS];
	leaves += vsimt_tlb_misses(&sm->l1, line, from->owner) * sm->rules->profile->tlb_latency;
	vsimt_l1_request(&sm->l1);
	vsimt_assign_word(message->line, place);
	message->group = place.slice;
	message->what = what | vsimt_l2_side(place, sm->id);
	message->delay = min_t(u64, leaves - from->now, U16_MAX);
	message->store = 0;
	from->kind = VSIMT_MESSAGE_FURTHER;
	from->sectors += vsimt_sector_count(what & VSIMT_ALL_SECTORS);
	return message;
}

/* Send the stores that an instruction has left in the SM's buffer. */
static void send_stores(struct sender *from)
{
	struct vsimt_store *store;

	while ((store = vsimt_stores_issue(&from->sm->stores))) {
		u32 what = store->line.sectors | VSIMT_L2_WRITE;

		if (store->atomic != VSIMT_STORE_PLAIN)
			what |= VSIMT_L2_READ;
		else if (store->written != U32_MAX)
			what |= VSIMT_L2_PARTIAL | vsimt_stores_join(&from->sm->stores, store);
		vsimt_message_attach(request(from, store->line.number, what), store);
		from->cycle++;
	}
	/* The process may have pinned a page at two addresses, whose stores keep their order. */
	from->sm->ordered |= from->block->state.grid->vm->pinned;
}

/* Send the lines of an access that goes past L1. */
static void send_lines(struct sender *from, const union vsimt_entry *entry, u32 what)
{
	for (u32 i = 0; i < entry[1].passes; i++, from->cycle++)
		request(from, entry[2 + i].line.number, entry[2 + i].line.sectors | what);
}

/*
 * Send what L1 lacks of the lines of an access, which count from @base. Returns the last
 * earlier request that a load needs. L1 writes local memory back, so of the stores to a
 * sector, the one that allocates it stands for all.
 */
static __always_inline u64 send_misses(struct sender *from, struct vsimt_warp *warp,
				       const union vsimt_entry *entry, u64 base, bool load)
{
	struct vsimt_sm *sm = from->sm;
	struct vsimt_l1 *l1 = &sm->l1;
	/* L1 is not coherent, so what a launch left there is of no use to the next. */
	u32 owner = hash_32(from->owner, 32) + from->block->state.grid->id;
	u32 count = entry[1].passes, asked = 0, missed = 0, age = U32_MAX;
	u64 before = l1->requested;

	sm->lookups += count;
	for (u32 i = 1; i < count && !sm->tags_fetched; i++)
		vsimt_l1_prefetch(l1, base + entry[2 + i].line.number);
	for (u32 i = 0; i < count; i++, from->cycle++) {
		u64 line = base + entry[2 + i].line.number;
		u32 sectors = entry[2 + i].line.sectors;

		asked += vsimt_sector_count(sectors);
		if (likely(l1->sets.value)) {
			struct vsimt_way *set = vsimt_l1_set(l1, line);
			u32 tag = vsimt_tag(line, owner);
			u32 own = l1->requested - before, seen = U32_MAX;

			if (unlikely(sm->rules->locality))
				sectors = vsimt_locality_lookup(sm, warp, set, tag, sectors,
								load ? &seen : NULL);
			else
				sectors = vsimt_l1_lookup(l1, set, tag, sectors,
							  load ? &seen : NULL);
			age = min(age, seen - own);
		}
		if (!sectors)
			continue;
		missed += vsimt_sector_count(sectors);
		request(from, line, sectors | (load ? VSIMT_L2_READ : VSIMT_L2_WRITE));
	}
	if (load) {
		warp->l1_hits += asked - missed;
		warp->l1_misses += missed;
	}
	return age <= l1->mask && age < before ? before - age : 0;
}

/* Make the requests of the access at @entry, and fill in what a load has to wait for. */
static void send(struct vsimt_sm *sm, const union vsimt_entry *entry, struct vsimt_load *load,
		 u64 now)
{
	struct vsimt_warp *warp = load->warp;
	enum vsimt_event event = vsimt_entry_kind(entry);
	u64 start = max(now, sm->lsu_free), before = sm->l1.requested;
	struct sender from = {
		sm, warp->block, now, start, warp->block->state.grid->vm->id, VSIMT_MESSAGE_REQUEST,
	};
	bool reads = vsimt_only_reads(load->op);

	if (event == VSIMT_EVENT_STORE || !entry[1].passes)
		send_stores(&from);
	else if (!uses_l1(load->op, event))
		send_lines(&from, entry, (load->op->insn.op == VSIMT_OPC_ST ? 0 : VSIMT_L2_READ) |
					 (reads ? 0 : VSIMT_L2_WRITE));
	else if (reads)
		load->earlier = send_misses(&from, warp, entry, first_line(warp, event), true);
	else
		send_misses(&from, warp, entry, first_line(warp, event), false);
	load->request = sm->l1.requested == before ? 0 : sm->l1.requested;
	load->not_before = from.cycle - 1 + sm->rules->profile->l1_latency;
	/* The answers' cycles are taken now, which leaves the same number for others. */
	if (reads && sm->rules->profile->l2_link_bytes)
		from.cycle += DIV_ROUND_UP(from.sectors, VSIMT_LINE_SECTORS);
	occupy(sm, warp->scheduler, from.cycle - start, now);
}

static u64 load_stamp(const struct vsimt_l1 *l1, const struct vsimt_load *load)
{
	return vsimt_stamp(max3(load->not_before, vsimt_l1_own_done(l1, load->request),
				vsimt_l1_own_done(l1, load->earlier)), VSIMT_FOR_MEMORY);
}

/* The store that was set aside at @entry issues. Returns false if its buffer has gone. */
bool vsimt_lsu_store(struct vsimt_sm *sm, struct vsimt_warp *warp, const union vsimt_entry *entry)
{
	const struct vsimt_vm *vm = warp->block->state.grid->vm;
	const struct vsimt_range *range = vsimt_vm_find(vm, entry[2].address);
	const u8 *data = (const u8 *)(entry + entry[1].data);

	warp->issued_data = entry + entry[1].data - warp->list;
	for (u32 i = 0; i < entry[1].pieces; i++) {
		u64 address = entry[2 + i].address;
		u32 bytes = entry[2 + i].bytes;
		u8 *at = vsimt_range_at(range, address, bytes);

		if (unlikely(!at)) {
			vsimt_fault(&warp->state, vsimt_entry_op(warp, entry), __ffs(entry->lanes),
				    VSIMT_FAULT_ADDRESS, address, &warp->fault);
			warp->fault.space = VSIMT_F_GLOBAL;
			warp->fault.flags = VSIMT_FAULT_WRITE;
			return false;
		}
		vsimt_stores_copy(&sm->stores, at, address, data, bytes);
		data += bytes;
	}
	return true;
}

/* Time the access at @entry of a warp's issue list. Returns the stamp of its results. */
u64 vsimt_lsu_access(struct vsimt_sm *sm, struct vsimt_warp *warp, const union vsimt_entry *entry,
		     u64 now)
{
	const struct vsimt_decoded *op = vsimt_entry_op(warp, entry);
	struct vsimt_scheduler *scheduler = warp->scheduler;
	enum vsimt_event event = vsimt_entry_kind(entry);
	struct vsimt_load load = { warp, op };
	u64 last;

	warp->block->cta.use.passes += entry[1].passes;
	if (polls(op))
		vsimt_scheduler_poll(scheduler, now);
	if (!vsimt_event_has_lines(event)) {
		warp->block->cta.counters.bank_conflicts += entry[1].conflicts;
		return vsimt_stamp(occupy(sm, scheduler, entry[1].passes, now) +
				   sm->rules->profile->shared_latency, VSIMT_FOR_MEMORY);
	}
	send(sm, entry, &load, now);
	scheduler->gate = vsimt_l1_gate(&sm->l1);
	update_gate(&sm->l1, scheduler);

	last = max(load.request, load.earlier);
	if (unlikely(op->insn.op == VSIMT_OPC_COPY)) {
		u64 *open = vsimt_warp_groups(warp, VSIMT_GROUP_COPIES);

		*open = max(*open, last);
	}
	if (!op->nr_writes || event == VSIMT_EVENT_ORDERED)
		return 0;
	if (vsimt_l1_is_answered(&sm->l1, last))
		return load_stamp(&sm->l1, &load);
	sm->loads[sm->nr_loads++] = load;
	warp->block->loads++;
	scheduler->loading |= BIT_ULL(warp->slot);
	return vsimt_stamp(VSIMT_UNKNOWN, VSIMT_FOR_MEMORY);
}

/* Take in the answers that L2 has given so far in this exchange. */
void vsimt_lsu_answer(struct vsimt_sm *sm)
{
	const struct vsimt_rules *rules = sm->rules;
	u64 done = 0;

	for (; sm->nr_answered < sm->nr_messages; sm->nr_answered++) {
		const struct vsimt_message *message = &sm->messages[sm->nr_answered];
		struct vsimt_sm_block *block = message->block;
		u64 wait = max_t(u64, message->answer.wait,
				 sm->least_wait[!!message->answer.misses]);
		u64 back = rules->start + message->offset + wait;

		if (!vsimt_message_is_request(message))
			continue;
		if (message->next != VSIMT_SERVED)
			return;
		vsimt_l2_count(&block->cta.counters, message->answer);
		if (message->what & VSIMT_L2_WRITE)
			block->drain = max(block->drain, back - rules->profile->l2_latency);
		/* An instruction's answers come in order, so its last stands for all. */
		done = max(back + message->delay,
			   message->kind == VSIMT_MESSAGE_FURTHER ? done : 0);
		block->cta.use.outstanding += message->answer.wait + message->delay;
		vsimt_l1_answer(&sm->l1, done);
		sm->first_answer = min(sm->first_answer, done);
	}
}

static void complete_load(struct vsimt_sm *sm, const struct vsimt_load *load)
{
	struct vsimt_warp *warp = load->warp;

	warp->block->loads--;
	vsimt_board_write(warp, load->op, load_stamp(&sm->l1, load));
	if (warp->scheduler && vsimt_stamp_cycle(vsimt_warp_wake(warp)) == VSIMT_UNKNOWN)
		vsimt_scheduler_resume(warp, warp->not_before);
}

/* Act on the answers of the last exchange. The SM does this itself, to spare the front phase. */
void vsimt_lsu_collect(struct vsimt_sm *sm)
{
	struct vsimt_scheduler *scheduler;
	u32 i;

	if (sm->first_answer == VSIMT_UNKNOWN)
		return;
	sm->first_answer = VSIMT_UNKNOWN;
	for (i = 0; i < sm->nr_loads; i++)
		if (sm->loads[i].warp)
			complete_load(sm, &sm->loads[i]);
	sm->nr_loads = 0;
	vsimt_for_each_scheduler(scheduler, sm) {
		scheduler->loading = 0;
		if (scheduler->gate_open != VSIMT_UNKNOWN)
			continue;
		update_gate(&sm->l1, scheduler);
		vsimt_scheduler_poke(scheduler, scheduler->unit_free[VSIMT_UNIT_LSU]);
	}
}

/* A block has ended without waiting for some of its loads. */
void vsimt_lsu_forget(struct vsimt_sm_block *block)
{
	struct vsimt_load *load;

	for (load = block->sm->loads; block->loads; load++) {
		if (load->warp && load->warp->block == block) {
			load->warp = NULL;
			block->loads--;
		}
	}
}
