/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How the samples of a table's rows are spread over time, so that the page can zoom. */
#ifndef PEBS_HTML_SLICES_H
#define PEBS_HTML_SLICES_H

#include <stdbool.h>
#include <stdio.h>

#include "base/array.h"
#include "html/grid.h"

/* Past this many slices beyond one for each row, all slices double in length. */
#define PEBS_MAX_SLICES 500000

struct pebs_slice {
	uint64_t time; /* its last nanosecond; 0 for the samples without a time */
	uint64_t samples, period;
};

/* Those with samples, in order of time. */
struct pebs_slice_row {
	struct pebs_slice *at;
	uint32_t count, capacity;
};

/* Starts out zeroed. */
struct pebs_slices {
	PEBS_ARRAY(struct pebs_slice_row) rows;
	size_t count;	    /* in all rows */
	unsigned int shift; /* a slice lasts 2^@shift ns */
};

/* Some rows added up, by the buckets of an axis. The first is for the samples without a time. */
struct pebs_slices_sum {
	uint64_t samples[1 + PEBS_GRID_COLUMNS], period[1 + PEBS_GRID_COLUMNS];
};

/* Counts a sample in the row of that index. Slices need be no shorter than 2^@min_shift ns. */
int pebs_slices_add(struct pebs_slices *slices, size_t row, uint64_t time, uint64_t period,
		    unsigned int min_shift);

/* Adds a row to @sum. @axis covers all times, and is no finer than the slices. */
void pebs_slices_sum(const struct pebs_slices *slices, size_t row, const struct pebs_axis *axis,
		     struct pebs_slices_sum *sum);

/* These write what slices.js reads, in characters that are safe in an attribute. */
void pebs_slices_write_number(FILE *out, uint64_t number);
void pebs_slices_write(FILE *out, const struct pebs_slices_sum *sum, bool with_periods);

void pebs_slices_release(struct pebs_slices *slices);

#endif
