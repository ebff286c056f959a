// SPDX-License-Identifier: GPL-2.0-only
/* The issue loop for any CPU, and the reference for the AVX2 one. */
#include "sm/issue.h"

void vsimt_sm_issue_baseline(struct vsimt_sm *sm, u64 until)
{
	struct vsimt_scheduler *scheduler;

	while ((scheduler = whose_turn(sm, until)))
		take_turn(sm, scheduler, until);
}
