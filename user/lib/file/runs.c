// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Decides which samples can share a run. */
#include <stdlib.h>

#include "base/error.h"
#include "file/format.h"
#include "file/runs.h"

/* A run's samples all get the first one's time, so keep that error small. */
#define MAX_SPAN_NS 10000000

int pebs_runs_add(struct pebs_runs *runs, const struct pebs_sample *sample)
{
	size_t count = runs->ips.count;

	if (unlikely(count == runs->ips.capacity) &&
	    (pebs_array_reserve(&runs->members, count + 1) ||
	     pebs_array_reserve(&runs->ips, count + 1)))
		return -ENOMEM;
	runs->members.at[runs->members.count++] =
		(struct pebs_run_member){ sample->time, sample->period, sample->pid, sample->tid,
					  sample->cpu };
	runs->ips.at[runs->ips.count++] = sample->ip;
	return 0;
}

int pebs_runs_add_change(struct pebs_runs *runs, uint64_t time)
{
	uint64_t *change = pebs_array_add(&runs->changes);

	if (!change)
		return -ENOMEM;
	*change = time;
	return 0;
}

static int compare_times(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

/* The index of the first change at or after @time. */
static size_t find_change(const struct pebs_runs *runs, uint64_t time)
{
	return pebs_bisect(i, runs->changes.count, runs->changes.at[i] < time);
}

static size_t run_length(const struct pebs_runs *runs, size_t start, size_t end)
{
	const struct pebs_run_member *first = &runs->members.at[start];
	size_t change = find_change(runs, first->time), length = 1;
	uint64_t span = MAX_SPAN_NS;

	if (change < runs->changes.count)
		span = MIN(span, runs->changes.at[change] - first->time);
	for (; start + length < end && length < PEBS_MAX_RUN; length++) {
		const struct pebs_run_member *next = first + length;

		if (next->tid != first->tid || next->pid != first->pid || next->cpu != first->cpu ||
		    next->period != first->period || next->time - first->time >= span)
			break;
	}
	return length;
}

#define drop_front(array, gone)                                         \
	do {                                                            \
		(array)->count -= (gone);                               \
		if (gone)                                               \
			memmove((array)->at, (array)->at + (gone),      \
				(array)->count * sizeof(*(array)->at)); \
	} while (0)

/* The samples that still wait are no older than anything from before the last round but one. */
static void retire_changes(struct pebs_runs *runs)
{
	size_t past = find_change(runs, runs->round_ends[1]);

	runs->round_ends[1] = runs->round_ends[0];
	if (runs->changes.count)
		runs->round_ends[0] = runs->changes.at[runs->changes.count - 1];
	drop_front(&runs->changes, past);
}

ssize_t pebs_runs_give(struct pebs_runs *runs, enum pebs_runs_occasion occasion,
		       pebs_run_handler *handler, void *context)
{
	size_t due = occasion == PEBS_RUNS_ROUND ? runs->settled : runs->members.count;

	if (runs->changes.count)
		qsort(runs->changes.at, runs->changes.count, sizeof(uint64_t), compare_times);
	for (size_t at = 0, length; at < due; at += length) {
		int err;

		length = occasion == PEBS_RUNS_FULL ? 1 : run_length(runs, at, due);
		err = handler(context, &runs->members.at[at], &runs->ips.at[at], length);
		if (err)
			return err;
	}
	if (occasion == PEBS_RUNS_ROUND)
		retire_changes(runs);
	return due;
}

void pebs_runs_drop(struct pebs_runs *runs, size_t count)
{
	drop_front(&runs->members, count);
	drop_front(&runs->ips, count);
	runs->settled = runs->members.count;
}

void pebs_runs_free(struct pebs_runs *runs)
{
	free(runs->members.at);
	free(runs->ips.at);
	free(runs->changes.at);
}
