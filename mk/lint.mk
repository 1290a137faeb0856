# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Linters. FILES="a.c b.sh" narrows "lint" and "format" to those files.

FILES ?= $(shell find .ci Kbuild bare-metal include module scripts tests user debian -type f 2>/dev/null)
C_FILES = $(filter %.c %.h,$(FILES))
SHELL_FILES = $(sort $(filter %.sh %.bash %.bats,$(FILES)) \
	$(shell grep -lE '^\#!.*(/| )(ba)?sh$$' $(FILES) /dev/null))
PYTHON_FILES = $(sort $(filter %.py,$(FILES)) $(shell grep -lE '^\#!.*python3$$' $(FILES) /dev/null))
# Kernel code needs a kernel's headers and flags, so lint-module covers it.
KERNEL_C = $(filter-out $(PORTABLE_SOURCES), \
	$(filter module/%.c tests/guest/modules/%.c user/examples/kernel/%.c,$(FILES)))
USER_C = $(filter-out $(KERNEL_C),$(filter %.c,$(FILES)))
LINT_FLAGS = -std=gnu11 $(PEBS_CPPFLAGS) $(TEST_INCLUDES) $(MODEL_CPPFLAGS)
each = printf '%s\n' $(1) | xargs -r -P "$$(nproc)"

.PHONY: lint lint-packages lint-format lint-shell lint-warnings lint-tidy lint-module \
	lint-layers lint-python format
lint: lint-format lint-shell lint-python lint-warnings lint-tidy lint-module lint-layers ## Run the linters
	@echo "lint: clean"

lint-packages: ## Install the Debian packages that the linters, fuzzers and tests need
	$(Q)scripts/need-packages mk/packages/*.txt

lint-layers:
	$(Q)$(BUILD_QUIETLY) build/bin/pebs build/module/6.12/simple-pebs.ko
	$(Q)scripts/lint-layers

lint-format:
	$(Q)$(call each,$(C_FILES)) clang-format --dry-run --Werror

lint-shell:
	$(Q)$(call each,$(SHELL_FILES)) -n 16 shellcheck --external-sources --source-path=SCRIPTDIR

lint-python:
	$(Q)$(call each,$(PYTHON_FILES)) /usr/bin/flake8 --max-line-length 100
	$(Q)$(call each,$(filter-out tests/%,$(PYTHON_FILES))) -n 1 /usr/bin/mypy --strict \
		--no-error-summary --cache-dir build/lint/mypy

lint-warnings:
	$(Q)$(call each,$(filter user/%,$(USER_C))) -I{} \
		$(CC) $(LINT_FLAGS) $(WARNINGS) -Werror -O2 -S -o /dev/null {}

# clang-tidy counts the warnings that it hides in system headers: drop that line.
lint-tidy: SHELL := bash
lint-tidy:
	$(Q)set -o pipefail; $(call each,$(USER_C)) -I{} clang-tidy --quiet {} -- $(LINT_FLAGS) 2>&1 | \
		sed '/^[0-9]* warnings\{0,1\} generated/d'

lint-module:
	$(Q)$(if $(KERNEL_C),scripts/lint-module $(KERNEL_C))

format: ## Format the C code
	$(Q)$(call each,$(C_FILES)) clang-format -i
