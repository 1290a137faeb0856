/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From a caller's options to the events, fields and CPUs of a capture. */
#ifndef PEBS_CAPTURE_OPTIONS_H
#define PEBS_CAPTURE_OPTIONS_H

#include "capture/capture.h"

int pebs_options_check(const struct pebs_capture_options *options);

/* Parses the events in the options, or else @fallback, for the capture's chip. */
int pebs_options_choose_events(struct pebs_capture *capture, const char *fallback);

/* Settles the capture's @common and @cpus, given its events. */
int pebs_options_choose_fields(struct pebs_capture *capture);

/* Spells PERF_SAMPLE_* bits, which are not 0, as "addr|phys_addr" somewhere in @text. */
const char *pebs_options_name_fields(uint64_t fields, char *text, size_t size);

/* Data addresses need them, and so does perf to find the tables that unwind a stack. */
bool pebs_options_need_data_maps(const struct pebs_capture *capture);

bool pebs_options_sample_kernel(const struct pebs_capture *capture);

/* Gives @attr those fields and that clock, and the flags that follow the tasks. */
void pebs_options_apply(const struct pebs_capture *capture, struct perf_event_attr *attr);

#endif
