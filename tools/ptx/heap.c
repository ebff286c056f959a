// SPDX-License-Identifier: MIT
/*
 * malloc() and free() for kernels, linked in when a module needs them.
 *
 * A block is a 16-byte header and a power of two of bytes. Blocks are cut from
 * the heap in order, and once freed wait on a lock-free list for their size.
 * The header holds the next free block, then the list's address. The head of a
 * list has a count above the 48 bits of its address, so that a block that
 * left and came back is not mistaken for one that stayed.
 *
 * The heap is the last variable of the data image. Loading extends it, and
 * stores its size in its first word.
 */
#include "translation.h"

static const char text[] =
	".version 6.4\n"
	".target sm_75\n"
	".global .u64 __vsimt_heap_used;\n"
	".global .u64 __vsimt_heap_lists[40];\n"
	".global .align 16 .u64 __vsimt_heap[2];\n"

	".weak .func (.reg .b64 result) malloc(.reg .b64 size) {\n"
	"	.reg .b64 list, head, block, next, seen, room;\n"
	"	.reg .b32 order;\n"
	"	.reg .pred p;\n"
	"	mov.b64 result, 0;\n"
	"	ld.global.u64 room, [__vsimt_heap];\n"
	"	setp.gt.u64 p, size, room;\n"
	"	@p ret;\n"
	"	max.u64 size, size, 16;\n"
	"	sub.u64 size, size, 1;\n"
	"	bfind.u64 order, size;\n"
	"	shl.b64 size, 2, order;\n"
	"	mad.wide.u32 list, order, 8, __vsimt_heap_lists;\n"
	"pop:	ld.acquire.gpu.global.u64 head, [list];\n"
	"	and.b64 block, head, 0xffffffffffff;\n"
	"	setp.eq.u64 p, block, 0;\n"
	"	@p bra cut;\n"
	"	ld.volatile.global.u64 next, [block];\n"
	"	add.u64 seen, head, 1 << 48;\n"
	"	bfi.b64 next, next, seen, 0, 48;\n"
	"	atom.global.cas.b64 seen, [list], head, next;\n"
	"	setp.ne.u64 p, seen, head;\n"
	"	@p bra pop;\n"
	"	add.u64 result, block, 16;\n"
	"	ret;\n"
	"cut:	add.u64 size, size, 16;\n"
	"	ld.volatile.global.u64 head, [__vsimt_heap_used];\n"
	"	add.u64 next, head, size;\n"
	"	setp.gt.u64 p, next, room;\n"
	"	@p ret;\n"
	"	atom.global.add.u64 head, [__vsimt_heap_used], size;\n"
	"	add.u64 next, head, size;\n"
	"	setp.gt.u64 p, next, room;\n"
	"	@p bra undo;\n"
	"	add.u64 result, head, __vsimt_heap + 32;\n"
	"	st.global.u64 [result - 8], list;\n"
	"	ret;\n"
	/* Everything after a cut that failed fails too, so each can step back to its own start. */
	"undo:	red.global.min.u64 [__vsimt_heap_used], head;\n"
	"}\n"

	".weak .func free(.reg .b64 pointer) {\n"
	"	.reg .b64 list, head, block, next, seen;\n"
	"	.reg .pred p;\n"
	"	setp.eq.u64 p, pointer, 0;\n"
	"	@p ret;\n"
	"	sub.u64 block, pointer, 16;\n"
	"	ld.global.u64 list, [block + 8];\n"
	"push:	ld.volatile.global.u64 head, [list];\n"
	"	st.volatile.global.u64 [block], head;\n"
	"	bfi.b64 next, block, head, 0, 48;\n"
	"	atom.global.cas.b64 seen, [list], head, next;\n"
	"	setp.ne.u64 p, seen, head;\n"
	"	@p bra push;\n"
	"}\n";

const struct vsimt_ptx_source ptx_heap_source = { "malloc", text, sizeof(text) };
