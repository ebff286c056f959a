// SPDX-License-Identifier: GPL-2.0-only
#include "sm/issue.h"

void vsimt_sm_issue_avx2(struct vsimt_sm *sm, u64 until)
{
	vsimt_sm_issue(sm, until);
}
