/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Keeping perf off the counters. */
#ifndef SIMPLE_PEBS_CLAIM_H
#define SIMPLE_PEBS_CLAIM_H

#include "pmu.h"

struct perf_event;

/*
 * Takes the PMU from perf, machine-wide, or fails with -EBUSY. Context: process; the caller
 * serialises these two and holds one claim at most.
 */
int claim_pmu(const struct pmu_features *features);
void claim_release_pmu(void);

/*
 * Completes the claim for the @wanted counters of one CPU, or fails with -EBUSY. @placeholder
 * may come back NULL. Context: process, under claim_pmu(), with @cpu kept online.
 */
int claim_cpu(unsigned int cpu, const struct pmu_features *features, u64 wanted,
	      struct perf_event **placeholder);
void claim_release_cpu(struct perf_event *placeholder);

#endif
