/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A comparison, as the files of this folder share it. */
#ifndef PEBS_COMPARE_COMPARISON_H
#define PEBS_COMPARE_COMPARISON_H

#include <signal.h>

#include "base/array.h"
#include "base/intern.h"
#include "compare/verdict.h"
#include "report/rows.h"

/* A function's samples in one run. Its strings are interned. */
struct pebs_run_count {
	const char *name;
	const char *dso;   /* its file's name, to be shown */
	const char *file;  /* the same; NULL where the name alone must tell functions apart */
	const char *build; /* what is known to identify that file's contents, or NULL */
	uint64_t start;
	unsigned int side, run;
	size_t event; /* in pebs_comparison.events */
	struct pebs_sum sum;
	uint64_t run_period; /* of its event */
	/* Set by pebs_match_runs(): with the name, these identify a row of the comparison. */
	size_t shared_event;
	const char *shared_build;
	uint64_t rank;
};

/* The events of one name that have samples. */
struct pebs_compared_event {
	const char *name; /* interned */
	struct pebs_sum side[2];
	uint64_t run_period; /* in the run that is being added */
};

struct pebs_comparison {
	struct pebs_comparison_options options;
	struct pebs_comparison_totals totals[2];
	PEBS_ARRAY(struct pebs_compared_event) events;
	bool is_filtered; /* some samples were left out */
	bool by_event;	  /* a side has several; else names of events do not count */

	struct pebs_strings names;
	PEBS_ARRAY(struct pebs_run_count) counts;
	struct pebs_hash builds[2]; /* those with samples on each side, by their address */

	/* The last verdict's rows, and the warnings that came with it. */
	PEBS_ARRAY(struct pebs_verdict_symbol) symbols;
	PEBS_ARRAY(const char *) warnings;
	char reason[1024];

	/* Sums over the runs under the plain counter. */
	unsigned int plain_runs;
	uint64_t plain_count, plain_duration_ns;

	volatile sig_atomic_t stopped;
	struct pebs_stream *volatile capture; /* the one that is running, for a signal to stop */
};

/* The first keys of the rows that a comparison takes. */
#define PEBS_COMPARISON_KEYS "sym,event"

/* Adds a run from @rows, which were counted from @decoder. */
int pebs_comparison_add_rows(struct pebs_comparison *comparison, unsigned int side,
			     const struct pebs_rows *rows, const struct pebs_decoder *decoder);

/* Gives a warning, and keeps it for the page. */
PEBS_PRINTF(2)
int pebs_comparison_warn(struct pebs_comparison *comparison, const char *format, ...);

/* Adds a run. @stats, if given, tells of the capture that @stream was recorded from. */
int pebs_comparison_add_run(struct pebs_comparison *comparison, unsigned int side,
			    struct pebs_stream *stream, const struct pebs_capture_stats *stats);

#endif
