// SPDX-License-Identifier: GPL-2.0-only
/* FPU sections. They disable preemption, so an SM's work is cut into short ones. */
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "core/tracepoints.h"
#include "sm/sm.h"

void vsimt_sm_begin_section(struct vsimt_sm *sm)
{
	sm->step.effort = 0;
	if (!sm->rules->avx2)
		return;
	vsimt_fpu_begin();
	sm->section_start = trace_vsimt_fpu_section_enabled() ? ktime_get_ns() : 0;
}

void vsimt_sm_end_section(struct vsimt_sm *sm)
{
	if (!sm->rules->avx2)
		return;
	if (unlikely(sm->section_start))
		trace_vsimt_fpu_section(sm->id, ktime_get_ns() - sm->section_start);
	vsimt_fpu_end();
}

/* Let others have the CPU. No vector register lives across a call, so the hot loop can. */
void vsimt_sm_breathe(struct vsimt_sm *sm)
{
	vsimt_sm_end_section(sm);
	cond_resched();
	vsimt_sm_begin_section(sm);
}

/* Policies run outside FPU sections. The effort runs on, so that the SM still breathes. */
s64 vsimt_sm_call_pick(struct vsimt_sm *sm, struct vsimt_scheduler *scheduler)
{
	u32 effort = sm->step.effort;
	s64 answer;

	vsimt_sm_end_section(sm);
	answer = sm->rules->pick(sm->rules->env, &scheduler->view);
	vsimt_sm_begin_section(sm);
	sm->step.effort = effort;
	return answer;
}

