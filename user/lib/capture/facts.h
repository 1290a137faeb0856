/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a capture tells about itself. */
#ifndef PEBS_CAPTURE_FACTS_H
#define PEBS_CAPTURE_FACTS_H

#include "capture/capture.h"

/* Gives the stream its events, and the facts about the machine and the command. */
int pebs_facts_describe(struct pebs_capture *capture);

/* The totals so far. */
int pebs_facts_count(struct pebs_capture *capture, struct pebs_capture_stats *stats);

/* Adds the capture's final @totals to the stream's facts. */
int pebs_facts_record_totals(struct pebs_capture *capture);

#endif
