/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whole reads and writes, temporary files, and the one-line files of /proc and /sys. */
#ifndef PEBS_BASE_IO_H
#define PEBS_BASE_IO_H

#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"

/* These two return a bare negative errno: only the caller knows what to call the file. */
ssize_t pebs_read_full(int fd, void *buffer, size_t size); /* short only at the end */
int pebs_write_full(int fd, const void *buffer, size_t size);

/* Reads the file that @path_format names as a string, without its last newline. */
PEBS_PRINTF(3) int pebs_read_text(char *text, size_t size, const char *path_format, ...);
int pebs_read_number(const char *path, long *number);
int pebs_write_text(const char *path, const char *text);

/* Opens a regular file to read. Gives a descriptor, or an error; -ENOEXEC for any other kind. */
int pebs_open_regular(const char *path);

/* $TMPDIR or /tmp, and a new file there that has no name. Gives a descriptor, or an error. */
const char *pebs_temporary_folder(void);
int pebs_open_temporary(const char *purpose);

#endif
