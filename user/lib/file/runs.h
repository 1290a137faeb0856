/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Joins ordinary samples into runs that one time and one period can stand for.
 *
 * A run must not span a change to the maps or the tasks. The record of such a change can arrive
 * up to a round after the samples around it, so samples wait here for that long.
 */
#ifndef PEBS_FILE_RUNS_H
#define PEBS_FILE_RUNS_H

#include "record/stream.h"

/* Past this many waiting samples, they go out at once, as runs of one. */
#define PEBS_RUNS_MAX_WAITING (1 << 20)

struct pebs_run_member {
	uint64_t time, period;
	uint32_t pid, tid, cpu;
};

/* Starts out zeroed. */
struct pebs_runs {
	PEBS_ARRAY(struct pebs_run_member) members;
	PEBS_ARRAY(__u64) ips;
	PEBS_ARRAY(uint64_t) changes; /* their times */
	size_t settled;		      /* the samples from before the last round's end */
	uint64_t round_ends[2];	      /* the newest change before the last two ends, last first */
};

typedef int pebs_run_handler(void *context, const struct pebs_run_member *first, const __u64 *ips,
			     size_t count);

int pebs_runs_add(struct pebs_runs *runs, const struct pebs_sample *sample);
int pebs_runs_add_change(struct pebs_runs *runs, uint64_t time);

enum pebs_runs_occasion {
	PEBS_RUNS_ROUND, /* a round has ended */
	PEBS_RUNS_FULL,	 /* too many are waiting */
	PEBS_RUNS_END,	 /* no more records will come */
};

/* Hands over the runs that are due. Their IPs stay in place until pebs_runs_drop(). */
ssize_t pebs_runs_give(struct pebs_runs *runs, enum pebs_runs_occasion occasion,
		       pebs_run_handler *handler, void *context);
/* Forgets the @count samples that pebs_runs_give() said it gave. */
void pebs_runs_drop(struct pebs_runs *runs, size_t count);

void pebs_runs_free(struct pebs_runs *runs);

#endif
