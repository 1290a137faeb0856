# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The library that "dumper --heap" preloads, and its benchmarks.

PRELOAD := build/lib/simple-pebs/libpebs-heap.so
PRELOAD_SOURCES := $(wildcard user/preload/*.c)
# The tools look for it from where they lie themselves, whatever libdir is.
preloaddir = $(dir $(bindir))lib/simple-pebs

user: $(PRELOAD)

# It goes into other programs, so it takes no sanitizer from CFLAGS. bad_alloc passes through it.
$(PRELOAD): $(PRELOAD_SOURCES) $(wildcard user/preload/*.h) user/lib/capture/heap-area.h \
		user/lib/record/allocation.h
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=gnu11 -shared -fPIC $(PEBS_CPPFLAGS) $(CPPFLAGS) -Iuser/lib $(WARNINGS) \
		$(filter-out -fsanitize%,$(CFLAGS) $(LDFLAGS)) -flto -fexceptions -fno-builtin \
		-fvisibility=hidden -ftls-model=initial-exec -Wl,-z,now,--no-undefined \
		$(PRELOAD_SOURCES) -o $@ -lgcc_s -ldl

.PHONY: install-preload uninstall-preload
install-tools: install-preload
install-preload: $(PRELOAD)
	$(Q)$(call put,$(preloaddir),$(PRELOAD))

uninstall: uninstall-preload
uninstall-preload:
	$(Q)$(call take,$(preloaddir),$(PRELOAD))
	$(Q)rmdir '$(DESTDIR)$(preloaddir)' 2>/dev/null || true

.PHONY: bench-heap bench-naming
bench-heap: packages ## Measure the cost of --heap beside heaptrack, on this machine
	$(Q)scripts/need-packages tests/bench/heap-packages.txt
	$(Q)$(BUILD_QUIETLY) user
	$(Q)tests/bench/heap

bench-naming: packages ## Measure how many heap loads of real programs get a site and a field
	$(Q)scripts/need-packages tests/bench/heap-packages.txt
	$(Q)$(BUILD_QUIETLY) machine-programs
	$(Q)tests/bench/naming
