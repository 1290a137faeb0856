/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From a stream to the capture that produces it. */
#ifndef PEBS_CAPTURE_OPEN_H
#define PEBS_CAPTURE_OPEN_H

#include "capture/capture.h"

/* NULL if @stream is no capture. */
struct pebs_capture *pebs_capture_of(struct pebs_stream *stream);

/*
 * Opens a capture like @first, which has a command and has not started, through another source.
 * Start it before @first, and stop it when that ends. The options of @first must still be valid.
 */
int pebs_capture_open_beside(struct pebs_stream **stream, struct pebs_stream *first,
			     enum pebs_source source);

#endif
