// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The comparison of two recordings: the verdict, and each symbol's two shares. */
#include <math.h>

#include "compare/comparison.h"
#include "html/page.h"

/* Rows that differ are shown even past the first limit. */
#define MAX_ROWS	   500
#define MAX_DIFFERING_ROWS 1000

static void write_row(FILE *out, const struct pebs_comparison_row *row, double full)
{
	fputs(row->differs ? "<tr class=\"differs\">" : "<tr>", out);
	pebs_html_share_cell(out, row->percent[PEBS_SIDE_A], full);
	pebs_html_share_cell(out, row->percent[PEBS_SIDE_B], full);
	fprintf(out, "<td class=\"number\">%+.2f</td><td class=\"number\">%.2f</td>",
		row->percent[PEBS_SIDE_B] - row->percent[PEBS_SIDE_A], row->noise);
	pebs_html_name_cell(out, row->symbol);
	fprintf(out, "<td>%s</td></tr>\n", row->differs ? "differs" : "");
}

static double largest_share(const struct pebs_comparison *comparison)
{
	struct pebs_comparison_row row = { .size = sizeof(row) };
	double largest = 0;

	for (uint64_t i = 0; pebs_comparison_row(comparison, i, &row) > 0; i++)
		largest = fmax(largest, fmax(row.percent[PEBS_SIDE_A], row.percent[PEBS_SIDE_B]));
	return largest;
}

static void write_rows(FILE *out, const struct pebs_comparison *comparison, uint64_t count)
{
	static const char *const columns[] = { "#A",	 "#B",	    "#Difference", "#Noise",
					       "Symbol", "Finding", NULL };
	struct pebs_comparison_row row = { .size = sizeof(row) };
	double full = largest_share(comparison);
	size_t shown = 0;

	pebs_html_table(out, "differences", columns);
	for (uint64_t i = 0; pebs_comparison_row(comparison, i, &row) > 0; i++) {
		if (shown >= (row.differs ? MAX_DIFFERING_ROWS : MAX_ROWS))
			continue;
		write_row(out, &row, full);
		shown++;
	}
	pebs_html_table_end(out);
	fputs("<p class=\"note\">The difference is B&rsquo;s share less A&rsquo;s, in points. "
	      "Noise is the largest difference that chance explains.",
	      out);
	if (shown < count)
		fprintf(out, " %zu colder rows are left out.", (size_t)count - shown);
	fputs("</p>\n", out);
}

/* Names its rows as pebs_comparison_add() would, so that the verdict is the same. */
static int count_event(struct pebs_comparison *comparison, const struct pebs_html *html,
		       const struct pebs_html_event *event)
{
	const char *event_name = pebs_stream_event_name(html->stream, event->index);
	int err = 0;

	for (size_t i = 0; i < event->symbols.size && !err; i++) {
		const struct pebs_html_row *row = event->symbols.slots[i].item;
		char text[PEBS_CELL_TEXT];
		const char *name;

		if (!row)
			continue;
		name = pebs_html_row_name(text, row);
		if (html->nr_events > 1)
			name = pebs_intern_format(&comparison->names, "%s: %s", event_name, name);
		err = name ? pebs_comparison_count(comparison, name, row->samples) : -ENOMEM;
	}
	return err;
}

static int add_side(struct pebs_comparison *comparison, unsigned int side,
		    const struct pebs_html *html)
{
	int err = 0;

	for (unsigned int i = 0; i < html->nr_events && !err; i++)
		err = count_event(comparison, html, &html->events[i]);
	pebs_comparison_end_run(comparison, side);
	return err;
}

int pebs_html_verdict(FILE *out, const struct pebs_html *a, const struct pebs_html *b)
{
	struct pebs_verdict verdict = { .size = sizeof(verdict) };
	struct pebs_comparison *comparison;
	int err;

	if (a->nr_events && b->nr_events && a->nr_events != b->nr_events)
		return pebs_fail(-EINVAL, "one profile has samples of %u events, the other of %u",
				 a->nr_events, b->nr_events);
	err = pebs_comparison_open(&comparison, NULL);
	err = err ?: add_side(comparison, PEBS_SIDE_A, a);
	err = err ?: add_side(comparison, PEBS_SIDE_B, b);
	err = err ?: pebs_comparison_judge(comparison, &verdict);
	if (!err) {
		pebs_html_section(out, "comparison", "Comparison", "");
		fprintf(out, "<p class=\"verdict %s\"><strong>%s</strong> ", verdict.word,
			verdict.word);
		pebs_html_name(out, verdict.reason);
		fputs("</p>\n", out);
		write_rows(out, comparison, verdict.rows);
		fputs("</section>\n", out);
	}
	pebs_comparison_close(comparison);
	return err;
}
