// SPDX-License-Identifier: GPL-2.0-only
/* Integer instructions of any width, worked in 64 bits. */
#include <linux/kernel.h>

#include "isa/opcode.h"
#include "isa/scalar.h"

static u64 low_mask(u32 bits)
{
	return bits < 64 ? BIT_ULL(bits) - 1 : U64_MAX;
}

/* The number that an extended operand stands for. */
static __int128_t exact(u64 value, bool is_signed)
{
	return is_signed ? (__int128_t)(s64)value : (__int128_t)value;
}

static bool less(u64 a, u64 b, bool is_signed)
{
	return is_signed ? (s64)a < (s64)b : a < b;
}

static u64 saturate(__int128_t value, u32 bits, bool is_signed)
{
	__int128_t most = low_mask(bits - is_signed), least = is_signed ? -most - 1 : 0;

	return value > most ? most : value < least ? least : value;
}

static u64 multiply_high(u64 a, u64 b, u32 bits, bool is_signed)
{
	return (__uint128_t)exact(a, is_signed) * exact(b, is_signed) >> bits;
}

static u64 quotient(u64 a, u64 b, bool is_signed)
{
	if (!b)
		return U64_MAX;
	if (!is_signed)
		return a / b;
	return b == U64_MAX ? -a : (u64)((s64)a / (s64)b);
}

static u64 shift_right(u64 a, u32 count, bool is_signed)
{
	if (is_signed)
		return (s64)a >> min(count, 63U);
	return count < 64 ? a >> count : 0;
}

static u32 funnel(u8 mode, u64 pair, u32 count)
{
	bool clamps = mode == VSIMT_SHF_L_CLAMP || mode == VSIMT_SHF_R_CLAMP;

	count = clamps ? min(count, 32U) : count % 32;
	if (mode == VSIMT_SHF_L_WRAP || mode == VSIMT_SHF_L_CLAMP)
		return pair << count >> 32;
	return pair >> count;
}

static u32 permute(u8 mode, u64 bytes, u32 selector)
{
	/* Each named mode picks one of four fixed selectors. */
	static const u16 selectors[VSIMT_PRMT_COUNT][4] = {
		[VSIMT_PRMT_F4E] = { 0x3210, 0x4321, 0x5432, 0x6543 },
		[VSIMT_PRMT_B4E] = { 0x5670, 0x6701, 0x7012, 0x0123 },
		[VSIMT_PRMT_RC8] = { 0x0000, 0x1111, 0x2222, 0x3333 },
		[VSIMT_PRMT_ECL] = { 0x3210, 0x3211, 0x3222, 0x3333 },
		[VSIMT_PRMT_ECR] = { 0x0000, 0x1110, 0x2210, 0x3210 },
		[VSIMT_PRMT_RC16] = { 0x1010, 0x3232, 0x1010, 0x3232 },
	};
	u32 result = 0;

	if (mode != VSIMT_PRMT_INDEX)
		selector = selectors[mode][selector % 4];
	for (int i = 0; i < 4; i++, selector >>= 4) {
		u8 byte = bytes >> selector % 8 * 8;

		if (selector & 8)
			byte = (s8)byte >> 7;
		result |= (u32)byte << 8 * i;
	}
	return result;
}

static u64 extract(u64 a, u8 position, u8 length, bool is_signed)
{
	if (!length)
		return 0;
	return vsimt_extend(shift_right(a, position, is_signed), min_t(u32, length, 64), is_signed);
}

static u64 insert(u64 field, u64 into, u8 position, u8 length)
{
	if (position >= 64)
		return into;
	return into ^ ((into ^ field << position) & low_mask(length) << position);
}

static u32 find_top_bit(u64 a, u32 bits, bool is_signed, u8 mode)
{
	u32 length = fls64(less(a, 0, is_signed) ? ~a : a);

	return length && mode == VSIMT_FIND_SHIFTAMT ? bits - length : length - 1;
}

static u64 reverse(u64 a, u32 bits)
{
	a = (a & 0x5555555555555555ULL) << 1 | (a >> 1 & 0x5555555555555555ULL);
	a = (a & 0x3333333333333333ULL) << 2 | (a >> 2 & 0x3333333333333333ULL);
	a = (a & 0x0f0f0f0f0f0f0f0fULL) << 4 | (a >> 4 & 0x0f0f0f0f0f0f0f0fULL);
	return __builtin_bswap64(a) >> (64 - bits);
}

