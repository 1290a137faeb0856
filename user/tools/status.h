/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The status line on a terminal: a capture's totals, or how far a file has been read. */
#ifndef PEBS_TOOL_STATUS_H
#define PEBS_TOOL_STATUS_H

#include <stdbool.h>

/* A steady clock, in seconds. Safe in a signal handler. */
double status_now(void);

/* Whether it is time for a new line, and there is a terminal for it. */
bool status_is_due(void);

/* Replaces the line. A command's output may overwrite it. */
__attribute__((format(printf, 1, 2))) void status_show(const char *format, ...);

/* Erases the line, if there is one. */
void status_clear(void);

/* Prints a message in the line's place. */
__attribute__((format(printf, 1, 2))) void status_note(const char *format, ...);

/* From now on, shows neither the line, nor those messages, nor the library's warnings. */
void status_silence(void);

/* Starts the wait for the first line, and has the library's warnings printed in its place. */
void status_start(void);

#endif
