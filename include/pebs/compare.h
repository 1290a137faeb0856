/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether two profiles agree. pebs-compare(1) states the method. Part of <pebs.h>. */
#ifndef PEBS_COMPARE_H
#define PEBS_COMPARE_H

struct pebs_comparison;

/* The two sides. In pebs_comparison_run(), A is the driver and B is perf_event_open. */
enum {
	PEBS_SIDE_A,
	PEBS_SIDE_B,
};

struct pebs_comparison_options {
	uint32_t size;
	uint32_t reserved;
	double tolerance; /* in points: smaller differences never count. Default 1 */
	const struct pebs_decoder_options *decoder; /* must outlive the comparison */
};

/* @options may be NULL. */
int pebs_comparison_open(struct pebs_comparison **comparison,
			 const struct pebs_comparison_options *options);

/* Reads @stream to its end, as one more run of @side. */
int pebs_comparison_add(struct pebs_comparison *comparison, unsigned int side,
			struct pebs_stream *stream);

/*
 * Adds a run to each side. Runs the command of @capture, whose source is ignored, three times:
 * under the driver, under perf_event_open, and under a plain counter. Fails without the driver,
 * and if the command does. Standard input, if it can seek, is rewound after each.
 */
int pebs_comparison_run(struct pebs_comparison *comparison,
			const struct pebs_capture_options *capture);

/*
 * The same from one run of the command, which both sources sample at once, with the PMU shared.
 * There is no plain count. -ENOSPC: the CPU lacks two counters for each event.
 */
int pebs_comparison_run_together(struct pebs_comparison *comparison,
				 const struct pebs_capture_options *capture);

/* Makes either of those fail soon, with -EINTR. Safe in a signal handler. */
void pebs_comparison_stop(struct pebs_comparison *comparison);

enum pebs_verdict_kind {
	PEBS_AGREE,
	PEBS_DIFFER,
	PEBS_INCONCLUSIVE,
};

struct pebs_verdict {
	uint32_t size;
	uint32_t kind;	    /* enum pebs_verdict_kind */
	const char *word;   /* "AGREE", "DIFFER" or "INCONCLUSIVE" */
	const char *reason; /* one line, safe to print; valid until the next verdict */
	uint64_t rows;
	/* Means of the runs under the plain counter; 0 if not known. */
	uint64_t plain_count, plain_duration_ns;
};

/* Judges the runs so far. Each side needs at least one. */
int pebs_comparison_judge(struct pebs_comparison *comparison, struct pebs_verdict *verdict);

/* Sums over a side's runs. A negative number is not known. */
struct pebs_comparison_totals {
	uint32_t size;
	uint32_t runs;
	const char *source, *event; /* from the recording, or NULL; see pebs_escape() */
	int64_t samples, lost, throttles, interrupts, duration_ns;
	int64_t events; /* the summed period */
};

int pebs_comparison_totals(const struct pebs_comparison *comparison, unsigned int side,
			   struct pebs_comparison_totals *totals);

struct pebs_comparison_row {
	uint32_t size;
	uint32_t differs;   /* its difference is beyond both @noise and the tolerance */
	const char *symbol; /* lasts as long as the comparison; see pebs_escape() */
	uint64_t samples[2];
	double percent[2];  /* of its event's summed period */
	double noise;	    /* in points: the largest difference that chance explains */
	uint64_t period[2]; /* summed */
	/* These last as @symbol does. */
	const char *file;  /* "libc.so.6"; or "old, new" where the sides' differ */
	const char *event; /* NULL unless a side has several. @symbol then starts with "EVENT: " */
};

/*
 * Gives a row of the last verdict: event by event, and hottest first. Returns 1, 0 past the last
 * row, or an error.
 */
int pebs_comparison_row(const struct pebs_comparison *comparison, uint64_t index,
			struct pebs_comparison_row *row);

void pebs_comparison_close(struct pebs_comparison *comparison);

#endif
