# SPDX-License-Identifier: GPL-2.0-only

vsimt-y += $(addprefix driver/sm/,tenant.o scheduler.o choose.o event.o barrier.o lsu.o stay.o \
	count.o section.o sm.o execute_baseline.o issue_baseline.o functional.o govern.o \
	exchange.o sms.o)

VSIMT_BIT_CFLAGS := -mpopcnt -mbmi -mbmi2

vsimt-$(CONFIG_X86_64) += driver/sm/execute_avx2.o driver/sm/issue_avx2.o
CFLAGS_driver/sm/execute_avx2.o += $(VSIMT_AVX2_CFLAGS) $(VSIMT_BIT_CFLAGS)
CFLAGS_driver/sm/issue_avx2.o += $(VSIMT_BIT_CFLAGS)
