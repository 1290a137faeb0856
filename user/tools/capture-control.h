/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* --control: another program enables and disables a capture, in the protocol of perf record. */
#ifndef CAPTURE_CONTROL_H
#define CAPTURE_CONTROL_H

#include "tool.h"

struct control {
	int commands, acks; /* -1: there are no more, or none is wanted */
	char line[64];
	size_t used;
};

/* Opens "fifo:CTL[,ACK]" or "fd:CTL[,ACK]", or ends the program. */
void control_open(struct control *control, const char *channel);

/*
 * Obeys the commands that have come. With @wait, it first waits until there is one or @stream, a
 * capture that does not block, can be read. Returns 0 or the library's error.
 */
int control_obey(struct control *control, struct pebs_stream *stream, bool wait);

#endif
