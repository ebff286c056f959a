// SPDX-License-Identifier: MIT
/*
 * Loops that only wait for the clock.
 *
 * Such a loop changes nothing outside its thread and carries nothing from one
 * turn to the next, so whether it goes round again depends on the time alone.
 * A copy of it, with a trial time in place of the clock, is put in front and
 * searches for the last time at which it still would:
 *
 *	safe = clock; step = FIRST_STEP
 *	repeat
 *		if the copy goes round at safe + step:
 *			safe += step, and grow step if no trial has failed yet
 *		else:
 *			halve step; stop if it is small or the clock has reached safe
 *
 * The loop itself then sleeps until safe, and makes its last turns as written.
 * This needs no knowledge of how the condition is spelt, only that it does not
 * come and go between trials, which is what the choice of instructions is for.
 */
#include "ir.h"

#define MAX_SPIN_INSNS	64
#define FIRST_STEP	256
#define LAST_STEP	16
#define GROWTH_BITS	3
#define MAX_STEP	(1ull << 40)
/* A 32-bit time wraps, which can undo the condition: do not leap over it. */
#define MAX_SHORT_STEP	(1u << 24)

struct spin {
	struct ptx_pool *pool;
	struct ir_routine *routine;
	uint32_t header;
	uint32_t nr_blocks;
	const struct ir_insn *clock;	/* a read of it */
	bool wraps;
	bool reads_upper_half;
	bool reads_lower_half;
	bool needs_halves;	/* it does what is safe only in joining the two */
	bool multiplies;
	bool divides;
	struct ptx_position position;
	uint32_t block;			/* being written */
};

#define APPEND(spin, op, type, ...)	append(spin, IR_INSN(op, VSIMT_T_##type, __VA_ARGS__))

static bool reads_timer(const struct ir_insn *insn)
{
	return insn->mode >= VSIMT_SR_GLOBALTIMER;
}

static bool reads_upper_half(const struct ir_insn *insn)
{
	return insn->mode == VSIMT_SR_CLOCK_HI || insn->mode == VSIMT_SR_GLOBALTIMER_HI;
}

static bool admits_clock(struct spin *spin, const struct ir_insn *insn)
{
	if (spin->clock && reads_timer(spin->clock) != reads_timer(insn))
		return false;
	spin->clock = insn;
	spin->reads_upper_half |= reads_upper_half(insn);
	spin->reads_lower_half |= insn->d.words == 1 && !reads_upper_half(insn);
	return true;
}

/* Whether @source is the low word of a wider value that was not shifted down first. */
static bool truncates(const struct spin *spin, const struct ir_operand *source)
{
	const struct ir_word *word;

	if (ir_virtual_words(source) != 1)
		return false;
	word = &spin->routine->words.at[source->id];
	return word->size > 1 && !(word->writer && word->writer->op == VSIMT_OPC_SHR);
}

/* A local variable at a known place, such as clang makes of a volatile one. */
static bool is_slot(const struct ir_insn *access)
{
	return (access->flags & VSIMT_F_SPACE) == VSIMT_F_LOCAL && access->a.kind == IR_CONSTANT;
}

static bool changes(const struct spin *spin, const struct ir_operand *operand)
{
	const struct ir_word *words = spin->routine->words.at;

	for (uint32_t n = 0; n < spin->nr_blocks && operand->kind == IR_VIRTUAL; n++) {
		const struct ir_insns *insns = &spin->routine->blocks.at[spin->header + n].insns;

		for (size_t i = 0; i < insns->count; i++)
			if (insns->at[i].d.kind == IR_VIRTUAL &&
			    words[insns->at[i].d.id].first == words[operand->id].first)
				return true;
	}
	return false;
}

/* A plain load of one address, which a compiler is free to move out of the loop. */
static bool is_steady_load(const struct spin *spin, const struct ir_insn *load)
{
	unsigned int space = load->flags & VSIMT_F_SPACE;

	return !(load->flags & VSIMT_F_ORDERED) && space != VSIMT_F_SHARED &&
	       space != VSIMT_F_LOCAL && !changes(spin, &load->a);
}

/* A store that starts every turn, before anything could read what the last turn stored. */
static bool is_scratch_store(const struct spin *spin, const struct ir_insn *store)
{
	const struct ir_insns *insns = &spin->routine->blocks.at[spin->header].insns;
	uint32_t address = store->a.value + store->imm;

	for (size_t i = 0; i < insns->count && is_slot(store) && !store->guard.kind; i++) {
		const struct ir_insn *insn = &insns->at[i];
		uint32_t loaded = insn->a.value + insn->imm;

		if (insn == store)
			return true;
		if (insn->op == VSIMT_OPC_LD &&
		    (is_slot(insn) ? loaded < address + 4 * store->b.words &&
				     address < loaded + 4 * insn->d.words :
				     !(insn->flags & VSIMT_F_SPACE)))
			return false;
	}
	return false;
}

static bool is_constant(const struct ir_operand *operand, uint64_t value)
{
	return operand->kind == IR_CONSTANT && operand->value == value;
}

