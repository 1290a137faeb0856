// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tables of the hottest symbols and commands, for each event. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "html/page.h"

/* Shared among the events. */
#define MAX_SYMBOL_ROWS	 1000
#define MAX_COMMAND_ROWS 200

static int hottest_first(const void *left, const void *right)
{
	const struct pebs_html_row *a = left, *b = right;

	if (a->samples != b->samples)
		return a->samples < b->samples ? 1 : -1;
	if (a->label.number != b->label.number)
		return a->label.number < b->label.number ? -1 : 1;
	return strcmp(a->label.name ?: "", b->label.name ?: "") ?:
		       strcmp(a->dso ?: "", b->dso ?: "");
}

/* The caller frees the result. */
static struct pebs_html_row *sorted_rows(const struct pebs_hash *table)
{
	struct pebs_html_row *rows = calloc(table->count + 1, sizeof(*rows));
	size_t count = 0;

	if (!rows)
		return NULL;
	for (size_t i = 0; i < table->size; i++)
		if (table->slots[i].item)
			rows[count++] = *(struct pebs_html_row *)table->slots[i].item;
	qsort(rows, count, sizeof(*rows), hottest_first);
	return rows;
}

static void write_row(FILE *out, const struct pebs_html_event *event,
		      const struct pebs_html_row *row, const struct pebs_html_row *hottest)
{
	char name[PEBS_CELL_TEXT];

	fputs("<tr>", out);
	pebs_html_share_cell(out, pebs_html_percent(row->samples, event->samples),
			     pebs_html_percent(hottest->samples, event->samples));
	pebs_html_count_cell(out, row->samples);
	pebs_html_name_cell(out, pebs_html_row_name(name, row));
	if (row->dso)
		pebs_html_name_cell(out, row->dso);
	if (row->weighed)
		fprintf(out, "<td class=\"number\">%.1f</td>",
			row->total_latency / (double)row->weighed);
	else if (event->weighed)
		fputs("<td></td>", out);
	fputs("</tr>\n", out);
}

static int write_rows(FILE *out, const struct pebs_html_event *event, const struct pebs_hash *table,
		      size_t max_rows)
{
	struct pebs_html_row *rows = sorted_rows(table);
	size_t shown = MIN(table->count, max_rows);
	uint64_t rest = event->samples;

	if (!rows)
		return pebs_no_memory();
	for (size_t i = 0; i < shown; i++) {
		write_row(out, event, &rows[i], rows);
		rest -= rows[i].samples;
	}
	free(rows);
	pebs_html_table_end(out);
	if (rest)
		fprintf(out, "<p class=\"note\">%zu more rows hold %.2f%% of the samples.</p>\n",
			table->count - shown, pebs_html_percent(rest, event->samples));
	return 0;
}

static int write_event(FILE *out, const struct pebs_html *html, const struct pebs_html_event *event)
{
	const char *latency = event->weighed ? "#Mean latency" : NULL;
	const char *symbols[] = { "#Share", "#Samples", "Symbol", "File", latency, NULL };
	const char *commands[] = { "#Share", "#Samples", "Command", latency, NULL };
	int err;

	if (html->nr_events > 1) {
		fputs("<h3>", out);
		pebs_html_name(out, pebs_stream_event_name(html->stream, event->index));
		fputs("</h3>\n", out);
	}
	pebs_html_table(out, "symbols", symbols);
	err = write_rows(out, event, &event->symbols, MAX_SYMBOL_ROWS / html->nr_events);
	if (err || event->commands.count < 2)
		return err;
	pebs_html_table(out, "commands", commands);
	return write_rows(out, event, &event->commands, MAX_COMMAND_ROWS / html->nr_events);
}

int pebs_html_symbols(FILE *out, const struct pebs_html *html)
{
	uint64_t rest = html->samples;

	pebs_html_section(out, "hot", "Hot symbols", "");
	if (!html->samples)
		fputs("<p class=\"note\">The recording has no samples.</p>\n", out);
	for (unsigned int i = 0; i < html->nr_events; i++) {
		int err = write_event(out, html, &html->events[i]);

		if (err)
			return err;
		rest -= html->events[i].samples;
	}
	if (rest)
		fprintf(out, "<p class=\"note\">Further events hold %.2f%% of the samples.</p>\n",
			pebs_html_percent(rest, html->samples));
	fputs("</section>\n", out);
	return 0;
}
