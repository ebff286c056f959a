// SPDX-License-Identifier: GPL-2.0-only
/* The issue loop for any CPU. */
#include "sm/ahead.h"

void vsimt_sm_issue_baseline(struct vsimt_sm *sm, u64 until)
{
	vsimt_sm_issue(sm, until);
}
