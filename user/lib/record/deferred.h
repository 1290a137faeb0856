/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Deferred call chains. A sample then ends its chain with a cookie, and the user frames come in a
 * record of their own once the task leaves the kernel. That may be much later; or, if the task has
 * moved to another CPU's ring, earlier in the stream.
 */
#ifndef PEBS_RECORD_DEFERRED_H
#define PEBS_RECORD_DEFERRED_H

#include <sys/queue.h>

#include "record/stream.h"

/* For the samples that wait, and again for the chains that are remembered. */
#define PEBS_DEFERRED_MEMORY (32U << 20)

/* Oldest first. */
struct pebs_visits {
	TAILQ_HEAD(, pebs_visit) list;
	size_t memory;
};

struct pebs_deferred {
	const struct pebs_stream *stream;
	struct pebs_hash by_cookie;
	struct pebs_visits waiting, ended;
	uint64_t round;
	uint64_t given_up; /* samples that had to go without user frames, for lack of memory */
	struct pebs_batch out;
};

void pebs_deferred_init(struct pebs_deferred *deferred, const struct pebs_stream *stream);

/*
 * Replaces a batch, if need be, with one that has only ordinary call chains. It may be empty.
 * No round ends while a sample waits, since that would promise that none is older.
 */
int pebs_deferred_merge(struct pebs_deferred *deferred, const void **records, size_t *bytes);

/* At the end of a recording: gives the samples that still wait, without user frames. */
int pebs_deferred_flush(struct pebs_deferred *deferred, const void **records, size_t *bytes);

void pebs_deferred_destroy(struct pebs_deferred *deferred);

#endif
