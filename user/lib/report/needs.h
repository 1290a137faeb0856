/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What keys and fields have in common: a name, and what they need of a recording. */
#ifndef PEBS_REPORT_NEEDS_H
#define PEBS_REPORT_NEEDS_H

#include "record/stream.h"

/* Gives the name in row @index of a table, or NULL past its end. */
typedef const char *pebs_name_at(size_t index);

/* Another name for a row, such as perf's. A list of them ends with a NULL @alias. */
struct pebs_alias {
	const char *alias, *name;
};

/* The row that the first @length bytes of @word name, or -EINVAL. @noun is for the message. */
int pebs_needs_find_name(pebs_name_at *name_at, const struct pebs_alias *aliases, const char *noun,
			 const char *word, size_t length);

/* Whether some event that takes samples has one of these PERF_SAMPLE_*. */
bool pebs_needs_are_met(const struct pebs_stream *stream, uint64_t needs);

/* Gives -ENODATA, with a message that says how to record what the key or field @name @needs. */
int pebs_needs_explain(const char *name, uint64_t needs);

#endif
