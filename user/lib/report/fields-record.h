/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fields that print lists out of the record: registers, branches and raw data. */
#ifndef PEBS_REPORT_FIELDS_RECORD_H
#define PEBS_REPORT_FIELDS_RECORD_H

#include "report/fields.h"

/* These are for the table of fields. */
void pebs_fields_put_iregs(struct pebs_printer *printer, const struct pebs_line *line);
void pebs_fields_put_uregs(struct pebs_printer *printer, const struct pebs_line *line);
void pebs_fields_put_brstack(struct pebs_printer *printer, const struct pebs_line *line);
void pebs_fields_put_brstacksym(struct pebs_printer *printer, const struct pebs_line *line);
void pebs_fields_put_tsc(struct pebs_printer *printer, const struct pebs_line *line);
void pebs_fields_put_raw(struct pebs_printer *printer, const struct pebs_line *line);
bool pebs_fields_has_brstack(const struct pebs_sample *first, const struct pebs_stream *stream,
			     bool is_asked);
bool pebs_fields_has_tsc(const struct pebs_sample *first, const struct pebs_stream *stream,
			 bool is_asked);
bool pebs_fields_has_raw(const struct pebs_sample *first, const struct pebs_stream *stream,
			 bool is_asked);

/* The time-stamp counter in a sample from the driver; 0 if its raw data is too short. */
uint64_t pebs_fields_tsc(const struct pebs_sample *sample);

#endif
