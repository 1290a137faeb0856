/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The table of any counted rows: share, samples, name, and what else the rows know. */
#ifndef PEBS_HTML_TABLE_H
#define PEBS_HTML_TABLE_H

#include "html/slices.h"
#include "html/view.h"
#include "report/order.h"

/* A row's name is its first key. */
struct pebs_table {
	const char *class, *heading;
	const struct pebs_rows *rows;
	const struct pebs_sorted_row *at; /* these @count are shown */
	size_t count;
	struct pebs_sum total;
	size_t max_rows;
	size_t max_unnamed; /* addresses without a symbol among those */

	const struct pebs_slices *slices; /* or NULL */
	bool with_periods;		  /* in its slices */
};

void pebs_table_write(const struct pebs_view *view, const struct pebs_table *table);

/* Sorts @rows, and writes the first few as a table of their own. */
int pebs_table_write_top(const struct pebs_view *view, const struct pebs_rows *rows,
			 const char *class, const char *heading);

#endif
