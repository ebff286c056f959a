// SPDX-License-Identifier: MIT
/*
 * Loops that wait for the clock, and meanwhile look out for pauses:
 *
 *	now = clock - start; longest = max(longest, now - last); last = now
 *	if (now - last > threshold) anything
 *
 * A quiet turn is one that follows no pause. If it changes nothing but what it
 * computes from the clock alone, a run of them can be left out. That part of the
 * loop is its "timekeeping", which spin.c treats as a loop that only waits.
 */
#include "passes.h"

/* Far more than a turn takes, in cycles or nanoseconds. */
#define LEAST_PAUSE	1000

/* What a value is in a quiet turn. The first three are the timekeeping's. */
enum kind {
	FIXED,
	TIME,		/* the clock, give or take something fixed */
	OF_TIME,
	GAP,		/* the time since the last turn */
	KEPT,		/* what the last turn left in a register */
	YES,
	NO,
	OTHER,
};

struct value {
	enum kind kind;
	uint32_t id;	/* of that register */
};

struct turn {
	const struct ir_block *first, *last;
	/* What a quiet turn runs: it goes straight from the first block to the last. */
	size_t count;
	const struct ir_insn *insns[IR_MAX_SPIN_INSNS];
	struct value values[IR_MAX_SPIN_INSNS];
};

static struct value some(enum kind kind)
{
	return (struct value){ .kind = kind };
}

/* How many instructions of the loop write @operand. Gives the last in @writer. */
static unsigned int count_writers(const struct turn *turn, const struct ir_operand *operand,
				  const struct ir_insn **writer)
{
	unsigned int count = 0;

	for (const struct ir_block *block = turn->first; block <= turn->last; block++) {
		for (size_t i = 0; i < block->insns.count; i++) {
			const struct ir_insn *insn = &block->insns.at[i];

			if (ir_changes(insn, operand)) {
				*writer = insn;
				count++;
			}
		}
	}
	return count;
}

static bool is_read_by_then(const struct turn *turn, const struct ir_insn *writer)
{
	for (const struct ir_block *block = turn->first;; block++) {
		for (size_t i = 0; i < block->insns.count; i++) {
			const struct ir_insn *insn = &block->insns.at[i];

			for (unsigned int slot = IR_A; slot < IR_OPERANDS; slot++)
				if (ir_overlap(&insn->operands[slot], &writer->d))
					return true;
			if (insn == writer)
				return false;
		}
	}
}

static struct value value_of(const struct turn *turn, const struct ir_operand *source)
{
	const struct ir_insn *writer;

	for (size_t i = turn->count; i--;) {
		const struct ir_operand *d = &turn->insns[i]->d;
		struct value value = turn->values[i];

		if (!ir_overlap(d, source))
			continue;
		if (d->id != source->id || d->words < source->words)
			value.kind = value.kind == FIXED ? FIXED : OTHER;
		if (source->inverted && value.kind > GAP)
			value.kind = value.kind == YES ? NO : value.kind == NO ? YES : OTHER;
		return value;
	}
	if (source->kind == IR_PHYSICAL)
		return some(OTHER);
	if (!count_writers(turn, source, &writer))
		return some(FIXED);
	return (struct value){ source->inverted ? OTHER : KEPT, source->id };
}

static bool is_word(unsigned int type)
{
	return VSIMT_TS_WORDS & 1 << type;
}

/* Whether the first operand of @sub is what its second will be in the next turn. */
static bool subtracts_last_time(const struct turn *turn, const struct ir_insn *sub, uint32_t kept)
{
	struct ir_operand last = sub->b;
	const struct ir_insn *writer;

	last.id = kept;
	return count_writers(turn, &last, &writer) == 1 && writer->d.id == kept &&
	       writer->d.words >= last.words &&
	       (kept == sub->a.id || (writer->op == VSIMT_OPC_MOV && writer->a.id == sub->a.id &&
				      writer->a.kind == IR_VIRTUAL));
}

static enum kind compare_gap(const struct ir_insn *setp)
{
	if (setp->b.kind != IR_CONSTANT || setp->b.value < LEAST_PAUSE || setp->b.value > INT32_MAX)
		return OTHER;
	return setp->mode & VSIMT_CMP_LT ? YES : NO;
}

/* @decisive is the operand that settles the result: NO for an and, YES for an or. */
static enum kind combine(enum kind a, enum kind b, enum kind decisive)
{
	if (a == decisive || b == decisive)
		return decisive;
	return a == b && (a == YES || a == NO) ? a : OTHER;
}

/* The result of an instruction that has a source which is not the timekeeping's. */
static struct value observe(const struct turn *turn, const struct ir_insn *insn)
{
	struct value a = value_of(turn, &insn->a), b = value_of(turn, &insn->b);
	enum kind choice = value_of(turn, &insn->c).kind;

