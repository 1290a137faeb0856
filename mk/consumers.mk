# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The tests that give our exports to the tools that they are for. Those are too large for "make check".

SPEEDSCOPE := speedscope@1.25.0

.PHONY: check-consumers
check-consumers: packages ## Read our exports with flamegraph.pl, speedscope, pprof, pandas, NumPy and LLVM
	$(Q)scripts/need-packages tests/consumers/packages.txt
	$(Q)$(BUILD_QUIETLY) user machine-programs
	$(Q)npm install --silent --ignore-scripts --prefix build/consumers $(SPEEDSCOPE)
	$(Q)bats tests/consumers
