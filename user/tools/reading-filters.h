/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The forms of a filter that the library does not take: files of names, and percentages of time. */
#ifndef PEBS_TOOL_READING_FILTERS_H
#define PEBS_TOOL_READING_FILTERS_H

#include <stdint.h>

/* Appends @value, or the lines of "file://PATH", to *@list, which is NULL or came from here. */
void extend_list(const char **list, char separator, const char *option, const char *value);

/* Turns spans such as "10%-20%,10%/5" of the time from @first to @last into seconds. */
const char *percentages_in_seconds(const char *spans, uint64_t first, uint64_t last);

#endif
