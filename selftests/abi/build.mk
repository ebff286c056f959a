# SPDX-License-Identifier: GPL-2.0-only

ABI_SUPPORT := $(addprefix selftests/abi/,client.c inject.c kernels.c system.c)

# The harness's macros expand to much code, and it jumps with longjmp().
$(call cflags,selftests/abi/,-O0)

abi_test = $(call kselftest,selftests/abi/$(1)_test.c $(ABI_SUPPORT) $(LIBVSIMT),$(2),-pthread)

$(foreach name,calls groups objects submit order limits isolation process progress failure library,\
	$(call abi_test,$(name),uml))
$(foreach name,lifetime machine,$(call abi_test,$(name),uml debug))

$(call program,build/selftests/abi/exit,selftests/abi/exit.c,-static)
needs-build/selftests/abi/lifetime_test += build/selftests/abi/exit
