# SPDX-License-Identifier: GPL-2.0-only
#
# The manual, installation and the Debian package.

PREFIX ?= /usr/local
MAINTAINER ?= The vsimt authors <root@localhost>

.PHONY: docs man install uninstall deb

docs: packages-docs
	$(Q)VSIMT_VERSION=$(VERSION) KERNEL_SOURCE="$$(tools/vm/kernel source)" \
		sphinx-build -q -E -W --keep-going -d build/doctrees Documentation build/html

# Documentation/man/NAME.N.rst becomes manN/NAME.N.
man_page = build/share/man/man$(subst .,,$(suffix $(1)))/$(1)
MAN_PAGES := $(foreach page,$(wildcard Documentation/man/*.rst),$\
	     $(call man_page,$(basename $(notdir $(page)))))

man: $(MAN_PAGES)

# The section, version and heading are the same for all, so the pages leave them out.
man_heading = .TH "\U$(basename $(@F))\E" $(subst .,,$(suffix $@)) "" "vsimt $(VERSION)" "vsimt"

.SECONDEXPANSION:
build/share/man/%: Documentation/man/$$(notdir $$*).rst | packages-man
	$(call say,MAN)
	$(Q)rst2man --halt=warning $< $@
	$(Q)sed -i 's/^\.TH .*/$(man_heading)/' $@

INSTALL_SETTINGS = VERSION=$(VERSION) PREFIX="$(PREFIX)" DESTDIR="$(DESTDIR)" \
		   FILES="$(patsubst build/%,%,$(filter $(SHIPPED),$(TOOLS)) $(MAN_PAGES))"

install: tools man
	$(Q)$(INSTALL_SETTINGS) tools/package/install

uninstall:
	$(Q)$(INSTALL_SETTINGS) tools/package/install --remove

deb: tools man packages-deb
	$(Q)$(INSTALL_SETTINGS) MAINTAINER="$(MAINTAINER)" tools/package/install --deb
