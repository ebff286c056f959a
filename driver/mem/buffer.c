// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/compat.h"
#include "core/limits.h"
#include "core/objects.h"
#include "core/why.h"
#include "mem/buffer.h"

/* Pages handled between chances to reschedule, and the largest run allocated at once. */
#define BATCH_PAGES	512UL

/* A client's size must give ENOMEM, not wake the OOM killer. */
#define GFP_BUFFER	(GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)
#define GFP_BUFFER_RUN	((GFP_KERNEL_ACCOUNT | __GFP_NOWARN) & ~__GFP_DIRECT_RECLAIM)

static struct workqueue_struct *free_queue;

/* Runs of pages keep the mappings few, which matters where the host backs each (UML). */
static long allocate_batch(struct page **pages, unsigned long wanted)
{
	unsigned int order = ilog2(wanted);
	struct page *page;
	long i;

	for (;; order--) {
		page = alloc_pages((order ? GFP_BUFFER_RUN : GFP_BUFFER) | __GFP_ZERO, order);
		if (page)
			break;
		if (!order)
			return -ENOMEM;
	}
	split_page(page, order);
	for (i = 0; i < 1L << order; i++)
		pages[i] = page + i;
	return i;
}

static bool is_one_run(const struct vsimt_buffer *buffer)
{
	unsigned long i;

	for (i = 1; i < buffer->nr_pages; i++)
		if (page_to_pfn(buffer->pages[i]) != page_to_pfn(buffer->pages[0]) + i)
			return false;
	return true;
}

static int obtain_pages(struct vsimt_buffer *buffer, unsigned long user_address, char *why)
{
	unsigned long total = PFN_UP(buffer->range.size);

	buffer->pages = kvmalloc_array(total, sizeof(*buffer->pages), GFP_BUFFER);
	if (!buffer->pages)
		return -ENOMEM;
	while (buffer->nr_pages < total) {
		unsigned long wanted = min(total - buffer->nr_pages, BATCH_PAGES);
		unsigned long next = user_address + buffer->nr_pages * PAGE_SIZE;
		struct page **pages = buffer->pages + buffer->nr_pages;
		long got;

		if (fatal_signal_pending(current))
			return -EINTR;
		if (buffer->flags & VSIMT_BUFFER_USER)
			got = pin_user_pages_fast(next, wanted, FOLL_WRITE | FOLL_LONGTERM, pages);
		else
			got = allocate_batch(pages, wanted);
		if (got == -ENOMEM)
			return got;
		if (got <= 0)
			return vsimt_refuse(why, -EFAULT, "no writable memory to pin at %#lx",
					    next);
		buffer->nr_pages += got;
		cond_resched();
	}
	/* The linear map needs no page tables of ours, and has huge pages. */
	if (is_one_run(buffer))
		buffer->range.bytes = page_address(buffer->pages[0]);
	else
		buffer->range.bytes = vmap(buffer->pages, total, VM_MAP, PAGE_KERNEL);
	return buffer->range.bytes ? 0 : -ENOMEM;
}

static void buffer_free(struct work_struct *work)
{
	struct vsimt_buffer *buffer = container_of(work, struct vsimt_buffer, free_work);
	unsigned long i;

	if (is_vmalloc_addr(buffer->range.bytes))
		vunmap(buffer->range.bytes);
	for (i = 0; i < buffer->nr_pages; i++) {
		if (buffer->flags & VSIMT_BUFFER_USER)
			unpin_user_pages_dirty_lock(&buffer->pages[i], 1, true);
		else
			put_page(buffer->pages[i]);
		if (!(i % BATCH_PAGES))
			cond_resched();
	}
	kvfree(buffer->pages);
	kfree(buffer);
	vsimt_object_freed(VSIMT_OBJECT_BUFFER);
}

static void buffer_uncharge(struct kref *ref)
{
	struct vsimt_buffer *buffer = container_of(ref, struct vsimt_buffer, ref);

	vsimt_quota_uncharge(buffer->quota, PAGE_ALIGN(buffer->range.size));
}

void vsimt_buffer_put(struct vsimt_buffer *buffer)
{
	if (kref_put(&buffer->ref, buffer_uncharge))
		buffer_free(&buffer->free_work);
}

/* For a holder of the device's lock: many pages take long to free, and pinned ones can block. */
void vsimt_buffer_put_quickly(struct vsimt_buffer *buffer)
{
	if (buffer->nr_pages <= BATCH_PAGES && !(buffer->flags & VSIMT_BUFFER_USER))
		vsimt_buffer_put(buffer);
	else if (kref_put(&buffer->ref, buffer_uncharge))
		queue_work(free_queue, &buffer->free_work);
}

