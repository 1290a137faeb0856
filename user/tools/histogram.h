/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Prints a histogram. */
#ifndef PEBS_TOOL_HISTOGRAM_H
#define PEBS_TOOL_HISTOGRAM_H

#include "tool.h"

#define DEFAULT_MIN_PERCENT 0.5

/* A histogram that has just been sorted, and how much of it to show. */
struct view {
	struct pebs_histogram *histogram;
	struct pebs_histogram_totals totals;
	const struct pebs_stream *stream;
	struct pebs_histogram_options options;
	double min_percent;
	uint64_t min_rows;  /* shown however small they are */
	uint64_t max_rows;  /* 0 for no limit */
	size_t max_columns; /* of a table; 0 for no limit */
};

/* Gives the next row to show from *@index on, and steps past it. */
bool next_row(const struct view *view, uint64_t *index, struct pebs_row *row);

/* The percentage by which a row is ranked. */
double rank_of(const struct view *view, const struct pebs_row *row);

bool has_children(const struct view *view);
bool has_key(const struct view *view, const char *key);

/* Valid until the next call. */
const char *escaped(const char *name, enum pebs_escape style);

void print_table(const struct view *view);
void print_tsv(const struct view *view);
void print_json(const struct view *view);

/*
 * Shows the histogram of a stream anew after each @delay, in seconds, until that ends. With
 * @takes_keys, q stops a capture. Gives 0 or an error.
 */
int show_top(struct view *view, double delay, bool takes_keys);

#endif
