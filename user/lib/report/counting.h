/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The ways of counting in which a sample is more than one entry in the row of its own IP. */
#ifndef PEBS_REPORT_COUNTING_H
#define PEBS_REPORT_COUNTING_H

#include "report/histogram.h"

/* Counts a sample as the histogram's keys and options ask. For pebs_keys_each_sample(). */
int pebs_counting_add(void *histogram, const struct pebs_named_sample *named);

#endif
