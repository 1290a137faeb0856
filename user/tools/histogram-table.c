// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A histogram for people to read. */
#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <wchar.h>

#include "histogram.h"
#include "reading.h"

#define BAR_WIDTH 20
/* One long name should not push the next column off the screen in every row. */
#define MAX_COLUMN_WIDTH 48
#define HOT_PERCENT	 10
#define WARM_PERCENT	 2

#define BOLD   "\033[1m"
#define DIM    "\033[2m"
#define RED    "\033[31m"
#define GREEN  "\033[32m"
#define YELLOW "\033[33m"
#define PLAIN  "\033[0m"

struct table {
	const struct view *view;
	bool has_colour, has_blocks;
	bool has_holder, has_inlined; /* columns of names after the keys */
	size_t nr_columns;
	size_t width[PEBS_MAX_KEYS + 2];
	int samples_width;
	double top_percent;
	uint64_t shown_rows, shown_samples;
};

static const char *unit(const struct view *view)
{
	return view->totals.of_branches ? "branches" : "samples";
}

static void set_colour(const struct table *table, const char *colour)
{
	if (table->has_colour)
		fputs(colour, stdout);
}

/* Gives the columns that @text takes, up to @limit, and the bytes that fill them. */
static size_t measure(const char *text, size_t limit, size_t *bytes)
{
	size_t columns = 0, left = strlen(text);

	for (*bytes = 0; *bytes < left;) {
		wchar_t character;
		int length = mbtowc(&character, text + *bytes, left - *bytes);
		size_t width = length > 0 ? MAX(wcwidth(character), 0) : 1;

		if (columns + width > limit)
			break;
		columns += width;
		*bytes += MAX(length, 1);
	}
	return columns;
}

/* A NULL @row is the heading. */
static const char *cell(const struct table *table, const struct pebs_row *row, size_t column)
{
	const struct pebs_histogram_totals *totals = &table->view->totals;

	if (column < totals->nr_keys)
		return row ? escaped(row->key[column], PEBS_ESCAPE_TEXT) : totals->key[column];
	if (column == totals->nr_keys && table->has_holder)
		return row ? escaped(row->holder ?: "[unknown]", PEBS_ESCAPE_TEXT) : "in";
	return row ? escaped(row->inlined ?: "", PEBS_ESCAPE_TEXT) : "inlined";
}

static void widen(struct table *table, const struct pebs_row *row)
{
	size_t bytes;

	for (size_t i = 0; i < table->nr_columns; i++) {
		size_t width = measure(cell(table, row, i), MAX_COLUMN_WIDTH, &bytes);

		table->width[i] = MAX(table->width[i], width);
	}
}

static void lay_out(struct table *table)
{
	const struct view *view = table->view;
	int digits = snprintf(NULL, 0, "%" PRIu64, view->totals.samples);
	struct pebs_row row;

	setlocale(LC_CTYPE, "");
	table->has_blocks = !strcmp(nl_langinfo(CODESET), "UTF-8");
	table->has_colour = is_smart_terminal(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "");
	table->has_holder = has_key(view, "page") || has_key(view, "cacheline");
	for (uint64_t index = 0; has_key(view, "line") && next_row(view, &index, &row);)
		table->has_inlined |= row.inlined != NULL;
	table->nr_columns = view->totals.nr_keys + table->has_holder + table->has_inlined;
	table->samples_width = MAX(digits, (int)strlen(unit(view)));
	widen(table, NULL);
	for (uint64_t index = 0; next_row(view, &index, &row);) {
		widen(table, &row);
		table->top_percent = MAX(table->top_percent, rank_of(view, &row));
		table->shown_rows++;
		table->shown_samples += row.samples;
	}
}

/* @used columns of the line are taken. */
static void print_names(const struct table *table, const struct pebs_row *row, size_t used)
{
	size_t limit = table->view->max_columns ?: SIZE_MAX;

	for (size_t i = 0, padding = 0; i < table->nr_columns && used + padding + 2 < limit; i++) {
		const char *text = cell(table, row, i);
		size_t bytes, width;

		if (!*text && i + 1 == table->nr_columns)
			break;
		used += printf("%*s", (int)padding + 2, "");
		width = measure(text, limit - used, &bytes);
		fwrite(text, 1, bytes, stdout);
		used += width;
		padding = table->width[i] - MIN(width, table->width[i]);
	}
}

