// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The time axis, and the chart of samples over time for each CPU. */
#include <inttypes.h>
#include <math.h>

#include "html/page.h"

#define MAX_TICKS 8
#define NO_LANE	  UINT32_MAX /* of a CPU that a filter leaves out */

/* With fewer samples in a column than this, a chart would show mostly chance. */
#define SAMPLES_PER_COLUMN 8
#define MIN_COLUMNS	   64

void pebs_html_time_axes(struct pebs_view *view)
{
	const struct pebs_html *html = view->html;
	uint64_t max_columns = MAX(html->cpus.samples / SAMPLES_PER_COLUMN, MIN_COLUMNS);

	view->columns = html->cpus.time;
	while (pebs_axis_buckets(&view->columns) > max_columns)
		view->columns.shift++;
	view->zoom = view->columns;
	view->zoom.shift = MAX(view->zoom.shift, html->event_slices.shift);
	view->zoom.shift = MAX(view->zoom.shift, html->stack_slices.shift);
	for (int kind = 0; kind < PEBS_NR_PROFILES; kind++)
		view->zoom.shift = MAX(view->zoom.shift, html->profiles[kind].slices.shift);
	while (pebs_axis_buckets(&view->zoom) > view->detail->slices)
		view->zoom.shift++;
}

/* The least of 1, 2, 5, 10, 20 and so on that reaches @least. */
static double round_step(double least)
{
	double power = pow(10, floor(log10(fmax(least, 1))));

	if (least <= power)
		return power;
	if (least <= 2 * power)
		return 2 * power;
	return least <= 5 * power ? 5 * power : 10 * power;
}

/* Times count from the first sample, which is somewhere in the first column. */
void pebs_html_time_ticks(const struct pebs_view *view)
{
	const struct pebs_axis *time = &view->columns;
	FILE *out = view->out;
	double width = ldexp(pebs_axis_buckets(time), time->shift);
	double first = (double)(time->low - pebs_axis_value(time, 0));
	double step = round_step(width / MAX_TICKS);

	fputs("<div class=\"ticks times\">", out);
	for (unsigned int i = 0; first + i * step < width; i++) {
		fprintf(out, "<span style=\"left:%.2f%%\">", 100 * (first + i * step) / width);
		if (i)
			pebs_html_duration(out, i * step);
		else
			fputc('0', out);
		fputs("</span>", out);
	}
	fputs("</div>\n", out);
}

static uint64_t fullest_cell(const struct pebs_grid *cpus, const struct pebs_axis *time)
{
	uint64_t counts[PEBS_GRID_COLUMNS], fullest = 1;

	for (unsigned int row = 0; row < pebs_axis_buckets(&cpus->value); row++) {
		pebs_grid_row(cpus, row, time, counts);
		for (unsigned int i = 0; i < PEBS_GRID_COLUMNS; i++)
			fullest = MAX(fullest, counts[i]);
	}
	return fullest;
}

static void write_label(FILE *out, const struct pebs_html *html, unsigned int row, uint64_t samples)
{
	const struct pebs_axis *cpus = &html->cpus.value;
	uint64_t first = pebs_axis_value(cpus, row);

	fputs("<div class=\"label\"><b>", out);
	if (!html->knows_cpus)
		fputs("All CPUs", out);
	else if (!cpus->shift)
		fprintf(out, "CPU %" PRIu64, first);
	else
		fprintf(out, "CPUs %" PRIu64 "-%" PRIu64, first,
			pebs_axis_value(cpus, row + 1) - 1);
	fputs("</b> <span class=\"whole\">", out);
	pebs_html_count(out, samples);
	fputs("</span></div>", out);
}

/* The lane of a gap's marks. Those of no known CPU share one, after the last. */
static unsigned int lane_of(const struct pebs_html *html, const struct pebs_gap_row *row)
{
	const struct pebs_axis *cpus = &html->cpus.value;

	if (!html->knows_cpus)
		return 0;
	if (row->gap.cpu == PEBS_UNKNOWN_CPU)
		return pebs_axis_buckets(cpus);
	if (row->gap.cpu < cpus->low || row->gap.cpu > cpus->high)
		return NO_LANE;
	return pebs_axis_index(cpus, row->gap.cpu);
}

