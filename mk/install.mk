# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Installing, and Debian's packages. Installing writes nothing into build/ that "make" does not,
# so "make && sudo make install" leaves no file of root's there.

prefix ?= /usr/local
bindir ?= $(prefix)/bin
libdir ?= $(prefix)/lib
includedir ?= $(prefix)/include
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
docdir ?= $(datadir)/doc/simple-pebs
completiondir ?= $(datadir)/bash-completion/completions
# DKMS looks nowhere else, whatever the prefix.
dkmsdir ?= /usr/src/simple-pebs-$(VERSION)

SCDOC ?= scdoc
MAN_PAGES := $(notdir $(basename $(wildcard user/man/*.1.scd)))
PART_HEADERS := $(wildcard include/pebs/*.h)
KERNEL_EXAMPLE := $(wildcard user/examples/kernel/Kbuild) \
	$(filter-out %.mod.c,$(wildcard user/examples/kernel/*.c))
DOCUMENTS := $(wildcard docs/*)
# Outside /usr the loader may not find the library by itself.
RUN_PATH = $(if $(filter /usr,$(prefix)),,-Xlinker -rpath=$${libdir})
DEB_TREE := build/deb/simple-pebs-$(VERSION)

# $(call put,FOLDER,FILES[,MODE]) installs files, and $(call take,FOLDER,FILES) removes them.
put = $(if $(2),install -D -m $(or $(3),644) -t '$(DESTDIR)$(1)' $(2))
take = rm -f $(foreach file,$(notdir $(2)),'$(DESTDIR)$(1)/$(file)')
# $(call put_output,FILE) installs what comes down a pipe.
put_output = install -D -m 644 /dev/stdin '$(DESTDIR)$(1)'
link_commands = $(foreach name,$(LINKS),ln -sf pebs '$(DESTDIR)$(1)/$(name)' &&) true

.PHONY: install install-tools install-shared install-library install-man install-dkms uninstall \
	uninstall-dkms deb check-packages
install: install-tools install-shared install-library install-man ## Install the tools, libpebs and the manual
	@echo "Installed in $(DESTDIR)$(prefix). For the module, see docs/install.md."

install-tools: user
	$(Q)$(call put,$(bindir),build/bin/pebs,755)
	$(Q)$(call link_commands,$(bindir))
	$(Q)$(call put_output,$(completiondir)/pebs) <user/completion/pebs.bash
	$(Q)$(call link_commands,$(completiondir))
	$(Q)$(call put,$(docdir),$(wildcard README.md))
	$(Q)$(call put,$(docdir)/docs,$(DOCUMENTS))

install-shared: user
	$(Q)$(call put,$(libdir),build/lib/$(SONAME))

install-library: user
	$(Q)$(call put,$(libdir),build/lib/libpebs.a)
	$(Q)ln -sf $(SONAME) '$(DESTDIR)$(libdir)/libpebs.so'
	$(Q)$(call put,$(includedir),include/pebs.h include/simple-pebs.h)
	$(Q)$(call put,$(includedir)/pebs,$(PART_HEADERS))
	$(Q)$(call put,$(docdir)/examples,$(EXAMPLE_SOURCES))
	$(Q)$(call put,$(docdir)/examples/kernel,$(strip $(KERNEL_EXAMPLE)))
	$(Q)sed -e '/^#/d' -e 's|@prefix@|$(prefix)|' -e 's|@libdir@|$(libdir)|' \
		-e 's|@includedir@|$(includedir)|' -e 's|@version@|$(VERSION)|' \
		-e 's|@libs@|$(RUN_PATH) $(PEBS_LIBS)|' user/libpebs.pc.in | \
		$(call put_output,$(libdir)/pkgconfig/libpebs.pc)

install-man:
ifneq ($(shell command -v $(SCDOC)),)
	$(Q)set -e; for page in $(MAN_PAGES); do \
		text=$$($(SCDOC) <user/man/$$page.scd); \
		printf '%s\n' "$$text" | $(call put_output,$(mandir)/man1/)$$page; \
	done
else
	@echo "The man pages were left out: they need scdoc."
endif

install-dkms: ## Install the module's source for DKMS
	$(Q)rm -rf '$(DESTDIR)$(dkmsdir)/module'
	$(Q)$(call put,$(dkmsdir),Kbuild)
	$(Q)$(call put,$(dkmsdir),debian/keep-symbols,755)
	$(Q)$(call put,$(dkmsdir)/include,$(wildcard include/simple-pebs*.h))
	$(Q)$(call put,$(dkmsdir)/module,$(wildcard module/*.[ch]))
	$(Q)$(call put,$(dkmsdir)/module/portable,$(wildcard module/portable/*.[ch]))
	$(Q)sed 's/#MODULE_VERSION#/$(VERSION)/' debian/simple-pebs-dkms.dkms | \
		$(call put_output,$(dkmsdir)/dkms.conf)
	@echo "Installed in $(DESTDIR)$(dkmsdir). Next: sudo dkms install simple-pebs/$(VERSION)"

uninstall: ## Remove what "install" installed
	$(Q)$(call take,$(bindir),pebs $(LINKS))
	$(Q)$(call take,$(completiondir),pebs $(LINKS))
	$(Q)$(call take,$(libdir),libpebs.a libpebs.so $(SONAME))
	$(Q)$(call take,$(libdir)/pkgconfig,libpebs.pc)
	$(Q)$(call take,$(includedir),pebs.h simple-pebs.h)
	$(Q)$(call take,$(includedir)/pebs,$(PART_HEADERS))
	$(Q)$(call take,$(mandir)/man1,$(MAN_PAGES))
	$(Q)$(call take,$(docdir),README.md)
	$(Q)$(call take,$(docdir)/docs,$(DOCUMENTS))
	$(Q)$(call take,$(docdir)/examples,$(EXAMPLE_SOURCES))
	$(Q)$(call take,$(docdir)/examples/kernel,$(KERNEL_EXAMPLE))
	$(Q)for folder in '$(includedir)/pebs' '$(docdir)/docs' '$(docdir)/examples/kernel' \
		'$(docdir)/examples' '$(docdir)'; do \
		rmdir '$(DESTDIR)'"$$folder" 2>/dev/null || true; \
	done

uninstall-dkms: ## Remove what "install-dkms" installed
	$(Q)$(call take,$(dkmsdir),Kbuild dkms.conf keep-symbols)
	$(Q)rm -rf '$(DESTDIR)$(dkmsdir)/module' '$(DESTDIR)$(dkmsdir)/include'
	$(Q)rmdir '$(DESTDIR)$(dkmsdir)' 2>/dev/null || true

# The packages are built in a copy, as dpkg-buildpackage cleans its tree and writes beside it.
deb: ## Build Debian packages of the tools, the library and the module (DKMS) in build/
	$(Q)scripts/need-packages mk/packages/build.txt debian/packages.txt
	$(Q)rm -rf build/deb build/*.deb && mkdir -p $(DEB_TREE)
	$(Q)cp -R $(wildcard Kbuild LICENSE Makefile README.md debian docs include mk module user) \
		$(DEB_TREE)
	$(Q)cd $(DEB_TREE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	$(Q)mv build/deb/*.deb build/ && ls build/*.deb

check-packages: deb ## Test the Debian packages, without installing them
	$(Q)scripts/need-packages mk/packages/test.txt tests/packages/packages.txt
	$(Q)bats tests/packages
