/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fast way to count, for keys that depend only on the event and the place in a DSO. */
#ifndef PEBS_REPORT_SHORTCUTS_H
#define PEBS_REPORT_SHORTCUTS_H

#include "report/rows.h"

/* Samples of one event that a row has yet to get. */
struct pebs_subtotal {
	struct pebs_sum sum;
	uint32_t row, event;
};

/* An address of the kernel whose subtotal has no row yet. */
struct pebs_unnamed {
	struct pebs_map map;
	uint64_t ip;
	uint32_t subtotal;
};

/* Starts out zeroed but for the first two members. */
struct pebs_shortcuts {
	struct pebs_decoder *decoder;
	struct pebs_rows *rows;
	struct pebs_memo memo; /* leads to a subtotal */
	PEBS_ARRAY(struct pebs_subtotal) subtotals;
	PEBS_ARRAY(struct pebs_unnamed) unnamed;
};

/* Counts the samples that the decoder has ready. The rows have them once they are settled. */
int pebs_shortcuts_count(struct pebs_shortcuts *shortcuts);
int pebs_shortcuts_settle(struct pebs_shortcuts *shortcuts);

void pebs_shortcuts_free(struct pebs_shortcuts *shortcuts);

#endif
