/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Holds what the threads' rings brought until its turn has come, and hands it out in order of
 * time.
 */
#ifndef PEBS_CAPTURE_HEAP_CALLS_H
#define PEBS_CAPTURE_HEAP_CALLS_H

#include "base/array.h"
#include "base/util.h"
#include "capture/heap-area.h"
#include "capture/heap-clock.h"

/* From one ring, as it was there. */
struct pebs_call_queue {
	PEBS_ARRAY(union pebs_heap_pair) pairs;
	size_t at;
	uint64_t time;		/* of the event @at, or else of an earlier one */
	uint32_t pid, last_pid; /* the ring's owner there, and at the end */
};

/* Starts out zeroed. */
struct pebs_calls {
	struct pebs_heap_clock clock;
	struct pebs_call_queue queues[PEBS_HEAP_RINGS];
	size_t nr_queues, nr_pairs;
	/* Those with events, as a binary heap. The first is never later than the others. */
	struct pebs_call_queue *due[PEBS_HEAP_RINGS];
	size_t nr_due;
};

/* Moves the events out of @ring, which has the number @index. Gives their pairs, or an error. */
int pebs_calls_take(struct pebs_calls *calls, size_t index, struct pebs_heap_ring *ring,
		    uint32_t pid);

/* Events are handed out between these two, and none is taken meanwhile. */
void pebs_calls_begin(struct pebs_calls *calls);
void pebs_calls_end(struct pebs_calls *calls);

/*
 * The queue with the next event, or NULL if there is none before *@limit. It lowers *@limit to
 * where another queue has its turn.
 */
struct pebs_call_queue *pebs_calls_next(struct pebs_calls *calls, uint64_t *limit);

/* Moves @time on to that of @event. The order in a ring stands, whatever the clock says. */
static inline void pebs_call_queue_date(struct pebs_call_queue *queue,
					const struct pebs_heap_clock *clock,
					const union pebs_heap_pair *event)
{
	queue->time = MAX(pebs_heap_clock_ns(clock, event->time), queue->time);
}

void pebs_calls_destroy(struct pebs_calls *calls);

#endif
