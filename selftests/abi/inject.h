/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's fail-nth: make one allocation or user copy of this thread fail. */
#ifndef SELFTESTS_ABI_INJECT_H
#define SELFTESTS_ABI_INJECT_H

#include <stdbool.h>

/* False if the kernel cannot. */
bool inject_prepare(void);
void inject_arm(int nth);
/* How many sites were still to go: zero if the failure happened. */
int inject_disarm(void);
/* Fail this share of allocations, or none again. Returns true. */
bool inject_at_random(int percent);

#endif
