/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Lists of names, such as a histogram's keys or the fields of a line. */
#ifndef PEBS_REPORT_NEEDS_H
#define PEBS_REPORT_NEEDS_H

#include "record/stream.h"

struct pebs_choice {
	const char *name;
	uint64_t needs; /* the PERF_SAMPLE_* of which a sample must have one, or 0 */
};

/* The index of the first @length bytes of @word, or -EINVAL. @noun is for the message. */
int pebs_choice_find(const struct pebs_choice *choices, size_t count, const char *noun,
		     const char *word, size_t length);

/* Whether some event that takes samples has one of these PERF_SAMPLE_*. */
bool pebs_is_recorded(const struct pebs_stream *stream, uint64_t fields);

/* Gives -ENODATA, with a message that says how to record what @choice needs. */
int pebs_choice_unrecorded(const struct pebs_choice *choice);

#endif
