// SPDX-License-Identifier: GPL-2.0-only
/*
 * One warp with nothing around it. Each memory is an allocation of its exact
 * size, so that the address sanitizer sees any access that strays.
 */
#undef NDEBUG
#include <assert.h>

#include "core/log.h"
#include "isa/transfer.h"
#include "isa/form.h"
#include "isa/opcode.h"
#include "isa_machine.h"
#include "mem/vm.h"

#define MAX_STEPS	200
#define MAX_MEMORY	4096
#define LOG_BYTES	2048

/* A narrow load reads its whole word, which the driver's buffers and shared memory hold. */
#define WHOLE_WORDS(bytes) (((bytes) + 3) & ~3UL)

static struct vsimt_range buffers[] = {
	{ .address = DESCRIPTIONS, .size = 640 },
	{ .address = WIDE_BUFFER, .size = 4096 + 512 },
	{ .address = ODD_BUFFER, .size = 515 },
};

struct machine {
	struct vsimt_grid_state grid;
	struct vsimt_cta_state cta;
	struct vsimt_cta_state *peers[3];
	struct vsimt_warp_state warp;
	struct vsimt_log log;
	/* Digests of all that a program can see, and of the spans. */
	u64 effects;
	u64 spans;
};

const struct vsimt_range *vsimt_vm_find(const struct vsimt_vm *vm, u64 address)
{
	static const struct vsimt_range none;

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		if (address - buffers[i].address < PAGE_ALIGN(buffers[i].size))
			return &buffers[i];
	return &none;
}

#define UNTRACED ATTRIBUTE(no_sanitize("coverage", "address", "undefined"))

static UNTRACED u64 mix(u64 digest, u64 value)
{
	digest = (digest ^ value) * 0x9e3779b97f4a7c15ULL;
	return digest ^ digest >> 29;
}

static UNTRACED u64 mix_bytes(u64 digest, const void *bytes, size_t size)
{
	for (; size >= 8; size -= 8, bytes += 8)
		digest = mix(digest, *(const u64 *)bytes);
	while (size--)
		digest = mix(digest, ((const u8 *)bytes)[size]);
	return digest;
}

/* Words that are often small, or at an edge of some type. */
static UNTRACED void *random_words(size_t size, u64 seed)
{
	static const u32 edges[] = {
		0, 1, 0xffffffff, 0x80000000, 0x7fffffff, 0x3f800000, 0x7f800000, 0x00800000,
		0x007fffff, 0x3f000000, 0x4f000000, 0x3ff00000, 0x7ff00000, 0x00100000,
		0x3c007c00, 0x7e800001,
	};
	u32 *words = malloc(size);

	memset(words, 0, size);
	for (size_t i = 0; i < size / 4; i++) {
		seed = mix(seed, i + 1);
		if (seed & 1)
			words[i] = seed >> 32;
		else if (seed & 2)
			words[i] = edges[(seed >> 8) % ARRAY_SIZE(edges)] ^ (seed & 1U << 31);
		else
			words[i] = (seed >> 8) % 72;
	}
	return words;
}

/* Lanes are 0, 4, 8 or 16 bytes apart, in groups of 8, 16 or 32. */
static UNTRACED void aim_registers(struct vsimt_row *regs, u32 nr_regs, u32 seed)
{
	static const u64 bases[] = {
		WIDE_BUFFER + 4032, VSIMT_WINDOW_SHARED, VSIMT_WINDOW_LOCAL, ODD_BUFFER,
		VSIMT_WINDOW_PARAM,
	};

	for (u32 pair = 0; pair < AIMED_PAIRS && 2 * pair + 1 < nr_regs; pair++) {
		u32 pattern = mix(seed, pair + 1), stride = (2 << pattern % 4) & ~2;
		u32 period = 8 << pattern / 4 % 3, jump = pattern / 16 % 3 * 16;

		if (pair == 2 && pattern & 0x100)
			period = 1;

		for (u32 lane = 0; lane < VSIMT_WARP_SIZE; lane++) {
			u64 address = bases[pair < 5 ? pair : lane % 4] + lane % period * stride +
				      (period > 1 ? lane / period * jump : 0);

			/* Now and then in a block of the cluster, or just past the last. */
			if (pair == 1 && !(pattern & 0x600))
				address += (1 + pattern / 0x800 % 4) << 24;
			regs[2 * pair].lane[lane] = address;
			regs[2 * pair + 1].lane[lane] = address >> 32;
		}
	}
}

