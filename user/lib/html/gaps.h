/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where and when samples were lost or sampling was paused. */
#ifndef PEBS_HTML_GAPS_H
#define PEBS_HTML_GAPS_H

#include "record/losses.h"

#define PEBS_MAX_GAP_ROWS 4096
/* Past this many, the two nearest spans of a row become one. */
#define PEBS_MAX_GAP_SPANS 128

/* The event of a row for which there was no room of its own. */
#define PEBS_ANY_EVENT UINT32_MAX

struct pebs_span {
	uint64_t start, end;
};

/* The gaps of one cause, event and CPU. */
struct pebs_gap_row {
	struct pebs_gap gap; /* with all their lost samples, and no times */
	uint64_t count, paused_ns;
	bool has_open_end;		    /* some pause has no known end */
	PEBS_ARRAY(struct pebs_span) spans; /* in order, of the gaps with a time */
};

/* Starts out zeroed. */
struct pebs_gaps {
	PEBS_ARRAY(struct pebs_gap_row) rows; /* by CPU, event and cause */
	uint64_t pauses;
};

int pebs_gaps_add(struct pebs_gaps *gaps, const struct pebs_gap *gap);
void pebs_gaps_release(struct pebs_gaps *gaps);

#endif
