# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Benchmarks beside perf. docs/performance.md has their method and figures.

.PHONY: bench bench-reading bench-recording

# One after the other, even under -j.
bench: ## Measure recording and reading beside perf
	$(Q)$(MAKE) bench-recording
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
