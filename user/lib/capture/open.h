/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From a stream to the capture that produces it. */
#ifndef PEBS_CAPTURE_OPEN_H
#define PEBS_CAPTURE_OPEN_H

#include "capture/capture.h"

/* NULL if @stream is no capture. */
struct pebs_capture *pebs_capture_of(struct pebs_stream *stream);

#endif
