# SPDX-License-Identifier: GPL-2.0-only

obj-m := vsimt.o

ccflags-y := -I$(src) -I$(src)/driver -I$(obj)

# Each folder of driver/ adds its objects to vsimt-y.
include $(sort $(wildcard $(src)/driver/*/Makefile))

ifdef VSIMT_GCOV
GCOV_PROFILE := y
endif

# Stable kernels backport interfaces, so versions say little. Instead,
# vsimt_features.h defines VSIMT_HAVE_NAME if driver/core/probes/name.c compiles.
probes := $(patsubst $(src)/%.c,%.h,$(wildcard $(src)/driver/core/probes/*.c))
probe_macro = VSIMT_HAVE_$(shell echo $(basename $(@F)) | tr a-z A-Z)

quiet_cmd_probe = PROBE   $@
      cmd_probe = if $(CC) $(c_flags) -Werror -Wno-unused -Wno-missing-prototypes \
		     -Wno-missing-declarations -fsyntax-only $< 2>/dev/null; \
		  then echo '$(pound)define $(probe_macro) 1'; fi >$@

$(obj)/driver/core/probes/%.h: $(src)/driver/core/probes/%.c FORCE
	@mkdir -p $(@D)
	$(call if_changed,probe)

filechk_features = cat /dev/null $(real-prereqs)

$(obj)/vsimt_features.h: $(addprefix $(obj)/,$(probes)) FORCE
	$(call filechk,features)

$(addprefix $(obj)/,$(vsimt-y)): | $(obj)/vsimt_features.h

targets += vsimt_features.h $(probes)
