/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A histogram's inside. */
#ifndef PEBS_REPORT_HISTOGRAM_H
#define PEBS_REPORT_HISTOGRAM_H

#include "report/rows.h"

struct pebs_histogram {
	struct pebs_decoder *decoder;
	struct pebs_rows rows;
	bool checked_keys;
	struct pebs_memo shortcuts;

	/* As of the last sort. */
	struct pebs_sorted_rows sorted;
	uint64_t sorted_samples;
	PEBS_ARRAY(uint64_t) sorted_event_samples;
	char text[PEBS_MAX_KEYS][PEBS_CELL_TEXT];
};

#endif