static bool admits(struct spin *spin, const struct ir_insn *insn)
{
	bool by_constant = insn->b.kind == IR_CONSTANT;

	for (unsigned int slot = IR_A; slot < IR_GUARD; slot++)
		spin->wraps |= truncates(spin, &insn->operands[slot]);
	if (insn->d.kind == IR_PHYSICAL || ir_type_bits(insn->type) < 32)
		return false;
	switch (insn->op) {
	case VSIMT_OPC_SREG:
		if (ir_reads_clock(insn))
			return admits_clock(spin, insn);
		return insn->mode <= VSIMT_SR_LANEID;
	case VSIMT_OPC_LD:
		return is_slot(insn) || is_steady_load(spin, insn);
	case VSIMT_OPC_ST:
		spin->wraps = true;
		return is_scratch_store(spin, insn);
	case VSIMT_OPC_CVT:
		return ir_type_bits(insn->mode) >= 32;
	case VSIMT_OPC_SETP:
		spin->needs_halves |= insn->mode == VSIMT_CMP_EQ || insn->mode == VSIMT_CMP_NE;
		return true;
	case VSIMT_OPC_OR:
		spin->needs_halves = true;
		return insn->d.words == 2;
	case VSIMT_OPC_BFI:
		return insn->d.words == 2 && is_constant(&insn->c, 32) && is_constant(&insn->e, 32);
	case VSIMT_OPC_AND:
		spin->wraps = true;
		return by_constant && (uint32_t)insn->b.value == UINT32_MAX;
	case VSIMT_OPC_SHL:
		return insn->type == VSIMT_T_U64 && by_constant && insn->b.value <= 32;
	case VSIMT_OPC_MUL ... VSIMT_OPC_MAD:
		spin->multiplies |= VSIMT_TS_INT & 1 << insn->type;
		return true;
	case VSIMT_OPC_DIV:
	case VSIMT_OPC_MULHI ... VSIMT_OPC_MADWIDE:
		spin->divides = true;
		return true;
	case VSIMT_OPC_MOV:
	case VSIMT_OPC_PACK ... VSIMT_OPC_SELP:
	case VSIMT_OPC_ADD ... VSIMT_OPC_SUB:
	case VSIMT_OPC_MIN ... VSIMT_OPC_NEG:
	case VSIMT_OPC_SHR:
	case VSIMT_OPC_PAND ... VSIMT_OPC_PXOR:
	case VSIMT_OPC_BRA:
	case VSIMT_OPC_EXIT:
	case VSIMT_OPC_SLEEP:
		return true;
	default:
		return false;
	}
}

static bool is_inside(const struct spin *spin, uint32_t block)
{
	return block - spin->header < spin->nr_blocks;
}

/* Whether the header starts a short innermost loop that has no other way in. */
static bool is_simple_loop(struct spin *spin)
{
	const struct ir_block *blocks = spin->routine->blocks.at, *header = &blocks[spin->header];
	size_t nr_insns = 0;

	for (size_t i = 0; i < header->predecessors.count; i++)
		if (blocks[header->predecessors.at[i]].loop == spin->header)
			spin->nr_blocks = header->predecessors.at[i] - spin->header + 1;
	for (const struct ir_block *block = header; block < header + spin->nr_blocks; block++) {
		nr_insns += block->insns.count;
		if (block->loop != spin->header || nr_insns > MAX_SPIN_INSNS)
			return false;
		for (size_t i = 0; i < block->predecessors.count && block != header; i++)
			if (!is_inside(spin, block->predecessors.at[i]))
				return false;
	}
	return true;
}

static bool is_spin(struct spin *spin)
{
	const struct ir_block *header = &spin->routine->blocks.at[spin->header];

	if (header->loop != spin->header || header->carries || !is_simple_loop(spin))
		return false;
	for (const struct ir_block *block = header; block < header + spin->nr_blocks; block++)
		for (size_t i = 0; i < block->insns.count; i++)
			if (!admits(spin, &block->insns.at[i]))
				return false;
	/* Equality holds only briefly, except in the check that the upper half has not moved. */
	if (spin->needs_halves && !spin->reads_upper_half)
		return false;
	spin->wraps |= spin->reads_lower_half && !spin->reads_upper_half;
	/* A quotient and a product may be a remainder, which comes and goes. */
	return spin->clock && !(spin->divides && spin->multiplies);
}

static struct ir_operand append(struct spin *spin, struct ir_insn insn)
{
	insn.position = spin->position;
	return ir_append(spin->pool, spin->routine, spin->block, insn);
}

static uint32_t new_block(struct spin *spin)
{
	return ir_new_block(spin->pool, spin->routine);
}

static void end_block(struct spin *spin, uint32_t taken, uint32_t next)
{
	spin->routine->blocks.at[spin->block].taken = taken;
	spin->routine->blocks.at[spin->block].next = next;
}

/* The search's own blocks and registers. */
struct search {
	uint32_t start, trial, goes_round, leaves, sleep, copy;
	struct ir_operand safe, step, growth, time;
	unsigned int sreg;
};

