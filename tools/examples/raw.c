// SPDX-License-Identifier: MIT
/* Square some numbers on /dev/vsimt0, with ioctls alone and bytecode written by hand. */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "uapi/vsimt.h"
#include "uapi/vsimt_isa.h"

#define BLOCKS	8
#define THREADS	128
#define INSNS	8

/* square(unsigned int *out) { i = blockIdx.x * THREADS + threadIdx.x; out[i] = i * i; } */
static const struct {
	struct vsimt_isa_header header;
	struct vsimt_isa_kernel kernel;
	struct vsimt_insn code[INSNS];
	char names[8];
} square = {
	{ VSIMT_ISA_MAGIC, VSIMT_ISA_VERSION, .nr_kernels = 1, .nr_insns = INSNS, .names_size = 8 },
	{ .nr_insns = INSNS, .regs_stored = 4, .regs_charged = 8, .param_bytes = 8 },
	{
		VSIMT_SREG(U32, VSIMT_R(0), CTAID_X),
		VSIMT_SREG(U32, VSIMT_R(1), TID_X),
		VSIMT_ALU3(MAD, U32, VSIMT_R(0), VSIMT_R(0), VSIMT_I(THREADS), VSIMT_R(1)),
		VSIMT_LD_PARAM(U64, VSIMT_R(2), 0),
		VSIMT_ALU3(MADWIDE, U32, VSIMT_R(2), VSIMT_R(0), VSIMT_I(4), VSIMT_R(2)),
		VSIMT_ALU(MUL, U32, VSIMT_R(0), VSIMT_R(0), VSIMT_R(0)),
		VSIMT_ST(GLOBAL, U32, VSIMT_R(2), 0, VSIMT_R(0)),
		VSIMT_EXIT(VSIMT_PT),
	},
	"square",
};

int main(void)
{
	char why[VSIMT_WHY_SIZE] = "";
	struct vsimt_buffer_create buffer = {
		.address = VSIMT_ADDRESS_MIN,
		.size = BLOCKS * THREADS * sizeof(uint32_t),
		.why = (uintptr_t)why,
	};
	struct vsimt_program_create program = {
		.blob = (uintptr_t)&square,
		.size = sizeof(square),
		.why = (uintptr_t)why,
	};
	struct vsimt_op op = {
		.kind = VSIMT_OP_LAUNCH,
		.launch.grid = { BLOCKS, 1, 1 },
		.launch.shape.block = { THREADS, 1, 1 },
		.launch.data = (uintptr_t)&buffer.address,
		.launch.data_size = sizeof(buffer.address),
	};
	struct vsimt_submit submit = {
		.ops = (uintptr_t)&op,
		.stride = sizeof(op),
		.count = 1,
		.why = (uintptr_t)why,
	};
	struct vsimt_sync sync = { .scope = VSIMT_SYNC_CONTEXT };
	int fd = open("/dev/vsimt0", O_RDWR);
	uint32_t *out;

	if (fd < 0)
		err(1, "/dev/vsimt0");
	if (ioctl(fd, VSIMT_IOCTL_BUFFER_CREATE, &buffer) ||
	    ioctl(fd, VSIMT_IOCTL_PROGRAM_CREATE, &program))
		err(1, "create: %s", why);
	out = mmap(NULL, buffer.size, PROT_READ, MAP_SHARED, fd, buffer.mmap_offset);
	if (out == MAP_FAILED)
		err(1, "mmap");

	op.launch.program = program.handle;
	if (ioctl(fd, VSIMT_IOCTL_SUBMIT, &submit) || ioctl(fd, VSIMT_IOCTL_SYNC, &sync))
		err(1, "launch: %s", why);

	for (uint32_t i = 0; i < BLOCKS * THREADS; i++)
		if (out[i] != i * i)
			errx(1, "out[%u] is %u", i, out[i]);
	printf("%d squares are right\n", BLOCKS * THREADS);
	return 0;
}
