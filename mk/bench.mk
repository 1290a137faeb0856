# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Benchmarks beside perf. docs/performance.md has their method and figures.

.PHONY: bench bench-converting bench-reading bench-recording

# One after the other, even under -j.
bench: ## Measure recording and reading beside perf
	$(Q)$(MAKE) bench-recording
	$(Q)$(MAKE) bench-converting
	$(Q)$(MAKE) bench-reading

bench-recording: packages ## Measure recording, in the emulated machine
	$(Q)$(BUILD_QUIETLY) machine-programs
	$(Q)tests/bench/recording

bench-reading: packages ## Measure reading, on this machine
	$(Q)scripts/need-packages tests/bench/packages.txt
	$(Q)$(BUILD_QUIETLY) machine-programs build/tests/bin/replay
	$(Q)tests/bench/reading

build/tests/bin/replay: build/obj/tests/bench/replay.o build/lib/libpebs.a
	$(call link)

bench-converting: build/tests/bin/convert ## Time the driver's converter, on this machine
	$(Q)$<

# As in the kernel, it has no vector registers.
build/obj/module/%.o: PRIVATE_INCLUDES := -mgeneral-regs-only
build/tests/bin/convert: $(patsubst %.c,build/obj/%.o, \
		tests/bench/convert.c tests/unit/support/hardware.c $(PORTABLE_SOURCES))
	$(call link)
