/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One run of a command, sampled through the driver and through perf at once. */
#ifndef PEBS_COMPARE_TOGETHER_H
#define PEBS_COMPARE_TOGETHER_H

#include <pebs.h>

/* Opens a capture for each side. Close both, even after a failure. */
int pebs_together_open(struct pebs_stream *captures[2], struct pebs_capture_options options);

/* Runs the command, and copies each capture to its writer until both have ended. */
int pebs_together_copy(struct pebs_stream *const captures[2], struct pebs_writer *const writers[2]);

#endif
