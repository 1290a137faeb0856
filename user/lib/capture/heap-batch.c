// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Most blocks are freed again a few calls later, with no sample in between. Dropping those here,
 * with no branch that depends on them, is far cheaper than a visit to the table of live blocks.
 * So they do not displace a block there whose free was not seen.
 */
#include "capture/heap-batch.h"
#include "record/allocation.h"

/* Neither is the first word of a free. */
#define KEPT	1
#define DROPPED 2

/* The first word of the event that would undo @event. Unlike a block, a mapping replaces others. */
static uint64_t free_of(const union pebs_heap_pair *event)
{
	bool is_block = pebs_heap_change(event) - PEBS_HEAP_ALLOCATE < PEBS_BY_MMAP;

	return is_block ? pebs_heap_what(PEBS_HEAP_FREE, pebs_heap_address(event)) : KEPT;
}

void pebs_call_batch_take(struct pebs_call_batch *batch, struct pebs_call_queue *queue,
			  uint64_t limit)
{
	const union pebs_heap_pair *event = &queue->pairs.at[queue->at];
	const union pebs_heap_pair *end = &queue->pairs.at[queue->pairs.count];
	uint64_t frees[PEBS_BATCH_EVENTS];
	size_t count = 0, kept = 0;

	do {
		uint8_t *place = &batch->places[pebs_heap_address(event) / 16 % PEBS_BATCH_PLACES];
		size_t earlier = MIN(*place, count);
		bool is_undone;

		frees[count] = free_of(event);
		is_undone = (pebs_heap_change(event) == PEBS_HEAP_FREE) &
			    (frees[earlier] == event->what);
		frees[earlier] |= is_undone * DROPPED;
		batch->events[count] = event;
		*place = count;
		count += !is_undone;
		event += pebs_heap_pairs(event);
	} while (count < PEBS_BATCH_EVENTS && end - event >= 2 && event->time < limit &&
		 pebs_heap_change(event) != PEBS_HEAP_OWNER);
	queue->at = event - queue->pairs.at;

	for (size_t i = 0; i < count; i++) {
		batch->events[kept] = batch->events[i];
		kept += !(frees[i] & DROPPED);
	}
	batch->count = kept;
	batch->nr_dropped = count - kept;
}
