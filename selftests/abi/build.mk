# SPDX-License-Identifier: GPL-2.0-only

ABI_SUPPORT := $(addprefix selftests/abi/,client.c kernels.c system.c)

# The harness's macros expand to much code, and it jumps with longjmp().
$(call cflags,selftests/abi/,-O0)

abi_test = $(call kselftest,selftests/abi/$(1)_test.c $(ABI_SUPPORT) $(LIBVSIMT),$(2),-pthread)

$(foreach name,calls groups objects submit order,$(call abi_test,$(name),uml))