int vsimt_buffers_init(void)
{
	free_queue = alloc_workqueue("vsimt", WQ_UNBOUND, 0);
	return free_queue ? 0 : -ENOMEM;
}

void vsimt_buffers_exit(void)
{
	destroy_workqueue(free_queue);
}

static int check_request(const struct vsimt_buffer_create *request, char *why)
{
	if (request->flags & ~(VSIMT_BUFFER_USER | VSIMT_BUFFER_HOST))
		return vsimt_refuse(why, -EINVAL, "unknown buffer flags");
	if (!request->size)
		return vsimt_refuse(why, -EINVAL, "the size is zero");
	if (!PAGE_ALIGNED(request->address | request->user_address))
		return vsimt_refuse(why, -EINVAL, "addresses must be multiples of the page size");
	if (request->user_address && !(request->flags & VSIMT_BUFFER_USER))
		return vsimt_refuse(why, -EINVAL, "user_address needs VSIMT_BUFFER_USER");
	if (request->address < VSIMT_ADDRESS_MIN || request->address >= VSIMT_ADDRESS_END ||
	    request->size > VSIMT_ADDRESS_END - request->address)
		return vsimt_refuse(why, -EINVAL, "the range must lie between %#llx and %#llx",
				    VSIMT_ADDRESS_MIN, VSIMT_ADDRESS_END);
	return 0;
}

/* @quota must outlive the buffer and its mappings. */
struct vsimt_buffer *vsimt_buffer_new(const struct vsimt_buffer_create *request,
				      struct vsimt_quota *quota, char *why)
{
	struct vsimt_buffer *buffer;
	int err;

	err = check_request(request, why) ?:
	      vsimt_quota_charge(quota, PAGE_ALIGN(request->size), why);
	if (err)
		return ERR_PTR(err);
	buffer = kzalloc(sizeof(*buffer), GFP_KERNEL_ACCOUNT);
	if (!buffer) {
		vsimt_quota_uncharge(quota, PAGE_ALIGN(request->size));
		return ERR_PTR(-ENOMEM);
	}
	vsimt_object_made(VSIMT_OBJECT_BUFFER);
	kref_init(&buffer->ref);
	INIT_WORK(&buffer->free_work, buffer_free);
	buffer->range.address = request->address;
	buffer->range.size = request->size;
	buffer->flags = request->flags;
	buffer->quota = quota;

	if (PFN_UP(request->size) > min_t(unsigned long, totalram_pages(), INT_MAX / sizeof(long)))
		err = vsimt_refuse(why, -ENOMEM, "%llu bytes is more memory than the host has",
				   request->size);
	else
		err = obtain_pages(buffer, request->user_address, why);
	if (err) {
		vsimt_buffer_put(buffer);
		return ERR_PTR(err);
	}
	return buffer;
}

static void buffer_vma_open(struct vm_area_struct *vma)
{
	struct vsimt_buffer *buffer = vma->vm_private_data;

	kref_get(&buffer->ref);
}

static void buffer_vma_close(struct vm_area_struct *vma)
{
	vsimt_buffer_put(vma->vm_private_data);
}

static struct page **buffer_pages_at(struct vsimt_buffer *buffer, pgoff_t pgoff)
{
	return buffer->pages + (pgoff - PFN_DOWN(buffer->range.address));
}

/* Pages are mapped up front, so this follows only MADV_DONTNEED and the like. */
static vm_fault_t buffer_vma_fault(struct vm_fault *vmf)
{
	struct page *page = *buffer_pages_at(vmf->vma->vm_private_data, vmf->pgoff);

	return vmf_insert_page(vmf->vma, vmf->address, page);
}

static const struct vm_operations_struct buffer_vm_ops = {
	.open = buffer_vma_open,
	.close = buffer_vma_close,
	.fault = buffer_vma_fault,
};

/* The mapping's offset is a device address inside the buffer. */
int vsimt_buffer_mmap(struct vsimt_buffer *buffer, struct vm_area_struct *vma)
{
	struct page **pages = buffer_pages_at(buffer, vma->vm_pgoff);
	unsigned long done;

	if (buffer->flags & VSIMT_BUFFER_USER || !(vma->vm_flags & VM_SHARED) ||
	    vma_pages(vma) > buffer->pages + buffer->nr_pages - pages)
		return -EINVAL;
	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP | VM_MIXEDMAP);
	for (done = 0; done < vma_pages(vma); done += BATCH_PAGES) {
		unsigned long count = min(vma_pages(vma) - done, BATCH_PAGES);
		int err;

		err = vm_insert_pages(vma, vma->vm_start + done * PAGE_SIZE, pages + done, &count);
		if (err)
			return err;
		cond_resched();
	}
	vma->vm_private_data = buffer;
	vma->vm_ops = &buffer_vm_ops;
	buffer_vma_open(vma);
	return 0;
}
