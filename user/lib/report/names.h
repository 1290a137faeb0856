/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The names of all keys and fields. The tools include this too, for their help. */
#ifndef PEBS_REPORT_NAMES_H
#define PEBS_REPORT_NAMES_H

#include <stddef.h>

/* Each gives NULL past the last. */
const char *pebs_keys_name(size_t index);
const char *pebs_fields_name(size_t index);

#endif
