# SPDX-License-Identifier: MIT

$(call cflags,tools/examples/,-Itools/ptx -Wno-missing-field-initializers)
$(call program,build/examples/raw,tools/examples/raw.c)
TOOLS += build/examples/raw
