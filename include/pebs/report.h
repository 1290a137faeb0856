/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Histograms, decoded samples and exports. Part of <pebs.h>. */
#ifndef PEBS_REPORT_H
#define PEBS_REPORT_H

#define PEBS_MAX_KEYS 16

struct pebs_histogram;

/*
 * Starts a histogram of @stream, which must outlive it. @keys is a comma-separated list as for
 * histogram(1); NULL means "sym". A wrong list gives -EINVAL. @options may be NULL.
 */
int pebs_histogram_open(struct pebs_histogram **histogram, struct pebs_stream *stream,
			const char *keys, const struct pebs_decoder_options *options);

/* pebs_histogram_options.flags */
/* 100% is what passes the filters. By default, as in perf, other tasks and code count too. */
#define PEBS_HISTOGRAM_RELATIVE (1U << 0)
/* A sample also counts for each function on its stack, and rows are ranked by that. */
#define PEBS_HISTOGRAM_CHILDREN (1U << 1)
/* Order and percentages go by summed latency, as in perf mem report. */
#define PEBS_HISTOGRAM_BY_LATENCY (1U << 2)

struct pebs_histogram_options {
	uint32_t size;
	uint32_t flags;
	/*
	 * A list of functions, which must outlive the histogram. Only samples with one of them on
	 * their stack are counted, and the keys describe its caller.
	 */
	const char *callers_of;
};

/* Optional, before the first read. */
int pebs_histogram_configure(struct pebs_histogram *histogram,
			     const struct pebs_histogram_options *options);

/* The PERF_SAMPLE_* that a capture needs for @keys. -EINVAL as above. */
int pebs_histogram_needs(const char *keys, uint64_t *sample_type);

/* Counts one more batch of the stream. Returns 1, 0 at the end, or an error. */
int pebs_histogram_read(struct pebs_histogram *histogram);

struct pebs_histogram_totals {
	uint32_t size;
	uint32_t nr_keys;
	const char *key[PEBS_MAX_KEYS]; /* their names */
	uint64_t rows;
	uint64_t samples;
	uint64_t lost;
	const char *event;    /* its name, if just one has samples; valid until the next read */
	uint32_t events;      /* those with samples */
	uint32_t has_latency; /* the keys or rank are of memory, and samples have a weight */
	uint64_t period;      /* of all @samples */
	double percent;	      /* theirs: below 100 if a filter hides tasks or code */
	uint64_t left_out;    /* the samples that did not pass the filters */
	uint32_t of_branches; /* a key describes branches, so those are counted for samples */
	uint32_t reserved;
};

/*
 * Sorts the rows counted so far, the largest summed period first, and gives the totals. Where event
 * is a key, each event's rows stay together. Reading may go on afterwards.
 */
int pebs_histogram_sort(struct pebs_histogram *histogram, struct pebs_histogram_totals *totals);

/*
 * As in perf, functions that share a name keep separate rows, and so does each address without a
 * symbol: "FILE+0xOFFSET", or the address alone where nothing was mapped.
 */
struct pebs_row {
	uint32_t size;
	uint32_t unnamed;		/* its sym is such an address */
	const char *key[PEBS_MAX_KEYS]; /* valid until the next call; see pebs_escape() */
	/* With the key data or page: the mapping, or a page's variable if it has just one. */
	const char *holder;
	uint64_t samples;
	double percent; /* by period: of its event where event is a key, else of all */
	/*
	 * In cycles, of the samples that have one. The percentiles are exact below 128, and at
	 * most 1/64 too low above.
	 */
	double latency_mean;
	uint64_t latency_p50, latency_p99, latency_max;
	uint64_t period;      /* summed */
	const char *inlined;  /* with the key line: the inlined function that it lies in, or NULL */
	uint64_t latency_sum; /* with PEBS_HISTOGRAM_BY_LATENCY */
	/* With PEBS_HISTOGRAM_CHILDREN: of its own samples, and those of all that it calls. */
	uint64_t children_samples, children_period;
	double children_percent;
};

