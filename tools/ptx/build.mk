# SPDX-License-Identifier: GPL-2.0-only

PTX_GENERATED := build/gen/ptx/grammar.c build/gen/ptx/lexer.c
# Everything but load.c works without libvsimt.
PTX_SOURCES := $(filter-out %/load.c,$(wildcard tools/ptx/*.c)) $(PTX_GENERATED)

build/gen/ptx/grammar.c build/gen/ptx/grammar.h &: tools/ptx/grammar.y | packages-build
	$(call say,BISON)
	$(Q)bison -Wall $(WERROR) -d -o $(@D)/grammar.c $<

build/gen/ptx/lexer.c: tools/ptx/lexer.l | packages-build
	$(call say,FLEX)
	$(Q)flex -o $@ $<

$(foreach tree,obj obj-fuzz,$(addprefix build/$(tree)/,tools/ptx/expr.o tools/ptx/parse.o \
	build/gen/ptx/lexer.o)): build/gen/ptx/grammar.h

$(call cflags,tools/ptx/,-Ibuild/gen/ptx)
$(call cflags,build/gen/ptx/,-Itools/ptx)
$(call static_library,$(LIBVSIMT_PTX),$(PTX_SOURCES) tools/ptx/load.c)
$(call copy,build/include/vsimt,tools/ptx/vsimt_ptx.h)

CLI_ARCHIVES += $(LIBVSIMT_PTX)
