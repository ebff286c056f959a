// SPDX-License-Identifier: GPL-2.0-only
/* A program for vsimt run to run: 3 blocks or the number given, under a name in Latin-1. */
#include <stdio.h>
#include <stdlib.h>

#include "libvsimt.h"

int main(int argc, char **argv)
{
	struct vsimt_context *context;
	uint64_t cycles = 1000000;
	struct vsimt_op op;

	vsimt_prep_hold(&op, VSIMT_NULL_STREAM, argc > 1 ? atoi(argv[1]) : 3, 32, &cycles, 1);
	op.launch.name = vsimt_address("caf\xe9");
	if (vsimt_open(&context) || vsimt_submit(context, &op, 1, NULL) ||
	    vsimt_wait_all(context)) {
		fprintf(stderr, "%s\n", vsimt_why());
		return 1;
	}
	return 0;
}