/* Counts a lane's marks, and with @draws writes them. */
static size_t visit_marks(const struct pebs_view *view, unsigned int lane, const uint64_t *samples,
			  bool draws)
{
	const struct pebs_gaps *gaps = &view->html->gaps;
	size_t count = 0;

	for (size_t i = 0; i < MIN(gaps->rows.count, view->detail->rows); i++) {
		if (!gaps->rows.at[i].spans.count || lane_of(view->html, &gaps->rows.at[i]) != lane)
			continue;
		if (draws)
			pebs_html_mark(view, &gaps->rows.at[i], samples);
		count++;
	}
	return count;
}

static void write_cpu(const struct pebs_view *view, unsigned int lane, uint64_t fullest)
{
	unsigned int columns = pebs_axis_buckets(&view->columns);
	uint64_t counts[PEBS_GRID_COLUMNS], samples = 0;

	pebs_grid_row(&view->html->cpus, lane, &view->columns, counts);
	for (unsigned int i = 0; i < PEBS_GRID_COLUMNS; i++)
		samples += counts[i];
	if (!samples && !visit_marks(view, lane, counts, false))
		return;
	fputs("<div class=\"lane\">", view->out);
	write_label(view->out, view->html, lane, samples);
	pebs_html_chart(view->out, columns);
	pebs_html_bars(view->out, counts, columns, fullest);
	visit_marks(view, lane, counts, true);
	fputs("</svg></div>\n", view->out);
}

/* For zoom.js. Times are in nanoseconds after @data-start. */
static void write_axes(const struct pebs_view *view)
{
	const struct pebs_axis *columns = &view->columns, *slices = &view->zoom;

	fprintf(view->out,
		"<div id=\"axes\" data-start=\"%" PRIu64 "\" data-left=\"-%" PRIu64 "\" "
		"data-column=\"%llu\" data-columns=\"%u\" data-slice-left=\"-%" PRIu64 "\" "
		"data-slice=\"%llu\"></div>\n",
		columns->low, columns->low - pebs_axis_value(columns, 0), BIT(columns->shift),
		pebs_axis_buckets(columns), slices->low - pebs_axis_value(slices, 0),
		BIT(slices->shift));
}

static void write_chart(const struct pebs_view *view)
{
	const struct pebs_html *html = view->html;
	uint64_t fullest = fullest_cell(&html->cpus, &view->columns);
	unsigned int lanes = pebs_axis_buckets(&html->cpus.value);
	FILE *out = view->out;

	fprintf(out, "<div class=\"lanes\" style=\"--lanes:%u\">\n", lanes);
	for (unsigned int lane = 0; lane < lanes; lane++)
		write_cpu(view, lane, fullest);
	if (visit_marks(view, lanes, NULL, false)) {
		fputs("<div class=\"lane\"><div class=\"label\"><b>Any CPU</b></div>", out);
		pebs_html_chart(out, pebs_axis_buckets(&view->columns));
		visit_marks(view, lanes, NULL, true);
		fputs("</svg></div>\n", out);
	}
	fputs("</div>\n", out);
	pebs_html_time_ticks(view);
	fputs("<p class=\"note\">A full bar is ", out);
	pebs_html_counted(out, fullest, "sample");
	fputs(" in ", out);
	pebs_html_duration(out, ldexp(1, view->columns.shift));
	fputs(".", out);
	if (html->repeated_times > html->cpus.samples / 2)
		fputs(" These samples are dated by the batch, so the bars show when they were "
		      "collected, not when they were taken.",
		      out);
	fputs(" <span class=\"hint\"></span></p>\n", out);
	if (!*view->side)
		write_axes(view);
}

int pebs_html_timeline(const struct pebs_view *view)
{
	const struct pebs_html *html = view->html;

	if (!html->samples && !html->gaps.rows.count)
		return 0;
	pebs_html_section(view, "timeline", "Samples over time");
	if (html->cpus.has_range)
		write_chart(view);
	else if (html->samples)
		fputs("<p class=\"note\">These samples carry no time. "
		      "Those of <code>dumper -o FILE</code> do.</p>\n",
		      view->out);
	pebs_html_gap_table(view);
	fputs("</section>\n", view->out);
	return 0;
}
