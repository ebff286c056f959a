// SPDX-License-Identifier: GPL-2.0-only
#include "core/profile.h"
#include "isa/step.h"
#include "mem/coalesce.h"
#include "tests/isa_block.h"

#define MAX_STEPS	1000000

struct vsimt_test_blob *vsimt_test_blob(struct kunit *test, const struct vsimt_insn *code,
					size_t count)
{
	static const struct vsimt_test_blob empty = {
		.header = { VSIMT_ISA_MAGIC, VSIMT_ISA_VERSION, 1, TEST_MAX_INSNS, TEST_CONSTS,
			    sizeof(empty.names) },
		.kernel = { .nr_insns = TEST_MAX_INSNS, .regs_stored = TEST_REGS,
			    .shared_bytes = TEST_BYTES - 64, .param_bytes = 4 * TEST_PARAMS },
		.consts = { TEST_ADDRESS, VSIMT_WINDOW_SHARED, VSIMT_WINDOW_LOCAL,
			    VSIMT_WINDOW_PARAM },
		.names = "test",
	};
	struct vsimt_test_blob *blob = kunit_kmalloc(test, sizeof(*blob), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, blob);
	KUNIT_ASSERT_LE(test, count, TEST_MAX_INSNS);
	*blob = empty;
	for (size_t i = 0; i < TEST_MAX_INSNS; i++)
		blob->code[i] = i < count ? code[i] : (struct vsimt_insn)VSIMT_EXIT(VSIMT_PT);
	return blob;
}

static bool step(struct vsimt_test_warp *t, struct vsimt_warp_state *warp)
{
	enum vsimt_event event;

	t->runs[vsimt_pc(warp, warp->op)]++;
	event = vsimt_step(warp, &t->step, t->now++);
	t->events[event]++;

	if (event == VSIMT_EVENT_ORDERED)
		return vsimt_warp_apply(warp, &t->step.fault);
	if (event == VSIMT_EVENT_SHARED)
		t->more_passes += vsimt_bank_passes(t->step.spans, t->step.nr_spans,
						    VSIMT_MAX_BANKS, &(u32){ 0 }) - 1;
	if (event == VSIMT_EVENT_SLEEP)
		t->now = t->step.wake;
	if (event == VSIMT_EVENT_LOG)
		vsimt_warp_log(warp, &t->log);
	if (event == VSIMT_EVENT_BARRIER) {
		t->arrival = t->step.arrival;
		if (t->arrival.reduces)
			vsimt_warp_reduce(warp, t->arrival.threads, t->arrival.votes);
	}
	return event != VSIMT_EVENT_EXIT && event != VSIMT_EVENT_FAULT;
}

/* Returns whether the warp came to an end. */
static bool run(struct vsimt_test_warp *t, const struct vsimt_kernel *kernel, const u32 ntid[3],
		u32 index)
{
	static const u32 params[TEST_PARAMS] = { 100, 101, 102, 103 };
	struct vsimt_buffer buffer = { .range = { TEST_ADDRESS, TEST_BYTES, (u8 *)t->global } };
	struct vsimt_vm vm = { .buffers = RB_ROOT };
	const struct vsimt_grid_state grid = {
		.kernel = kernel, .vm = &vm, .params = params, .id = 9, .nctaid = { 5, 6, 7 },
		.ntid = { ntid[0], ntid[1], ntid[2] }, .shared_bytes = TEST_BYTES,
		.local_bytes = TEST_LOCAL, .envreg = { 21, 22 }, .nsmid = 80, .nwarpid = 64,
		.clock_mhz = TEST_MHZ, .cluster = { 1, 2, 7 },
	};
	const struct vsimt_cta_state cta = { &grid, t->shared, { 2, 3, 4 }, 11 };

	t->state.warpid = 12;
	t->step.one_pass = VSIMT_MAX_BANKS * VSIMT_BANK_BYTES;
	vsimt_vm_bind(&vm, &buffer);
	vsimt_warp_init(&t->state, &cta, index, t->regs);
	for (u32 i = 0; i < MAX_STEPS; i++)
		if (!step(t, &t->state))
			return true;
	return false;
}

struct vsimt_test_warp *vsimt_test_run(struct kunit *test, const struct vsimt_insn *code,
				       size_t count, const u32 ntid[3], u32 index)
{
	struct vsimt_test_warp *t = kunit_kzalloc(test, sizeof(*t), GFP_KERNEL);
	struct vsimt_program *program;
	char why[80];
	bool ended;

	KUNIT_ASSERT_NOT_NULL(test, t);
	t->log = (struct vsimt_log){ kunit_kzalloc(test, TEST_BYTES, GFP_KERNEL), TEST_BYTES };
	for (u32 lane = 0; lane < VSIMT_WARP_SIZE; lane++)
		t->regs[0].lane[lane] = lane;

	program = vsimt_program_create(vsimt_profile_builtin(0), vsimt_test_blob(test, code, count),
				       sizeof(struct vsimt_test_blob), why, sizeof(why));
	KUNIT_ASSERT_FALSE_MSG(test, IS_ERR(program), "%s", why);
	ended = run(t, program->kernels, ntid, index);
	vsimt_program_put(program);
	KUNIT_ASSERT_TRUE_MSG(test, ended, "the warp hangs");
	return t;
}

void vsimt_test_expect_lane(struct kunit *test, const struct vsimt_test_warp *warp, u32 reg,
			    u32 lane, u32 expected)
{
	KUNIT_ASSERT_EQ(test, warp->events[VSIMT_EVENT_EXIT], 1);
	KUNIT_ASSERT_EQ_MSG(test, warp->regs[reg].lane[lane], expected, "r%u, lane %u", reg, lane);
}

void vsimt_test_expect_fault(struct kunit *test, const struct vsimt_test_warp *warp, u32 code,
			     u32 thread, u64 address)
{
	KUNIT_ASSERT_EQ(test, warp->events[VSIMT_EVENT_FAULT], 1);
	KUNIT_EXPECT_EQ(test, warp->step.fault.code, code);
	KUNIT_EXPECT_EQ(test, warp->step.fault.thread, thread);
	KUNIT_EXPECT_EQ(test, warp->step.fault.address, address);
}
