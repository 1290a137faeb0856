/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The small parts of a page: names, numbers, cells and bars. */
#ifndef PEBS_HTML_TEXT_H
#define PEBS_HTML_TEXT_H

#include <pebs.h>

/* The only way by which text from a recording may reach a page. A long one is cut short. */
void pebs_html_name(FILE *out, const char *name);

void pebs_html_count(FILE *out, uint64_t count);    /* 1,234 */
void pebs_html_duration(FILE *out, double ns);	    /* 1.23 ms */
void pebs_html_size(FILE *out, unsigned int shift); /* 2^@shift bytes: 4 KiB */

/* Opens a section. @side is "" or, on a page with two recordings, which one it tells of. */
void pebs_html_section(FILE *out, const char *class, const char *heading, const char *side);

/* Opens a table. In @columns, which ends with NULL, a leading '#' marks a column of numbers. */
void pebs_html_table(FILE *out, const char *class, const char *const *columns);
void pebs_html_table_end(FILE *out);

/* Whole cells. A share's bar is full at @full percent. */
void pebs_html_name_cell(FILE *out, const char *name);
void pebs_html_count_cell(FILE *out, uint64_t count);
void pebs_html_share_cell(FILE *out, double percent, double full);

/* A bar chart, which stretches to fit. No count exceeds @fullest, which is not 0. */
void pebs_html_bars(FILE *out, const uint64_t *counts, unsigned int columns, uint64_t fullest);

static inline double pebs_html_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

#endif
