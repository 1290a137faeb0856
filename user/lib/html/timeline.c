// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The time axis, and the chart of samples over time for each CPU. */
#include <inttypes.h>
#include <math.h>

#include "base/util.h"
#include "html/page.h"

#define MAX_TICKS 8

/* With fewer samples in a column than this, a chart would show mostly chance. */
#define SAMPLES_PER_COLUMN 8
#define MIN_COLUMNS	   64

struct pebs_axis pebs_html_time_axis(const struct pebs_html *html)
{
	uint64_t max_columns = MAX(html->cpus.samples / SAMPLES_PER_COLUMN, MIN_COLUMNS);
	struct pebs_axis time = html->cpus.time;

	while (pebs_axis_buckets(&time) > max_columns)
		time.shift++;
	return time;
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
void pebs_html_time_ticks(FILE *out, const struct pebs_axis *time)
{
	double width = ldexp(pebs_axis_buckets(time), time->shift);
	double first = (double)(time->low - pebs_axis_value(time, 0));
	double step = round_step(width / MAX_TICKS);

	fputs("<div class=\"ticks\">", out);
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
	fputs("</b> <span>", out);
	pebs_html_count(out, samples);
	fputs("</span></div>", out);
}

static void write_cpu(FILE *out, const struct pebs_html *html, unsigned int row,
		      const struct pebs_axis *time, uint64_t fullest)
{
	uint64_t counts[PEBS_GRID_COLUMNS], samples = 0;

	pebs_grid_row(&html->cpus, row, time, counts);
	for (unsigned int i = 0; i < PEBS_GRID_COLUMNS; i++)
		samples += counts[i];
	if (!samples)
		return;
	fputs("<div class=\"lane\">", out);
	write_label(out, html, row, samples);
	pebs_html_bars(out, counts, pebs_axis_buckets(time), fullest);
	fputs("</div>\n", out);
}

int pebs_html_timeline(FILE *out, const struct pebs_html *html, const char *side)
{
	struct pebs_axis time = pebs_html_time_axis(html);
	uint64_t fullest = fullest_cell(&html->cpus, &time);

	if (!html->samples)
		return 0;
	pebs_html_section(out, "timeline", "Samples over time", side);
	if (!html->cpus.samples) {
		fputs("<p class=\"note\">These samples carry no time. "
		      "Those of <code>dumper -o FILE</code> do.</p>\n</section>\n",
		      out);
		return 0;
	}
	for (unsigned int row = 0; row < pebs_axis_buckets(&html->cpus.value); row++)
		write_cpu(out, html, row, &time, fullest);
	pebs_html_time_ticks(out, &time);
	fputs("<p class=\"note\">A full bar is ", out);
	pebs_html_count(out, fullest);
	fprintf(out, " sample%s in ", fullest == 1 ? "" : "s");
	pebs_html_duration(out, ldexp(1, time.shift));
	fputs(".", out);
	if (html->repeated_times > html->cpus.samples / 2)
		fputs(" These samples are dated by the batch, so the bars show when they were "
		      "collected, not when they were taken.",
		      out);
	fputs("</p>\n</section>\n", out);
	return 0;
}
