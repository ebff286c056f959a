// SPDX-License-Identifier: GPL-2.0-only
/* What release 1.0 stored and numbered. A later release adds to this file, and changes nothing. */
#include "kselftest_harness.h"
#include "runner.h"
#include "uapi/vsimt_isa.h"

FIXTURE(stored) {
	struct vsimt_ptx_module *module;
};

FIXTURE_SETUP(stored)
{
	struct vsimt_ptx_error error;

	ASSERT_EQ(0, vsimt_ptx_open("selftests/ptx/stored/1.0.vsb", &self->module, &error))
		TH_LOG("%s", error.message);
}

FIXTURE_TEARDOWN(stored)
{
	vsimt_ptx_free(self->module);
}

TEST_F(stored, it_runs)
{
	const struct run *run = run_module(self->module, 32);

	ASSERT_EQ(VSIMT_FAULT_NONE, run->fault.code);
	for (uint32_t t = 0; t < 32; t++)
		EXPECT_EQ((31 - t) * (32 - t) / 2 + 3000 + t / 2 + 100000, run->out[t]);
}

TEST_F(stored, it_is_described)
{
	const struct vsimt_ptx_variable *second = vsimt_ptx_find_variable(self->module, "second");
	const struct vsimt_ptx_kernel *kernel = vsimt_ptx_kernel_at(self->module, 1);
	struct vsimt_ptx_location location = {};

	EXPECT_NE(NULL, strstr(vsimt_ptx_kernel_at(self->module, 0)->refusal, ":29: frob"));
	EXPECT_STREQ("k", kernel->name);
	ASSERT_EQ(1, kernel->nr_params);
	EXPECT_EQ(8, kernel->params[0].size);
	EXPECT_EQ(16, kernel->shared_size);
	EXPECT_EQ(32, kernel->max_threads);
	EXPECT_EQ(32, kernel->required_block[0]);
	EXPECT_EQ(2, kernel->min_blocks);
	EXPECT_EQ(75, kernel->target);
	EXPECT_EQ(VSIMT_PTX_CONST, vsimt_ptx_variable_at(self->module, 0)->space);
	EXPECT_TRUE(second->managed && second->offset == 8 && second->size == 8);
	for (uint32_t pc = 0; !location.file; pc++)
		ASSERT_EQ(0, vsimt_ptx_locate(self->module, pc, &location));
	EXPECT_STREQ("k", location.function);
	EXPECT_STREQ("stored.cu", location.file);
	EXPECT_EQ(77, location.line);
	EXPECT_EQ(67, location.ptx_line);
}

#define WORD(name, ...)		#name " "
#define STARTS(list, words)	EXPECT_EQ(0, strncmp(list(WORD), words " ", sizeof(words)))

#define OPCODES \
	"NOP MOV SREG PACK SELP CVT ADD SUB MUL MAD DIV MIN MAX ABS NEG REM MULHI MADHI " \
	"MULWIDE MADWIDE MAD24 SAD DOT ADDC SUBC AND OR XOR LOP3 SHL SHR SHF PRMT BFE BFI " \
	"POPC CLZ BFIND BREV FNS RINT COPYSIGN RCP SQRT RSQRT SIN COS LG2 EX2 TANH SETP " \
	"TESTP PAND POR PXOR LD ST ATOM RED CAS FENCE SHFL SHFLP VOTE BALLOT MATCH REDUX " \
	"SYNCWARP BAR BARPOPC BARVOTE BRA CALL JMP CALLR EXIT TRAP SLEEP WAIT LOG"

#define SREGS \
	"TID_X TID_Y TID_Z NTID_X NTID_Y NTID_Z CTAID_X CTAID_Y CTAID_Z NCTAID_X NCTAID_Y " \
	"NCTAID_Z LANEID WARPID NWARPID SMID NSMID GRIDID LANEMASK_EQ LANEMASK_LT " \
	"LANEMASK_LE LANEMASK_GT LANEMASK_GE ACTIVEMASK CLOCK CLOCK_HI GLOBALTIMER " \
	"GLOBALTIMER_HI DYNAMIC_SMEM_SIZE TOTAL_SMEM_SIZE LOCAL_SIZE ENVREG1 ENVREG2"

