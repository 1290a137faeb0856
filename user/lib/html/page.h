/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is gathered of a recording for its page, and the sections that show it. */
#ifndef PEBS_HTML_PAGE_H
#define PEBS_HTML_PAGE_H

#include "base/error.h"
#include "html/regions.h"
#include "html/text.h"
#include "report/rows.h"

struct pebs_html {
	const char *title;
	struct pebs_stream *stream;
	struct pebs_decoder *decoder;

	uint64_t samples;
	struct pebs_rows symbols;  /* by symbol, event and DSO */
	struct pebs_rows commands; /* by command and event */
	struct pebs_rows levels;   /* of the samples with a latency */

	struct pebs_grid cpus; /* of all samples with a time */
	bool knows_cpus;
	uint64_t last_time;
	uint64_t repeated_times; /* samples with the very time of the one before */

	struct pebs_regions regions;
};

/* The time axis that all of a recording's charts share. */
struct pebs_axis pebs_html_time_axis(const struct pebs_html *html);
void pebs_html_time_ticks(FILE *out, const struct pebs_axis *time);

/* The sections. One that has nothing to show writes nothing. */
void pebs_html_facts(FILE *out, const struct pebs_html *html, const char *side);
int pebs_html_symbols(FILE *out, const struct pebs_html *html);
int pebs_html_timeline(FILE *out, const struct pebs_html *html, const char *side);
int pebs_html_heat_map(FILE *out, const struct pebs_html *html, const char *side);
int pebs_html_latencies(FILE *out, const struct pebs_html *html, const char *side);
int pebs_html_verdict(FILE *out, const struct pebs_html *a, const struct pebs_html *b);

#endif
