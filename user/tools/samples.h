/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The arguments of samples, and of pebs script and pebs top, which are its halves as in perf. */
#ifndef PEBS_TOOL_SAMPLES_H
#define PEBS_TOOL_SAMPLES_H

#include "capture-options.h"
#include "reading.h"

struct samples_args {
	const char *fields, *keys, *output;
	struct pebs_lines_options lines;
	bool top;
	double delay; /* of the top view, in seconds */
	struct pebs_histogram_options histogram;
	struct capture_args capture;
	struct reading reading; /* without paths, the samples are captured */
};

/* These fill @args, or end the program. */
void parse_samples(struct samples_args *args, int argc, char **argv);
void parse_script(struct samples_args *args, int argc, char **argv);
void parse_top(struct samples_args *args, int argc, char **argv);

#endif
