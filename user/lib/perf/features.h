/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What this kernel's perf_event_open() knows, of the things that Linux 5.10 did not. */
#ifndef PEBS_PERF_FEATURES_H
#define PEBS_PERF_FEATURES_H

#include <stdbool.h>
#include <stdint.h>

bool pebs_features_build_id(void);	/* attr.build_id */
bool pebs_features_lost_count(void);	/* PERF_FORMAT_LOST */
bool pebs_features_weight_struct(void); /* PERF_SAMPLE_WEIGHT_STRUCT */

/* For PERF_SAMPLE_* fields that need no other setting. It asks each time. */
bool pebs_features_fields(uint64_t fields);

#endif
