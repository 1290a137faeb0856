# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
obj-m := simple-pebs.o

simple-pebs-y := $(addprefix module/, \
	main.o device.o legacy.o capture.o setup.o sampler.o hooks.o scope.o \
	pmu.o claim.o counters.o ds.o lbr.o borrow.o pages.o \
	$(addprefix portable/, probe.o record.o sample.o output.o ring.o budget.o))

ccflags-y := -I$(src)/include
