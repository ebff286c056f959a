// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "kernels.h"
#include "uapi/vsimt_isa.h"

#define R VSIMT_R
#define I VSIMT_I
#define P VSIMT_P

#define LOAD_P(reg)	VSIMT_LD_PARAM(U64, R(reg), offsetof(struct args, p))
#define LOAD_Q(reg)	VSIMT_LD_PARAM(U64, R(reg), offsetof(struct args, q))
#define LOAD_N(reg)	VSIMT_LD_PARAM(U32, R(reg), offsetof(struct args, n))
#define LOAD_M(reg)	VSIMT_LD_PARAM(U32, R(reg), offsetof(struct args, m))
#define REDUCE(how, address, value) \
	VSIMT_INSN(RED, U32, .mode = VSIMT_ATOM_##how, .flags = VSIMT_F_GLOBAL, .a = (address), \
		   .b = (value))
#define POLL(value, address) \
	VSIMT_INSN(LD, U32, .flags = VSIMT_F_GLOBAL | VSIMT_F_ORDERED, .d = (value), .a = (address))
#define END		VSIMT_EXIT(VSIMT_PT)

static const struct vsimt_insn empty[] = { END };

static const struct vsimt_insn mix[] = {
	VSIMT_SREG(U32, R(0), CTAID_X),
	VSIMT_SREG(U32, R(1), NTID_X),
	VSIMT_SREG(U32, R(4), TID_X),
	VSIMT_ALU3(MAD, U32, R(0), R(0), R(1), R(4)),
	VSIMT_ALU(SHL, U32, R(4), R(4), I(2)),
	LOAD_M(1),
	VSIMT_ALU(ADD, U32, R(1), R(1), R(0)),
	VSIMT_ST(SHARED, U32, R(4), 0, R(1)),
	LOAD_N(5),
	VSIMT_ALU3(MAD, U32, R(1), R(1), I(5), I(1)),
	VSIMT_ALU(SUB, U32, R(5), R(5), I(1)),
	VSIMT_SETP(GT, S32, P(1), R(5), I(0)),
	VSIMT_BRA(P(1), 9),
	VSIMT_BAR(0),
	VSIMT_ALU(XOR, U32, R(4), R(4), I(4)),
	VSIMT_LD(SHARED, U32, R(5), R(4), 0),
	VSIMT_ALU(ADD, U32, R(1), R(1), R(5)),
	LOAD_P(2),
	VSIMT_ALU3(MADWIDE, U32, R(2), R(0), I(4), R(2)),
	VSIMT_ST(GLOBAL, U32, R(2), 0, R(1)),
	END,
};

bool mix_is_right(const uint32_t *out, uint32_t count, uint32_t n, uint32_t m)
{
	uint32_t times = 1, plus = 0;

	do {
		times *= 5;
		plus = plus * 5 + 1;
	} while (n-- > 1);
	for (uint32_t i = 0; i < count; i++)
		if (out[i] != (i + m) * times + plus + (i ^ 1) + m)
			return false;
	return true;
}

static const struct vsimt_insn count[] = { LOAD_P(0), REDUCE(ADD, R(0), I(1)), END };

static const struct vsimt_insn move[] = {
	LOAD_P(0),
	LOAD_Q(2),
	VSIMT_LD(GLOBAL, U32, R(4), R(0), 0),
	VSIMT_ST(GLOBAL, U32, R(2), 0, R(4)),
	END,
};

static const struct vsimt_insn smid[] = {
	LOAD_P(0),
	VSIMT_SREG(U32, R(2), CTAID_X),
	VSIMT_SREG(U32, R(3), SMID),
	VSIMT_ALU3(MADWIDE, U32, R(0), R(2), I(4), R(0)),
	VSIMT_ST(GLOBAL, U32, R(0), 0, R(3)),
	END,
};

static const struct vsimt_insn spin[] = {
	LOAD_Q(0),
	REDUCE(ADD, R(0), I(1)),
	LOAD_P(0),
	POLL(R(2), R(0)),
	VSIMT_SETP(EQ, U32, P(1), R(2), I(0)),
	VSIMT_BRA(P(1), 3),
	END,
};

static const struct vsimt_insn barrier[] = {
	LOAD_Q(0),
	REDUCE(ADD, R(0), I(1)),
	VSIMT_SREG(U32, R(2), TID_X),
	VSIMT_SETP(GE, U32, P(1), R(2), I(VSIMT_WARP_SIZE)),
	VSIMT_BRA(P(1), 9),
	LOAD_P(0),
	POLL(R(2), R(0)),
	VSIMT_SETP(EQ, U32, P(1), R(2), I(0)),
	VSIMT_BRA(P(1), 6),
	VSIMT_BAR(0),
	END,
};

static const struct vsimt_insn endless[] = {
	VSIMT_ALU(ADD, U32, R(0), R(0), I(1)),
	VSIMT_BRA(VSIMT_PT, 0),
	END,
};

