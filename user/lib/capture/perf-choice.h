/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The events and fields of a capture through perf. */
#ifndef PEBS_CAPTURE_PERF_CHOICE_H
#define PEBS_CAPTURE_PERF_CHOICE_H

#include "capture/capture.h"

/* The perf source's prepare(). */
int pebs_perf_choice_make(struct pebs_capture *capture, const char *reason);

#endif
