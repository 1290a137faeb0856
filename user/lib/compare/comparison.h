/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A comparison, as compare.c and compare-run.c share it. */
#ifndef PEBS_COMPARE_COMPARISON_H
#define PEBS_COMPARE_COMPARISON_H

#include <signal.h>

#include "base/array.h"
#include "base/intern.h"
#include "compare/verdict.h"

struct pebs_comparison {
	struct pebs_comparison_options options;
	struct pebs_comparison_totals totals[2];
	unsigned int nr_events; /* with samples, in each run that had any */

	struct pebs_strings names;
	struct pebs_hash by_name; /* of the symbols, keyed by the address of their interned name */
	PEBS_ARRAY(struct pebs_verdict_symbol *) symbols;
	uint64_t in_run; /* the samples counted since the last run ended */
	size_t judged_rows;
	char reason[1024];

	/* Sums over the runs under the plain counter. */
	unsigned int plain_runs;
	uint64_t plain_count, plain_duration_ns;

	volatile sig_atomic_t stopped;
	struct pebs_stream *volatile capture; /* the one that is running, for a signal to stop */
};

/* A run from plain counts: give each symbol's samples, which add up by name, and then end it. */
int pebs_comparison_count(struct pebs_comparison *comparison, const char *name, uint64_t samples);
void pebs_comparison_end_run(struct pebs_comparison *comparison, unsigned int side);

/* Adds a run. @stats, if given, tells of the capture that @stream was recorded from. */
int pebs_comparison_add_run(struct pebs_comparison *comparison, unsigned int side,
			    struct pebs_stream *stream, const struct pebs_capture_stats *stats);

#endif
