// SPDX-License-Identifier: GPL-2.0-only
/*
 * The decoder. It does, once, all the work on an instruction that needs no warp.
 *
 * Each constant becomes a row like a register's, so that no form has to tell the
 * two apart. Rows are numbered from the first; an operand's offset counts back
 * from the end of the last.
 */
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "isa/cost.h"
#include "isa/decode.h"
#include "isa/form.h"
#include "isa/hazard.h"
#include "isa/opcode.h"
#include "isa/warp.h"

#define NR_IMMS	(VSIMT_IMM_MAX - VSIMT_IMM_MIN + 1)

struct decoder {
	const struct vsimt_profile *profile;
	const struct vsimt_blob *blob;
	u32 nr_rows;
	/* For each small integer in use, its pair of rows; otherwise 0. */
	u32 imm_rows[NR_IMMS];
};

static bool is_predicate(const struct vsimt_insn *insn, enum vsimt_field field)
{
	u8 shape = vsimt_opcodes[insn->op].shapes[field];

	return shape == VSIMT_SHAPE_P || shape == VSIMT_SHAPE_Q;
}

/* Row 0 is spare, the pool follows it, and the small integers follow that. */
static void number_rows(struct decoder *dec)
{
	dec->nr_rows = 1 + dec->blob->header->nr_consts;

	for (u32 i = 0; i < dec->blob->header->nr_insns; i++) {
		const struct vsimt_insn *insn = &dec->blob->insns[i];

		for (int field = VSIMT_FIELD_A; field < VSIMT_FIELDS; field++) {
			u32 imm = vsimt_field_value(insn, field) - VSIMT_OPERAND_IMM;

			if (!vsimt_field_words(insn, field) || imm >= NR_IMMS || dec->imm_rows[imm])
				continue;
			dec->imm_rows[imm] = dec->nr_rows;
			dec->nr_rows += 2;
		}
		cond_resched();
	}
}

static void fill_rows(const struct decoder *dec, struct vsimt_row *rows)
{
	for (u32 i = 0; i < dec->blob->header->nr_consts; i++)
		memset32(rows[1 + i].lane, dec->blob->consts[i], VSIMT_WARP_SIZE);

	for (u32 imm = 0; imm < NR_IMMS; imm++) {
		s32 value = vsimt_operand_imm(imm);
		u32 row = dec->imm_rows[imm];

		if (!row)
			continue;
		memset32(rows[row].lane, value, VSIMT_WARP_SIZE);
		memset32(rows[row + 1].lane, value >> 31, VSIMT_WARP_SIZE);
	}
}

static s32 operand_offset(const struct decoder *dec, const struct vsimt_insn *insn,
			  enum vsimt_field field)
{
	u16 operand = vsimt_field_value(insn, field);
	s32 row;

	if (!vsimt_field_words(insn, field))
		return 0;
	if (operand < VSIMT_OPERAND_IMM)
		return operand * VSIMT_ROW_BYTES;
	if (operand < VSIMT_OPERAND_CONST)
		row = dec->imm_rows[operand - VSIMT_OPERAND_IMM];
	else
		row = 1 + operand - VSIMT_OPERAND_CONST;
	return (row - (s32)dec->nr_rows) * VSIMT_ROW_BYTES;
}

static u32 count_preds(const struct vsimt_insn *code, u32 nr_insns)
{
	u32 highest = 0;

	for (const struct vsimt_insn *insn = code; insn < code + nr_insns; insn++) {
		highest = max_t(u32, highest, insn->guard & ~VSIMT_PRED_NOT);
		for (int field = 0; field < VSIMT_FIELDS; field++)
			if (is_predicate(insn, field))
				highest = max_t(u32, highest,
						vsimt_field_value(insn, field) & ~VSIMT_PRED_NOT);
		cond_resched();
	}
	return highest + 1;
}

static void add_wait(struct vsimt_decoded *op, u16 slot)
{
	for (u32 i = 0; i < VSIMT_OP_MAX_WAITS && slot && op->waits[i] != slot; i++) {
		if (!op->waits[i]) {
			op->waits[i] = slot;
			return;
		}
	}
}

/* The sources may not all have been listed. No such instruction has a target. */
static void count_reads(struct vsimt_decoded *op)
{
	op->traits |= VSIMT_TRAIT_MANY_READS;
	for (int field = VSIMT_FIELD_A; field < VSIMT_FIELDS; field++)
		if (vsimt_field_value(&op->insn, field) < VSIMT_OPERAND_IMM)
			op->nr_reads[field - VSIMT_FIELD_A] = vsimt_field_words(&op->insn, field);
}

/* Predicates take the first slots, so that VSIMT_PT is slot 0. Registers follow. */
static void list_slots(struct vsimt_decoded *op, u32 nr_preds)
{
	const struct vsimt_insn *insn = &op->insn;

	if (is_predicate(insn, VSIMT_FIELD_D)) {
		op->write = insn->d;
		op->nr_writes = insn->d != VSIMT_PT;
	} else {
		op->nr_writes = vsimt_field_words(insn, VSIMT_FIELD_D);
		op->write = op->nr_writes ? nr_preds + insn->d : 0;
	}

	for (int field = VSIMT_FIELD_A; field < VSIMT_FIELDS; field++) {
		u16 operand = vsimt_field_value(insn, field);

		if (vsimt_opcodes[insn->op].shapes[field] == VSIMT_SHAPE_Q)
			op->also = operand;
		else if (is_predicate(insn, field))
			add_wait(op, operand & ~VSIMT_PRED_NOT);
		else if (operand < VSIMT_OPERAND_IMM)
			for (u32 i = 0; i < vsimt_field_words(insn, field); i++)
				add_wait(op, nr_preds + operand + i);
	}
	add_wait(op, insn->guard & ~VSIMT_PRED_NOT);
	if (op->waits[VSIMT_OP_MAX_WAITS - 1])
		count_reads(op);

	if (op->nr_writes + !!op->also > 2)
		op->traits |= VSIMT_TRAIT_MANY_WRITES;
	if (!op->also && op->nr_writes)
		op->also = op->write + op->nr_writes - 1;
	/* Waiting for the destinations too makes results arrive in order. */
	for (u32 i = 0; i < op->nr_writes; i++)
		add_wait(op, op->write + i);
	add_wait(op, op->also);
}

