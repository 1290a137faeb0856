/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Puts a stream's records in order of time. */
#ifndef PEBS_RECORD_QUEUE_H
#define PEBS_RECORD_QUEUE_H

/*
 * A recorder copies one CPU's ring after another, so a sample may come before the record of the
 * mapping that it hit. Only FINISHED_ROUND, if there is any, says that older records are complete.
 *
 * What one ring gave is nearly sorted already. So the queue holds runs of records, not records,
 * and merges them. A consumer that only counts need not have runs of samples merged with each
 * other, and mostly gets them whole.
 */
#include "record/losses.h"
#include "record/merge.h"

#define PEBS_QUEUE_MEMORY (32U << 20)

struct pebs_queue {
	struct pebs_stream *stream;
	bool unordered; /* samples may pass each other, though never a change of maps or tasks */
	size_t memory_limit;
	struct pebs_losses losses;

	struct pebs_clock clock;
	struct pebs_merge samples, changes;
	struct pebs_spill spill;
	const char *at, *end;	   /* the part of the stream's batch that is not queued yet */
	struct pebs_records taken; /* the part that the last fill went through */
	uint64_t sequence;
	uint64_t newest, newest_of_last_round;
	uint64_t ready;	  /* records up to this time may leave */
	bool at_boundary; /* one is next in the batch, and waits for the queue to empty */
	bool ended;
};

void pebs_queue_init(struct pebs_queue *queue, struct pebs_stream *stream, bool unordered);

/* Takes in a round, or the rest of a batch. Returns 1, 0 if all has left, or an error. */
int pebs_queue_fill(struct pebs_queue *queue);

/*
 * Gives the next records, valid until the next call: either samples and runs of IPs, or changes.
 * Returns 1, 0 if the queue must be filled, or an error.
 */
int pebs_queue_next(struct pebs_queue *queue, struct pebs_records *records);

void pebs_queue_destroy(struct pebs_queue *queue);

static inline bool pebs_is_sample(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_SAMPLE || record->type == SIMPLE_PEBS_RECORD_IPS;
}

#endif
