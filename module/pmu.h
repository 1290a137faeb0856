/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Asking a CPU what its performance-monitoring unit can do. */
#ifndef SIMPLE_PEBS_PMU_H
#define SIMPLE_PEBS_PMU_H

#include "portable/probe.h"

/*
 * Asks @cpu itself, as cores may differ. Returns 0, -ENODEV if it is offline, or -EOPNOTSUPP with
 * a line in @why_not, unless that is NULL. Context: process.
 */
int pmu_probe(unsigned int cpu, struct pmu_features *features, char *why_not, size_t size);

#endif