static void decode_insn(const struct decoder *dec, const struct vsimt_kernel *kernel,
			const struct vsimt_insn *insn, struct vsimt_decoded *op)
{
	*op = (struct vsimt_decoded){
		.insn = *insn,
		.d = vsimt_field_words(insn, VSIMT_FIELD_D) ? insn->d : 0,
		.a = operand_offset(dec, insn, VSIMT_FIELD_A),
		.b = operand_offset(dec, insn, VSIMT_FIELD_B),
		.c = operand_offset(dec, insn, VSIMT_FIELD_C),
		.e = operand_offset(dec, insn, VSIMT_FIELD_E),
	};
	for (int field = 0; field < VSIMT_FIELDS; field++)
		if (vsimt_field_words(insn, field) == 2)
			op->traits |= VSIMT_TRAIT_WIDE_D << field;
	if (vsimt_opcodes[insn->op].shapes[VSIMT_FIELD_C] == VSIMT_SHAPE_J)
		op->target = insn->imm;

	vsimt_note_folding(op);
	list_slots(op, kernel->nr_preds);
	vsimt_pick_form(op, kernel);
}

static void decode_kernel(const struct decoder *dec, struct vsimt_program *program, u32 index,
			  u32 first)
{
	const struct vsimt_isa_kernel *entry = &dec->blob->kernels[index];
	const struct vsimt_insn *code = dec->blob->insns + first;
	struct vsimt_kernel *kernel = &program->kernels[index];
	u32 nr_preds = count_preds(code, entry->nr_insns);

	*kernel = (struct vsimt_kernel){
		.name = program->names + entry->name,
		.ops = program->ops + first,
		.consts = program->consts + dec->nr_rows,
		.first_op = first,
		.nr_ops = entry->nr_insns,
		.entry = entry->entry,
		.nr_preds = nr_preds,
		.nr_slots = nr_preds + entry->regs_stored,
		.regs_stored = entry->regs_stored,
		.regs_charged = entry->regs_charged,
		.shared_bytes = entry->shared_bytes,
		.system_shared = entry->system_shared,
		.local_bytes = entry->local_bytes,
		.param_bytes = entry->param_bytes,
		.max_threads = entry->max_threads ?: VSIMT_ISA_MAX_THREADS,
		.child_id = entry->child_id,
	};
	for (u32 pc = 0; pc < entry->nr_insns; pc++) {
		decode_insn(dec, kernel, &code[pc], &program->ops[first + pc]);
		if (code[pc].op >= VSIMT_OPC_WGMMA && code[pc].op <= VSIMT_OPC_WGWAIT)
			kernel->nr_slots = nr_preds + entry->regs_stored + VSIMT_GROUP_SLOTS;
		program->logs |= code[pc].op == VSIMT_OPC_LOG;
		kernel->loops |= code[pc].op == VSIMT_OPC_BRA && code[pc].imm <= pc;
		kernel->requests |= code[pc].op == VSIMT_OPC_REQUEST;
		cond_resched();
	}
	vsimt_mark_costs(dec->profile, kernel, program->ops + first);
	vsimt_mark_hazards(program->ops + first, entry->nr_insns);
}

/* Only a power of two, or whole pages, is sure to be aligned to a cache line. */
static void *alloc_aligned(struct vsimt_program *program, size_t size)
{
	size = size < PAGE_SIZE ? roundup_pow_of_two(size) : PAGE_ALIGN(size);
	program->bytes += size;
	return kvzalloc(size, GFP_KERNEL_ACCOUNT);
}

static int decode_program(struct decoder *dec, struct vsimt_program *program)
{
	const struct vsimt_isa_header *header = dec->blob->header;
	u32 first = 0;

	number_rows(dec);
	/* The spare instruction and rows keep mispredicted forms inside the arrays. */
	program->ops = alloc_aligned(program, (header->nr_insns + 1) * sizeof(*program->ops));
	program->consts = alloc_aligned(program,
					(dec->nr_rows + VSIMT_SPARE_ROWS) * VSIMT_ROW_BYTES);
	program->names = alloc_aligned(program, header->names_size);
	if (!program->ops || !program->consts || !program->names)
		return -ENOMEM;

	memcpy(program->names, dec->blob->names, header->names_size);
	fill_rows(dec, program->consts);
	for (u32 i = 0; i < header->nr_kernels; i++) {
		decode_kernel(dec, program, i, first);
		first += program->kernels[i].nr_ops;
	}
	return 0;
}

/* Fill in @program, which owns whatever was allocated even after a failure. */
int vsimt_decode(struct vsimt_program *program, const struct vsimt_profile *profile,
		 const struct vsimt_blob *blob)
{
	struct decoder *dec = kvzalloc(sizeof(*dec), GFP_KERNEL_ACCOUNT);
	int err;

	if (!dec)
		return -ENOMEM;
	dec->profile = profile;
	dec->blob = blob;
	err = decode_program(dec, program);
	kvfree(dec);
	return err;
}
