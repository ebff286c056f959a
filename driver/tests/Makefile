# SPDX-License-Identifier: GPL-2.0-only

# Where KUnit is itself a module, vsimt must not come to depend on it.
ifeq ($(CONFIG_KUNIT),y)
vsimt-y += $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/driver/tests/*.c)))
endif
