/* SPDX-License-Identifier: GPL-2.0-only */
/* Device time. */
#ifndef VSIMT_CORE_CYCLES_H
#define VSIMT_CORE_CYCLES_H

#include <linux/limits.h>
#include <linux/math64.h>
#include <linux/time64.h>

/* Later than anything that happens. */
#define VSIMT_NEVER U64_MAX

static inline u64 vsimt_cycles_to_ns(u64 cycles, u32 mhz)
{
	return cycles / mhz * NSEC_PER_USEC + cycles % mhz * NSEC_PER_USEC / mhz;
}

static inline u64 vsimt_ns_to_cycles(u64 ns, u32 mhz)
{
	return ns / NSEC_PER_USEC * mhz + ns % NSEC_PER_USEC * mhz / NSEC_PER_USEC;
}

#endif
