/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A thread's events between which nothing else happens, less the blocks that live only there. */
#ifndef PEBS_CAPTURE_HEAP_BATCH_H
#define PEBS_CAPTURE_HEAP_BATCH_H

#include "capture/heap-calls.h"

#define PEBS_BATCH_EVENTS (UINT8_MAX + 1)
#define PEBS_BATCH_PLACES 1024

/* Starts out zeroed. */
struct pebs_call_batch {
	const union pebs_heap_pair *events[PEBS_BATCH_EVENTS];
	size_t count;
	size_t nr_dropped;		   /* blocks */
	uint8_t places[PEBS_BATCH_PLACES]; /* hints at the last event for each address */
};

/* Takes the next event of @queue, and others after it whose own time is before @limit. */
void pebs_call_batch_take(struct pebs_call_batch *batch, struct pebs_call_queue *queue,
			  uint64_t limit);

#endif