static void start(struct machine *m, const struct vsimt_kernel *kernel, u32 seed)
{
	static const u32 blocks[][3] = { { 64, 1, 1 }, { 16, 4, 1 }, { 7, 3, 3 }, { 4, 4, 4 } };
	size_t shared = WHOLE_WORDS(kernel->shared_bytes);
	void *regs = random_words(vsimt_warp_bytes(kernel, kernel->local_bytes), seed);

	*m = (struct machine){
		.grid = {
			.kernel = kernel,
			.params = random_words(kernel->param_bytes, seed + 1),
			.nctaid = { 3, 2, 1 },
			.cluster = { 3, 1, 1 },
			.cluster_blocks = seed / 8 % 2 * 3,
			.shared_bytes = kernel->shared_bytes,
			.local_bytes = kernel->local_bytes,
			.clock_mhz = 1 + seed % 2000,
		},
		.cta = { &m->grid, random_words(shared, seed + 2), { 2, 1, 0 } },
		.peers = { &m->cta, NULL, &m->cta },
		.log = { malloc(LOG_BYTES), LOG_BYTES },
	};
	m->cta.peers = m->peers;
	memcpy(m->grid.ntid, blocks[seed % 4], sizeof(m->grid.ntid));
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		buffers[i].bytes = random_words(WHOLE_WORDS(buffers[i].size), seed + 3 + i);
	fill_descriptions(buffers->bytes, seed);

	aim_registers(regs, kernel->regs_stored, seed);
	vsimt_warp_init(&m->warp, &m->cta, seed / 4 % 2, regs);
	for (u32 i = 1; i < kernel->nr_preds; i++)
		m->warp.pred[i] = mix(seed, i);
}

static void finish(struct machine *m)
{
	const struct vsimt_kernel *kernel = m->grid.kernel;

	m->effects = mix_bytes(m->effects, m->warp.regs,
			       vsimt_warp_bytes(kernel, kernel->local_bytes));
	m->effects = mix_bytes(m->effects, m->warp.pred, sizeof(m->warp.pred));
	m->effects = mix_bytes(m->effects, m->cta.shared, kernel->shared_bytes);
	m->effects = mix_bytes(m->effects, m->log.bytes, m->log.used);
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		m->effects = mix_bytes(m->effects, buffers[i].bytes, buffers[i].size);
		free(buffers[i].bytes);
	}
	free(m->warp.regs);
	free(m->cta.shared);
	free(m->log.bytes);
	free((void *)m->grid.params);
}

/* What the SM relies on before each step. */
static void check_warp(const struct vsimt_warp_state *warp, const struct vsimt_kernel *kernel)
{
	const struct vsimt_decoded *op = warp->op;
	u32 seen = warp->active;

	assert(op >= kernel->ops && op < kernel->ops + kernel->nr_ops);
	assert(op->unit < VSIMT_UNITS && op->also < kernel->nr_slots);
	assert(op->write + op->nr_writes <= kernel->nr_slots);
	for (u32 i = 0; i < VSIMT_OP_MAX_WAITS; i++)
		assert(op->waits[i] < kernel->nr_slots);

	assert(warp->active && warp->pred[VSIMT_PT] == U32_MAX);
	for (u32 i = 0; i < warp->nr_paths; i++) {
		assert(warp->paths[i].lanes && !(warp->paths[i].lanes & seen));
		assert(warp->paths[i].pc < (i ? warp->paths[i - 1].pc : kernel->nr_ops));
		seen |= warp->paths[i].lanes;
	}
	assert(!(seen & warp->syncing) && !((seen | warp->syncing) & ~warp->live));
}

static void touch(struct vsimt_carrier *carrier, u64 address, u32 bytes)
{
	const struct vsimt_range *range = vsimt_vm_find(carrier->warp->cta->grid->vm, address);

	assert(vsimt_range_at(range, address, bytes));
}

static void carry(struct machine *m, const struct vsimt_bulk_copy *transfer, u64 now)
{
	struct vsimt_carrier carrier = { &m->warp, transfer, touch };

	if (!vsimt_transfer_move(&carrier) || !vsimt_transfer_signal(&carrier, now))
		m->effects = mix(m->effects, carrier.fault.code);
}

