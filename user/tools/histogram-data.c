// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A histogram for other programs to read: TSV and JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "histogram.h"

bool next_row(const struct view *view, uint64_t *index, struct pebs_row *row)
{
	*row = (struct pebs_row){ .size = sizeof(*row) };
	while ((!view->max_rows || *index < view->max_rows) &&
	       pebs_histogram_row(view->histogram, (*index)++, row) > 0) {
		if (row->percent >= view->min_percent || *index <= view->min_rows)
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

static bool has_holder(const struct view *view)
{
	return has_key(view, "data") || has_key(view, "page");
}

void print_tsv(const struct view *view)
{
	struct pebs_row row;

	for (size_t i = 0; i < view->totals.nr_keys; i++)
		printf("%s\t", view->totals.key[i]);
	printf("samples\tpercent%s%s\tperiod\n",
	       view->totals.has_latency ? "\tlatency_mean\tlatency_p50\tlatency_p99\tlatency_max" :
					  "",
	       has_holder(view) ? "\tin" : "");

	for (uint64_t index = 0; next_row(view, &index, &row);) {
		for (size_t i = 0; i < view->totals.nr_keys; i++)
			printf("%s\t", escaped(row.key[i], PEBS_ESCAPE_TEXT));
		printf("%" PRIu64 "\t%.2f", row.samples, row.percent);
		if (view->totals.has_latency)
			printf("\t%.1f\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, row.latency_mean,
			       row.latency_p50, row.latency_p99, row.latency_max);
		if (has_holder(view))
			printf("\t%s", escaped(row.holder ?: "[unknown]", PEBS_ESCAPE_TEXT));
		printf("\t%" PRIu64 "\n", row.period);
	}
}

static void print_json_row(const struct view *view, const struct pebs_row *row)
{
	for (size_t i = 0; i < view->totals.nr_keys; i++)
		printf("\"%s\": \"%s\", ", view->totals.key[i],
		       escaped(row->key[i], PEBS_ESCAPE_JSON));
	printf("\"samples\": %" PRIu64 ", \"percent\": %.2f", row->samples, row->percent);
	if (view->totals.has_latency)
		printf(", \"latency_mean\": %.1f, \"latency_p50\": %" PRIu64
		       ", \"latency_p99\": %" PRIu64 ", \"latency_max\": %" PRIu64,
		       row->latency_mean, row->latency_p50, row->latency_p99, row->latency_max);
	if (has_holder(view))
		printf(", \"in\": \"%s\"", escaped(row->holder ?: "[unknown]", PEBS_ESCAPE_JSON));
	printf(", \"period\": %" PRIu64, row->period);
}

void print_json(const struct view *view)
{
	const char *separator = "";
	struct pebs_row row;

	printf("{\n  \"samples\": %" PRIu64 ",\n  \"lost\": %" PRIu64 ",\n  \"rows\": [",
	       view->totals.samples, view->totals.lost);
	for (uint64_t index = 0; next_row(view, &index, &row); separator = ",") {
		printf("%s\n    {", separator);
		print_json_row(view, &row);
		putchar('}');
	}
	printf("\n  ],\n  \"period\": %" PRIu64 "\n}\n", view->totals.period);
}
