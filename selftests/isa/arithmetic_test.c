// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each arithmetic form goes from PTX text through the translator to a device on
 * each lane path. The two must agree bit for bit, and with the form's reference.
 */
#include <fenv.h>
#include <inttypes.h>
#include <stdarg.h>

#include "forms.h"
#include "kselftest_harness.h"
#include "libvsimt.h"
#include "ptx/vsimt_ptx.h"

#define MAX_FORMS	1024
#define BLOCK		256
#define THREADS		(12 * BLOCK)
/* From this thread on, every fourth skips the instruction. */
#define FIRST_MASKED	(10 * BLOCK)
#define UNTOUCHED	0x5a5a5a5a5a5a5a5aULL

static struct form forms[MAX_FORMS];
static size_t nr_forms;

void add_form(struct form form, const char *format, ...)
{
	char pattern[sizeof(form.text)], *end = form.text;
	va_list args;

	va_start(args, format);
	vsnprintf(pattern, sizeof(pattern), format, args);
	va_end(args);
	for (const char *c = pattern; *c; c++) {
		if (*c == 'T')
			end = stpcpy(end, form.type->name);
		else if (*c == '$')
			end += sprintf(end, "%d", form.type->bits < 16 ? 16 : form.type->bits);
		else
			*end++ = *c;
	}
	if (nr_forms == MAX_FORMS)
		abort();
	forms[nr_forms++] = form;
}

/* The width of the register that @form writes, or 1 for a predicate. */
static int result_bits(const struct form *form)
{
	return atoi(strstr(form->text, " d") + 2) ?: 1;
}

static void print_kernel(FILE *ptx, size_t index)
{
	int bits = result_bits(&forms[index]);

	fprintf(ptx, ".visible .entry k%zu(.param .u64 in, .param .u64 out) {\n", index);
	fputs(".reg .b16 a16, b16, c16, d16, e16;\n"
	      ".reg .b32 a32, b32, c32, d32, e32, thread, bit;\n"
	      ".reg .b64 a64, b64, c64, d64, e64, at;\n"
	      ".reg .pred cp, dp, skip;\n"
	      "mov.u32 thread, %ctaid.x; mov.u32 bit, %tid.x;\n", ptx);
	fprintf(ptx, "mad.lo.u32 thread, thread, %d, bit;\n", BLOCK);
	fputs("ld.param.u64 at, [in]; mad.wide.u32 at, thread, 32, at;\n", ptx);
	for (int i = 0; i < 4; i++)
		for (int width = 16; width <= 64; width *= 2)
			fprintf(ptx, "ld.global.b%d %c%d, [at+%d];\n", width, "abce"[i], width,
				8 * i);
	fputs("and.b32 bit, c32, 1; setp.ne.u32 cp, bit, 0; setp.eq.u32 dp, bit, 2;\n"
	      "ld.param.u64 at, [out]; mad.wide.u32 at, thread, 8, at;\n"
	      "ld.global.b16 d16, [at]; ld.global.b32 d32, [at]; ld.global.b64 d64, [at];\n"
	      "and.b32 bit, thread, 3; setp.eq.u32 skip, bit, 0;\n", ptx);
	fprintf(ptx, "setp.ge.and.u32 skip, thread, %d, skip;\n", FIRST_MASKED);
	fprintf(ptx, "@skip bra done;\n%s;\ndone:\n", forms[index].text);
	if (bits == 1)
		fputs("selp.b64 d64, 1, 0, dp; st.global.b64 [at], d64;\n", ptx);
	else
		fprintf(ptx, "st.global.b%d [at], d%d;\n", bits, bits);
	fputs("ret;\n}\n", ptx);
}

static struct vsimt_ptx_module *translate(struct __test_metadata *_metadata)
{
	struct vsimt_ptx_source source = { "forms.ptx" };
	struct vsimt_ptx_module *module;
	struct vsimt_ptx_error error;
	char *text;
	FILE *ptx = open_memstream(&text, &source.size);

	fputs(".version 7.0\n.target sm_75\n.address_size 64\n", ptx);
	for (size_t i = 0; i < nr_forms; i++)
		print_kernel(ptx, i);
	fclose(ptx);
	source.text = text;
	ASSERT_EQ(0, vsimt_ptx_translate(&source, 1, &module, &error))
		TH_LOG("%s", error.message);
	free(text);
	return module;
}

struct device {
	struct vsimt_context *context;
	struct vsimt_ptx_loaded loaded;
	struct {
		struct operands *in;
		uint64_t *out;
	} args;
};

