/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Checking what user space asks for against what the CPU offers. */
#ifndef SIMPLE_PEBS_SETUP_H
#define SIMPLE_PEBS_SETUP_H

#include "portable/output.h"
#include "pmu.h"

/* 64 MiB. A CPU has one capture at most, so this also bounds the memory of all rings. */
#define SETUP_MAX_RING_PAGES 16384

void setup_describe(struct simple_pebs_info *info, const struct pmu_features *features);

/* Checks @config's setup and events, puts in the defaults, and fills in the rest of it. */
int setup_check(struct config *config, const struct pmu_features *features);

/* Whether @event may get @period, with the errors of SIMPLE_PEBS_SET_PERIOD. Context: any. */
int setup_check_period(const struct config *config, unsigned int event, u64 period);

/* The shortest period that the driver may pick for @event by itself. */
u64 setup_shortest_period(const struct config *config, unsigned int event);

/* Whether the CPU would get on with its work if every record raised an interrupt. */
bool setup_suits_single_records(const struct config *config);

#endif
