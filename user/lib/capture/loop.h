/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Runs a capture. */
#ifndef PEBS_CAPTURE_LOOP_H
#define PEBS_CAPTURE_LOOP_H

#include "capture/capture.h"

/* Makes the files that the loop waits on. They are the capture's to close. */
int pebs_loop_open(struct pebs_capture *capture);
int pebs_loop_start(struct pebs_capture *capture);

/* As their namesakes in <pebs.h>, once the capture has started. */
int pebs_loop_pause(struct pebs_capture *capture);
int pebs_loop_resume(struct pebs_capture *capture);
int pebs_loop_flush(struct pebs_capture *capture);

/* As pebs_stream_read(). The first call starts the capture, if that has not been done. */
int pebs_loop_read(struct pebs_stream *stream, const void **records, size_t *bytes);

/* Closes the source and the side-band events, if that has not been done. */
void pebs_loop_release(struct pebs_capture *capture);

#endif
