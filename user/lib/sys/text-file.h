/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Goes through a text file of any size, line by line. */
#ifndef PEBS_SYS_TEXT_FILE_H
#define PEBS_SYS_TEXT_FILE_H

#include <stddef.h>

#include "base/error.h"

/* @line ends with its newline, or else with a NUL. A result other than 0 stops the reading. */
typedef int pebs_line_visitor(void *context, const char *line, size_t length);

/*
 * Calls @visit with each line of @fd. Gives the result that stopped it, or 0 at the end.
 * Lines over 128 KiB are passed over.
 */
int pebs_text_file_each_line(int fd, pebs_line_visitor *visit, void *context);

/* The same for a file of /proc. One that cannot be opened has no lines. */
int pebs_text_file_read(const char *path, pebs_line_visitor *visit, void *context);

#endif
