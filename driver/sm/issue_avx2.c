// SPDX-License-Identifier: GPL-2.0-only
/* The issue loop, with the bit instructions that every CPU of the AVX2 path has. */
#include "sm/ahead.h"

void vsimt_sm_issue_avx2(struct vsimt_sm *sm, u64 until)
{
	vsimt_sm_issue(sm, until);
}
