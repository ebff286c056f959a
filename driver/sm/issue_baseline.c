// SPDX-License-Identifier: GPL-2.0-only
/* The hot loop for any CPU. It does not use the FPU. */
#include "sm/issue.h"

void vsimt_sm_issue_baseline(struct vsimt_sm *sm, u64 until)
{
	vsimt_sm_issue(sm, until);
}
