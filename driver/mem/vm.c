// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

#include "mem/buffer.h"

#define to_buffer(rb) rb_entry(rb, struct vsimt_buffer, node)

/* The buffer whose pages hold @address, or NULL. */
struct vsimt_buffer *vsimt_vm_buffer(const struct vsimt_vm *vm, u64 address)
{
	struct rb_node *node = vm->buffers.rb_node;

	while (node) {
		struct vsimt_buffer *buffer = to_buffer(node);

		if (address < buffer->range.address)
			node = node->rb_left;
		else if (address - buffer->range.address >= PAGE_ALIGN(buffer->range.size))
			node = node->rb_right;
		else
			return buffer;
	}
	return NULL;
}

const struct vsimt_range *vsimt_vm_find(const struct vsimt_vm *vm, u64 address)
{
	static const struct vsimt_range nothing;
	struct vsimt_buffer *buffer = vsimt_vm_buffer(vm, address);

	return buffer ? &buffer->range : &nothing;
}

/* Buffers that overlap compare equal. */
static int compare_buffers(struct rb_node *a, const struct rb_node *b)
{
	const struct vsimt_range *x = &to_buffer(a)->range, *y = &to_buffer(b)->range;

	if (x->address + x->size <= y->address)
		return -1;
	return y->address + y->size <= x->address;
}

/* On success the map has taken over the caller's reference. */
int vsimt_vm_bind(struct vsimt_vm *vm, struct vsimt_buffer *buffer)
{
	return rb_find_add(&buffer->node, &vm->buffers, compare_buffers) ? -EEXIST : 0;
}

/* The map's reference passes to the caller. */
void vsimt_vm_unbind(struct vsimt_vm *vm, struct vsimt_buffer *buffer)
{
	rb_erase(&buffer->node, &vm->buffers);
	vm->generation++;
}

void vsimt_vm_unbind_all(struct vsimt_vm *vm)
{
	struct vsimt_buffer *buffer, *next;

	rbtree_postorder_for_each_entry_safe(buffer, next, &vm->buffers, node)
		vsimt_buffer_put(buffer);
	vm->buffers = RB_ROOT;
}
