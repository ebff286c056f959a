// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded random programs, run on the device and by a plain interpreter here.
 * They jump anywhere, write under guards and overlap vectors, to exercise
 * propagation, scheduling, layout, allocation, spills and saves around calls.
 *
 * A register that was never written has no defined value, so the interpreter
 * tracks which are known, and only those are compared.
 */
#include "kselftest_harness.h"
#include "runner.h"

#define THREADS		4
#define MAX_REGS	1500
#define MAX_PREDS	200
#define MAX_STEPS	2000
#define CELLS		8
#define JUMPS		12

enum kind { SET, COPY, MAD, WIDE, SETP, NOT, STORE, LOAD, LEAF, RECURSE, JUMP, KINDS };

struct step {
	enum kind kind;
	int guard;	/* a predicate, or -1 */
	unsigned int d[4], s[4], number;
};

struct program {
	unsigned int nr_regs, nr_preds, nr_steps;
	bool initialised[MAX_REGS], observed[MAX_REGS];
	struct step steps[MAX_STEPS];
};

struct value {
	uint32_t bits;
	bool known;
};

struct thread {
	struct value regs[MAX_REGS], preds[MAX_PREDS], cells[CELLS];
};

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static void generate(struct program *program, bool crowded)
{
	unsigned int written[MAX_REGS + MAX_STEPS], nr_written = 0;

	program->nr_regs = crowded ? MAX_REGS : 8 + below(100);
	program->nr_preds = crowded ? MAX_PREDS : 1 + below(6);
	program->nr_steps = crowded ? MAX_STEPS : 10 + below(80);
	for (unsigned int r = 0; r < program->nr_regs; r++) {
		program->initialised[r] = crowded || r < 4 || !below(8);
		program->observed[r] = crowded || !below(3);
		if (program->initialised[r])
			written[nr_written++] = r;
	}
	for (unsigned int i = 0; i < program->nr_steps; i++) {
		struct step *step = &program->steps[i];
		unsigned int first = below(program->nr_regs), stride = 1 + below(2);

		step->kind = below(KINDS);
		if (crowded && step->kind == RECURSE && below(20))
			step->kind = MAD;
		step->guard = below(step->kind == JUMP ? 1 : 5) ? -1 : below(program->nr_preds);
		step->number = random();
		for (unsigned int n = 0; n < 4; n++) {
			step->d[n] = (first + n * stride) % program->nr_regs;
			step->s[n] = written[below(nr_written)];
		}
		if (step->kind == SETP || step->kind == NOT)
			step->s[0] = below(4);
		else if (step->kind != STORE && step->kind != JUMP)
			written[nr_written++] = first;
	}
}

static void print_step(FILE *out, const struct program *program, const struct step *step)
{
	unsigned int id = step - program->steps, n = step->number, p = n % program->nr_preds;
	const unsigned int *d = step->d, *s = step->s;
	char guard[16] = "";

	if (step->guard >= 0)
		sprintf(guard, "@p%d ", step->guard);
	fprintf(out, "L%u: ", id);
	if (step->kind == WIDE)
		fprintf(out, "mul.wide.u32 u%u, r%u, r%u; mov.b64 v%u, {r%u, r%u};"
			"add.u64 w%u, u%u, v%u; ", id, s[0], s[1], id, s[2], s[3], id, id, id);
	if (step->kind == JUMP)
		fprintf(out, "sub.s32 fuel, fuel, 1; setp.gt.and.s32 q, fuel, 0, p%d; @q ",
			step->guard);
	else
		fputs(guard, out);
	switch (step->kind) {
	case SET:
		fprintf(out, "mov.u32 r%u, %u;\n", d[0], n >> n % 32);
		break;
	case COPY:
		fprintf(out, "mov.u32 r%u, r%u;\n", d[0], s[0]);
		break;
	case MAD:
		fprintf(out, "mad.lo.u32 r%u, r%u, %u, r%u;\n", d[0], s[0], n, s[1]);
		break;
	case WIDE:
		fprintf(out, "mov.b64 {r%u, r%u}, w%u;\n", d[0], d[1], id);
		break;
	case SETP:
		fprintf(out, "setp.lt.u32 p%u, r%u, %u;\n", p, s[0], 2 * n);
		break;
	case NOT:
		fprintf(out, "not.pred p%u, p%u;\n", p, d[0] % program->nr_preds);
		break;
	case STORE:
		fprintf(out, "st.local.v4.u32 [cells+%u], {r%u, r%u, r%u, r%u};\n", n % 2 * 16,
			s[0], s[1], s[2], s[3]);
		break;
	case LOAD:
		fprintf(out, "ld.local.v2.u32 {r%u, r%u}, [cells+%u];\n", d[0], d[1], n % 4 * 8);
		break;
	case LEAF:
	case RECURSE:
		fprintf(out, "call (r%u), %s, (r%u, r%u);\n", d[0],
			step->kind == LEAF ? "leaf" : "recurse", s[0], s[1]);
		break;
	default:
		fprintf(out, "bra L%u;\n", n % (program->nr_steps + 1));
	}
}

