/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A histogram's inside. */
#ifndef PEBS_REPORT_HISTOGRAM_H
#define PEBS_REPORT_HISTOGRAM_H

#include "report/order.h"
#include "report/shortcuts.h"

struct pebs_row_sums {
	struct pebs_sum sum, rank;
};

struct pebs_histogram {
	struct pebs_decoder *decoder;
	struct pebs_rows rows;
	uint32_t flags;			       /* PEBS_HISTOGRAM_* */
	struct pebs_filter_names callees;      /* with a list, rows are of their callers */
	PEBS_ARRAY(struct pebs_sum) latencies; /* by event, with PEBS_HISTOGRAM_BY_LATENCY */
	bool checked_keys;
	struct pebs_shortcuts shortcuts;

	/* As of the last sort. */
	struct pebs_sorted_rows sorted;
	PEBS_ARRAY(struct pebs_row_sums) snapshot; /* by a row's index, once reading has gone on */
	struct pebs_sum whole;			   /* what is 100% */
	PEBS_ARRAY(struct pebs_sum) wholes;	   /* likewise, for each event */
	char text[PEBS_MAX_KEYS][PEBS_CELL_TEXT];
	char *long_text[PEBS_MAX_KEYS];
};

#endif
