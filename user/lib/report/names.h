/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The names of all keys and fields. The tools include this too, for their help and hints. */
#ifndef PEBS_REPORT_NAMES_H
#define PEBS_REPORT_NAMES_H

#include <stddef.h>

/* Each gives NULL past the last. */
const char *pebs_keys_name(size_t index);
const char *pebs_fields_name(size_t index);

/* The search for the name that a mistyped word stands for. Zeroed but for the first two members. */
struct pebs_nearest {
	const char *word;
	size_t length;
	const char *name; /* NULL while none is near */
	size_t edits;
};

void pebs_names_consider(struct pebs_nearest *nearest, const char *name);

#endif
