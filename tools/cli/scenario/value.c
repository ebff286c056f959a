// SPDX-License-Identifier: GPL-2.0-only
/* The typed numbers of buffers and arguments. */
#include <float.h>

#include "scenario.h"

static const struct {
	size_t size;
	int64_t least;
	int64_t most;
} types[] = {
	[VALUE_U8]  = { 1, 0, UINT8_MAX },
	[VALUE_S8]  = { 1, INT8_MIN, INT8_MAX },
	[VALUE_U16] = { 2, 0, UINT16_MAX },
	[VALUE_S16] = { 2, INT16_MIN, INT16_MAX },
	[VALUE_U32] = { 4, 0, UINT32_MAX },
	[VALUE_S32] = { 4, INT32_MIN, INT32_MAX },
	[VALUE_U64] = { 8, 0, INT64_MAX },
	[VALUE_S64] = { 8, INT64_MIN, INT64_MAX },
	[VALUE_F32] = { .size = 4 },
	[VALUE_F64] = { .size = 8 },
};

size_t value_size(enum value_type type)
{
	return types[type].size;
}

static bool is_real(enum value_type type)
{
	return type == VALUE_F32 || type == VALUE_F64;
}

static uint64_t real_bits(double real, enum value_type type)
{
	union {
		uint64_t bits;
		double f64;
		float f32;
	} value = {};

	if (type == VALUE_F32)
		value.f32 = real;
	else
		value.f64 = real;
	return value.bits;
}

uint64_t value_read(struct node node, enum value_type type)
{
	double most = type == VALUE_F32 ? FLT_MAX : DBL_MAX;

	if (is_real(type))
		return real_bits(node_real(node, 0, -most, most), type);
	return node_int(node, 0, types[type].least, types[type].most);
}

uint64_t value_of_index(uint64_t index, enum value_type type)
{
	return is_real(type) ? real_bits(index, type) : index;
}
