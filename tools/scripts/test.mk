# SPDX-License-Identifier: GPL-2.0-only
#
# The targets that check the project. Fragments have filled TESTS with KERNEL:PATH pairs.

.PHONY: test test-programs lint fuzz coverage

# ONLY holds words, of which a pair must contain one: a kernel, a folder, a name.
chosen := $(sort $(if $(ONLY),$(foreach pair,$(TESTS),$\
	  $(foreach word,$(ONLY),$(if $(findstring $(word),$(pair)),$(pair)))),$(TESTS)))
path_of = $(lastword $(subst :, ,$(1)))

# ON=KERNEL moves the chosen tests of the default guest to another.
pairs := $(if $(ON),$(patsubst uml:%,$(ON):%,$(filter uml:%,$(chosen))),$(chosen))

test-programs: tools $(foreach pair,$(chosen),$(needs-$(call path_of,$(pair))))
	@:

test: packages-test
	$(Q)$(MAKE) $(PARALLEL) --keep-going test-programs
	$(Q)GUEST_MODULES="$(GUEST_MODULES)" tools/scripts/run-tests $(pairs)

coverage: packages-coverage
	$(Q)rm -rf build/module/uml-gcov.data.*
	-$(Q)VSIMT_GCOV=1 TEST_LOGS=build/coverage-logs $(MAKE) test ONLY=uml:
	$(Q)tools/scripts/coverage

lint: packages-test
	$(Q)tools/scripts/lint $(FILES)

build/fuzz/%.sh: build/fuzz/% $(wildcard selftests/*/build.mk)
	$(Q)printf '#!/bin/sh\nexec tools/scripts/fuzz %s\n' '$< $(seeds-$*)' >$@ && chmod +x $@

FUZZ_SECONDS ?= 600

fuzz: $(FUZZERS:%=fuzz-%)

fuzz-%: build/fuzz/%.sh
	$(Q)FUZZ_SECONDS=$(FUZZ_SECONDS) $<