TEST(lists_grow_only_at_their_ends)
{
	STARTS(VSIMT_OPCODES, OPCODES);
	STARTS(VSIMT_TYPES, "NONE U8 S8 U16 S16 U32 S32 U64 S64 F16 F16X2 F32 F64");
	STARTS(VSIMT_COMPARES, "FALSE LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU TRUE");
	STARTS(VSIMT_TESTS, "FINITE INFINITE NUMBER NOTANUMBER NORMAL SUBNORMAL");
	STARTS(VSIMT_FUNNELS, "L_WRAP R_WRAP L_CLAMP R_CLAMP");
	STARTS(VSIMT_PERMUTES, "INDEX F4E B4E RC8 ECL ECR RC16");
	STARTS(VSIMT_HALVES, "LO HI");
	STARTS(VSIMT_FINDS, "POSITION SHIFTAMT");
	STARTS(VSIMT_DOTS, "4A_U 4A_S 2A_LO_U 2A_LO_S 2A_HI_U 2A_HI_S");
	STARTS(VSIMT_ATOMICS, "ADD MIN MAX AND OR XOR INC DEC EXCH");
	STARTS(VSIMT_SCOPES, "CTA GPU SYS");
	STARTS(VSIMT_SHUFFLES, "UP DOWN BFLY IDX");
	STARTS(VSIMT_VOTES, "ALL ANY UNI");
	STARTS(VSIMT_MATCHES, "ALL ANY");
	STARTS(VSIMT_BARS, "SYNC ARRIVE");
	STARTS(VSIMT_TIMES, "NS CYCLES");
	STARTS(VSIMT_LOGS, "PRINTF ASSERT");
	STARTS(VSIMT_TRAPS, "TRAP ASSERT STACK CALL");
	STARTS(VSIMT_SREGS, SREGS);
}

TEST(encodings_stay)
{
	static const struct vsimt_insn insn = {
		.op = 1, .type = 2, .guard = VSIMT_NOT(VSIMT_P(3)), .mode = 4, .flags = 5,
		.d = VSIMT_R(6), .a = VSIMT_I(-7), .b = VSIMT_C(8), .c = 9, .e = 10,
	};
	static const uint16_t words[] = { 0x201, 0x483, 5, 6, 0x7ff9, 0x8008, 9, 10 };
	static const uint64_t values[][2] = {
		{ VSIMT_F_RZ, 1 }, { VSIMT_F_RM, 2 }, { VSIMT_F_RP, 3 }, { VSIMT_F_FTZ, 4 },
		{ VSIMT_F_SAT, 8 }, { VSIMT_F_GLOBAL, 0x10 }, { VSIMT_F_CONST, 0x20 },
		{ VSIMT_F_SHARED, 0x30 }, { VSIMT_F_LOCAL, 0x40 }, { VSIMT_F_PARAM, 0x50 },
		{ VSIMT_F_ORDERED, 0x80 }, { VSIMT_F_V2, 0x100 }, { VSIMT_F_V4, 0x200 },
		{ VSIMT_F_CG, 0x400 }, { VSIMT_F_CS, 0x800 }, { VSIMT_F_NC, 0xc00 },
		{ VSIMT_F_WIDE, 0x1000 }, { VSIMT_F_APPROX, 0x2000 },
		{ VSIMT_WINDOW_SHARED, 0xff01ULL << 32 }, { VSIMT_WINDOW_LOCAL, 0xff02ULL << 32 },
		{ VSIMT_WINDOW_PARAM, 0xff03ULL << 32 }, { VSIMT_ISA_MAGIC, 0x43425356 },
		{ sizeof(struct vsimt_isa_header), 32 }, { sizeof(struct vsimt_isa_kernel), 48 },
		{ sizeof(struct vsimt_insn), 16 }, { sizeof(struct vsimt_log_record), 64 },
		{ sizeof(struct vsimt_ptx_assertion), 32 },
	};

	EXPECT_EQ(0, memcmp(&insn, words, sizeof(words)));
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		EXPECT_EQ(values[i][1], values[i][0]);
}

TEST_HARNESS_MAIN