static const struct vsimt_insn divide[] = {
	VSIMT_MOV(U64, R(0), I(77)),
	VSIMT_INSN(DIV, F64, .flags = VSIMT_F_RZ, .d = R(2), .a = R(0), .b = R(0)),
	VSIMT_INSN(SQRT, F64, .flags = VSIMT_F_RP, .d = R(4), .a = R(0)),
	VSIMT_ALU(REM, U64, R(6), I(-1), R(0)),
	VSIMT_BRA(VSIMT_PT, 1),
	END,
};

static const struct vsimt_insn deadlock[] = {
	VSIMT_SREG(U32, R(0), TID_X),
	VSIMT_SETP(GE, U32, P(1), R(0), I(VSIMT_WARP_SIZE)),
	VSIMT_BRA(P(1), 5),
	VSIMT_BAR(0),
	END,
	VSIMT_BAR(1),
	END,
};

static const struct vsimt_insn trap[] = { VSIMT_INSN(TRAP, NONE, .mode = VSIMT_TRAP_TRAP), END };

static const struct vsimt_insn print[] = {
	LOAD_P(0),
	LOAD_Q(2),
	LOAD_N(4),
	VSIMT_INSN(LOG, NONE, .mode = VSIMT_MSG_PRINTF, .a = R(0), .b = R(2), .c = R(4)),
	END,
};

static const struct vsimt_insn dirty[] = {
	VSIMT_SREG(U32, R(0), TID_X),
	VSIMT_ALU(SHL, U32, R(0), R(0), I(2)),
	LOAD_M(4),
	LOAD_M(5),
	LOAD_M(KERNEL_REGISTERS - 1),
	VSIMT_SETP(NE, U32, P(2), R(4), I(0)),
	VSIMT_ST(SHARED, U32, R(0), 0, R(4)),
	VSIMT_ST(LOCAL, U32, I(0), 12, R(4)),
	END,
};

static const struct vsimt_insn snoop[] = {
	VSIMT_ALU(OR, U32, R(4), R(4), R(5)),
	VSIMT_ALU(OR, U32, R(4), R(4), R(KERNEL_REGISTERS - 1)),
	VSIMT_ALU3(SELP, U32, R(4), I(-1), R(4), P(2)),
	VSIMT_SREG(U32, R(0), TID_X),
	VSIMT_ALU(SHL, U32, R(0), R(0), I(2)),
	VSIMT_LD(SHARED, U32, R(5), R(0), 0),
	VSIMT_ALU(OR, U32, R(4), R(4), R(5)),
	VSIMT_LD(LOCAL, U32, R(5), I(0), 12),
	VSIMT_ALU(OR, U32, R(4), R(4), R(5)),
	LOAD_P(0),
	REDUCE(OR, R(0), R(4)),
	END,
};

#define NAME_SIZE 16
#define KERNEL(insns, ...) { #insns, (insns), sizeof(insns), __VA_ARGS__ }

static const struct {
	char name[NAME_SIZE];
	const struct vsimt_insn *code;
	size_t size;
	uint32_t shared;
	uint32_t local;
} kernels[NR_KERNELS] = {
	[K_EMPTY] = KERNEL(empty),
	[K_MIX] = KERNEL(mix, KERNEL_SHARED_BYTES),
	[K_COUNT] = KERNEL(count),
	[K_MOVE] = KERNEL(move),
	[K_SMID] = KERNEL(smid),
	[K_SPIN] = KERNEL(spin),
	[K_BARRIER] = KERNEL(barrier),
	[K_ENDLESS] = KERNEL(endless),
	[K_DIVIDE] = KERNEL(divide),
	[K_DEADLOCK] = KERNEL(deadlock),
	[K_TRAP] = KERNEL(trap),
	[K_PRINT] = KERNEL(print),
	[K_DIRTY] = KERNEL(dirty, KERNEL_SHARED_BYTES, 16),
	[K_SNOOP] = KERNEL(snoop, KERNEL_SHARED_BYTES, 16),
};

static struct {
	struct vsimt_isa_header header;
	struct vsimt_isa_kernel table[NR_KERNELS];
	char rest[4096];
} blob;
static size_t blob_size;

static void __attribute__((constructor)) assemble(void)
{
	char *end = blob.rest;

	for (int k = 0; k < NR_KERNELS; k++) {
		blob.table[k] = (struct vsimt_isa_kernel){
			.name = k * NAME_SIZE,
			.nr_insns = kernels[k].size / sizeof(struct vsimt_insn),
			.regs_stored = KERNEL_REGISTERS,
			.regs_charged = KERNEL_REGISTERS,
			.shared_bytes = kernels[k].shared,
			.local_bytes = kernels[k].local,
			.param_bytes = sizeof(struct args),
		};
		end = mempcpy(end, kernels[k].code, kernels[k].size);
	}
	blob.header = (struct vsimt_isa_header){
		.magic = VSIMT_ISA_MAGIC,
		.version = VSIMT_ISA_VERSION,
		.nr_kernels = NR_KERNELS,
		.nr_insns = (end - blob.rest) / sizeof(struct vsimt_insn),
		.names_size = NR_KERNELS * NAME_SIZE,
	};
	for (int k = 0; k < NR_KERNELS; k++)
		end = mempcpy(end, kernels[k].name, NAME_SIZE);
	blob_size = end - (char *)&blob;
}

const void *kernels_blob(size_t *size)
{
	*size = blob_size;
	return &blob;
}
