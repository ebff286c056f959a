// SPDX-License-Identifier: MIT
/* The walk over a function's statements. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "lower.h"

/* Clean-up drops many, so the limit itself is applied later. */
#define MAX_LOWERED	(3 * VSIMT_ISA_MAX_INSNS)

void ptx_refuse(struct lowering *l, const char *format, ...)
{
	struct ptx_escape *escape = l->translation->escape;
	char reason[sizeof(escape->error.message)];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	if (l->statement->opcode)
		ptx_fail(escape, EINVAL, "%.100s: %s", l->statement->opcode->text, reason);
	ptx_fail(escape, EINVAL, "%s", reason);
}

static bool is_float(unsigned int type)
{
	return VSIMT_TS_PACKED & 1 << type;
}

static void check_insn(struct lowering *l, const struct ir_insn *insn)
{
	const struct ir_opcode *opcode = &ir_opcodes[insn->op];
	unsigned int flags = opcode->flags;
	bool converts = insn->op == VSIMT_OPC_CVT;

	if (!(opcode->types & 1 << insn->type) || (converts && !(opcode->types & 1 << insn->mode)))
		ptx_refuse(l, "does not take this type");
	if (!is_float(insn->type) && !(converts && is_float(insn->mode)))
		flags &= ~(VSIMT_F_ROUND | VSIMT_F_FTZ | VSIMT_F_APPROX);
	if (!is_float(insn->type) && (insn->op == VSIMT_OPC_MUL || insn->op == VSIMT_OPC_MAD))
		flags &= ~VSIMT_F_SAT;
	if (insn->flags & ~flags)
		ptx_refuse(l, "a modifier does not go with this operation or type");
}

struct ir_operand ptx_emit(struct lowering *l, struct ir_insn insn)
{
	bool temporary = !insn.d.kind ||
			 (insn.d.kind == IR_VIRTUAL && l->routine->words.at[insn.d.id].temporary);

	check_insn(l, &insn);
	if (++l->translation->nr_lowered > MAX_LOWERED)
		ptx_refuse(l, "more than %u instructions in the module", VSIMT_ISA_MAX_INSNS);
	if (!insn.guard.kind && !(temporary && ir_is_pure(&insn) && !ir_writes(&insn, IR_E)))
		insn.guard = l->guard;
	insn.position = l->statement->position;
	return ir_append(l->pool, l->routine, l->block, insn);
}

void ptx_move(struct lowering *l, struct ir_operand to, struct ir_operand from, unsigned int bits)
{
	if (bits == 1) {
		EMIT(l, PAND, VSIMT_T_NONE, .d = to, .a = from, .b = ir_constant(true));
		return;
	}
	EMIT(l, MOV, bits > 32 ? VSIMT_T_U64 : VSIMT_T_U32, .d = to, .a = from);
	if (bits > 64)
		EMIT(l, MOV, VSIMT_T_U64, .d = ir_part(to, 2), .a = ir_part(from, 2));
}

static void continue_in(struct lowering *l, uint32_t block)
{
	l->routine->blocks.at[l->block].next = block;
	l->block = block;
}

void ptx_branch(struct lowering *l, struct ir_operand condition, uint32_t target)
{
	uint32_t after = ir_new_block(l->pool, l->routine);

	if (condition.kind) {
		EMIT(l, BRA, VSIMT_T_NONE, .guard = condition);
		l->routine->blocks.at[l->block].taken = target;
		continue_in(l, after);
	} else {
		l->routine->blocks.at[l->block].next = target;
		l->block = after;
	}
}

static uint32_t reserve(struct lowering *l, uint32_t *used, uint64_t size, uint32_t align,
			uint32_t limit, const char *what)
{
	uint64_t offset = ptx_align(*used, align);

	if (offset + size > limit)
		ptx_refuse(l, "more than %u bytes of %s", limit, what);
	*used = offset + size;
	return offset;
}

uint32_t ptx_reserve_frame(struct lowering *l, uint64_t size, uint32_t align)
{
	return reserve(l, &l->routine->frame_size, size, align, VSIMT_ISA_MAX_LOCAL,
		       "local memory");
}

static void declare(struct lowering *l, struct ptx_decl *decl)
{
	struct ir_routine *routine = l->routine;

	ptx_bind(&l->translation->names, decl);
	if (decl->space == PTX_GLOBAL || decl->space == PTX_CONST)
		return;
	decl->definition = decl;
	if (decl->space == PTX_LOCAL) {
		decl->home = PTX_IN_FRAME;
		decl->offset = ptx_reserve_frame(l, decl->size, decl->align);
	} else if (decl->space == PTX_PARAM) {
		ptx_declare_parameter(l, decl);
	} else if (decl->space == PTX_SHARED && l->function->is_kernel && !decl->unsized) {
		decl->home = PTX_AT_OFFSET;
		decl->offset = reserve(l, &routine->own_shared, decl->size, decl->align,
				       VSIMT_ISA_MAX_SHARED, "shared memory");
	} else if (decl->space == PTX_SHARED) {
		decl->home = PTX_IN_SHARED;
	}
}

