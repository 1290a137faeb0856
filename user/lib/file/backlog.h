/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The batches that a flight recorder holds in memory, oldest first. */
#ifndef PEBS_FILE_BACKLOG_H
#define PEBS_FILE_BACKLOG_H

#include <stddef.h>
#include <stdint.h>

struct pebs_backlog_batch {
	struct pebs_backlog_batch *next;
	uint64_t arrived; /* CLOCK_MONOTONIC */
	size_t bytes;
	uint64_t records[];
};

/* Starts out zeroed. */
struct pebs_backlog {
	struct pebs_backlog_batch *oldest, *newest;
	uint64_t memory;
};

int pebs_backlog_add(struct pebs_backlog *backlog, const void *records, size_t bytes);

/* Frees the oldest batch, which must exist. */
void pebs_backlog_drop(struct pebs_backlog *backlog);

#endif
