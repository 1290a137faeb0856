/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What dumper and pebs record share: the options of the output, and running a capture into it. */
#ifndef CAPTURE_OUTPUT_H
#define CAPTURE_OUTPUT_H

#include "capture-control.h"
#include "capture-options.h"

struct output_args {
	struct capture_args capture;
	struct pebs_writer_options writing;
	const char *path;
	const char *control; /* the value of --control, or NULL */
	struct control channel;
	uint64_t max_size;
	bool quiet;
};

#define OUTPUT_ARGS_INIT                                                                         \
	{                                                                                        \
		.capture = CAPTURE_ARGS_INIT, .writing.size = sizeof(struct pebs_writer_options) \
	}

enum {
	OPTION_SWITCH_OUTPUT = 900,
	OPTION_SWITCH_MAX_FILES,
	OPTION_MAX_SIZE,
	OPTION_OVERWRITE,
	OPTION_CONTROL,
};

#define OUTPUT_LETTERS "o:z::qF:G:" CAPTURE_LETTERS

/* clang-format off */
#define OUTPUT_OPTIONS								\
	{ "output", required_argument, NULL, 'o' },				\
	{ "compression-level", optional_argument, NULL, 'z' },			\
	{ "switch-output", optional_argument, NULL, OPTION_SWITCH_OUTPUT },	\
	{ "switch-max-files", required_argument, NULL, OPTION_SWITCH_MAX_FILES }, \
	{ "max-size", required_argument, NULL, OPTION_MAX_SIZE },		\
	{ "overwrite", optional_argument, NULL, OPTION_OVERWRITE },		\
	{ "control", required_argument, NULL, OPTION_CONTROL },			\
	{ "tid", required_argument, NULL, 't' },				\
	{ "quiet", no_argument, NULL, 'q' },					\
	CAPTURE_OPTIONS
/* clang-format on */

#define OUTPUT_HELP                                                                                \
	"  -F HZ                   the same as --freq\n"                                           \
	"  -G NAME, --tid TIDS     the same as --cgroup and -t\n"                                  \
	"      --control CHANNEL   fifo:CTL[,ACK] or fd:CTL[,ACK]: obey enable, disable, stop\n"   \
	"                          and ping; with -D -1, start disabled\n"                         \
	"  -q, --quiet             print nothing but errors\n"                                     \
	"\n"                                                                                       \
	"Long captures:\n"                                                                         \
	"  -z, --compression-level[=N]  compress with zstd, at level 1 to 22 (default 1)\n"        \
	"      --switch-output[=WHEN]   a new file at SIGUSR2, and at a time or size: 10m, 1G\n"   \
	"      --switch-max-files N     keep only the latest N of those files\n"                   \
	"      --max-size SIZE          stop once this much is written, such as 2G\n"              \
	"      --overwrite[=KEEP]       hold the latest samples in memory (64M, or such as 5s),\n" \
	"                               and write them at SIGUSR2 and at the end\n"                \
	"\n" CAPTURE_HELP

/* Takes one result of next_option() on @argv, which is an output or a capture option. */
void output_option(struct output_args *args, int option, char **argv);

/* Once the path and the format are set: runs the capture, and returns the exit status. */
int record_capture(struct output_args *args);

#endif