/* The @n-th set bit of @mask from @base on, going down if @n is negative. */
static u32 find_nth(u32 mask, u32 base, s32 n)
{
	int step = n < 0 ? -1 : 1;

	if (!n)
		return base < 32 && mask >> base & 1 ? base : U32_MAX;
	for (u32 bit = base; bit < 32; bit += step) {
		if (mask >> bit & 1)
			n -= step;
		if (!n)
			return bit;
	}
	return U32_MAX;
}

static u32 truth_table(u8 table, u32 a, u32 b, u32 c)
{
	u32 result = 0;

	for (int row = 0; row < 8; row++)
		if (table & BIT(row))
			result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
	return result;
}

static u64 dot_product(u8 mode, u32 a, u32 b, bool a_signed)
{
	u32 a_bits = mode <= VSIMT_DOT_4A_S ? 8 : 16;
	bool b_signed = mode & 1;
	u64 sum = 0;

	if (mode >= VSIMT_DOT_2A_HI_U)
		b >>= 16;
	for (u32 i = 0; i < 32 / a_bits; i++)
		sum += vsimt_extend(a >> i * a_bits, a_bits, a_signed) *
		       vsimt_extend(b >> i * 8, 8, b_signed);
	return sum;
}

static u64 bit_op(const struct vsimt_insn *insn, u64 a, u64 b, u64 c, u64 e, u32 bits,
		  bool is_signed)
{
	switch (insn->op) {
	case VSIMT_OPC_AND:
		return a & b;
	case VSIMT_OPC_OR:
		return a | b;
	case VSIMT_OPC_XOR:
		return a ^ b;
	case VSIMT_OPC_LOP3:
		return truth_table(insn->mode, a, b, c);
	case VSIMT_OPC_SHL:
		return b < 64 ? a << b : 0;
	case VSIMT_OPC_SHR:
		return shift_right(a, b, is_signed);
	case VSIMT_OPC_SHF:
		return funnel(insn->mode, b << 32 | a, c);
	case VSIMT_OPC_PRMT:
		return permute(insn->mode, b << 32 | a, c);
	case VSIMT_OPC_BFE:
		return extract(a, b, c, is_signed);
	case VSIMT_OPC_BFI:
		return insert(a, b, c, e);
	case VSIMT_OPC_POPC:
		return hweight64(a);
	case VSIMT_OPC_CLZ:
		return bits - fls64(a);
	case VSIMT_OPC_BFIND:
		return find_top_bit(a, bits, is_signed, insn->mode);
	case VSIMT_OPC_BREV:
		return reverse(a, bits);
	default:
		return find_nth(a, b, c);
	}
}

static u64 arithmetic_op(const struct vsimt_insn *insn, u64 a, u64 b, u64 c, u32 bits,
			 bool is_signed)
{
	__int128_t x = exact(a, is_signed), y = exact(b, is_signed);
	bool saturates = insn->flags & VSIMT_F_SAT;

	switch (insn->op) {
	case VSIMT_OPC_ADD:
		return saturates ? saturate(x + y, bits, is_signed) : a + b;
	case VSIMT_OPC_SUB:
		return saturates ? saturate(x - y, bits, is_signed) : a - b;
	case VSIMT_OPC_ADDC:
		return a + b + c;
	case VSIMT_OPC_SUBC:
		return a - b - c;
	case VSIMT_OPC_MUL:
	case VSIMT_OPC_MAD:
	case VSIMT_OPC_MULWIDE:
	case VSIMT_OPC_MADWIDE:
		return a * b + c;
	case VSIMT_OPC_MULHI:
	case VSIMT_OPC_MADHI:
		return multiply_high(a, b, bits, is_signed) + c;
	case VSIMT_OPC_MAD24:
		return (vsimt_extend(a, 24, is_signed) * vsimt_extend(b, 24, is_signed) >>
			(insn->mode == VSIMT_HALF_HI ? 16 : 0)) + c;
	case VSIMT_OPC_DIV:
		return quotient(a, b, is_signed);
	case VSIMT_OPC_REM:
		return a - quotient(a, b, is_signed) * b;
	case VSIMT_OPC_MIN:
		return less(a, b, is_signed) ? a : b;
	case VSIMT_OPC_MAX:
		return less(a, b, is_signed) ? b : a;
	case VSIMT_OPC_ABS:
		return less(a, 0, is_signed) ? -a : a;
	case VSIMT_OPC_NEG:
		return -a;
	case VSIMT_OPC_SAD:
		return (less(a, b, is_signed) ? b - a : a - b) + c;
	case VSIMT_OPC_DOT:
		return dot_product(insn->mode, a, b, is_signed) + c;
	default:
		return a;
	}
}

