/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fast way to count, where all keys are PEBS_KEY_OF_PLACE. */
#ifndef PEBS_REPORT_SHORTCUTS_H
#define PEBS_REPORT_SHORTCUTS_H

#include "report/histogram.h"

/* Counts the samples that the decoder has ready. Gives 0 or an error. */
int pebs_shortcuts_count(struct pebs_histogram *histogram);

#endif
