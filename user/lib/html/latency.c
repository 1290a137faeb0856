// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The distribution of latencies for each level of memory. */
#include <math.h>
#include <stdlib.h>

#include "base/util.h"
#include "html/page.h"

#define MAX_TICKS  8
#define MAX_LEVELS 32 /* only a damaged file has more */

/* The chart is logarithmic, from 1 to 65,536 cycles. */
#define STEPS_PER_DOUBLING 4
#define STEPS		   (16 * STEPS_PER_DOUBLING)

struct level {
	const char *name;
	const struct pebs_latency *latency;
	uint64_t steps[STEPS];
};

/* The steps that the charts show: whole doublings around those in use. */
struct span {
	unsigned int first, count;
};

static struct level level_of(const struct pebs_rows *rows, const struct pebs_row_entry *entry)
{
	struct level level = { entry->cell[0].name, &rows->memory.at[entry->index].latency, {} };

	for (size_t i = 0; i < level.latency->buckets.count; i++) {
		const struct pebs_latency_bucket *bucket = &level.latency->buckets.at[i];
		unsigned int step = STEPS_PER_DOUBLING * log2((double)bucket->lowest);

		level.steps[MIN(step, STEPS - 1)] += bucket->count;
	}
	return level;
}

static int fastest_first(const void *left, const void *right)
{
	double a = pebs_latency_mean(((const struct level *)left)->latency);
	double b = pebs_latency_mean(((const struct level *)right)->latency);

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
	first -= first % STEPS_PER_DOUBLING;
	return (struct span){ first, ALIGN_UP(end, STEPS_PER_DOUBLING) - first };
}

static void write_ticks(FILE *out, struct span span)
{
	unsigned int stride = STEPS_PER_DOUBLING;

	if (span.count > MAX_TICKS * stride)
		stride *= 2;
	fputs("<tfoot><tr><td colspan=\"7\"></td><td class=\"spread\"><div class=\"ticks\">", out);
	for (unsigned int at = 0; at < span.count; at += stride) {
		fprintf(out, "<span style=\"left:%.2f%%\">", pebs_html_percent(at, span.count));
		pebs_html_count(out, BIT((span.first + at) / STEPS_PER_DOUBLING));
		fputs("</span>", out);
	}
	fputs("</div></td></tr></tfoot>\n", out);
}

static void write_level(FILE *out, const struct level *level, uint64_t all_samples,
			struct span span)
{
	const struct pebs_latency *latency = level->latency;
	uint64_t fullest = 1;

	for (unsigned int step = 0; step < STEPS; step++)
		fullest = MAX(fullest, level->steps[step]);
	fputs("<tr>", out);
	pebs_html_name_cell(out, level->name);
	pebs_html_share_cell(out, pebs_html_percent(latency->count, all_samples), 100);
	pebs_html_count_cell(out, latency->count);
	fprintf(out, "<td class=\"number\">%.1f</td>", pebs_latency_mean(latency));
	pebs_html_count_cell(out, pebs_latency_percentile(latency, 50));
	pebs_html_count_cell(out, pebs_latency_percentile(latency, 99));
	pebs_html_count_cell(out, latency->max);
	fputs("<td class=\"spread\">", out);
	pebs_html_bars(out, level->steps + span.first, span.count, fullest);
	fputs("</td></tr>\n", out);
}

int pebs_html_latencies(FILE *out, const struct pebs_html *html, const char *side)
{
	static const char *const columns[] = { "Level", "#Share", "#Samples", "#Mean", "#Median",
					       "#99%",	"#Max",	  "",	      NULL };
	struct pebs_sorted_rows sorted = {};
	struct level levels[MAX_LEVELS];
	int err = pebs_rows_sort(&html->levels, &sorted);
	unsigned int count = MIN(sorted.count, MAX_LEVELS);
	uint64_t all_samples = 0;
	struct span span;

	for (unsigned int i = 0; i < count; i++) {
		levels[i] = level_of(&html->levels, sorted.at[i].entry);
		all_samples += sorted.at[i].samples;
	}
	free(sorted.at);
	if (!count)
		return err;
	qsort(levels, count, sizeof(*levels), fastest_first);
	span = span_of(levels, count);
	pebs_html_section(out, "latency", "Latency by level, in cycles", side);
	pebs_html_table(out, "levels", columns);
	for (unsigned int i = 0; i < count; i++)
		write_level(out, &levels[i], all_samples, span);
	write_ticks(out, span);
	pebs_html_table_end(out);
	fputs("</section>\n", out);
	return 0;
}
