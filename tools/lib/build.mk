# SPDX-License-Identifier: MIT

LIBVSIMT_SOURCES := $(wildcard tools/lib/*.c)

$(call static_library,$(LIBVSIMT),$(LIBVSIMT_SOURCES))
$(call shared_library,build/lib/libvsimt.so.1,$(LIBVSIMT_SOURCES) tools/lib/libvsimt.map,\
	-Wl$(comma)--version-script=tools/lib/libvsimt.map -pthread)
$(call symlink,build/lib/libvsimt.so,build/lib/libvsimt.so.1)
$(call copy,build/include/vsimt,tools/lib/libvsimt.h)
