// SPDX-License-Identifier: GPL-2.0-only
/* Which instructions have a form of their own in vsimt_stretch(). */
#include <linux/kernel.h>

#include "isa/form.h"
#include "isa/opcode.h"

#define WORD	(VSIMT_TS_I32 | VSIMT_TS(F32) | VSIMT_TS(F16X2) | VSIMT_TS(BF16X2))
#define I64	(VSIMT_TS(U64) | VSIMT_TS(S64))
#define PAIR	(I64 | VSIMT_TS(F64))

/* For instructions with no flag set. */
static const struct {
	u8 op;
	u32 types;
	u8 form;
} plain_forms[] = {
	{ VSIMT_OPC_MOV,	WORD,		VSIMT_FORM_MOV },
	{ VSIMT_OPC_MOV,	PAIR,		VSIMT_FORM_MOV64 },
	{ VSIMT_OPC_SELP,	WORD,		VSIMT_FORM_SELP },
	{ VSIMT_OPC_SELP,	PAIR,		VSIMT_FORM_SELP64 },
	{ VSIMT_OPC_AND,	I64,		VSIMT_FORM_AND64 },
	{ VSIMT_OPC_MUL,	I64,		VSIMT_FORM_MUL64 },
	{ VSIMT_OPC_SHL,	I64,		VSIMT_FORM_SHL64 },
	{ VSIMT_OPC_SHR,	VSIMT_TS(U64),	VSIMT_FORM_SHR_U64 },
	{ VSIMT_OPC_ADD,	VSIMT_TS_I32,	VSIMT_FORM_ADD },
	{ VSIMT_OPC_ADD,	I64,		VSIMT_FORM_ADD64 },
	{ VSIMT_OPC_ADD,	VSIMT_TS_F32,	VSIMT_FORM_FADD },
	{ VSIMT_OPC_SUB,	VSIMT_TS_I32,	VSIMT_FORM_SUB },
	{ VSIMT_OPC_SUB,	VSIMT_TS_F32,	VSIMT_FORM_FSUB },
	{ VSIMT_OPC_MUL,	VSIMT_TS_I32,	VSIMT_FORM_MUL },
	{ VSIMT_OPC_MUL,	VSIMT_TS_F32,	VSIMT_FORM_FMUL },
	{ VSIMT_OPC_MAD,	VSIMT_TS_I32,	VSIMT_FORM_MAD },
	{ VSIMT_OPC_MAD,	VSIMT_TS_F32,	VSIMT_FORM_FMA },
	{ VSIMT_OPC_MULWIDE,	VSIMT_TS(U32),	VSIMT_FORM_MULWIDE_U },
	{ VSIMT_OPC_MULWIDE,	VSIMT_TS(S32),	VSIMT_FORM_MULWIDE_S },
	{ VSIMT_OPC_MADWIDE,	VSIMT_TS(U32),	VSIMT_FORM_MADWIDE_U },
	{ VSIMT_OPC_MADWIDE,	VSIMT_TS(S32),	VSIMT_FORM_MADWIDE_S },
	{ VSIMT_OPC_AND,	VSIMT_TS_I32,	VSIMT_FORM_AND },
	{ VSIMT_OPC_OR,		VSIMT_TS_I32,	VSIMT_FORM_OR },
	{ VSIMT_OPC_XOR,	VSIMT_TS_I32,	VSIMT_FORM_XOR },
	{ VSIMT_OPC_SHL,	VSIMT_TS_I32,	VSIMT_FORM_SHL },
	{ VSIMT_OPC_SHR,	VSIMT_TS(U32),	VSIMT_FORM_SHR_U },
	{ VSIMT_OPC_SHR,	VSIMT_TS(S32),	VSIMT_FORM_SHR_S },
	{ VSIMT_OPC_PAND,	VSIMT_TS_NONE,	VSIMT_FORM_PAND },
	{ VSIMT_OPC_POR,	VSIMT_TS_NONE,	VSIMT_FORM_POR },
	{ VSIMT_OPC_PXOR,	VSIMT_TS_NONE,	VSIMT_FORM_PXOR },
};

