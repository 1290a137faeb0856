// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Shows losses and pauses: as marks on the charts of their CPUs, and as a table. */
#include "html/page.h"

static void write_event(const struct pebs_view *view, const struct pebs_gap *gap)
{
	const char *source = pebs_stream_fact(view->html->stream, "source") ?: "";

	if (gap->event == PEBS_ANY_EVENT)
		fputs("other events", view->out);
	/* The driver's gaps are those of all its events, though its records name the first. */
	else if (!strcmp(source, "driver") && view->html->nr_sampled_events > 1)
		fputs("all events", view->out);
	else
		pebs_html_event_name(view, gap->event);
}

static unsigned int column_of(const struct pebs_axis *columns, uint64_t time)
{
	return pebs_axis_index(columns, MIN(MAX(time, columns->low), columns->high));
}

/*
 * A loss is told when it is over, and some pauses never tell their end. So those marks reach as far
 * as the lane has no samples.
 */
static void mark_span(const struct pebs_view *view, const struct pebs_gap_row *row,
		      const struct pebs_span *span, const uint64_t *samples, bool *marked)
{
	unsigned int first = column_of(&view->columns, span->start);
	unsigned int last = column_of(&view->columns, span->end);

	/* A filter may have narrowed the chart. */
	if (span->end < view->columns.low || span->start > view->columns.high)
		return;
	while (samples && !row->gap.is_pause && first && !samples[first - 1])
		first--;
	while (samples && row->has_open_end && span->start == span->end &&
	       last + 1 < pebs_axis_buckets(&view->columns) && !samples[last + 1])
		last++;
	memset(marked + first, true, last - first + 1);
}

void pebs_html_mark(const struct pebs_view *view, const struct pebs_gap_row *row,
		    const uint64_t *samples)
{
	bool marked[PEBS_GRID_COLUMNS + 1] = {};
	FILE *out = view->out;

	for (size_t i = 0; i < row->spans.count; i++)
		mark_span(view, row, &row->spans.at[i], samples, marked);
	fprintf(out, "<path class=\"%s\" d=\"", row->gap.is_pause ? "paused" : "lost");
	for (unsigned int x = 0; x < PEBS_GRID_COLUMNS; x++) {
		if (marked[x] && (!x || !marked[x - 1]))
			fprintf(out, "M%u 0V%d", x, PEBS_CHART_HEIGHT);
		if (marked[x] && !marked[x + 1])
			fprintf(out, "H%uV0z", x + 1);
	}
	fputs("\"><title>", out);
	write_event(view, &row->gap);
	fprintf(out, " %s: %s</title></path>", row->gap.is_pause ? "paused" : "lost samples",
		pebs_gap_cause(&row->gap));
}

static void write_time(const struct pebs_view *view, uint64_t time)
{
	uint64_t zero = view->columns.low;

	fputs(time < zero ? "-" : "", view->out);
	pebs_html_duration(view->out, (double)(MAX(time, zero) - MIN(time, zero)));
}

static void write_when(const struct pebs_view *view, const struct pebs_gap_row *row)
{
	uint64_t end = 0;

	fputs("<td class=\"text\">", view->out);
	if (!row->spans.count) {
		fputs("not known", view->out);
		return;
	}
	for (size_t i = 0; i < row->spans.count; i++)
		end = MAX(end, row->spans.at[i].end);
	write_time(view, row->spans.at->start);
	if (end > row->spans.at->start) {
		fputs(" to ", view->out);
		write_time(view, end);
	}
}

static void write_row(const struct pebs_view *view, const struct pebs_gap_row *row)
{
	FILE *out = view->out;

	fputs("<tr><td class=\"name\">", out);
	write_event(view, &row->gap);
	if (row->gap.cpu == PEBS_UNKNOWN_CPU)
		fputs("<td>any", out);
	else
		fprintf(out, "<td>%u", row->gap.cpu);
	fprintf(out, "<td class=\"text\"><i class=\"%s\"></i>%s<td class=\"text\">",
		row->gap.is_pause ? "paused" : "lost", pebs_gap_cause(&row->gap));
	if (!row->gap.is_pause) {
		pebs_html_counted(out, row->gap.lost, "sample");
		fputs(" lost", out);
	} else {
		pebs_html_counted(out, row->count, "pause");
	}
	if (row->paused_ns) {
		fputs(row->has_open_end ? ", over " : ", ", out);
		pebs_html_duration(out, (double)row->paused_ns);
	}
	write_when(view, row);
	fputc('\n', out);
}

void pebs_html_gap_table(const struct pebs_view *view)
{
	static const struct pebs_html_column columns[] = {
		{ "name", "Event" }, { "number", "CPU" }, { "text", "Cause" },
		{ "text", "Gaps" },  { "text", "When" },  {},
	};
	const struct pebs_gaps *gaps = &view->html->gaps;
	size_t shown = MIN(gaps->rows.count, view->detail->rows);

	if (!shown)
		return;
	pebs_html_table(view->out, "gaps", columns);
	for (size_t i = 0; i < shown; i++) {
		pebs_html_before_row(view->out, i);
		write_row(view, &gaps->rows.at[i]);
	}
	pebs_html_table_end(view->out, shown);
	if (shown < gaps->rows.count)
		fprintf(view->out, "<p class=\"note\">%zu more rows do not fit on the page.</p>\n",
			gaps->rows.count - shown);
}
