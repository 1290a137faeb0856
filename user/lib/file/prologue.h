/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What a file needs of a stream's past if it starts in the middle: the names and maps of the tasks
 * that are alive. Its memory follows those, and not the length of the stream.
 */
#ifndef PEBS_FILE_PROLOGUE_H
#define PEBS_FILE_PROLOGUE_H

#include "record/stream.h"

struct pebs_prologue_record;

struct pebs_prologue_records {
	struct pebs_prologue_record **at;
	size_t count, capacity;
};

/* Oldest first. */
struct pebs_prologue_maps {
	struct pebs_prologue_records list;
	size_t pruned_count; /* how many were left when those that others cover were last dropped */
};

/* Starts out zeroed but for @stream. */
struct pebs_prologue {
	const struct pebs_stream *stream;
	struct pebs_hash processes;
	struct pebs_prologue_maps kernel;

	/* Records come out of order, so each waits here until no older one can follow. */
	struct pebs_prologue_records recent;
	uint64_t sequence;
	uint64_t newest, newest_of_last_round;
};

static inline bool pebs_changes_names(uint32_t type)
{
	return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
	       type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_KSYMBOL;
}

/* Takes note of the next batch of the stream. */
int pebs_prologue_see(struct pebs_prologue *prologue, const void *records, size_t bytes);

/* Appends the records that a reader needs for all batches after those. */
int pebs_prologue_put(struct pebs_prologue *prologue, struct pebs_batch *out);

void pebs_prologue_free(struct pebs_prologue *prologue);

#endif