static enum vsimt_form general_form(const struct vsimt_insn *insn)
{
	return vsimt_insn_is_float(insn) ? VSIMT_FORM_FLOAT : VSIMT_FORM_INTEGER;
}

static enum vsimt_form plain_form(const struct vsimt_insn *insn)
{
	if (insn->flags)
		return general_form(insn);
	for (size_t i = 0; i < ARRAY_SIZE(plain_forms); i++)
		if (plain_forms[i].op == insn->op && plain_forms[i].types & BIT(insn->type))
			return plain_forms[i].form;
	return general_form(insn);
}

static enum vsimt_form convert_form(const struct vsimt_insn *insn)
{
	if (insn->flags || !(BIT(insn->mode) & VSIMT_TS_WORDS))
		return general_form(insn);
	if (BIT(insn->type) & VSIMT_TS_I32)
		return VSIMT_FORM_MOV;
	if (!(BIT(insn->type) & I64))
		return general_form(insn);
	if (BIT(insn->mode) & I64)
		return VSIMT_FORM_MOV64;
	return insn->mode == VSIMT_T_S32 ? VSIMT_FORM_SEXT64 : VSIMT_FORM_ZEXT64;
}

/* Swapping the operands and negating the result leave only "equal" and "less". */
static enum vsimt_form compare_form(struct vsimt_decoded *op)
{
	const struct vsimt_insn *insn = &op->insn;
	u8 compare = insn->mode & VSIMT_CMP_NUM;
	bool wide = BIT(insn->type) & I64;

	if (!(BIT(insn->type) & (VSIMT_TS_I32 | I64)) || compare == VSIMT_CMP_FALSE ||
	    compare == VSIMT_CMP_NUM)
		return general_form(insn);

	if (hweight8(compare) == 2) {
		op->traits |= VSIMT_TRAIT_NEGATE;
		compare ^= VSIMT_CMP_NUM;
	}
	if (compare == VSIMT_CMP_EQ)
		return wide ? VSIMT_FORM_SET_EQ64 : VSIMT_FORM_SET_EQ;
	if (compare == VSIMT_CMP_GT)
		swap(op->a, op->b);
	if (wide)
		return VSIMT_FORM_SET_LT64;
	return insn->type == VSIMT_T_S32 ? VSIMT_FORM_SET_LT_S : VSIMT_FORM_SET_LT_U;
}

static enum vsimt_form sreg_form(const struct vsimt_insn *insn)
{
	if (insn->type != VSIMT_T_U32)
		return VSIMT_FORM_CONTROL;

	switch (insn->mode) {
	case VSIMT_SR_TID_X ... VSIMT_SR_TID_Z:
		return VSIMT_FORM_TID;
	case VSIMT_SR_NTID_X ... VSIMT_SR_NCTAID_Z:
		return VSIMT_FORM_SREG;
	default:
		return VSIMT_FORM_CONTROL;
	}
}

static enum vsimt_form param_form(struct vsimt_decoded *op, const struct vsimt_kernel *kernel)
{
	const struct vsimt_insn *insn = &op->insn;
	u32 bytes = vsimt_insn_bytes(insn), offset = insn->imm;

	if (insn->a != VSIMT_I(0) || offset % bytes || (u64)offset + bytes > kernel->param_bytes)
		return VSIMT_FORM_MEMORY;
	op->target = offset;
	return bytes == 8 ? VSIMT_FORM_LD_PARAM64 : VSIMT_FORM_LD_PARAM;
}

static enum vsimt_form access_form(struct vsimt_decoded *op, const struct vsimt_kernel *kernel)
{
	const struct vsimt_insn *insn = &op->insn;
	bool wide = vsimt_insn_bytes(insn) == 8;
	u32 space = vsimt_insn_space(insn);

	if (insn->flags & VSIMT_F_ORDERED)
		return VSIMT_FORM_MEMORY;
	if (insn->flags & VSIMT_F_WIDE || !(BIT(insn->type) & (WORD | PAIR)) ||
	    vsimt_insn_bytes(insn) > 8)
		return space <= VSIMT_F_SHARED ? VSIMT_FORM_ROWS : VSIMT_FORM_MEMORY;

