/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Follows the allocations of a capture's command, and adds a record to the stream for each that
 * samples hit. But for the first, these do nothing while the capture has no @heap.
 */
#ifndef PEBS_CAPTURE_HEAP_H
#define PEBS_CAPTURE_HEAP_H

#include "capture/capture.h"

/*
 * Sets @heap if the options ask for that and the command allows it, and then chooses the events'
 * clock. It comes after the source is prepared, and before the command is forked.
 */
int pebs_heap_open(struct pebs_capture *capture);
void pebs_heap_close(struct pebs_capture *capture);

/* For the command; NULL if ours will do. */
char *const *pebs_heap_environment(const struct pebs_capture *capture);

/* Must see each batch of the stream. */
int pebs_heap_see(struct pebs_capture *capture, const void *records, size_t bytes);

/* Takes the threads' events, and is due again after the timeout. Gives 1 to ask for a round. */
int pebs_heap_poll(struct pebs_capture *capture);
uint64_t pebs_heap_timeout_ns(const struct pebs_capture *capture);

/* Before the flush, and before the round's end is marked. The second adds to the batch. */
void pebs_heap_begin_round(struct pebs_capture *capture);
int pebs_heap_end_round(struct pebs_capture *capture);

/* Sets the facts "allocations" and "lost_allocations", and warns of what was not followed. */
int pebs_heap_finish(struct pebs_capture *capture);

#endif
