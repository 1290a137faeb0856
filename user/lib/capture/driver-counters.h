/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Fits a capture's counters beside the events that the driver samples. */
#ifndef PEBS_CAPTURE_DRIVER_COUNTERS_H
#define PEBS_CAPTURE_DRIVER_COUNTERS_H

#include "capture/capture.h"
#include "events/plan.h"

/* Adds them to the @plan of core type @type. Their ids follow those of the sampled events. */
int pebs_driver_counters_plan(struct pebs_plan *plan, const struct pebs_capture *capture,
			      unsigned int type);

/* Adds to @counts what one CPU, which ran @plan, has counted. */
void pebs_driver_counters_add(struct pebs_count *counts, const struct pebs_capture *capture,
			      const struct pebs_plan *plan, const struct simple_pebs_stats *stats);

#endif
