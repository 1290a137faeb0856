/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Fields for other programs to read: as columns of TSV, JSON or a NumPy array. */
#ifndef PEBS_REPORT_COLUMNS_H
#define PEBS_REPORT_COLUMNS_H

#include "report/field-set.h"

struct pebs_columns {
	enum pebs_lines_format format;
	struct pebs_column {
		const struct pebs_field *field;
		const struct pebs_field_value *value; /* NULL: the field's text is its value */
	} at[PEBS_MAX_FIELDS];
	size_t count;
	struct pebs_text scratch; /* free(scratch.at) releases it */
};

/* Takes those of the @chosen fields that the format can hold. @named ones that it cannot, warn. */
int pebs_columns_choose(struct pebs_columns *columns, uint64_t chosen, uint64_t named);

size_t pebs_column_size_in_array(const struct pebs_column *column);

/* These append to the printer's text. Only the header of an array needs the number of @rows. */
void pebs_columns_put_header(const struct pebs_columns *columns, struct pebs_printer *printer,
			     uint64_t rows);
void pebs_columns_put_row(struct pebs_columns *columns, struct pebs_printer *printer,
			  const struct pebs_line *line, bool is_first);
void pebs_columns_put_end(const struct pebs_columns *columns, struct pebs_printer *printer);

#endif
