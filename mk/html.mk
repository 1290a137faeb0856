# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The style and script of "pebs report", which the assembler embeds.

SCRIPT_FILES = $(filter %.js,$(FILES))
# Only Debian's own node looks for Debian's modules by itself.
DEBIAN_NODE = env NODE_PATH=/usr/share/nodejs

$(addsuffix /user/lib/html/page.o,build/obj build/obj/sanitized): \
	$(wildcard user/lib/html/*.css user/lib/html/*.js)

.PHONY: lint-script
lint: lint-script
lint-script:
	$(Q)$(call each,$(SCRIPT_FILES)) $(DEBIAN_NODE) eslint --format unix
	$(Q)$(call each,$(if $(filter user/%,$(SCRIPT_FILES)),$(wildcard user/lib/html/*.js))) \
		tsc --noEmit --allowJs --checkJs --strict \
		--noUnusedLocals --noUnusedParameters --noImplicitReturns --target es2020 \
		--typeRoots /nonexistent --skipLibCheck
