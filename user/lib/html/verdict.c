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

int pebs_html_verdict(FILE *out, const struct pebs_html *a, const struct pebs_html *b)
{
	struct pebs_verdict verdict = { .size = sizeof(verdict) };
	struct pebs_comparison *comparison;
	int err;

	err = pebs_comparison_open(&comparison, NULL);
	err = err ?: pebs_comparison_add_rows(comparison, PEBS_SIDE_A, &a->symbols, a->decoder);
	err = err ?: pebs_comparison_add_rows(comparison, PEBS_SIDE_B, &b->symbols, b->decoder);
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