	if (ir_is_copy(insn))
		return a;
	if (insn->op == VSIMT_OPC_PAND || insn->op == VSIMT_OPC_POR)
		return some(combine(a.kind, b.kind, insn->op == VSIMT_OPC_POR ? YES : NO));
	if (insn->op == VSIMT_OPC_SELP && choice == YES && a.kind == KEPT)
		return a;
	if (insn->op == VSIMT_OPC_SELP && choice == NO && b.kind == KEPT)
		return b;
	if (!is_word(insn->type))
		return some(OTHER);
	if (insn->op == VSIMT_OPC_SUB && a.kind == TIME && b.kind == KEPT)
		return some(subtracts_last_time(turn, insn, b.id) ? GAP : OTHER);
	if (insn->op == VSIMT_OPC_CVT && a.kind == GAP && is_word(insn->mode))
		return a;
	if (insn->op == VSIMT_OPC_SETP && a.kind == GAP)
		return some(compare_gap(insn));
	if (insn->op == VSIMT_OPC_MAX && a.kind == KEPT && b.kind == GAP)
		return a;
	if (insn->op == VSIMT_OPC_MAX && a.kind == GAP && b.kind == KEPT)
		return b;
	return some(OTHER);
}

static struct value evaluate(const struct turn *turn, const struct ir_insn *insn)
{
	enum kind a = value_of(turn, &insn->a).kind, most = FIXED;

	if (ir_reads_clock(insn))
		return some(TIME);
	for (unsigned int slot = IR_A; slot < IR_GUARD; slot++)
		most = ptx_max(most, value_of(turn, &insn->operands[slot]).kind);
	if (most > OF_TIME)
		return observe(turn, insn);
	if (a == TIME && is_word(insn->type) && value_of(turn, &insn->b).kind == FIXED &&
	    (insn->op == VSIMT_OPC_MOV || insn->op == VSIMT_OPC_ADD || insn->op == VSIMT_OPC_SUB))
		return some(TIME);
	return some(most == FIXED ? FIXED : OF_TIME);
}

/* Whether running @insn in some quiet turns and not in others leaves no trace. */
static bool follow(struct turn *turn, const struct ir_insn *insn)
{
	const struct ir_insn *writer;
	struct value value;

	if (insn->guard.kind)
		return value_of(turn, &insn->guard).kind == NO;
	if (!ir_is_pure(insn) || insn->d.kind != IR_VIRTUAL || ir_writes(insn, IR_E))
		return false;
	value = evaluate(turn, insn);
	turn->insns[turn->count] = insn;
	turn->values[turn->count++] = value;
	if (value.kind <= OF_TIME)
		return count_writers(turn, &insn->d, &writer) == 1;
	return (value.kind == KEPT && value.id == insn->d.id) || !is_read_by_then(turn, insn);
}

/* Gives the guard of the branch that ends @block, if all before that can be followed. */
static enum kind follow_block(struct turn *turn, const struct ir_block *block)
{
	if (block->taken == IR_NOWHERE)
		return OTHER;
	for (size_t i = 0; i + 1 < block->insns.count; i++)
		if (!follow(turn, &block->insns.at[i]))
			return OTHER;
	return value_of(turn, &block->insns.at[block->insns.count - 1].guard).kind;
}

static bool follow_loop(struct turn *turn, const struct ir_routine *routine)
{
	const struct ir_block *blocks = routine->blocks.at, *first = turn->first;

	for (const struct ir_block *block = first; block < turn->last; block++)
		if (block->taken == first - blocks || block->next == first - blocks)
			return false;
	if (first != turn->last) {
		enum kind taken = follow_block(turn, first);

		if ((taken != YES && taken != NO) ||
		    (taken == YES ? first->taken : first->next) != turn->last - blocks)
			return false;
	}
	return follow_block(turn, turn->last) == OF_TIME;
}

bool ir_find_timekeeping(struct ptx_pool *pool, const struct ir_routine *routine, uint32_t header,
			 uint32_t nr_blocks, struct ir_block *timekeeping)
{
	const struct ir_block *first = &routine->blocks.at[header], *last = first + nr_blocks - 1;
	struct turn turn = { .first = first, .last = last };
	unsigned int reads = 0;
	bool in_header = false;

	if (!follow_loop(&turn, routine))
		return false;
	*timekeeping = (struct ir_block){ .taken = last->taken, .next = last->next };
	for (size_t i = 0; i < turn.count; i++) {
		if (turn.values[i].kind <= OF_TIME)
			*ptx_push(pool, &timekeeping->insns) = *turn.insns[i];
		reads += ir_reads_clock(turn.insns[i]);
	}
	*ptx_push(pool, &timekeeping->insns) = last->insns.at[last->insns.count - 1];
	for (size_t i = 0; i < first->insns.count; i++)
		in_header |= ir_reads_clock(&first->insns.at[i]) && !first->insns.at[i].guard.kind;
	return reads == 1 && in_header;
}