/* Gives a row of the last sort, from 0. Returns 1, 0 past the last row, or an error. */
int pebs_histogram_row(struct pebs_histogram *histogram, uint64_t index, struct pebs_row *row);

void pebs_histogram_close(struct pebs_histogram *histogram);

/* Samples as lines of text, in order of time, laid out as by perf script. */
struct pebs_lines;

/*
 * @fields is a comma-separated list as for samples(1); NULL means the default. A wrong list gives
 * -EINVAL. @stream must outlive the object, and @options may be NULL.
 */
int pebs_lines_open(struct pebs_lines **lines, struct pebs_stream *stream, const char *fields,
		    const struct pebs_decoder_options *options);

enum pebs_lines_format {
	PEBS_LINES_TEXT,
	PEBS_LINES_TSV,
	PEBS_LINES_JSON,
	PEBS_LINES_NPY, /* no lines, but bytes; they wait in $TMPDIR until the stream has ended */
};

/* pebs_lines_options.flags */
/* The default fields of perf script, and call chains wherever "ip" is. */
#define PEBS_LINES_AS_PERF (1U << 0)
/* An array's rows do not wait. The last read returns 2, with bytes to write over the first ones. */
#define PEBS_LINES_CAN_REWIND (1U << 1)

struct pebs_lines_options {
	uint32_t size;
	uint32_t format; /* enum pebs_lines_format */
	uint32_t flags;
};

/* Optional, before the first read. */
int pebs_lines_configure(struct pebs_lines *lines, const struct pebs_lines_options *options);

/* The PERF_SAMPLE_* and PEBS_CAPTURE_* that a capture needs for @fields. -EINVAL as above. */
int pebs_lines_needs(const char *fields, uint64_t *sample_type, uint32_t *capture_flags);

/*
 * Gives some whole lines, perhaps none, valid until the next call. Returns 1, 0 at the end, or
 * an error.
 */
int pebs_lines_read(struct pebs_lines *lines, const char **text, size_t *bytes);

/* The samples that have been read. */
uint64_t pebs_lines_samples(const struct pebs_lines *lines);

/* As pebs_decoder_lost(). */
uint64_t pebs_lines_lost(const struct pebs_lines *lines);

void pebs_lines_close(struct pebs_lines *lines);

/* A stream's call stacks in the format of another tool, as pebs-export(1) describes. */
struct pebs_export;

enum pebs_export_format {
	PEBS_EXPORT_FOLDED,
	PEBS_EXPORT_PPROF,
};

/* @stream must outlive the object, and @options may be NULL. */
int pebs_export_open(struct pebs_export **profile, struct pebs_stream *stream,
		     enum pebs_export_format format, const struct pebs_decoder_options *options);

/* Counts one more batch of the stream. Returns 1, 0 at the end, or an error. */
int pebs_export_read(struct pebs_export *profile);

/* The samples that have been counted, and those that were lost. */
uint64_t pebs_export_samples(const struct pebs_export *profile);
uint64_t pebs_export_lost(const struct pebs_export *profile);

/* Writes what has been counted, and flushes @out. */
int pebs_export_write(const struct pebs_export *profile, FILE *out);

void pebs_export_close(struct pebs_export *profile);

enum pebs_escape {
	/* For a terminal or a TSV field: \t, \n, \r, \\ and \xNN. Printable UTF-8 stays. */
	PEBS_ESCAPE_TEXT,
	/* For the inside of a JSON string, even one within an HTML script element. */
	PEBS_ESCAPE_JSON,
};

/*
 * Makes a name from a file safe to print, and returns the length written. The result ends with a
 * NUL, and is cut between characters if @size is too small: 6 * strlen(@name) + 1 is enough.
 */
size_t pebs_escape(char *out, size_t size, const char *name, enum pebs_escape style);

#endif