static void declare_kernel_parameter(struct lowering *l, struct ptx_decl *decl)
{
	if (decl->space != PTX_PARAM)
		ptx_refuse(l, "a kernel's parameters must be in .param");
	ptx_bind(&l->translation->names, decl);
	decl->definition = decl;
	decl->home = PTX_AT_OFFSET;
	decl->offset = reserve(l, &l->routine->param_size, decl->size, decl->align,
			       VSIMT_ISA_MAX_PARAM, "parameters");
}

static void open_scope(struct lowering *l)
{
	ptx_open_scope(&l->translation->names);
	for (uint32_t n = l->statement->next_label; n; n = l->function->body.at[n].next_label)
		ptx_bind(&l->translation->names, l->function->body.at[n].decl);
}

static void number_labels(struct lowering *l)
{
	for (size_t i = 0; i < l->function->body.count; i++) {
		struct ptx_decl *decl = l->function->body.at[i].decl;

		if (decl && decl->kind == PTX_LABEL)
			decl->id = ir_new_block(l->pool, l->routine);
	}
}

static void lower_instruction(struct lowering *l)
{
	const struct ptx_statement *statement = l->statement;
	struct ptx_expr guard = {
		.kind = PTX_EXPR_NAME,
		.name = statement->guard,
		.inverted = statement->guard_inverted,
	};

	l->mnemonic = ptx_decode(l, statement->opcode);
	l->taken_modifiers = 0;
	l->taken_types = 0;
	l->taken_operands = 0;
	if (guard.name)
		l->guard = ptx_read(l, &guard, PTX_PRED);
	l->mnemonic->rule->lower(l);
	l->guard = (struct ir_operand){};
	ptx_check_all_taken(l);
}

static void lower_statement(struct lowering *l, const struct ptx_statement *statement)
{
	l->statement = statement;
	l->translation->escape->line = statement->position.ptx_line;
	switch (statement->kind) {
	case PTX_INSTRUCTION:
		lower_instruction(l);
		break;
	case PTX_OPEN_SCOPE:
		open_scope(l);
		break;
	case PTX_CLOSE_SCOPE:
		ptx_close_scope(&l->translation->names);
		break;
	default:
		if (statement->decl->kind == PTX_VARIABLE)
			declare(l, statement->decl);
		else if (statement->decl->kind == PTX_LABEL)
			continue_in(l, statement->decl->id);
	}
}

/* A kernel sets up the stack only if something uses it. Block 0 is kept free for that. */
static void start_stack(struct lowering *l)
{
	struct ir_routine *routine = l->routine;

	if (!routine->calls.count && !routine->uses_alloca)
		return;
	routine->nr_fixed = ptx_max(routine->nr_fixed, IR_FIRST_ARGUMENT);
	l->block = 0;
	l->statement = l->function->body.at;
	EMIT(l, SREG, VSIMT_T_U32, .mode = VSIMT_SR_LOCAL_SIZE, .d = ir_physical(IR_STACK_POINTER));
}

static void apply_aliases(struct ir_routine *routine)
{
	for (struct ir_cursor at = {}; ir_advance(routine, &at);) {
		for (unsigned int slot = 0; slot < IR_OPERANDS; slot++) {
			struct ir_operand *operand = &at.insn->operands[slot];

			if (operand->kind == IR_VIRTUAL)
				operand->id = routine->words.at[operand->id].same_as;
		}
	}
}

static void lower_function(struct ptx_translation *translation, void *argument)
{
	struct ir_routine *routine = argument;
	struct ptx_function *function = routine->function;
	struct lowering l = {
		.translation = translation,
		.pool = &translation->pool,
		.function = function,
		.routine = routine,
		.statement = function->body.at,
	};

	translation->escape->line = function->decl->line;
	if (function->uses_clusters)
		ptx_refuse(&l, "thread block clusters are not supported");
	l.block = ir_new_block(l.pool, routine);
	continue_in(&l, ir_new_block(l.pool, routine));
	number_labels(&l);
	l.carry = ir_new_register(l.pool, routine, 0);
	routine->words.at[l.carry.id].temporary = false;

	ptx_open_scope(&translation->names);
	if (function->is_kernel)
		for (size_t i = 0; i < function->params.count; i++)
			declare_kernel_parameter(&l, function->params.at[i]);
	else
		ptx_emit_prologue(&l);
	for (size_t i = 0; i < function->body.count; i++)
		lower_statement(&l, &function->body.at[i]);
	if (function->is_kernel) {
		EMIT(&l, EXIT, VSIMT_T_NONE);
		start_stack(&l);
	} else {
		continue_in(&l, l.epilogue);
		ptx_emit_epilogue(&l);
	}
	apply_aliases(routine);
}

void ptx_lower(struct ptx_translation *translation, struct ir_routine *routine)
{
	unsigned int depth = translation->names.depth;

	routine->refusal = ptx_attempt(translation, lower_function, routine);
	while (translation->names.depth > depth)
		ptx_close_scope(&translation->names);
}