	switch (space) {
	case VSIMT_F_PARAM:
		return param_form(op, kernel);
	case VSIMT_F_SHARED:
		if (wide)
			return VSIMT_FORM_SHARED64;
		return insn->op == VSIMT_OPC_LD ? VSIMT_FORM_LD_SHARED : VSIMT_FORM_SHARED;
	case VSIMT_F_LOCAL:
		return wide ? VSIMT_FORM_MEMORY : VSIMT_FORM_LOCAL;
	default:
		return wide ? VSIMT_FORM_GLOBAL64 : VSIMT_FORM_GLOBAL;
	}
}

static enum vsimt_form atomic_form(const struct vsimt_insn *insn)
{
	bool adds_word = insn->op != VSIMT_OPC_CAS && insn->mode == VSIMT_ATOM_ADD &&
			 BIT(insn->type) & VSIMT_TS_I32 && vsimt_insn_bytes(insn) == 4;

	return adds_word && vsimt_insn_space(insn) == VSIMT_F_SHARED &&
	       !(insn->flags & VSIMT_F_WIDE) ? VSIMT_FORM_ROWS : VSIMT_FORM_MEMORY;
}

/* __syncthreads(): every warp of the block waits at barrier 0. */
static enum vsimt_form barrier_form(const struct vsimt_insn *insn)
{
	if (insn->op != VSIMT_OPC_BAR || insn->mode != VSIMT_BAR_SYNC)
		return VSIMT_FORM_BARRIER;
	return insn->a == VSIMT_I(0) && insn->b == VSIMT_I(0) ? VSIMT_FORM_SYNC :
								VSIMT_FORM_BARRIER;
}

static enum vsimt_form form_of(struct vsimt_decoded *op, const struct vsimt_kernel *kernel)
{
	switch (op->insn.op) {
	case VSIMT_OPC_CVT:
		return convert_form(&op->insn);
	case VSIMT_OPC_SETP:
		return compare_form(op);
	case VSIMT_OPC_SREG:
		return sreg_form(&op->insn);
	case VSIMT_OPC_LD:
	case VSIMT_OPC_ST:
		return access_form(op, kernel);
	case VSIMT_OPC_ATOM ... VSIMT_OPC_CAS:
		return atomic_form(&op->insn);
	case VSIMT_OPC_SHFL:
		return VSIMT_FORM_SHFL;
	case VSIMT_OPC_BALLOT:
		return VSIMT_FORM_BALLOT;
	case VSIMT_OPC_VOTE:
	case VSIMT_OPC_MATCH ... VSIMT_OPC_SYNCWARP:
		return VSIMT_FORM_COLLECTIVE;
	case VSIMT_OPC_BAR ... VSIMT_OPC_BARVOTE:
		return barrier_form(&op->insn);
	case VSIMT_OPC_MMA ... VSIMT_OPC_MOVM:
		return VSIMT_FORM_MATRIX;
	case VSIMT_OPC_BRA:
		return VSIMT_FORM_BRA;
	case VSIMT_OPC_EXIT:
		return VSIMT_FORM_EXIT;
	case VSIMT_OPC_NOP:
	case VSIMT_OPC_FENCE:
	case VSIMT_OPC_SHFLP:
	case VSIMT_OPC_REQUEST:
	case VSIMT_OPC_COPY ... VSIMT_OPC_IDLED:
	case VSIMT_OPC_CALL ... VSIMT_OPC_CALLR:
	case VSIMT_OPC_TRAP ... VSIMT_OPC_DEPEND:
		return VSIMT_FORM_CONTROL;
	default:
		return plain_form(&op->insn);
	}
}

/* Set @op's form, and rearrange its operands as that form wants them. */
void vsimt_pick_form(struct vsimt_decoded *op, const struct vsimt_kernel *kernel)
{
	op->form = form_of(op, kernel);
}
