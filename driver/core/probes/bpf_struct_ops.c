// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bpf.h>
#include <linux/btf.h>

int reg(void *kdata, struct bpf_link *link);

struct bpf_struct_ops ops = { .reg = reg, .owner = NULL };
