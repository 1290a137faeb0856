/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The events that a capture only counts. Its source runs them beside the sampled ones. */
#ifndef PEBS_CAPTURE_COUNTERS_H
#define PEBS_CAPTURE_COUNTERS_H

#include "capture/capture.h"

#define PEBS_PLAIN_CYCLES	0x003c
#define PEBS_PLAIN_INSTRUCTIONS 0x00c0

/* Parses those in the options, for the capture's chip. */
int pebs_capture_counters_choose(struct pebs_capture *capture);

/* Brings the capture's @counts up to date, while its source is open. */
int pebs_capture_counters_read(struct pebs_capture *capture);

void pebs_capture_counters_free(struct pebs_capture *capture);

#endif
