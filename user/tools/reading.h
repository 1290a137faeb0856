/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What the commands that read recordings share: options, progress and notes.
 *
 *	struct reading reading = READING_INIT;
 *
 *	while ((option = next_option(argc, argv, READING_LETTERS, options, help)) != -1)
 *		if (!reading_option(&reading, option, optarg))
 *			...
 *	reading_operands(&reading, argc - optind, argv + optind, DEFAULT_RECORDING);
 *	stream = open_recordings(&reading, reading.paths, reading.nr_paths);
 *	... a consumer of the stream, opened with &reading.options ...
 */
#ifndef PEBS_TOOL_READING_H
#define PEBS_TOOL_READING_H

#include "status.h"
#include "tool.h"

#define DEFAULT_RECORDING "perf.data"

/* What it points to lasts as long as the program. */
struct reading {
	struct pebs_decoder_options options;
	const char **paths; /* of recordings */
	int nr_paths;
	const char *times; /* as given; @options has them in seconds */
	/* If set, gets every warning about the recordings, in place of standard error. */
	void (*on_warning)(const char *message, void *context);
	void *context;
};

#define READING_INIT                                                \
	{                                                           \
		.options.size = sizeof(struct pebs_decoder_options) \
	}

/* Clear of a command's own long options, and of those for captures. */
enum {
	OPTION_SYMFS = 2000,
	OPTION_KALLSYMS,
	OPTION_NO_INLINE,
	OPTION_COMMS,
	OPTION_DSOS,
	OPTION_PIDS,
	OPTION_TIDS,
	OPTION_TIME,
};

#define READING_LETTERS "i:qc:C:d:S:e:"

/* clang-format off */
/* Those whose names no capture option has. */
#define NO_CAPTURE_READING_OPTIONS				\
	{ "input", required_argument, NULL, 'i' },		\
	{ "comms", required_argument, NULL, OPTION_COMMS },	\
	{ "tid", required_argument, NULL, OPTION_TIDS },	\
	{ "dsos", required_argument, NULL, OPTION_DSOS },	\
	{ "symbols", required_argument, NULL, 'S' },		\
	{ "time", required_argument, NULL, OPTION_TIME },	\
	{ "no-inline", no_argument, NULL, OPTION_NO_INLINE },	\
	{ "quiet", no_argument, NULL, 'q' },			\
	{ "symfs", required_argument, NULL, OPTION_SYMFS },	\
	{ "kallsyms", required_argument, NULL, OPTION_KALLSYMS }

#define READING_OPTIONS						\
	{ "pid", required_argument, NULL, OPTION_PIDS },	\
	{ "cpu", required_argument, NULL, 'C' },		\
	{ "event", required_argument, NULL, 'e' },		\
	NO_CAPTURE_READING_OPTIONS
/* clang-format on */

#define READING_HELP                                                                   \
	"  -i, --input FILE        a recording; the same as naming it\n"               \
	"      --symfs DIR         look for the recorded files under DIR\n"            \
	"      --kallsyms FILE     a copy of the recording machine's /proc/kallsyms\n" \
	"      --no-inline         leave inlined functions out\n"                      \
	"  -q, --quiet             no warnings\n"

#define FILTER_HELP                                                                          \
	"Only the samples of these; each takes a list, or file://FILE with a name a line:\n" \
	"  -c, --comms NAMES       commands\n"                                               \
	"      --pid IDS           processes\n"                                              \
	"      --tid IDS           threads\n"                                                \
	"  -C, --cpu CPUS          CPUs, such as 0,2-5\n"                                    \
	"  -d, --dsos NAMES        programs and libraries\n"                                 \
	"  -S, --symbols NAMES     functions\n"                                              \
	"  -e, --event NAMES       events\n"                                                 \
	"      --time START,STOP   in seconds, as samples prints them; or 10%-20%, or 10%/2\n"

/* Takes one result of next_option(). False if it is none of READING_OPTIONS. */
bool reading_option(struct reading *reading, int option, const char *value);

/*
 * Sorts the operands into recordings and ELF files, and checks the filters. Without a recording
 * it takes @fallback, or ends the program if that is NULL; with "" it is content with none.
 */
void reading_operands(struct reading *reading, int count, char **operands, const char *fallback);

/*
 * Opens recordings as one stream, or ends the program. Percentages of time become seconds of these
 * recordings in @reading->options, so give each stream a copy of @reading.
 */
struct pebs_stream *open_recordings(struct reading *reading, const char *const *paths, int count);

/* The filters as they would be typed, or NULL if there is none. Valid until the next call. */
const char *describe_filters(const struct reading *reading);

/*
 * Ends the program if writing to @path, or "-" for standard output, would destroy an input or
 * another perf.data, or put binary data on a terminal. @stream is NULL for a capture.
 */
void check_output_path(const char *path, const struct pebs_stream *stream,
		       const struct reading *reading, bool is_binary);

/* Makes @path the standard output, or ends the program. */
void redirect_output(const char *path);

/* Whether -q was given. */
bool is_quiet(void);

/* @help, followed by the names of all fields, of all keys, or both. */
const char *help_with_names(const char *help, bool with_fields, bool with_keys);

/* Shows how far a long read has come, if standard error is a terminal. Call it after each batch. */
void show_progress(const struct pebs_stream *stream);

/* Tells of what a recording that has been read lacks: any samples at all, or some. */
void note_gaps(const struct pebs_stream *stream, bool has_samples, uint64_t lost);

#endif
