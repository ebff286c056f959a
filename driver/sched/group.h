/* SPDX-License-Identifier: GPL-2.0-only */
/* Contexts that are counted and traced together. */
#ifndef VSIMT_SCHED_GROUP_H
#define VSIMT_SCHED_GROUP_H

#include "core/ring.h"
#include "sched/account.h"

/* Protected by the device's lock, but for the ring's reading side. */
struct vsimt_group {
	struct vsimt_account account;
	struct vsimt_fault first_fault;
	u32 want;			/* VSIMT_TRACE_WANT_* */
	u32 watched_sm;
	struct vsimt_ring ring;
};

#endif
