# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The emulated machine, the module's builds for its kernels, and the targets that run tests.

MODEL := build/machine/pmu-model.so
MODEL_SOURCES := $(wildcard tests/machine/model/*.c)
QEMU_MAJOR = $(shell qemu-system-x86_64 --version | sed -n '1s/.*version \([0-9]*\).*/\1/p')
MODEL_CPPFLAGS = -DQEMU_MAJOR=$(QEMU_MAJOR) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))

.PHONY: machine-programs
machine-programs: $(MODEL) test-programs

$(MODEL): $(MODEL_SOURCES) $(wildcard tests/machine/model/*.h) \
		$(shell command -v qemu-system-x86_64)
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=gnu11 -O2 -g -flto -shared -fPIC -fvisibility=hidden $(WARNINGS) \
		-ftls-model=initial-exec $(MODEL_CPPFLAGS) $(MODEL_SOURCES) -o $@

# The kernel's folder is GUEST_KERNEL, or else that of Debian's kernel of that version.
build/module/%/simple-pebs.ko: Kbuild $(wildcard module/*.[ch] module/*/*.[ch] include/simple-pebs*.h \
		tests/guest/modules/*.[ch] user/examples/kernel/*.c) tests/machine/build-module
	$(call say,MODULE,$@)
	$(Q)tests/machine/build-module $(@D) "$(or $(GUEST_KERNEL),$$(tests/machine/kernel $*))/build"

build/module/host/simple-pebs.ko: FORCE
	$(call say,MODULE,$@)
	$(Q)tests/machine/build-module $(@D) '$(KDIR)'

# The builds are steps of their own: what they need to know depends on what is installed.
BUILD_QUIETLY = $(MAKE) -s V=1 -j"$$(nproc)"

.PHONY: packages check check-hardware check-matrix FORCE
packages: ## Install the Debian packages that the tests need
	$(Q)scripts/need-packages mk/packages/build.txt mk/packages/test.txt

check: packages ## Run all tests; SUITES="unit cli guest" and KERNEL=VERSION narrow them
	@echo "Building the tools and their tests."
	$(Q)$(BUILD_QUIETLY) machine-programs unit-tests bare-metal-images
	$(Q)tests/run $(if $(KERNEL),--kernel '$(KERNEL)') $(SUITES)

check-hardware: packages ## Run the module's tests on this machine's own PMU
	$(Q)$(BUILD_QUIETLY) test-programs build/module/host/simple-pebs.ko
	$(Q)tests/run hardware

check-matrix: packages ## Test each emulated chip on each kernel; CHIPS and KERNELS narrow it
	$(Q)$(BUILD_QUIETLY) machine-programs
	$(Q)tests/machine/matrix
