/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The small parts of a page: names, numbers, cells and bars. */
#ifndef PEBS_HTML_TEXT_H
#define PEBS_HTML_TEXT_H

#include "html/view.h"

/*
 * The only ways by which text from a recording may reach a page, in an element or in an attribute.
 * What is too long loses its middle. A sentence may be longer than a name.
 */
void pebs_html_name(const struct pebs_view *view, const char *name);
void pebs_html_sentence(FILE *out, const char *text);

void pebs_html_count(FILE *out, uint64_t count);		     /* 1,234 */
void pebs_html_counted(FILE *out, uint64_t count, const char *noun); /* 2 samples */
void pebs_html_duration(FILE *out, double ns);			     /* 1.23 ms */
void pebs_html_size(FILE *out, unsigned int shift);		     /* 2^@shift bytes: 4 KiB */

void pebs_html_section(const struct pebs_view *view, const char *class, const char *heading);

struct pebs_html_column {
	const char *class, *heading;
};

/*
 * A table, whose @columns end with a zeroed one. Only its first rows are laid out; the others wait
 * in a template for table.js. To save space, rows and cells have no end tags.
 */
void pebs_html_table(FILE *out, const char *class, const struct pebs_html_column *columns);
void pebs_html_before_row(FILE *out, size_t index);
void pebs_html_table_end(FILE *out, size_t rows);

/* A share's bar is full at @full percent. */
void pebs_html_name_cell(const struct pebs_view *view, const char *class, const char *name);
void pebs_html_count_cell(FILE *out, uint64_t count);
void pebs_html_share_cell(FILE *out, double percent, double full);

/* Opens a chart, which stretches to fit. */
#define PEBS_CHART_HEIGHT 100
void pebs_html_chart(FILE *out, unsigned int columns);

/* Bars in that chart. No count exceeds @fullest, which is not 0. */
void pebs_html_bars(FILE *out, const uint64_t *counts, unsigned int columns, uint64_t fullest);

static inline double pebs_html_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

#endif
