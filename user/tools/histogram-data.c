// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A histogram for other programs to read: TSV and JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "histogram.h"

bool has_children(const struct view *view)
{
	return view->options.flags & PEBS_HISTOGRAM_CHILDREN;
}

double rank_of(const struct view *view, const struct pebs_row *row)
{
	return has_children(view) ? row->children_percent : row->percent;
}

bool next_row(const struct view *view, uint64_t *index, struct pebs_row *row)
{
	*row = (struct pebs_row){ .size = sizeof(*row) };
	while ((!view->max_rows || *index < view->max_rows) &&
	       pebs_histogram_row(view->histogram, (*index)++, row) > 0) {
		if (rank_of(view, row) >= view->min_percent || *index <= view->min_rows)
			return true;
		/* Only another event can bring larger rows. */
		if (!has_key(view, "event"))
			break;
	}
	return false;
}

bool has_key(const struct view *view, const char *key)
{
	for (size_t i = 0; i < view->totals.nr_keys; i++)
		if (!strcmp(view->totals.key[i], key))
			return true;
	return false;
}

const char *escaped(const char *name, enum pebs_escape style)
{
	static char *text;
	static size_t size;
	size_t wanted = 6 * strlen(name) + 1;

	if (wanted > size) {
		free(text);
		size = 2 * wanted;
		text = malloc(size);
		if (!text)
			die("out of memory");
	}
	pebs_escape(text, size, name, style);
	return text;
}

/* Prints the parts of a row. For the heading of a TSV, that is their names. */
struct columns {
	enum {
		HEADING,
		TSV,
		JSON,
	} style;
	int count;
};

/* False if the column has no value to print. */
static bool start_column(struct columns *columns, const char *name)
{
	if (columns->count++)
		fputs(columns->style == JSON ? ", " : "\t", stdout);
	if (columns->style != TSV)
		printf(columns->style == JSON ? "\"%s\": " : "%s", name);
	return columns->style != HEADING;
}

static void print_name(struct columns *columns, const char *name, const char *value)
{
	if (!start_column(columns, name))
		return;
	if (columns->style == JSON)
		printf("\"%s\"", escaped(value, PEBS_ESCAPE_JSON));
	else if (value[0] == '"') /* readers of TSV would look for the closing one */
		printf("\\x22%s", escaped(value + 1, PEBS_ESCAPE_TEXT));
	else
		fputs(escaped(value, PEBS_ESCAPE_TEXT), stdout);
}

static void print_count(struct columns *columns, const char *name, uint64_t value)
{
	if (start_column(columns, name))
		printf("%" PRIu64, value);
}

static void print_decimal(struct columns *columns, const char *name, int digits, double value)
{
	if (start_column(columns, name))
		printf("%.*f", digits, value);
}

/* Programs rely on the order: a new column goes last. */
static void print_row(const struct view *view, const struct pebs_row *row, struct columns columns)
{
	for (size_t i = 0; i < view->totals.nr_keys; i++)
		print_name(&columns, view->totals.key[i], row->key[i] ?: "");
	print_count(&columns, "samples", row->samples);
	print_decimal(&columns, "percent", 2, row->percent);
	if (view->totals.has_latency) {
		print_decimal(&columns, "latency_mean", 1, row->latency_mean);
		print_count(&columns, "latency_p50", row->latency_p50);
		print_count(&columns, "latency_p99", row->latency_p99);
		print_count(&columns, "latency_max", row->latency_max);
	}
	if (has_key(view, "data") || has_key(view, "page") || has_key(view, "cacheline"))
		print_name(&columns, "in", row->holder ?: "[unknown]");
	print_count(&columns, "period", row->period);
	if (view->options.flags & PEBS_HISTOGRAM_BY_LATENCY)
		print_count(&columns, "latency_sum", row->latency_sum);
	if (has_children(view)) {
		print_count(&columns, "children_samples", row->children_samples);
		print_decimal(&columns, "children_percent", 2, row->children_percent);
		print_count(&columns, "children_period", row->children_period);
	}
	if (has_key(view, "line"))
		print_name(&columns, "inlined", row->inlined ?: "");
}

void print_tsv(const struct view *view)
{
	struct pebs_row row = { 0 };

	print_row(view, &row, (struct columns){ .style = HEADING });
	putchar('\n');
	for (uint64_t index = 0; next_row(view, &index, &row); putchar('\n'))
		print_row(view, &row, (struct columns){ .style = TSV });
}

void print_json(const struct view *view)
{
	const char *separator = "";
	struct pebs_row row;

	printf("{\n  \"samples\": %" PRIu64 ",\n  \"lost\": %" PRIu64 ",\n  \"rows\": [",
	       view->totals.samples, view->totals.lost);
	for (uint64_t index = 0; next_row(view, &index, &row); separator = ",") {
		printf("%s\n    {", separator);
		print_row(view, &row, (struct columns){ .style = JSON });
		putchar('}');
	}
	printf("\n  ],\n  \"period\": %" PRIu64 "\n}\n", view->totals.period);
}
