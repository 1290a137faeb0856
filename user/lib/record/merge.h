/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A heap of sorted runs of records, in memory or in a temporary file. */
#ifndef PEBS_RECORD_MERGE_H
#define PEBS_RECORD_MERGE_H

#include "record/clock.h"

struct pebs_records {
	const char *at, *end;
};

/* Among records of one time, those that came first leave first. */
struct pebs_position {
	uint64_t time, sequence;
};

struct pebs_sorted_run {
	struct pebs_position first;
	struct pebs_records records;
	uint64_t last_time; /* of @records */
	char *copy;	    /* holds @records; NULL while they lie in the stream's batch */
	size_t copy_size;
	bool is_spilled;
	uint64_t file_start, file_at, file_end; /* then the rest is from @file_at to @file_end */
};

/* Starts out zeroed. */
struct pebs_spill {
	FILE *file;
	char buffer[64 << 10]; /* for @file */
	uint64_t size;
};

struct pebs_merge {
	const struct pebs_clock *clock;
	struct pebs_spill *spill;
	PEBS_ARRAY(struct pebs_sorted_run *) heap;
	size_t memory; /* of the runs that are not spilled */
	/* The one that gave the last records, if it has no more in memory. */
	struct pebs_sorted_run *used;
	uint64_t gathered[1024]; /* the last records, if they are of several runs */
};

static inline bool pebs_is_before(struct pebs_position a, struct pebs_position b)
{
	return a.time < b.time || (a.time == b.time && a.sequence < b.sequence);
}

/* Where the earliest record stands; after everything if there is none. */
static inline struct pebs_position pebs_merge_first(const struct pebs_merge *runs)
{
	return runs->heap.count ? runs->heap.at[0]->first :
				  (struct pebs_position){ UINT64_MAX, UINT64_MAX };
}

/* Adds a run whose records are only borrowed. */
int pebs_merge_add(struct pebs_merge *runs, const struct pebs_sorted_run *run);

/* Copies what is left of the borrowed records. */
int pebs_merge_keep(struct pebs_merge *runs);

/*
 * Takes the earliest record, and some more that come before @limit. If @strict is set, they pass
 * no record that stays. They are valid until pebs_merge_release(), which must come before any other
 * call.
 */
int pebs_merge_take(struct pebs_merge *runs, struct pebs_position limit, bool strict,
		    struct pebs_records *records);
int pebs_merge_release(struct pebs_merge *runs);

/* Merges the runs in memory into one in the temporary file, numbered @sequence. */
int pebs_merge_spill(struct pebs_merge *runs, uint64_t sequence);

void pebs_merge_destroy(struct pebs_merge *runs);

#endif
