// SPDX-License-Identifier: GPL-2.0-only
/* The files about what a device has finished. Their oldest row comes first. */
#include "core/names.h"
#include "stats/show.h"
#include "uapi/vsimt_isa.h"

static u64 first_kept(u64 count, u32 capacity)
{
	return count > capacity ? count - capacity : 0;
}

static void show_kernel(struct seq_file *seq, const struct vsimt_profile *profile,
			const struct vsimt_recent_launch *recent)
{
	const struct vsimt_counters *counters = &recent->counters;
	const struct vsimt_trace_op *op = &recent->op;

	seq_printf(seq, "%6u %6u %8llu %-11s %10llu %7u %14llu %12llu %12llu %17llu",
		   recent->context, recent->stream, recent->seq,
		   op->status ? vsimt_fault_keys[op->status] : "OK",
		   (u64)op->grid[0] * op->grid[1] * op->grid[2],
		   op->block[0] * op->block[1] * op->block[2], op->start, op->start - op->submit,
		   op->end - op->start, counters->warp_instructions);
	vsimt_show_percent(seq, 9, op->warp_cycles, op->sm_cycles * profile->sm_warps);
	vsimt_show_percent(seq, 5, counters->thread_instructions,
			   counters->warp_instructions * VSIMT_WARP_SIZE);
	vsimt_show_percent(seq, 6, counters->l1_hits, counters->l1_hits + counters->l1_misses);
	vsimt_show_percent(seq, 6, counters->l2_hits, counters->l2_hits + counters->l2_misses);
	seq_putc(seq, ' ');
	vsimt_show_text(seq, recent->name);
	seq_putc(seq, '\n');
}

void vsimt_show_kernels(struct seq_file *seq, struct vsimt_device *device)
{
	const struct vsimt_history *history = &device->history;
	u64 n;

	seq_puts(seq, "client stream      seq status          blocks threads          start  wait_cycles   run_cycles warp_instructions occupancy lanes l1_hit l2_hit name\n");
	for (n = first_kept(history->nr_launches, VSIMT_RECENT_LAUNCHES); n < history->nr_launches;
	     n++)
		show_kernel(seq, &device->profile, &history->launches[n % VSIMT_RECENT_LAUNCHES]);
}

void vsimt_show_histograms(struct seq_file *seq, struct vsimt_device *device)
{
	const u64 *waited = device->history.block_wait.buckets;
	const u64 *ran = device->history.block_run.buckets;
	int bucket, end = ARRAY_SIZE(device->history.block_wait.buckets);

	while (end && !waited[end - 1] && !ran[end - 1])
		end--;
	seq_puts(seq, "   from_cycles      to_cycles       waited          ran\n");
	for (bucket = 0; bucket < end; bucket++)
		seq_printf(seq, "%14llu %14llu %12llu %12llu\n", bucket ? BIT_ULL(bucket - 1) : 0,
			   bucket ? GENMASK_ULL(bucket - 1, 0) : 0, waited[bucket], ran[bucket]);
}

static void show_fault(struct seq_file *seq, const struct vsimt_recent_fault *recent)
{
	const struct vsimt_fault *fault = &recent->fault;
	char block[36], thread[36];

	snprintf(block, sizeof(block), "%u,%u,%u", fault->block[0], fault->block[1],
		 fault->block[2]);
	snprintf(thread, sizeof(thread), "%u,%u,%u", fault->thread[0], fault->thread[1],
		 fault->thread[2]);
	seq_printf(seq, "%14llu %6u %7d %8llu %-11s %-12s %-9s %6u %#18llx ", fault->cycle,
		   recent->context, recent->pid, fault->seq, vsimt_fault_keys[fault->code], block,
		   thread, fault->pc, fault->address);
	vsimt_show_text(seq, recent->comm);
	seq_putc(seq, ' ');
	vsimt_show_text(seq, fault->name);
	seq_putc(seq, '\n');
}

void vsimt_show_faults(struct seq_file *seq, struct vsimt_device *device)
{
	const struct vsimt_history *history = &device->history;
	u64 n;

	seq_puts(seq, "         cycle client     pid      seq fault       block        thread        pc            address command name\n");
	for (n = first_kept(history->nr_faults, VSIMT_RECENT_FAULTS); n < history->nr_faults; n++)
		show_fault(seq, &history->faults[n % VSIMT_RECENT_FAULTS]);
}
