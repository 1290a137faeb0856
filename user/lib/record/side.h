/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The records that accompany samples: maps, tasks, losses and the rest. */
#ifndef PEBS_RECORD_SIDE_H
#define PEBS_RECORD_SIDE_H

#include "record/cursor.h"
#include "record/types.h"

/* The last type whose layout we know. */
#define PEBS_LAST_SIDE_TYPE PERF_RECORD_AUX_OUTPUT_HW_ID

/* The kernel's name for a mapping of no file. */
#define PEBS_NO_FILE "//anon"

/* The bytes of the sample_id trailer; 0 without attr.sample_id_all. */
size_t pebs_trailer_size(const struct perf_event_attr *attr);

/* Reads the trailer of any of the kernel's records but a sample, and gives the rest of its body. */
struct pebs_cursor pebs_side_split(const struct perf_event_attr *attr,
				   const struct perf_event_header *record,
				   struct pebs_sample_id *id);

/* Fills all of @side, which has our own size, with 0 for its event. */
int pebs_side_decode(const struct perf_event_attr *attr, const struct perf_event_header *record,
		     struct pebs_side *side);

#endif
