# SPDX-License-Identifier: GPL-2.0-only

CLI_SOURCES += $(wildcard tools/top/*.c)
CLI_LIBS += -lncursesw
$(call cflags,tools/top/,-DNCURSES_WIDECHAR=1)