static void open_device(struct __test_metadata *_metadata, struct device *device, uint32_t flags,
			const struct vsimt_ptx_module *module)
{
	struct vsimt_device_create create = { .flags = flags | VSIMT_DEVICE_LOCKSTEP };
	struct vsimt_context *shared;
	int group;

	ASSERT_EQ(0, vsimt_open(&shared))
		TH_LOG("%s", vsimt_why());
	group = vsimt_create_device(shared, &create);
	ASSERT_LE(0, group);
	ASSERT_EQ(0, vsimt_open_group(group, &device->context));
	ASSERT_EQ(0, vsimt_ptx_load(device->context, module, &device->loaded))
		TH_LOG("%s", vsimt_why());
	ASSERT_EQ(0, vsimt_alloc(device->context, THREADS * sizeof(*device->args.in), 0,
				 (void **)&device->args.in));
	ASSERT_EQ(0, vsimt_alloc(device->context, THREADS * sizeof(*device->args.out), 0,
				 (void **)&device->args.out));
	close(group);
	vsimt_close(shared);
}

static void launch(struct __test_metadata *_metadata, struct device *device, uint32_t kernel,
		   const struct operands *in)
{
	struct vsimt_op op;

	memcpy(device->args.in, in, THREADS * sizeof(*in));
	memset(device->args.out, (uint8_t)UNTOUCHED, THREADS * sizeof(*device->args.out));
	vsimt_prep_launch(&op, 0, device->loaded.program, kernel, THREADS / BLOCK, BLOCK,
			  &device->args, sizeof(device->args));
	ASSERT_EQ(0, vsimt_submit(device->context, &op, 1, NULL) ?: vsimt_wait_all(device->context))
		TH_LOG("%s", vsimt_why());
}

/* Whether every thread is right. Describes the first that is not. */
static bool check(const struct form *form, const struct operands *in, const uint64_t *vector,
		  const uint64_t *baseline)
{
	uint64_t mask = UINT64_MAX >> (64 - result_bits(form));

	for (size_t i = 0; i < THREADS; i++) {
		bool skipped = i >= FIRST_MASKED && i % 4 == 0;
		uint64_t expected = (skipped ? UNTOUCHED : form->reference(form, in[i])) & mask;
		uint64_t result = vector[i] & mask;

		if (vector[i] == baseline[i] &&
		    (result == expected || (!skipped && form->ulps &&
					    close_enough(form, in[i], result))))
			continue;
		ksft_print_msg("%s: thread %zu: a=%#" PRIx64 " b=%#" PRIx64 " c=%#" PRIx64 " e=%#"
			       PRIx64 "\n", form->text, i, in[i].a, in[i].b, in[i].c, in[i].e);
		ksft_print_msg("  expected %#" PRIx64 ", default %#" PRIx64 ", baseline %#" PRIx64
			       "\n", expected, result, baseline[i] & mask);
		return false;
	}
	return true;
}

static void check_forms(struct __test_metadata *_metadata)
{
	struct vsimt_ptx_module *module = translate(_metadata);
	static struct operands in[THREADS];
	struct device vector, baseline;
	size_t wrong = 0;

	open_device(_metadata, &vector, 0, module);
	open_device(_metadata, &baseline, VSIMT_DEVICE_BASELINE, module);
	for (size_t i = 0; i < nr_forms; i++) {
		const struct vsimt_ptx_kernel *kernel = vsimt_ptx_kernel_at(module, i);

		if (kernel->refusal) {
			TH_LOG("%s: %s", forms[i].text, kernel->refusal);
			wrong++;
			continue;
		}
		if (!i || forms[i].type != forms[i - 1].type)
			make_operands(forms[i].type, in, THREADS);
		launch(_metadata, &vector, kernel->index, in);
		launch(_metadata, &baseline, kernel->index, in);
		fesetround(forms[i].rounding);
		wrong += !check(&forms[i], in, vector.args.out, baseline.args.out);
		fesetround(FE_TONEAREST);
	}
	ksft_print_msg("%zu forms, %d threads each\n", nr_forms, THREADS);
	EXPECT_EQ(0, wrong);
}

/* Only a test with a fixture can ask for more time, which a busy host may need. */
FIXTURE(arithmetic) {};

FIXTURE_SETUP(arithmetic)
{
}

FIXTURE_TEARDOWN(arithmetic)
{
}

TEST_F_TIMEOUT(arithmetic, integer_forms, 120)
{
	add_integer_forms();
	check_forms(_metadata);
}

TEST_F_TIMEOUT(arithmetic, float_forms, 120)
{
	add_float_forms();
	check_forms(_metadata);
}

TEST_HARNESS_MAIN
