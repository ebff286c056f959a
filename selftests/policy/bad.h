/* SPDX-License-Identifier: GPL-2.0-only */
/* What the deliberately bad policies share. Each builds as a module and as BPF. */
#ifndef VSIMT_SELFTESTS_BAD_H
#define VSIMT_SELFTESTS_BAD_H

#include "uapi/vsimt_policy.h"

/* The values of the parameter "fault". */
enum fault {
	WRONG_ANSWER,
	IDLE_IN_THE_PAST,
	IDLE_FOR_EVER,
	IDLE_IN_SMALL_STEPS,
	IDLE_IN_LONG_STEPS,
	BAD_INDEX,
	REFUSE_TO_START,
	LAST_FAULT = REFUSE_TO_START,
};

#define BAD_PARAMS { { "fault", 0, 0, LAST_FAULT }, { "after", 0, 0, VSIMT_MAX_CYCLES } }

/* Until then it behaves, so that the eviction comes in the middle of the work. */
static inline bool too_early(struct vsimt_env *env, __u64 now)
{
	return now < env->param[1];
}

/* What pick() returns for the fault, where @wrong is no option. */
static inline __s64 bad_answer(struct vsimt_env *env, __u64 now, __s64 wrong)
{
	switch (env->param[0]) {
	case IDLE_IN_THE_PAST:
		return VSIMT_IDLE_UNTIL(now);
	case IDLE_FOR_EVER:
		return VSIMT_IDLE;
	case IDLE_IN_SMALL_STEPS:
		return VSIMT_IDLE_UNTIL(now + 100);
	case IDLE_IN_LONG_STEPS:
		return VSIMT_IDLE_UNTIL(now + (1ULL << 40));
	case BAD_INDEX:
		vsimt_sm(env, VSIMT_MAX_SMS);
		return VSIMT_IDLE_UNTIL(now + 100);
	}
	return wrong;
}

VSIMT_CALLBACK(__s32, bad_init, struct vsimt_env *env)
{
	return env->param[0] == REFUSE_TO_START ? -1 : 0;
}

#endif
