// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tables of the hottest symbols and commands, for each event. */
#include <stdlib.h>

#include "base/util.h"
#include "html/page.h"

/* Samples of later events count in the totals and the charts, but get no tables. */
#define MAX_EVENTS 8
/* Shared among the events. */
#define MAX_SYMBOL_ROWS	 1000
#define MAX_COMMAND_ROWS 200

/* Sorted rows, and the part of them that belongs to one event. */
struct table {
	const struct pebs_rows *rows;
	struct pebs_sorted_rows sorted;
	size_t first, end;
	uint64_t samples;
	bool has_latency;
};

static const struct pebs_latency *latency_of(const struct table *table, size_t row)
{
	return &table->rows->memory.at[table->sorted.at[row].entry->index].latency;
}

/* Moves on to the rows of the next event, and returns that. */
static uint32_t next_event(struct table *table)
{
	uint32_t event = table->sorted.at[table->end].entry->event;

	table->first = table->end;
	table->samples = table->rows->event_samples[event];
	table->has_latency = false;
	while (table->end < table->sorted.count &&
	       table->sorted.at[table->end].entry->event == event)
		table->has_latency |= latency_of(table, table->end++)->count;
	return event;
}

static void write_row(FILE *out, const struct table *table, size_t index)
{
	const struct pebs_sorted_row *row = &table->sorted.at[index];
	const struct pebs_latency *latency = latency_of(table, index);
	const struct pebs_keys *keys = &table->rows->keys;
	char text[PEBS_CELL_TEXT];

	fputs("<tr>", out);
	pebs_html_share_cell(
		out, pebs_html_percent(row->samples, table->samples),
		pebs_html_percent(table->sorted.at[table->first].samples, table->samples));
	pebs_html_count_cell(out, row->samples);
	for (size_t i = 0; i < keys->count; i++)
		if (!(keys->at[i]->flags & PEBS_KEY_IS_EVENT))
			pebs_html_name_cell(out, pebs_keys_spell(text, keys->at[i],
								 &row->entry->cell[i], NULL));
	if (latency->count)
		fprintf(out, "<td class=\"number\">%.1f</td>", pebs_latency_mean(latency));
	else if (table->has_latency)
		fputs("<td></td>", out);
	fputs("</tr>\n", out);
}

static void write_rows(FILE *out, const struct table *table, size_t max_rows)
{
	size_t end = MIN(table->end, table->first + max_rows);
	uint64_t rest = table->samples;

	for (size_t i = table->first; i < end; i++) {
		write_row(out, table, i);
		rest -= table->sorted.at[i].samples;
	}
	pebs_html_table_end(out);
	if (rest)
		fprintf(out, "<p class=\"note\">%zu more rows hold %.2f%% of the samples.</p>\n",
			table->end - end, pebs_html_percent(rest, table->samples));
}

static void write_event(FILE *out, const struct table *symbols, const struct table *commands,
			unsigned int nr_events)
{
	const char *latency = symbols->has_latency ? "#Mean latency" : NULL;
	const char *symbol_columns[] = { "#Share", "#Samples", "Symbol", "File", latency, NULL };
	const char *command_columns[] = { "#Share", "#Samples", "Command", latency, NULL };

	pebs_html_table(out, "symbols", symbol_columns);
	write_rows(out, symbols, MAX_SYMBOL_ROWS / nr_events);
	if (commands->end - commands->first < 2)
		return;
	pebs_html_table(out, "commands", command_columns);
	write_rows(out, commands, MAX_COMMAND_ROWS / nr_events);
}

static void write_events(FILE *out, const struct pebs_html *html, struct table *symbols,
			 struct table *commands)
{
	unsigned int nr_events = MIN(pebs_rows_events(&html->symbols), MAX_EVENTS);
	uint64_t rest = html->samples;

	for (unsigned int i = 0; i < nr_events; i++) {
		uint32_t event = next_event(symbols);

		next_event(commands);
		if (nr_events > 1) {
			fputs("<h3>", out);
			pebs_html_name(out, pebs_stream_event_name(html->stream, event));
			fputs("</h3>\n", out);
		}
		write_event(out, symbols, commands, nr_events);
		rest -= symbols->samples;
	}
	if (rest)
		fprintf(out, "<p class=\"note\">Further events hold %.2f%% of the samples.</p>\n",
			pebs_html_percent(rest, html->samples));
}

int pebs_html_symbols(FILE *out, const struct pebs_html *html)
{
	struct table symbols = { .rows = &html->symbols }, commands = { .rows = &html->commands };
	int err = pebs_rows_sort(symbols.rows, &symbols.sorted) ?:
			  pebs_rows_sort(commands.rows, &commands.sorted);

	if (!err) {
		pebs_html_section(out, "hot", "Hot symbols", "");
		if (!html->samples)
			fputs("<p class=\"note\">The recording has no samples.</p>\n", out);
		write_events(out, html, &symbols, &commands);
		fputs("</section>\n", out);
	}
	free(symbols.sorted.at);
	free(commands.sorted.at);
	return err;
}