static char *print_program(const struct program *program)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fprintf(out,
		PTX_HEADER
		".func (.reg .u32 y) leaf(.reg .u32 a, .reg .u32 b) { .reg .pred p;"
		"setp.lt.u32 p, a, b; sub.u32 y, a, b; @p add.u32 y, y, 1; }\n"
		".func (.reg .u32 y) recurse(.reg .u32 a, .reg .u32 b) { .reg .pred p;"
		"and.b32 a, a, 3; setp.ne.u32 p, a, 0; mov.u32 y, b; sub.u32 a, a, 1;"
		"@p call (y), recurse, (a, b); @p add.u32 y, y, b; }\n"
		".entry k(.param .u64 out) { .reg .u32 t, fuel, r<%u>; .reg .pred q, p<%u>;"
		".reg .u64 to, u<%u>, v<%u>, w<%u>; .local .align 16 .u32 cells[%u];"
		"mov.u32 t, %%tid.x; mov.u32 fuel, %u;\n",
		MAX_REGS, MAX_PREDS, MAX_STEPS, MAX_STEPS, MAX_STEPS, CELLS, JUMPS);
	for (unsigned int r = 0; r < program->nr_regs; r++)
		if (program->initialised[r])
			fprintf(out, "mad.lo.u32 r%u, t, 0x9e3779b9, %u;\n", r, r * 0x61c88647);
	for (unsigned int p = 0; p < program->nr_preds; p++)
		fprintf(out, "setp.le.u32 p%u, t, %u;\n", p, p % THREADS);
	for (unsigned int i = 0; i < program->nr_steps; i++)
		print_step(out, program, &program->steps[i]);
	fprintf(out, "L%u: ld.param.u64 to, [out]; mad.wide.u32 to, t, %u, to;\n",
		program->nr_steps, 8 * MAX_REGS);
	for (unsigned int r = 0; r < program->nr_regs; r++)
		if (program->observed[r])
			fprintf(out, "st.global.u32 [to+%u], r%u;\n", 8 * r, r);
	fputs("}\n", out);
	fclose(out);
	return text;
}

static void execute(const struct program *program, const struct step *step, struct thread *thread)
{
	struct value *regs = thread->regs, *d = &regs[step->d[0]], s[4];
	struct value *p = &thread->preds[step->number % program->nr_preds];
	uint32_t n = step->number;
	uint64_t wide;
	bool known;

	for (unsigned int i = 0; i < 4; i++)
		s[i] = regs[step->s[i]];
	known = s[0].known && s[1].known;
	switch (step->kind) {
	case SET:
		*d = (struct value){ n >> n % 32, true };
		break;
	case COPY:
		*d = s[0];
		break;
	case MAD:
		*d = (struct value){ s[0].bits * n + s[1].bits, known };
		break;
	case WIDE:
		wide = (uint64_t)s[0].bits * s[1].bits + s[2].bits + ((uint64_t)s[3].bits << 32);
		*d = (struct value){ wide, known && s[2].known };
		regs[step->d[1]] = (struct value){ wide >> 32, d->known && s[3].known };
		break;
	case SETP:
		*p = (struct value){ s[0].bits < 2 * n, s[0].known };
		break;
	case NOT:
		*p = thread->preds[step->d[0] % program->nr_preds];
		p->bits = !p->bits;
		break;
	case STORE:
		memcpy(&thread->cells[n % 2 * 4], s, sizeof(s));
		break;
	case LOAD:
		*d = thread->cells[n % 4 * 2];
		regs[step->d[1]] = thread->cells[n % 4 * 2 + 1];
		break;
	case LEAF:
		*d = (struct value){ s[0].bits - s[1].bits + (s[0].bits < s[1].bits), known };
		break;
	default:
		*d = (struct value){ (s[0].bits % 4 + 1) * s[1].bits, known };
	}
}

/* Gives false if the thread's path depends on a value that is not known. */
static bool interpret(const struct program *program, uint32_t t, struct thread *thread)
{
	int fuel = JUMPS;

	memset(thread, 0, sizeof(*thread));
	for (unsigned int r = 0; r < program->nr_regs; r++)
		thread->regs[r] = (struct value){ t * 0x9e3779b9 + r * 0x61c88647,
						  program->initialised[r] };
	for (unsigned int p = 0; p < program->nr_preds; p++)
		thread->preds[p] = (struct value){ t <= p % THREADS, true };
	for (unsigned int pc = 0; pc < program->nr_steps;) {
		const struct step *step = &program->steps[pc++];
		struct value guard = step->guard < 0 ? (struct value){ true, true } :
						       thread->preds[step->guard];

		if (!guard.known)
			return false;
		if (step->kind == JUMP && --fuel > 0 && guard.bits)
			pc = step->number % (program->nr_steps + 1);
		else if (step->kind != JUMP && guard.bits)
			execute(program, step, thread);
	}
	return true;
}

static void check_seeds(struct __test_metadata *_metadata, unsigned int count, bool crowded)
{
	static struct program program;
	static struct thread thread;
	unsigned int compared = 0;

	for (unsigned int seed = 1; seed <= count; seed++) {
		const struct run *run;
		char *text;

		srandom(seed);
		generate(&program, crowded);
		text = print_program(&program);
		run = run_ptx(text, THREADS);
		free(text);
		ASSERT_EQ(VSIMT_FAULT_NONE, run->fault.code);
		ASSERT_EQ(crowded, run->stored_regs > 1000);
		for (uint32_t t = 0; t < THREADS; t++) {
			if (!interpret(&program, t, &thread))
				continue;
			for (unsigned int r = 0; r < program.nr_regs; r++) {
				if (!program.observed[r] || !thread.regs[r].known)
					continue;
				compared++;
				ASSERT_EQ(thread.regs[r].bits, run->out[t * MAX_REGS + r])
					TH_LOG("seed %u, thread %u, r%u", seed, t, r);
			}
		}
	}
	EXPECT_GT(compared, 10 * count);
}

TEST(small_programs)
{
	check_seeds(_metadata, 300, false);
}

TEST(programs_that_spill)
{
	check_seeds(_metadata, 4, true);
}

TEST_HARNESS_MAIN
