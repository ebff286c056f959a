/* SPDX-License-Identifier: GPL-2.0-only */
/* A ring of trace records, from the front phase to read(). */
#ifndef VSIMT_CORE_RING_H
#define VSIMT_CORE_RING_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "uapi/vsimt.h"

/* There is one writer, the holder of the device's lock, which readers never take. */
struct vsimt_ring {
	struct vsimt_trace_record *records;
	u32 size;			/* a power of two */
	u32 head;			/* written so far */
	u32 announced;			/* how far readers have been told to read */
	u32 tail;			/* read so far */
	bool ended;			/* nothing more will be written */
	struct mutex read_lock;		/* serialises readers, and so protects tail */
	wait_queue_head_t readers;
};

void vsimt_ring_init(struct vsimt_ring *ring);
struct vsimt_trace_record *vsimt_ring_claim(struct vsimt_ring *ring);
void vsimt_ring_commit(struct vsimt_ring *ring);
void vsimt_ring_announce(struct vsimt_ring *ring);
void vsimt_ring_end(struct vsimt_ring *ring);
bool vsimt_ring_ended(const struct vsimt_ring *ring);
u32 vsimt_ring_room(const struct vsimt_ring *ring);
bool vsimt_ring_readable(const struct vsimt_ring *ring);
ssize_t vsimt_ring_read(struct vsimt_ring *ring, char __user *buffer, size_t size);

#endif
