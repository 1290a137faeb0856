/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Says why the driver cannot, or would not, take a capture. */
#ifndef PEBS_CAPTURE_DRIVER_REFUSAL_H
#define PEBS_CAPTURE_DRIVER_REFUSAL_H

#include "capture/capture.h"

/* Whether the driver shares the PMU, picks periods, and has wider scopes and a timer. */
static inline bool pebs_driver_can_share(const struct pebs_capture *capture)
{
	return capture->chip.types[0].info.flags & SIMPLE_PEBS_INFO_SHARE;
}

/* Fails with -EOPNOTSUPP if it cannot. @feature ends a sentence. */
int pebs_driver_require(const struct pebs_capture *capture, const char *feature);

/* Holds the capture's options and fields against what the driver offers on @type. */
int pebs_driver_check(const struct pebs_capture *capture, const struct pebs_core_type *type);

/* For a SETUP that has just failed: turns errno into an error with advice. */
int pebs_driver_explain(const struct pebs_capture *capture, const struct simple_pebs_setup *setup);

#endif
