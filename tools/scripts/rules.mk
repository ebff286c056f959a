# SPDX-License-Identifier: GPL-2.0-only
#
# Rules for user space, and the functions that build.mk fragments call.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

Q := $(if $(filter 1,$(V)),,@)
silent := $(findstring s,$(firstword -$(MAKEFLAGS)))
say = @mkdir -p $(@D)$(if $(silent),,; printf '  %-7s %s\n' '$(1)' '$@')

# For the targets that newcomers type, unless they chose a number of jobs themselves.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

CCACHE := $(shell command -v ccache)
export CCACHE_NOHASHDIR := 1

CFLAGS ?= -O2 -g
# A newer compiler's warning fails the tests, but does not keep anyone from installing.
WERROR ?= $(if $(filter test%,$(MAKECMDGOALS)),-Werror)
FUZZ_CC ?= clang-19

BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -DVSIMT_VERSION='"$(VERSION)"' \
	       -I. -Itools -Itools/lib -Ibuild/gen -Wall -Wextra $(WERROR)
compile = $(BASE_CFLAGS) $(LOCAL_CFLAGS) $(CPPFLAGS) -MMD -MP -c -o $@ $<

# packages-GROUP installs what the group lacks, or prints the command that would.
packages-%:
	$(Q)tools/scripts/packages $*

build/obj/%.o: %.c | packages-build
	$(call say,CC)
	$(Q)$(CCACHE) $(CC) -fPIC $(CFLAGS) $(compile)

FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

build/obj-fuzz/%.o: %.c | packages-test
	$(call say,CC)
	$(Q)$(CCACHE) $(FUZZ_CC) $(FUZZ_CFLAGS) $(compile)

# The kernel's own kselftest_harness.h, from the source of the test kernels.
build/gen/kselftest_harness.h:
	$(call say,COPY)
	$(Q)source=$$(tools/vm/kernel source) && \
		cp "$$source"/tools/testing/selftests/kselftest*.h $(@D)

# $(call objects,INPUTS[,TREE]): each C file becomes its object; the rest stay.
objects = $(eval OBJECTS += $(patsubst %.c,build/$(or $(2),obj)/%.o,$(filter %.c,$(1))))$\
	  $(patsubst %.c,build/$(or $(2),obj)/%.o,$(1))

# $(call cflags,PREFIX,FLAGS): flags for the sources whose path starts with PREFIX.
cflags = $(eval build/obj/$(1)% build/obj-fuzz/$(1)%: private LOCAL_CFLAGS += $(2))

# What lands in these folders of build/ is built by "make" and installed as it lies.
SHIPPED := $(addprefix build/,bin/% lib/% include/% share/%)
shipped = $(eval TOOLS += $(filter $(SHIPPED),$(1)))

define link_rule
$(1): $(2)
	$$(call say,LD)
	$$(Q)$(4) $$(LDFLAGS) -o $$@ $$(filter %.o,$$^) \
		-Wl,--start-group $$(filter %.a,$$^) -Wl,--end-group $(3)
endef

define archive_rule
$(1): $(2)
	$$(call say,AR)
	$$(Q)rm -f $$@ && $$(AR) rcsD $$@ $$(filter %.o,$$^)
endef

define copy_rule
$(1): $(2)
	$$(call say,COPY)
	$$(Q)cp -f $$< $$@
endef

define symlink_rule
$(1): $(2)
	$$(call say,LN)
	$$(Q)ln -sfr $$< $$@
endef

comma := ,

# INPUTS are C files, objects and archives; any other file is only a prerequisite.
# $(call program,OUTPUT,INPUTS[,LINK FLAGS])
program = $(eval $(call link_rule,$(1),$(call objects,$(2)),$(3),$(CC)))$(call shipped,$(1))

# $(call shared_library,FOLDER/SONAME,INPUTS[,LINK FLAGS])
shared_library = $(call program,$(1),$(2),-shared -Wl$(comma)-soname=$(notdir $(1)) $(3))

# $(call static_library,OUTPUT,INPUTS)
static_library = $(eval $(call archive_rule,$(1),$(call objects,$(2))))$(call shipped,$(1))

# $(call symlink,LINK,TARGET)
symlink = $(eval $(call symlink_rule,$(1),$(2)))$(call shipped,$(1))

# $(call copy,FOLDER,FILES)
copy = $(foreach file,$(2),$(eval $(call copy_rule,$(1)/$(notdir $(file)),$(file)))$\
	$(call shipped,$(1)/$(notdir $(file))))

# KERNELS are any of host, uml, debug, 6.1 and 6.12.
# $(call test,EXECUTABLE,KERNELS[,PREREQUISITES]): anything that prints TAP.
test = $(eval TESTS += $(addsuffix :$(1),$(2)))$(eval needs-$(1) += $(1) $(3))

# $(call kselftest,INPUTS,KERNELS[,LINK FLAGS]): named after its first C file.
kselftest_name = build/$(basename $(firstword $(1)))
kselftest = $(call program,$(kselftest_name),$(1),$(3))$(call test,$(kselftest_name),$(2))$\
	    $(eval $(call objects,$(filter selftests/%.c,$(1))): | build/gen/kselftest_harness.h)

$(call cflags,selftests/,-Wno-sign-compare -Wno-unused-parameter -Wno-missing-field-initializers)
# The harness's fixtures use setjmp.
build/obj/selftests/%: private LOCAL_CFLAGS += -Wno-clobbered

# $(call fuzzer,NAME,C FILES[,LINK FLAGS[,SEED FILES AND FOLDERS]])
fuzzer = $(eval $(call link_rule,build/fuzz/$(1),$(call objects,$(2),obj-fuzz),$(3),$\
	 $(FUZZ_CC) $(FUZZ_CFLAGS)))$(eval FUZZERS += $(1))$(eval seeds-$(1) := $(4))$\
	 $(call test,build/fuzz/$(1).sh,host)

# $(call guest_modules,FOLDER): tests find its modules in $VSIMT_MODULE_DIR/FOLDER.
guest_modules = $(eval GUEST_MODULES += $(1))
