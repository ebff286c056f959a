# SPDX-License-Identifier: MIT

CUDART_DIR := build/lib/vsimt
CUDART_SOURCES := $(filter-out tools/cudart/version%,$(wildcard tools/cudart/*.c))
CUDART_UNPACK_LIBS := -lzstd -llz4 -lelf
CUDA_HEADERS := $(wildcard tools/cudart/include/*.h)
CUDA_INNER_HEADERS := $(wildcard tools/cudart/include/vsimt/*)

$(call cflags,tools/cudart/,-Itools/cudart/include)

# libstdc++ demangles names. The library is never unloaded, since its threads run its code.
$(foreach version,12 13,$(call shared_library,$(CUDART_DIR)/libcudart.so.$(version),\
	$(CUDART_SOURCES) $(addprefix tools/cudart/version$(version),.c .map)\
	$(LIBVSIMT) $(LIBVSIMT_PTX),\
	-Wl$(comma)--version-script=tools/cudart/version$(version).map -Wl$(comma)-Bsymbolic\
	-z nodelete -z defs $(CUDART_UNPACK_LIBS) -l:libstdc++.so.6 -lm -pthread))

$(call copy,$(CUDART_DIR)/include,$(CUDA_HEADERS))
$(call copy,$(CUDART_DIR)/include/vsimt,$(CUDA_INNER_HEADERS))
