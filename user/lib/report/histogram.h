/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A histogram's inside. */
#ifndef PEBS_REPORT_HISTOGRAM_H
#define PEBS_REPORT_HISTOGRAM_H

#include "report/rows.h"

struct pebs_histogram {
	struct pebs_decoder *decoder;
	struct pebs_rows rows;
	uint32_t flags;			       /* PEBS_HISTOGRAM_* */
	struct pebs_filter_names callees;      /* with a list, rows are of their callers */
	PEBS_ARRAY(struct pebs_sum) latencies; /* by event, with PEBS_HISTOGRAM_BY_LATENCY */
	bool checked_keys;
	struct pebs_memo shortcuts;

	/* As of the last sort. */
	struct pebs_sorted_rows sorted;
	struct pebs_sum whole;		    /* what is 100% */
	PEBS_ARRAY(struct pebs_sum) wholes; /* likewise, for each event */
	char text[PEBS_MAX_KEYS][PEBS_CELL_TEXT];
	char *long_text[PEBS_MAX_KEYS];
};

#endif
