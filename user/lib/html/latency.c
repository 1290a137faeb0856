// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The distribution of latencies for each level of memory. */
#include <stdlib.h>

#include "base/util.h"
#include "html/page.h"

#define MAX_TICKS 8

/* The steps that the charts show: whole doublings around those in use. */
struct span {
	unsigned int first, count;
};

static double mean_of(const struct pebs_html_level *level)
{
	return level->latency.sum / (double)level->latency.count;
}

static int fastest_first(const void *left, const void *right)
{
	double a = mean_of(*(const struct pebs_html_level *const *)left);
	double b = mean_of(*(const struct pebs_html_level *const *)right);

	return (a > b) - (a < b);
}

static struct span span_of(const struct pebs_html *html)
{
	unsigned int first = PEBS_HTML_LATENCY_STEPS, end = 0;

	for (unsigned int level = 0; level < html->nr_levels; level++) {
		for (unsigned int step = 0; step < PEBS_HTML_LATENCY_STEPS; step++) {
			if (!html->levels[level].steps[step])
				continue;
			first = MIN(first, step);
			end = MAX(end, step + 1);
		}
	}
	first -= first % PEBS_HTML_STEPS_PER_DOUBLING;
	return (struct span){ first, ALIGN_UP(end, PEBS_HTML_STEPS_PER_DOUBLING) - first };
}

static void write_ticks(FILE *out, struct span span)
{
	unsigned int stride = PEBS_HTML_STEPS_PER_DOUBLING;

	if (span.count > MAX_TICKS * stride)
		stride *= 2;
	fputs("<tfoot><tr><td colspan=\"7\"></td><td class=\"spread\"><div class=\"ticks\">", out);
	for (unsigned int at = 0; at < span.count; at += stride) {
		fprintf(out, "<span style=\"left:%.2f%%\">", pebs_html_percent(at, span.count));
		pebs_html_count(out, BIT((span.first + at) / PEBS_HTML_STEPS_PER_DOUBLING));
		fputs("</span>", out);
	}
	fputs("</div></td></tr></tfoot>\n", out);
}

static void write_level(FILE *out, const struct pebs_html_level *level, uint64_t all_samples,
			struct span span)
{
	const struct pebs_latency *latency = &level->latency;
	uint64_t fullest = 1;

	for (unsigned int step = 0; step < PEBS_HTML_LATENCY_STEPS; step++)
		fullest = MAX(fullest, level->steps[step]);
	fputs("<tr>", out);
	pebs_html_name_cell(out, level->name ?: "N/A");
	pebs_html_share_cell(out, pebs_html_percent(latency->count, all_samples), 100);
	pebs_html_count_cell(out, latency->count);
	fprintf(out, "<td class=\"number\">%.1f</td>", mean_of(level));
	pebs_html_count_cell(out, pebs_latency_percentile(latency, 50));
	pebs_html_count_cell(out, pebs_latency_percentile(latency, 99));
	pebs_html_count_cell(out, latency->max);
	fputs("<td class=\"spread\">", out);
	pebs_html_bars(out, level->steps + span.first, span.count, fullest);
	fputs("</td></tr>\n", out);
}

void pebs_html_latencies(FILE *out, const struct pebs_html *html, const char *side)
{
	static const char *const columns[] = { "Level", "#Share", "#Samples", "#Mean", "#Median",
					       "#99%",	"#Max",	  "",	      NULL };
	const struct pebs_html_level *levels[PEBS_HTML_MAX_LEVELS];
	struct span span = span_of(html);
	uint64_t all_samples = 0;

	if (!html->nr_levels)
		return;
	for (unsigned int i = 0; i < html->nr_levels; i++) {
		levels[i] = &html->levels[i];
		all_samples += levels[i]->latency.count;
	}
	qsort(levels, html->nr_levels, sizeof(*levels), fastest_first);
	pebs_html_section(out, "latency", "Latency by level, in cycles", side);
	pebs_html_table(out, "levels", columns);
	for (unsigned int i = 0; i < html->nr_levels; i++)
		write_level(out, levels[i], all_samples, span);
	write_ticks(out, span);
	pebs_html_table_end(out);
	fputs("</section>\n", out);
}