/* Play the SM's part. Returns whether the warp may go on. */
static bool handle(struct machine *m, enum vsimt_event event, struct vsimt_step *out, u64 now)
{
	if (event >= VSIMT_EVENT_SHARED && event <= VSIMT_EVENT_ORDERED) {
		assert(out->nr_spans && out->nr_spans <= VSIMT_MAX_SPANS);
		for (u32 i = 0; i < out->nr_spans; i++) {
			assert(out->spans[i].bytes && out->spans[i].bytes <= 512);
			m->spans = mix(mix(m->spans, out->spans[i].address), out->spans[i].bytes);
		}
	}

	switch (event) {
	case VSIMT_EVENT_ORDERED:
		assert(vsimt_warp_apply(&m->warp, &out->fault));
		return true;
	case VSIMT_EVENT_REMOTE:
		return vsimt_warp_reach(&m->warp, out) || handle(m, VSIMT_EVENT_FAULT, out, now);
	case VSIMT_EVENT_BARRIER:
		assert(out->arrival.id < VSIMT_BARRIER_IDS && out->arrival.warps <= 32);
		if (out->arrival.reduces)
			vsimt_warp_reduce(&m->warp, out->arrival.threads, out->arrival.votes);
		return true;
	case VSIMT_EVENT_TRANSFER:
		carry(m, &out->transfer, now);
		return true;
	case VSIMT_EVENT_SLEEP:
		assert(out->wake > now && out->wake < BIT_ULL(56));
		return true;
	case VSIMT_EVENT_LOG:
		vsimt_warp_log(&m->warp, &m->log);
		return true;
	case VSIMT_EVENT_FAULT:
		m->effects = mix(mix(m->effects, out->fault.address), out->fault.code);
		/* Bad addresses are too common to end the run, and leave the warp fit to go on. */
		return out->fault.space;
	default:
		return event != VSIMT_EVENT_EXIT;
	}
}

static void run(struct machine *m, const struct vsimt_kernel *kernel, u32 seed,
		typeof(step_baseline) step)
{
	struct vsimt_step out = {
		.one_pass = seed % 2 * 128, .sum_bits = seed / 16 % 26, .sum_words = seed / 2 % 9,
	};
	enum vsimt_event event;
	u64 now = 0;

	start(m, kernel, seed);
	do {
		const struct vsimt_decoded *op = m->warp.op;

		check_warp(&m->warp, kernel);
		event = step(&m->warp, &out, ++now);
		/* A shared access need not report itself. */
		if (event > VSIMT_EVENT_SHARED)
			m->effects = mix(m->effects, event);
		/* A wrong result counts even if it is overwritten later. */
		m->effects = mix_bytes(m->effects, m->warp.regs + op->d,
				       op->nr_writes * VSIMT_ROW_BYTES);
	} while (handle(m, event, &out, now) && now < MAX_STEPS);
	finish(m);
}

/* Send every instruction that has a general form there. */
static void generalise(struct vsimt_decoded *op)
{
	if (op->form >= VSIMT_FORM_MOV && op->form <= VSIMT_FORM_MULWIDE_S)
		op->form = VSIMT_FORM_INTEGER;
	else if (op->form == VSIMT_FORM_SHFL || op->form == VSIMT_FORM_BALLOT)
		op->form = VSIMT_FORM_COLLECTIVE;
	else if (op->form == VSIMT_FORM_SYNC)
		op->form = VSIMT_FORM_BARRIER;
	else if (op->insn.op == VSIMT_OPC_SREG)
		op->form = VSIMT_FORM_CONTROL;
	else if (op->insn.op == VSIMT_OPC_LD || op->insn.op == VSIMT_OPC_ST)
		op->form = VSIMT_FORM_MEMORY;
}

void run_every_way(const struct vsimt_kernel *kernel, u32 seed)
{
	struct machine baseline, other;

	if (kernel->local_bytes > MAX_MEMORY || kernel->shared_bytes > MAX_MEMORY)
		return;

	run(&baseline, kernel, seed, step_baseline);
	for (int wide = 0; wide < 2; wide++) {
		if (wide ? !__builtin_cpu_supports("avx512bw") : !__builtin_cpu_supports("avx2"))
			continue;
		run(&other, kernel, seed, wide ? step_avx512 : step_avx2);
		assert(other.effects == baseline.effects && other.spans == baseline.spans);
	}

	for (u32 pc = 0; pc < kernel->nr_ops; pc++)
		generalise((struct vsimt_decoded *)&kernel->ops[pc]);
	run(&other, kernel, seed, step_baseline);
	assert(other.effects == baseline.effects);
}
