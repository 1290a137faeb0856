/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is gathered of a recording for its page, and the sections that show it. */
#ifndef PEBS_HTML_PAGE_H
#define PEBS_HTML_PAGE_H

#include "base/error.h"
#include "html/regions.h"
#include "html/text.h"
#include "report/keys.h"
#include "report/latency.h"

/* Samples of later events count in the totals and the charts, but get no tables. */
#define PEBS_HTML_MAX_EVENTS 8
#define PEBS_HTML_MAX_LEVELS 32

/* The chart of latencies is logarithmic, from 1 to 65,536 cycles. */
#define PEBS_HTML_STEPS_PER_DOUBLING 4
#define PEBS_HTML_LATENCY_STEPS	     (16 * PEBS_HTML_STEPS_PER_DOUBLING)

/* A row of a table. Names are the decoder's, so equal ones are equal pointers. */
struct pebs_html_row {
	struct pebs_cell label; /* a command, a symbol, or an address that has none */
	const char *dso;	/* NULL in a row for a command */
	uint64_t samples;
	uint64_t weighed; /* samples with a latency */
	double total_latency;
};

struct pebs_html_event {
	unsigned int index;
	uint64_t samples, weighed;
	struct pebs_hash symbols, commands; /* of struct pebs_html_row */
};

struct pebs_html_level {
	const char *name; /* NULL if not known */
	struct pebs_latency latency;
	uint64_t steps[PEBS_HTML_LATENCY_STEPS];
};

struct pebs_html {
	const char *title;
	struct pebs_stream *stream;
	struct pebs_decoder *decoder;

	uint64_t samples;
	struct pebs_html_event events[PEBS_HTML_MAX_EVENTS];
	unsigned int nr_events;

	struct pebs_grid cpus; /* of all samples with a time */
	bool knows_cpus;
	uint64_t last_time;
	uint64_t repeated_times; /* samples with the very time of the one before */

	struct pebs_regions regions;
	struct pebs_html_level levels[PEBS_HTML_MAX_LEVELS];
	unsigned int nr_levels;
};

/* Gives @text or a string that lives longer. */
static inline const char *pebs_html_row_name(char text[PEBS_CELL_TEXT],
					     const struct pebs_html_row *row)
{
	return pebs_cell_spell(text, PEBS_KEY_SYM, &row->label, NULL);
}

/* The time axis that all of a recording's charts share. */
struct pebs_axis pebs_html_time_axis(const struct pebs_html *html);
void pebs_html_time_ticks(FILE *out, const struct pebs_axis *time);

/* The sections. One that has nothing to show writes nothing. */
void pebs_html_facts(FILE *out, const struct pebs_html *html, const char *side);
int pebs_html_symbols(FILE *out, const struct pebs_html *html);
void pebs_html_timeline(FILE *out, const struct pebs_html *html, const char *side);
void pebs_html_heat_map(FILE *out, const struct pebs_html *html, const char *side);
void pebs_html_latencies(FILE *out, const struct pebs_html *html, const char *side);
int pebs_html_verdict(FILE *out, const struct pebs_html *a, const struct pebs_html *b);

#endif
