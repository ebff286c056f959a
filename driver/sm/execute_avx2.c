// SPDX-License-Identifier: GPL-2.0-only
/* Lanes with AVX2 and FMA. This runs only inside an FPU section. */
#include "sm/burst.h"
#include "sm/execute.h"

void vsimt_sm_execute_avx2(struct vsimt_sm *sm, struct vsimt_tenant *block, u32 warps, u64 now)
{
	vsimt_sm_execute(sm, block, warps, now);
}

u32 vsimt_sm_turn_avx2(struct vsimt_sm *sm, struct vsimt_tenant *block, u64 now)
{
	return vsimt_sm_turn(sm, block, now);
}
