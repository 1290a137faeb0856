// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The distribution of latencies for each level of memory. */
#include <math.h>
#include <stdlib.h>

#include "html/page.h"
#include "html/table.h"

#define MAX_TICKS  8
#define MAX_LEVELS 32 /* only a damaged file has more */

/* The chart is logarithmic, from 1 to 65,536 cycles. */
#define STEPS_PER_DOUBLING 4
#define STEPS		   (16 * STEPS_PER_DOUBLING)

struct level {
	const char *name;
	struct pebs_sum sum;
	struct pebs_latency_summary latency;
	uint64_t steps[STEPS];
};

/* The steps that the charts show: whole doublings around those in use. */
struct span {
	unsigned int first, count;
};

static struct level level_of(const struct pebs_rows *rows, size_t index)
{
	struct pebs_row_entry row;
	struct level level;
	uint64_t below = 0;

	pebs_rows_get(rows, index, &row);
	level.name = row.cell[0].name;
	level.sum = row.sum;
	level.latency = pebs_latency_summarize(row.latency);
	for (unsigned int step = 0; step < STEPS; step++) {
		uint64_t next = ceil(exp2((step + 1.0) / STEPS_PER_DOUBLING));
		uint64_t last = step + 1 < STEPS ? next - 1 : UINT64_MAX;

		level.steps[step] = pebs_latency_up_to(row.latency, last) - below;
		below += level.steps[step];
	}
	return level;
}

static int fastest_first(const void *left, const void *right)
{
	double a = ((const struct level *)left)->latency.mean;
	double b = ((const struct level *)right)->latency.mean;

	return (a > b) - (a < b);
}

static struct span span_of(const struct level *levels, unsigned int count)
{
	unsigned int first = STEPS, end = 0;

	for (unsigned int level = 0; level < count; level++) {
		for (unsigned int step = 0; step < STEPS; step++) {
			if (!levels[level].steps[step])
				continue;
			first = MIN(first, step);
			end = MAX(end, step + 1);
		}
	}
	first = MIN(first, end);
	first -= first % STEPS_PER_DOUBLING;
	return (struct span){ first, ALIGN_UP(end, STEPS_PER_DOUBLING) - first };
}

static void write_ticks(FILE *out, struct span span)
{
	unsigned int stride = STEPS_PER_DOUBLING;

	if (span.count > MAX_TICKS * stride)
		stride *= 2;
	fputs("<tfoot><tr><td colspan=\"7\"><td class=\"spread\"><div class=\"ticks\">", out);
	for (unsigned int at = 0; at < span.count; at += stride) {
		fprintf(out, "<span style=\"left:%.2f%%\">", pebs_html_percent(at, span.count));
		pebs_html_count(out, BIT((span.first + at) / STEPS_PER_DOUBLING));
		fputs("</span>", out);
	}
	fputs("</div></tfoot>\n", out);
}

static void write_level(const struct pebs_view *view, const struct level *level,
			const struct pebs_sum *total, struct span span)
{
	const struct pebs_latency_summary *latency = &level->latency;
	FILE *out = view->out;
	uint64_t fullest = 1;

	for (unsigned int step = 0; step < STEPS; step++)
		fullest = MAX(fullest, level->steps[step]);
	fputs("<tr>", out);
	pebs_html_name_cell(view, "name", level->name);
	pebs_html_share_cell(out, pebs_sum_percent(&level->sum, total), 100);
	pebs_html_count_cell(out, level->sum.samples);
	if (!latency->count) {
		fputs("<td><td><td><td><td>\n", out);
		return;
	}
	fprintf(out, "<td>%.1f", latency->mean);
	pebs_html_count_cell(out, latency->p50);
	pebs_html_count_cell(out, latency->p99);
	pebs_html_count_cell(out, latency->max);
	fputs("<td class=\"spread\">", out);
	pebs_html_chart(out, span.count);
	pebs_html_bars(out, level->steps + span.first, span.count, fullest);
	fputs("</svg>\n", out);
}

int pebs_html_levels(const struct pebs_view *view, const struct pebs_rows *rows)
{
	static const struct pebs_html_column columns[] = {
		{ "name", "Level" },  { "number share", "Share" }, { "number", "Samples" },
		{ "number", "Mean" }, { "number", "Median" },	   { "number", "99%" },
		{ "number", "Max" },  { "spread", NULL },	   {},
	};
	struct pebs_sorted_rows sorted = {};
	struct level levels[MAX_LEVELS];
	struct pebs_sum total = {};
	unsigned int count = 0;
	struct span span;

	if (!rows->has_latency)
		return pebs_table_write_top(view, rows, "plain-levels", "Level");
	if (pebs_rows_sort(rows, &sorted))
		return -ENOMEM;
	for (size_t i = 0; i < sorted.count; i++) {
		pebs_sum_merge(&total, &pebs_rows_at(rows, sorted.at[i].index)->sum);
		if (count < MAX_LEVELS)
			levels[count++] = level_of(rows, sorted.at[i].index);
	}
	free(sorted.at);
	qsort(levels, count, sizeof(*levels), fastest_first);
	span = span_of(levels, count);
	pebs_html_table(view->out, "levels", columns);
	for (unsigned int i = 0; i < count; i++)
		write_level(view, &levels[i], &total, span);
	write_ticks(view->out, span);
	pebs_html_table_end(view->out, count);
	return 0;
}

int pebs_html_latencies(const struct pebs_view *view)
{
	int err;

	if (!view->html->levels.has_latency)
		return 0;
	pebs_html_section(view, "latency", "Latency by level, in cycles");
	err = pebs_html_levels(view, &view->html->levels);
	fputs("</section>\n", view->out);
	return err;
}