static void print_bar(const struct table *table, double percent)
{
	static const char *const eighths[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	int length = percent ? (int)(8 * BAR_WIDTH * percent / table->top_percent + 0.5) : 0;

	set_colour(table, percent >= HOT_PERCENT ? RED : percent >= WARM_PERCENT ? YELLOW : GREEN);
	for (int i = 0; i < BAR_WIDTH; i++) {
		int filled = MIN(MAX(length - 8 * i, 0), 8);

		fputs(table->has_blocks ? eighths[filled] : filled >= 4 ? "#" : " ", stdout);
	}
	set_colour(table, PLAIN);
}

static void print_row(const struct table *table, const struct pebs_row *row)
{
	int used = has_children(table->view) ? printf("%7.2f%%  ", row->children_percent) : 0;

	used += printf("%6.2f%%  %*" PRIu64, row->percent, table->samples_width, row->samples);
	if (table->view->totals.has_latency && row->latency_max)
		used += printf(" %8.1f %6" PRIu64 " %6" PRIu64 " %6" PRIu64, row->latency_mean,
			       row->latency_p50, row->latency_p99, row->latency_max);
	else if (table->view->totals.has_latency)
		used += printf(" %8s %6s %6s %6s", "-", "-", "-", "-");
	used += printf("  ");
	print_bar(table, rank_of(table->view, row));
	if (row->unnamed)
		set_colour(table, DIM);
	print_names(table, row, used + BAR_WIDTH);
	if (row->unnamed)
		set_colour(table, PLAIN);
	putchar('\n');
}

static void print_totals(const struct view *view)
{
	const struct pebs_histogram_totals *totals = &view->totals;

	printf("%" PRIu64 " %s", totals->samples,
	       totals->samples != 1 ? unit(view) :
	       totals->of_branches  ? "branch" :
				      "sample");
	if (totals->event)
		printf(" of %s", escaped(totals->event, PEBS_ESCAPE_TEXT));
	else if (totals->events)
		printf(" of %u events", totals->events);
	if (view->options.callers_of)
		printf(" under %s, by its callers",
		       escaped(view->options.callers_of, PEBS_ESCAPE_TEXT));
	printf(", %" PRIu64 " lost", totals->lost);
	if (totals->left_out)
		printf(", %" PRIu64 " filtered out", totals->left_out);
	if (totals->samples && totals->percent < 99.995)
		printf("; these are %.2f%% of all", totals->percent);
	if (view->options.flags & PEBS_HISTOGRAM_BY_LATENCY)
		printf("; ranked by total latency");
	printf("%s\n\n", totals->has_latency ? "; latencies in cycles" : "");
}

static void print_heading(const struct table *table)
{
	const struct pebs_histogram_totals *totals = &table->view->totals;
	int used;

	print_totals(table->view);
	set_colour(table, BOLD);
	used = printf("%s  %*s", has_children(table->view) ? "children     self" : "percent",
		      table->samples_width, unit(table->view));
	if (totals->has_latency)
		used += printf(" %8s %6s %6s %6s", "mean", "p50", "p99", "max");
	used += printf("  %*s", BAR_WIDTH, "");
	print_names(table, NULL, used);
	set_colour(table, PLAIN);
	putchar('\n');
}

void print_table(const struct view *view)
{
	struct table table = { .view = view };
	uint64_t hidden_rows;
	struct pebs_row row;

	lay_out(&table);
	if (!is_quiet())
		print_heading(&table);
	for (uint64_t index = 0; next_row(view, &index, &row);)
		print_row(&table, &row);

	hidden_rows = view->totals.rows - table.shown_rows;
	if (!hidden_rows || is_quiet())
		return;
	set_colour(&table, DIM);
	printf("%*s  %*" PRIu64 "  in %" PRIu64 " more row%s%s", has_children(view) ? 17 : 7, "",
	       table.samples_width, view->totals.samples - table.shown_samples, hidden_rows,
	       hidden_rows == 1 ? "" : "s", view->max_rows ? "" : "; --min-percent 0 shows all");
	set_colour(&table, PLAIN);
	putchar('\n');
}
