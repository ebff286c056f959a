# SPDX-License-Identifier: GPL-2.0-only

$(call program,build/lib/vsimt/vm-relay,$(wildcard tools/vm/relay*.c))

$(call test,tools/vm/kunit,uml debug)
