// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The comparison of two recordings: the verdict, and each symbol's two shares. */
#include <math.h>

#include "compare/comparison.h"
#include "html/page.h"

static void write_row(const struct pebs_view *view, const struct pebs_comparison_row *row,
		      double full)
{
	FILE *out = view->out;

	fputs(row->differs ? "<tr class=\"differs\">" : "<tr>", out);
	pebs_html_share_cell(out, row->percent[PEBS_SIDE_A], full);
	pebs_html_share_cell(out, row->percent[PEBS_SIDE_B], full);
	/* There is no noise, and no finding, where one side has no samples of the event. */
	if (row->noise > 0)
		fprintf(out, "<td>%+.2f<td>%.2f",
			row->percent[PEBS_SIDE_B] - row->percent[PEBS_SIDE_A], row->noise);
	else
		fputs("<td><td>", out);
	pebs_html_name_cell(view, "name", row->symbol);
	pebs_html_name_cell(view, "file", row->file);
	fprintf(out, "<td>%s\n", row->differs ? "differs" : "");
}

/* The rows of one event, from @first to before @end. */
struct part {
	uint64_t first, end;
	const char *event;
	uint64_t samples[2];
	double largest; /* share */
};

static struct part part_at(const struct pebs_comparison *comparison, uint64_t first)
{
	struct pebs_comparison_row row = { .size = sizeof(row) };
	struct part part = { .first = first, .end = first };

	while (pebs_comparison_row(comparison, part.end, &row) > 0 &&
	       (part.end == first || row.event == part.event)) {
		part.event = row.event;
		for (int side = 0; side < 2; side++) {
			part.samples[side] += row.samples[side];
			part.largest = fmax(part.largest, row.percent[side]);
		}
		part.end++;
	}
	return part;
}

static void write_heading(const struct pebs_view *view, const struct part *part)
{
	fputs("<h3><span class=\"event\">", view->out);
	pebs_html_name(view, part->event);
	fputs("</span> <span class=\"total\">", view->out);
	pebs_html_counted(view->out, part->samples[PEBS_SIDE_A], "sample");
	fputs(" against ", view->out);
	pebs_html_count(view->out, part->samples[PEBS_SIDE_B]);
	fputs("</span></h3>\n", view->out);
}

/* Rows that differ get twice the room. */
static void write_part(const struct pebs_view *view, const struct pebs_comparison *comparison,
		       const struct part *part, size_t max_rows)
{
	static const struct pebs_html_column columns[] = {
		{ "number share", "A" },  { "number share", "B" },
		{ "number", "Change" },	  { "number", "Noise" },
		{ "name", "Symbol" },	  { "file", "File" },
		{ "finding", "Finding" }, {},
	};
	struct pebs_comparison_row row = { .size = sizeof(row) };
	size_t shown = 0;

	if (part->event)
		write_heading(view, part);
	pebs_html_table(view->out, "differences", columns);
	for (uint64_t i = part->first; i < part->end && !ferror(view->out); i++) {
		pebs_comparison_row(comparison, i, &row);
		if (shown >= max_rows * (1 + row.differs))
			continue;
		if (row.event)
			row.symbol += strlen(row.event) + strlen(": ");
		pebs_html_before_row(view->out, shown++);
		write_row(view, &row, part->largest);
	}
	pebs_html_table_end(view->out, shown);
	if (shown < part->end - part->first)
		fprintf(view->out, "<p class=\"note\">%zu colder rows are left out.</p>\n",
			(size_t)(part->end - part->first) - shown);
}

void pebs_html_verdict(const struct pebs_view *view, const struct pebs_comparison *comparison,
		       const struct pebs_verdict *verdict)
{
	size_t nr_events = comparison->by_event ? comparison->events.count : 1;
	FILE *out = view->out;
	struct part part = {};

	pebs_html_section(view, "comparison", "Comparison");
	fprintf(out, "<p class=\"verdict %s\"><strong>%s</strong> ", verdict->word, verdict->word);
	pebs_html_sentence(out, verdict->reason);
	fputs("</p>\n", out);
	for (size_t i = 0; i < MIN(comparison->warnings.count, view->detail->rows); i++) {
		fputs("<p class=\"warning\">Warning: ", out);
		pebs_html_sentence(out, comparison->warnings.at[i]);
		fputs(".</p>\n", out);
	}
	for (unsigned int i = 0; part.end < verdict->rows && i < view->detail->events; i++) {
		part = part_at(comparison, part.end);
		write_part(view, comparison, &part, MAX(view->detail->functions / nr_events, 1));
	}
	if (part.end < verdict->rows)
		fputs("<p class=\"note\">Further events do not fit on the page.</p>\n", out);
	fputs("<p class=\"note\">The change is B&rsquo;s share less A&rsquo;s, in points. "
	      "Noise is the largest change that chance explains.</p>\n</section>\n",
	      out);
}
