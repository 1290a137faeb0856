/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the options of "pebs stat" hand to its statistics and printing. */
#ifndef STAT_H
#define STAT_H

#include "tool.h"

struct stat_output {
	FILE *file;
	const char *separator; /* NULL for the table */
	bool intervals;
	struct pebs_events *events;
};

/* Starts out zeroed. */
struct series {
	unsigned int count;
	double mean, squares; /* the sum of the squared deviations */
};

/* One event over the runs in which it was counted. */
struct count_series {
	struct series value, enabled_ns, running_ns;
	uint32_t last_state;
	bool seen; /* in any run, counted or not */
};

void add_to_series(struct series *series, double value);
/* The standard error of the mean: as it is, and as a share of the mean. */
double standard_error(const struct series *series);
double percent_error(const struct series *series);

void add_run(struct count_series *runs, const struct pebs_count *count);
struct pebs_count mean_count(const struct count_series *runs);

/* The counts of all events over one stretch of time. */
struct stat_reading {
	const struct pebs_count *counts;
	int cpu;			 /* -1 for the sum */
	uint64_t end_ns;		 /* since the start */
	uint64_t length_ns;		 /* the whole run, or one interval */
	const struct count_series *runs; /* where @counts are means, what they are of; else NULL */
};

void print_reading(const struct stat_output *output, const struct stat_reading *reading);
void print_elapsed(const struct stat_output *output, const struct series *elapsed_ns);

#endif
