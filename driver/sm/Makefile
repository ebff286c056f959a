# SPDX-License-Identifier: GPL-2.0-only

vsimt-y += $(addprefix driver/sm/,sms.o exchange.o warp_policy.o window.o functional.o \
	choose.o lsu.o event.o residency.o count.o barrier.o section.o \
	scheduler.o sm_block.o cluster.o tensor.o locality.o by_grid.o shares.o async.o bulk.o \
	queues.o note.o scout.o)

vsimt-lanes += driver/sm/burst.o driver/sm/execute.o
vsimt-vectors += driver/sm/lineup.o
vsimt-scalars += driver/sm/ahead.o