static u32 compare(u64 a, u64 b, bool is_signed)
{
	if (a == b)
		return VSIMT_CMP_EQ;
	return less(a, b, is_signed) ? VSIMT_CMP_LT : VSIMT_CMP_GT;
}

/* Also mov, pack and selp of any type, and cvt between integers. Unused sources are 0. */
u64 vsimt_integer_op(const struct vsimt_insn *insn, u64 a, u64 b, u64 c, u64 e)
{
	const u8 *shapes = vsimt_opcodes[insn->op].shapes;
	bool is_signed = vsimt_type_is_signed(insn->type);
	u32 bits = vsimt_type_bits(insn->type);
	u64 result;

	if (insn->op == VSIMT_OPC_CVT) {
		a = vsimt_extend(a, vsimt_type_bits(insn->mode), vsimt_type_is_signed(insn->mode));
		if (insn->flags & VSIMT_F_SAT)
			a = saturate(exact(a, vsimt_type_is_signed(insn->mode)), bits, is_signed);
	}
	a = vsimt_extend(a, bits, is_signed);
	if (shapes[VSIMT_FIELD_B] == VSIMT_SHAPE_T)
		b = vsimt_extend(b, bits, is_signed);

	switch (insn->op) {
	case VSIMT_OPC_PACK:
		return b << 32 | a;
	case VSIMT_OPC_SELP:
		return c ? a : b;
	case VSIMT_OPC_SETP:
		return !!(insn->mode & compare(a, b, is_signed));
	case VSIMT_OPC_AND ... VSIMT_OPC_FNS:
		result = bit_op(insn, a, b, c, e, bits, is_signed);
		break;
	default:
		result = arithmetic_op(insn, a, b, c, bits, is_signed);
	}
	if (shapes[VSIMT_FIELD_D] == VSIMT_SHAPE_T)
		return vsimt_extend(result, bits, is_signed);
	return result;
}

/* The carry out of addc, or the borrow out of subc. */
bool vsimt_integer_carry(const struct vsimt_insn *insn, u64 a, u64 b, bool carry)
{
	__uint128_t operand = (__uint128_t)b + carry;

	return (insn->op == VSIMT_OPC_ADDC ? a + operand : a - operand) >>
	       vsimt_type_bits(insn->type);
}

/* What an integer atomic or reduction of kind @atomic makes of @old. */
u64 vsimt_integer_combine(u8 atomic, u8 type, u64 old, u64 operand)
{
	bool is_signed = vsimt_type_is_signed(type);
	u64 a = vsimt_extend(old, vsimt_type_bits(type), is_signed);
	u64 b = vsimt_extend(operand, vsimt_type_bits(type), is_signed);

	switch (atomic) {
	case VSIMT_ATOM_ADD:
		return a + b;
	case VSIMT_ATOM_MIN:
		return less(a, b, is_signed) ? a : b;
	case VSIMT_ATOM_MAX:
		return less(a, b, is_signed) ? b : a;
	case VSIMT_ATOM_AND:
		return a & b;
	case VSIMT_ATOM_OR:
		return a | b;
	case VSIMT_ATOM_XOR:
		return a ^ b;
	case VSIMT_ATOM_INC:
		return less(a, b, is_signed) ? a + 1 : 0;
	case VSIMT_ATOM_DEC:
		return !a || less(b, a, is_signed) ? b : a - 1;
	default:
		return b;
	}
}