static uint32_t copy_target(const struct spin *spin, const struct search *search, uint32_t target)
{
	if (target == IR_NOWHERE)
		return target;
	if (target == spin->header)
		return search->goes_round;
	return is_inside(spin, target) ? search->copy + (target - spin->header) : search->leaves;
}

/* The copy can use the loop's registers, since nothing in them is live at the header. */
static void copy_block(struct spin *spin, const struct search *search, uint32_t n)
{
	struct ir_block block = spin->routine->blocks.at[spin->header + n];

	spin->block = search->copy + n;
	for (size_t i = 0; i < block.insns.count; i++) {
		struct ir_insn insn = block.insns.at[i];

		if (ir_reads_clock(&insn))
			insn = IR_INSN(MOV, reads_upper_half(&insn) ? VSIMT_T_U32 : insn.type,
				       .d = insn.d, .guard = insn.guard,
				       .a = ir_part(search->time, reads_upper_half(&insn)));
		if (insn.op == VSIMT_OPC_EXIT) {
			uint32_t rest = new_block(spin);

			APPEND(spin, BRA, NONE, .guard = insn.guard);
			end_block(spin, search->leaves, rest);
			spin->block = rest;
		} else if (insn.op != VSIMT_OPC_SLEEP) {
			append(spin, insn);
		}
	}
	end_block(spin, copy_target(spin, search, block.taken),
		  copy_target(spin, search, block.next));
}

static void write_search(struct spin *spin, struct search *search)
{
	struct ir_operand now, ahead, coarse;

	spin->block = search->start;
	search->safe = APPEND(spin, SREG, U64, .mode = search->sreg);
	search->step = APPEND(spin, MOV, U64, .a = ir_constant(FIRST_STEP));
	search->growth = APPEND(spin, MOV, U32, .a = ir_constant(GROWTH_BITS));
	end_block(spin, IR_NOWHERE, search->trial);

	spin->block = search->trial;
	search->time = APPEND(spin, ADD, U64, .a = search->safe, .b = search->step);
	end_block(spin, IR_NOWHERE, search->copy);

	spin->block = search->goes_round;
	APPEND(spin, MOV, U64, .d = search->safe, .a = search->time);
	APPEND(spin, MIN, U64, .d = search->step,
	       .a = APPEND(spin, SHL, U64, .a = search->step, .b = search->growth),
	       .b = ir_constant(spin->wraps ? MAX_SHORT_STEP : MAX_STEP));
	end_block(spin, IR_NOWHERE, search->trial);

	spin->block = search->leaves;
	APPEND(spin, MOV, U32, .d = search->growth, .a = ir_constant(0));
	APPEND(spin, SHR, U64, .d = search->step, .a = search->step, .b = ir_constant(1));
	now = APPEND(spin, SREG, U64, .mode = search->sreg);
	coarse = APPEND(spin, SETP, U64, .mode = VSIMT_CMP_GE, .a = search->step,
			.b = ir_constant(LAST_STEP));
	ahead = APPEND(spin, SETP, U64, .mode = VSIMT_CMP_GT, .a = search->safe, .b = now);
	APPEND(spin, BRA, NONE, .guard = APPEND(spin, PAND, NONE, .a = coarse, .b = ahead));
	end_block(spin, search->trial, search->sleep);

	/* This is on every turn, because lanes may have different deadlines. */
	spin->block = search->sleep;
	APPEND(spin, WAIT, U64, .a = search->safe,
	       .mode = search->sreg == VSIMT_SR_CLOCK ? VSIMT_TIME_CYCLES : VSIMT_TIME_NS);
	end_block(spin, IR_NOWHERE, spin->header);
}

static void shorten(struct spin *spin)
{
	struct search search = {
		.sreg = reads_timer(spin->clock) ? VSIMT_SR_GLOBALTIMER : VSIMT_SR_CLOCK,
	};

	spin->position = spin->clock->position;
	search.start = new_block(spin);
	search.trial = new_block(spin);
	search.goes_round = new_block(spin);
	search.leaves = new_block(spin);
	search.sleep = new_block(spin);
	search.copy = spin->routine->blocks.count;
	for (uint32_t n = 0; n < spin->nr_blocks; n++)
		new_block(spin);
	write_search(spin, &search);
	for (uint32_t n = 0; n < spin->nr_blocks; n++)
		copy_block(spin, &search, n);

	for (size_t i = 0; i < spin->routine->blocks.at[spin->header].predecessors.count; i++) {
		uint32_t n = spin->routine->blocks.at[spin->header].predecessors.at[i];
		struct ir_block *from = &spin->routine->blocks.at[n];
		uint32_t target = is_inside(spin, n) ? search.sleep : search.start;

		*(from->taken == spin->header ? &from->taken : &from->next) = target;
	}
}

bool ir_shorten_spins(struct ptx_pool *pool, struct ir_routine *routine)
{
	size_t nr_blocks = routine->blocks.count;

	for (size_t header = 0; header < nr_blocks; header++) {
		struct spin spin = { .pool = pool, .routine = routine, .header = header };

		if (is_spin(&spin))
			shorten(&spin);
	}
	return routine->blocks.count > nr_blocks;
}
