// SPDX-License-Identifier: GPL-2.0-only
#include <linux/minmax.h>
#include <linux/poll.h>
#include <linux/uaccess.h>

#include "core/ring.h"

static_assert(sizeof(struct vsimt_trace_record) == 192);

void vsimt_ring_init(struct vsimt_ring *ring)
{
	mutex_init(&ring->read_lock);
	init_waitqueue_head(&ring->readers);
}

u32 vsimt_ring_room(const struct vsimt_ring *ring)
{
	/* Pairs with the reader's release: its copy is over before the slot is reused. */
	return ring->size - (READ_ONCE(ring->head) - smp_load_acquire(&ring->tail));
}

/* The next record, to be filled and committed, or NULL if the ring is full. */
struct vsimt_trace_record *vsimt_ring_claim(struct vsimt_ring *ring)
{
	return vsimt_ring_room(ring) ? &ring->records[ring->head & (ring->size - 1)] : NULL;
}

void vsimt_ring_commit(struct vsimt_ring *ring)
{
	/* Pairs with the reader's acquire: the record is complete before it is seen. */
	smp_store_release(&ring->head, ring->head + 1);
	if (ring->head - ring->announced >= ring->size / 2)
		vsimt_ring_announce(ring);
}

/* Readers are woken in batches, because a wake-up costs as much as many records. */
void vsimt_ring_announce(struct vsimt_ring *ring)
{
	if (ring->announced == ring->head)
		return;
	WRITE_ONCE(ring->announced, ring->head);
	wake_up_interruptible_poll(&ring->readers, EPOLLIN | EPOLLRDNORM);
}

void vsimt_ring_end(struct vsimt_ring *ring)
{
	vsimt_ring_announce(ring);
	/* Pairs with vsimt_ring_ended(): who sees the end sees every record. */
	smp_store_release(&ring->ended, true);
	wake_up_interruptible_all(&ring->readers);
}

bool vsimt_ring_ended(const struct vsimt_ring *ring)
{
	/* Pairs with vsimt_ring_end(). */
	return smp_load_acquire(&ring->ended);
}

bool vsimt_ring_readable(const struct vsimt_ring *ring)
{
	return (s32)(READ_ONCE(ring->announced) - READ_ONCE(ring->tail)) > 0;
}

/* Gives whole records, and 0 if there are none. */
ssize_t vsimt_ring_read(struct vsimt_ring *ring, char __user *buffer, size_t size)
{
	const size_t each = sizeof(*ring->records);
	ssize_t done = 0;
	u32 head;

	if (mutex_lock_interruptible(&ring->read_lock))
		return -ERESTARTSYS;
	/* Pairs with the writer's release. */
	head = smp_load_acquire(&ring->head);
	while (ring->tail != head && size - done >= each) {
		u32 first = ring->tail & (ring->size - 1);
		u32 count = min(head - ring->tail, ring->size - first);

		count = min_t(size_t, count, (size - done) / each);
		if (copy_to_user(buffer + done, ring->records + first, count * each)) {
			done = done ?: -EFAULT;
			break;
		}
		done += count * each;
		/* Pairs with vsimt_ring_room(). */
		smp_store_release(&ring->tail, ring->tail + count);
	}
	mutex_unlock(&ring->read_lock);
	return done;
}
