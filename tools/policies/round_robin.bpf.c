// SPDX-License-Identifier: GPL-2.0-only
/* The built-in place policy "round-robin". */
#include "uapi/vsimt_policy.h"

struct turn {
	__u32 next_sm;
};

VSIMT_CALLBACK(__s64, round_robin_pick, struct vsimt_env *env, const struct vsimt_grid_view *grid)
{
	struct turn *turn = vsimt_state(env, sizeof(*turn));
	__u32 i, best = 0, nearest = VSIMT_MAX_SMS;

	if (!turn)
		return 0;
	vsimt_for(i, env->count) {
		__u32 distance = (vsimt_option(env, i)->sm - turn->next_sm) % VSIMT_MAX_SMS;

		if (distance < nearest) {
			nearest = distance;
			best = i;
		}
	}
	turn->next_sm = vsimt_option(env, best)->sm + 1;
	return best;
}

VSIMT_POLICY(place, round_robin_ops) = {
	.name = "bpf-round-robin",
	.summary = "the next SM in turn that has room",
	.pick = round_robin_pick,
};

MODULE_DESCRIPTION("vsimt place policy: round-robin, in BPF");
MODULE_LICENSE("GPL");
