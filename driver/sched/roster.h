/* SPDX-License-Identifier: GPL-2.0-only */
/* An array with a place for each of its members, so that the engine can list them all. */
#ifndef VSIMT_SCHED_ROSTER_H
#define VSIMT_SCHED_ROSTER_H

#include <linux/slab.h>

/* Joining may lose the entries, so its owner lists them again. */
struct vsimt_roster {
	void **entries;
	u32 members;
	u32 capacity;
};

static inline int vsimt_roster_join(struct vsimt_roster *roster)
{
	if (roster->members == roster->capacity) {
		u32 capacity = 2 * roster->capacity + 16;
		void **entries = kvmalloc_array(capacity, sizeof(*entries), GFP_KERNEL_ACCOUNT);

		if (!entries)
			return -ENOMEM;
		kvfree(roster->entries);
		roster->entries = entries;
		roster->capacity = capacity;
	}
	roster->members++;
	return 0;
}

static inline void vsimt_roster_leave(struct vsimt_roster *roster)
{
	roster->members--;
}

#endif
