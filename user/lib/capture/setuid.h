/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Follows tasks through the exec of a setuid or setgid program. */
#ifndef PEBS_CAPTURE_SETUID_H
#define PEBS_CAPTURE_SETUID_H

#include "capture/capture.h"

/* After side-band records have been taken. Adds to the batch, and warns of what went unseen. */
int pebs_setuid_follow(struct pebs_capture *capture);

#endif
