/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is gathered of a recording for its page, and the sections that show it. */
#ifndef PEBS_HTML_PAGE_H
#define PEBS_HTML_PAGE_H

#include "html/gaps.h"
#include "html/regions.h"
#include "html/slices.h"
#include "html/text.h"
#include "report/tree.h"

enum pebs_profile_kind {
	PEBS_BY_SYMBOL,
	PEBS_BY_LIBRARY,
	PEBS_BY_COMMAND,
	PEBS_NR_PROFILES
};

/* Rows by one name and the event, and their samples over time. */
struct pebs_profile {
	struct pebs_rows rows;
	struct pebs_slices slices;
};

struct pebs_html {
	const char *title;
	struct pebs_stream *stream;
	struct pebs_decoder_options options;
	struct pebs_decoder *decoder;

	uint64_t samples;
	unsigned int nr_sampled_events;
	struct pebs_slices event_slices;
	struct pebs_profile profiles[PEBS_NR_PROFILES];
	struct pebs_tree stacks; /* of the events that have any */
	struct pebs_slices stack_slices;
	struct pebs_rows levels; /* of the samples with a latency */

	struct pebs_grid cpus; /* of all samples with a time */
	bool knows_cpus;
	uint64_t last_time;
	uint64_t repeated_times; /* samples with the very time of the one before */

	struct pebs_gaps gaps;
	struct pebs_regions regions;

	struct pebs_strings warning_texts;
	PEBS_ARRAY(const char *) warnings; /* each once */
	size_t unkept_warnings;
};

static inline struct pebs_sum pebs_html_event_sum(const struct pebs_html *html, unsigned int event)
{
	return pebs_rows_event_sum(&html->profiles[PEBS_BY_SYMBOL].rows, event);
}

/* False for an event that only carries the maps. */
bool pebs_html_lists_event(const struct pebs_html *html, unsigned int event);
void pebs_html_event_name(const struct pebs_view *view, unsigned int event);

/* Sets @view's axes, which all of a recording's charts and tables share. */
void pebs_html_time_axes(struct pebs_view *view);
void pebs_html_time_ticks(const struct pebs_view *view);

/* Parts of sections. */
int pebs_html_flame_graph(const struct pebs_view *view, unsigned int event, bool with_periods);
int pebs_html_levels(const struct pebs_view *view, const struct pebs_rows *rows);
void pebs_html_gap_table(const struct pebs_view *view);
/* Marks @row's times in a chart that has @samples in its columns, or none for NULL. */
void pebs_html_mark(const struct pebs_view *view, const struct pebs_gap_row *row,
		    const uint64_t *samples);

/* The sections. One that has nothing to show writes nothing. */
int pebs_html_warnings(const struct pebs_view *view);
int pebs_html_facts(const struct pebs_view *view);
int pebs_html_timeline(const struct pebs_view *view);
int pebs_html_profiles(const struct pebs_view *view);
int pebs_html_heat_map(const struct pebs_view *view);
int pebs_html_latencies(const struct pebs_view *view);
void pebs_html_verdict(const struct pebs_view *view, const struct pebs_comparison *comparison,
		       const struct pebs_verdict *verdict);

#endif
