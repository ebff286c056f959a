// SPDX-License-Identifier: GPL-2.0-only
#include <linux/types.h>

#include "sched/account.h"

#define ADD_COUNTER(name, meaning) sum->name += part->name;

void vsimt_counters_add(struct vsimt_counters *sum, const struct vsimt_counters *part)
{
	VSIMT_COUNTERS(ADD_COUNTER)
}

void vsimt_account_busy(struct vsimt_account *account, u64 now, u64 host_ns)
{
	for (; account && !account->busy++; account = account->parent) {
		account->busy_since = now;
		account->busy_since_ns = host_ns;
	}
}

void vsimt_account_idle(struct vsimt_account *account, u64 now, u64 host_ns)
{
	for (; account && !--account->busy; account = account->parent) {
		account->totals.busy_cycles += now - account->busy_since;
		account->totals.host_ns += host_ns - account->busy_since_ns;
	}
}

/* The totals, with the periods that are still open. */
void vsimt_account_read(const struct vsimt_account *account, u64 now, u64 host_ns,
			struct vsimt_stats *stats)
{
	*stats = account->totals;
	stats->now = now;
	stats->run_cycles = vsimt_account_run_cycles(account, now);
	if (account->busy) {
		stats->busy_cycles += now - account->busy_since;
		stats->host_ns += host_ns - account->busy_since_ns;
	}
}

/* Of a launch's @scheduler_cycles, those that none of its blocks claims had no warp of it. */
void vsimt_counters_close(struct vsimt_counters *counters, u64 scheduler_cycles)
{
	u64 claimed = counters->issue_cycles + counters->stall_dependency + counters->stall_memory +
		      counters->stall_barrier + counters->stall_unit + counters->stall_policy;

	counters->stall_no_warp = scheduler_cycles > claimed ? scheduler_cycles - claimed : 0;
}
