// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A section for each event: its total, its flame graph, and its tables. */
#include <math.h>
#include <stdlib.h>

#include "html/page.h"
#include "html/table.h"

/* Each event's tables get this many, however many events share the page. */
#define MIN_ROWS 5

static const struct {
	const char *class, *heading;
} kinds[PEBS_NR_PROFILES] = {
	[PEBS_BY_SYMBOL] = { "symbols", "Symbol" },
	[PEBS_BY_LIBRARY] = { "libraries", "Program or library" },
	[PEBS_BY_COMMAND] = { "commands", "Command" },
};

/* Rows that are sorted by event, and the first that is not on the page yet. */
struct cursor {
	struct pebs_sorted_rows sorted;
	size_t next;
};

/* Whether periods tell more than the count of samples does. */
static bool is_uneven(const struct pebs_sum *sum)
{
	double if_even = pow((double)sum->period, 2) / (double)sum->samples;

	return sum->squares > if_even * (1 + 1e-8);
}

static size_t count_rows(const struct pebs_rows *rows, const struct cursor *cursor,
			 unsigned int event)
{
	struct pebs_row_entry entry;
	size_t end = cursor->next;

	for (; end < cursor->sorted.count; end++) {
		pebs_rows_get(rows, cursor->sorted.at[end].index, &entry);
		if (entry.origin.event != event)
			break;
	}
	return end - cursor->next;
}

static void write_table(const struct pebs_view *view, enum pebs_profile_kind kind,
			struct cursor *cursor, unsigned int event)
{
	const struct pebs_profile *profile = &view->html->profiles[kind];
	unsigned int nr_events = view->html->nr_sampled_events;
	struct pebs_table table = {
		.class = kinds[kind].class,
		.heading = kinds[kind].heading,
		.rows = &profile->rows,
		.at = &cursor->sorted.at[cursor->next],
		.total = pebs_html_event_sum(view->html, event),
		.max_unnamed = MAX(view->detail->rows / nr_events, MIN_ROWS),
		.slices = &profile->slices,
	};

	table.max_rows = table.max_unnamed;
	if (kind == PEBS_BY_SYMBOL)
		table.max_rows = MAX(view->detail->functions / nr_events, MIN_ROWS);
	table.with_periods = is_uneven(&table.total);
	table.count = count_rows(&profile->rows, cursor, event);
	cursor->next += table.count;
	pebs_table_write(view, &table);
}

static void begin_event(const struct pebs_view *view, unsigned int event)
{
	struct pebs_sum total = pebs_html_event_sum(view->html, event);
	struct pebs_slices_sum in_time = {};
	FILE *out = view->out;

	pebs_slices_sum(&view->html->event_slices, event, &view->zoom, &in_time);
	fprintf(out, "<section class=\"hot\" id=\"event-%u\"%s data-in=\"", event,
		total.samples && is_uneven(&total) ? " data-periods" : "");
	pebs_slices_write(out, &in_time, total.samples && is_uneven(&total));
	fputs("\">\n<h2><span class=\"event\">", out);
	pebs_html_event_name(view, event);
	fputs("</span> <span class=\"total\">", out);
	pebs_html_counted(out, total.samples, "sample");
	if (total.period > total.samples) {
		fputs(", with a summed period of ", out);
		pebs_html_count(out, total.period);
	}
	fputs("</span></h2>\n", out);
}

static int write_event(const struct pebs_view *view, struct cursor *cursors, unsigned int event)
{
	struct pebs_sum total = pebs_html_event_sum(view->html, event);
	int err = 0;

	begin_event(view, event);
	if (total.samples) {
		err = pebs_html_flame_graph(view, event, is_uneven(&total));
		write_table(view, PEBS_BY_SYMBOL, &cursors[PEBS_BY_SYMBOL], event);
		fputs("<div class=\"pair\">\n", view->out);
		write_table(view, PEBS_BY_LIBRARY, &cursors[PEBS_BY_LIBRARY], event);
		write_table(view, PEBS_BY_COMMAND, &cursors[PEBS_BY_COMMAND], event);
		fputs("</div>\n", view->out);
		if (is_uneven(&total))
			fputs("<p class=\"note\">The period varies, so each sample weighs as "
			      "much as the events that it stands for.</p>\n",
			      view->out);
	}
	fputs("</section>\n", view->out);
	return err;
}

int pebs_html_profiles(const struct pebs_view *view)
{
	const struct pebs_html *html = view->html;
	struct cursor cursors[PEBS_NR_PROFILES] = {};
	unsigned int listed = 0;
	int err = 0;

	for (int kind = 0; kind < PEBS_NR_PROFILES && !err; kind++)
		err = pebs_rows_sort(&html->profiles[kind].rows, &cursors[kind].sorted);
	for (unsigned int i = 0; i < pebs_stream_events(html->stream) && !err; i++)
		if (pebs_html_lists_event(html, i) && listed++ < view->detail->events)
			err = write_event(view, cursors, i);
	if (listed > view->detail->events)
		fprintf(view->out,
			"<p class=\"note\">%u more events do not fit on the page: "
			"choose them with <code>--event</code>.</p>\n",
			listed - view->detail->events);
	for (int kind = 0; kind < PEBS_NR_PROFILES; kind++)
		free(cursors[kind].sorted.at);
	return err;
}
