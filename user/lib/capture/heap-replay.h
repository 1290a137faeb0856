/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Plays allocations and samples in order of time, to learn which allocations the samples hit. */
#ifndef PEBS_CAPTURE_HEAP_REPLAY_H
#define PEBS_CAPTURE_HEAP_REPLAY_H

#include "capture/heap-batch.h"
#include "capture/heap-blocks.h"
#include "record/allocation.h"

/* What the capture's own records tell. */
struct pebs_heap_event {
	uint64_t time, address, size;
	uint32_t pid;
	enum {
		PEBS_HEAP_SAMPLE,
		PEBS_HEAP_CODE, /* of a file, mapped at @address */
		PEBS_HEAP_FORK, /* @address is the parent */
		PEBS_HEAP_END,	/* by exec or exit */
	} kind;
};

struct pebs_heap_process {
	uint32_t pid;
	unsigned int gaps; /* its threads that are losing events; meanwhile it has no blocks */
	struct pebs_blocks blocks, code;
	uint64_t last_code; /* when the latest was mapped */
};

/* An allocation, from its first sample in one replay to its last. */
struct pebs_hit {
	uint32_t pid;
	uint64_t allocated, first;
	struct pebs_allocation allocation;
};

/* Starts out zeroed. */
struct pebs_replay {
	/* What waits for its turn. */
	struct pebs_calls calls;
	PEBS_ARRAY(struct pebs_heap_event) events;
	bool is_unsorted;
	struct pebs_call_batch batch;
	uint64_t time;		    /* up to which all has been played */
	struct pebs_hash processes; /* by pid */
	struct pebs_hash stacks;
	struct pebs_hash hit_by_block;
	PEBS_ARRAY(struct pebs_hit *) hits; /* of the last replay, in order of time */
	uint64_t allocations;
};

int pebs_replay_add(struct pebs_replay *replay, const struct pebs_heap_event *event);

/* Plays all up to @time, and sets @hits. A sample that comes after its turn hits nothing. */
int pebs_replay_run(struct pebs_replay *replay, uint64_t time);

void pebs_replay_destroy(struct pebs_replay *replay);

#endif
