/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the options of "pebs compare" hand to its printing. */
#ifndef COMPARE_H
#define COMPARE_H

#include "tool.h"

struct compare_report {
	struct pebs_comparison *comparison;
	struct pebs_verdict verdict;
	struct pebs_comparison_totals totals[2];
	const char *labels[2]; /* "driver" and "perf", or the files' names */
	bool of_command;
	bool together;	    /* one run has the samples of both sides */
	double min_percent; /* for the table; symbols that differ are always shown */
};

void print_comparison_table(const struct compare_report *report);
void print_comparison_json(const struct compare_report *report);

#endif
