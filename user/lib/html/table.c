// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes sorted rows as a table, and says what it leaves out. */
#include <stdlib.h>

#include "html/table.h"
#include "html/text.h"

#define TOP_ROWS 20

static bool has_files(const struct pebs_table *table)
{
	return table->rows->keys.any & PEBS_KEY_IS_SYMBOL;
}

static const struct pebs_packed_row *row_at(const struct pebs_table *table, size_t place)
{
	return pebs_rows_at(table->rows, table->at[place].index);
}

static bool has_latency(const struct pebs_table *table)
{
	for (size_t i = 0; i < table->count && table->rows->has_latency; i++)
		if (pebs_latency_up_to(&row_at(table, i)->latency, UINT64_MAX))
			return true;
	return false;
}

static void begin_row(const struct pebs_view *view, const struct pebs_table *table, size_t index)
{
	struct pebs_slices_sum sum = {};

	if (!table->slices) {
		fputs("<tr>", view->out);
		return;
	}
	pebs_slices_sum(table->slices, index, &view->zoom, &sum);
	fputs("<tr data-in=\"", view->out);
	pebs_slices_write(view->out, &sum, table->with_periods);
	fputs("\">", view->out);
}

static void write_row(const struct pebs_view *view, const struct pebs_table *table,
		      const struct pebs_row_entry *row, bool with_latency)
{
	const struct pebs_key *key = table->rows->keys.at[0];
	char text[PEBS_CELL_TEXT];

	begin_row(view, table, row->index);
	pebs_html_share_cell(view->out, pebs_sum_percent(&row->sum, &table->total),
			     pebs_sum_percent(&row_at(table, 0)->sum, &table->total));
	pebs_html_count_cell(view->out, row->sum.samples);
	pebs_html_name_cell(view, "name", pebs_keys_spell(text, key, row->cell, NULL));
	if (has_files(table))
		pebs_html_name_cell(view, "file", row->origin.dso->name);
	if (with_latency) {
		struct pebs_latency_summary latency = pebs_latency_summarize(row->latency);

		fputs("<td class=\"whole\">", view->out);
		if (latency.count)
			fprintf(view->out, "%.1f", latency.mean);
	}
	fputc('\n', view->out);
}

static void write_rest(FILE *out, const struct pebs_table *table, size_t rows, size_t unnamed,
		       const struct pebs_sum *sum)
{
	fputs("<p class=\"note\">Left out, with ", out);
	fprintf(out, "%.2f%% of the whole profile: ", pebs_sum_percent(sum, &table->total));
	pebs_html_count(out, rows);
	fputs(unnamed == rows ? " colder addresses without a symbol." : " colder rows.", out);
	fputs(" <code>histogram</code> lists them all.</p>\n", out);
}

void pebs_table_write(const struct pebs_view *view, const struct pebs_table *table)
{
	struct pebs_html_column columns[6] = {
		{ "number share", "Share" },
		{ "number", "Samples" },
		{ "name", table->heading },
	};
	size_t nr_columns = 3, shown = 0, unnamed = 0, unnamed_left = 0;
	bool with_latency = has_latency(table);
	struct pebs_sum rest = {};

	if (has_files(table))
		columns[nr_columns++] = (struct pebs_html_column){ "file", "File" };
	if (with_latency)
		columns[nr_columns] = (struct pebs_html_column){ "number whole", "Latency" };
	fputs("<div>", view->out);
	pebs_html_table(view->out, table->class, columns);
	for (size_t i = 0; i < table->count && !ferror(view->out); i++) {
		struct pebs_row_entry row;
		bool is_unnamed;

		pebs_rows_get(table->rows, table->at[i].index, &row);
		is_unnamed = has_files(table) && !row.cell[0].name;
		if (shown == table->max_rows || (is_unnamed && unnamed++ >= table->max_unnamed)) {
			pebs_sum_merge(&rest, &row.sum);
			unnamed_left += is_unnamed;
			continue;
		}
		pebs_html_before_row(view->out, shown++);
		write_row(view, table, &row, with_latency);
	}
	pebs_html_table_end(view->out, shown);
	if (rest.samples)
		write_rest(view->out, table, table->count - shown, unnamed_left, &rest);
	fputs("</div>\n", view->out);
}

int pebs_table_write_top(const struct pebs_view *view, const struct pebs_rows *rows,
			 const char *class, const char *heading)
{
	struct pebs_table table = { .class = class, .heading = heading, .rows = rows };
	struct pebs_sorted_rows sorted = {};
	int err = pebs_rows_sort(rows, &sorted);

	table.at = sorted.at;
	table.count = sorted.count;
	table.max_rows = table.max_unnamed = TOP_ROWS;
	for (size_t i = 0; i < sorted.count; i++)
		pebs_sum_merge(&table.total, &row_at(&table, i)->sum);
	if (sorted.count)
		pebs_table_write(view, &table);
	free(sorted.at);
	return err;
}
