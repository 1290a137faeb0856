/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the commands that name samples share: options, progress and notes. */
#ifndef PEBS_TOOL_READING_H
#define PEBS_TOOL_READING_H

#include "status.h"
#include "tool.h"

/* Clear of a command's own long options, and of those for captures. */
enum {
	OPTION_SYMFS = 2000,
	OPTION_KALLSYMS,
};

/* clang-format off */
#define SYMBOL_OPTIONS						\
	{ "symfs", required_argument, NULL, OPTION_SYMFS },	\
	{ "kallsyms", required_argument, NULL, OPTION_KALLSYMS }
/* clang-format on */

#define SYMBOL_HELP                                                         \
	"      --symfs DIR         look for the recorded files under DIR\n" \
	"      --kallsyms FILE     a copy of the recording machine's /proc/kallsyms\n"

/* @help, followed by the names of all keys, and perhaps of all fields. */
const char *help_with_names(const char *help, bool with_fields);

/* Takes one result of next_option(). False if it is neither of those. */
bool symbol_option(struct pebs_decoder_options *symbols, int option, const char *value);

/* Moves the operands that are no programs to the front, in their order. Gives their number. */
int put_recordings_first(const char **operands, int count);

/* Opens a recording with the ELF files of @symbols, or ends the program. */
struct pebs_stream *open_recording(const char *path, const struct pebs_decoder_options *symbols);

/* Shows how far a long read has come, if standard error is a terminal. Call it after each batch. */
void show_progress(const struct pebs_stream *stream);

/* Tells of what a recording that has been read lacks: any samples at all, or some. */
void note_gaps(const struct pebs_stream *stream, bool has_samples, uint64_t lost);

#endif
