# SPDX-License-Identifier: GPL-2.0-only
vsimt-y += $(addprefix driver/sched/,account.o arena.o block.o clock.o context.o copy.o device.o \
	dispatch.o engine.o floor.o grid.o group.o job.o mask.o occupancy.o resources.o \
	runlist.o stream.o sync.o trace.o watchdog.o work.o workers.o)
