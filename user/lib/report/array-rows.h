/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fast way to an array's rows, for columns that are words of the samples as they stand. */
#ifndef PEBS_REPORT_ARRAY_ROWS_H
#define PEBS_REPORT_ARRAY_ROWS_H

#include "report/columns.h"

/* A column's value is the word at @offset, shifted and masked, or else @constant. */
struct pebs_array_word {
	uint16_t offset, shift, size;
	uint64_t mask, constant;
};

/* Starts out zeroed; free(words.at) releases it. */
struct pebs_array_rows {
	PEBS_ARRAY(struct pebs_array_word) words; /* for each event, one for each column */
	size_t row_size;
	bool is_of_no_use;
};

/*
 * Appends rows for the decoder's next samples, until the text has about @limit bytes or a sample
 * needs pebs_columns_put_row(). Gives their number, or an error.
 */
int pebs_array_rows_put(struct pebs_array_rows *rows, const struct pebs_columns *columns,
			struct pebs_printer *printer, size_t limit);

#endif
