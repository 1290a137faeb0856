/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Samples counted by keys. Histograms, comparisons and the page all count through this. */
#ifndef PEBS_REPORT_ROWS_H
#define PEBS_REPORT_ROWS_H

#include "report/keys.h"
#include "report/latency.h"

#define PEBS_MAX_ROWS (1U << 24)

/* What a row of a memory profile knows beside its count. */
struct pebs_row_memory {
	struct pebs_latency latency;
	const char *mapping, *variable; /* NULL unless all samples agree */
};

struct pebs_row_entry {
	uint32_t index;
	uint32_t event;		    /* of its first sample */
	const struct pebs_dso *dso; /* likewise */
	const char *inlined; /* with the key line: the inlined function that has it, or NULL */
	struct pebs_sum sum;
	struct pebs_cell cell[PEBS_MAX_KEYS]; /* one for each key */
};

/* What a row is sorted by, where that is not its own samples. */
struct pebs_row_rank {
	struct pebs_sum sum;
	uint64_t last_sample;
};

/* Starts out zeroed but for the first four members. */
struct pebs_rows {
	struct pebs_keys keys;
	bool keeps_memory, keeps_ranks;
	/* If not 0: past this many rows, new addresses without a symbol share one for each DSO. */
	size_t max_unnamed;

	size_t count;
	PEBS_ARRAY(struct pebs_row_entry *) list;
	struct pebs_hash entries;		   /* by their cells */
	PEBS_ARRAY(struct pebs_sum) sums;	   /* by an entry's index */
	PEBS_ARRAY(struct pebs_row_memory) memory; /* likewise, with @keeps_memory */
	PEBS_ARRAY(struct pebs_row_rank) ranks;	   /* likewise, with @keeps_ranks */
	uint64_t nr_added;			   /* by pebs_rows_add() */
	PEBS_ARRAY(struct pebs_sum) event_sums;	   /* up to the last event that has samples */
	bool has_latency;
};

struct pebs_sorted_row {
	struct pebs_sum sum;
	const struct pebs_row_entry *entry;
	struct pebs_sum rank; /* @sum again, without @keeps_ranks */
};

/* Starts out zeroed; free(sorted.at) releases it. */
struct pebs_sorted_rows {
	struct pebs_sorted_row *at;
	size_t count, capacity;
};

/* Counts a sample, for which all that the keys use was looked up. Gives its row's index. */
int pebs_rows_add(struct pebs_rows *rows, const struct pebs_named_sample *named);

/* Gives the index of that row too, and makes it if need be, but counts nothing. */
int pebs_rows_find(struct pebs_rows *rows, const struct pebs_named_sample *named);

/* Describes the row of an @index below @rows->count. */
void pebs_rows_get(const struct pebs_rows *rows, size_t index, struct pebs_row_entry *entry);

/* Adds @weight to a row's rank, unless the sample that was added last has done so already. */
static inline void pebs_rows_rank(struct pebs_rows *rows, uint32_t index, uint64_t weight)
{
	struct pebs_row_rank *rank = &rows->ranks.at[index];

	if (rank->last_sample != rows->nr_added)
		pebs_sum_add(&rank->sum, weight);
	rank->last_sample = rows->nr_added;
}

/* Counts one more sample of @event in a row that has such, and keeps no memory. */
static inline void pebs_rows_add_to(struct pebs_rows *rows, uint32_t index, uint32_t event,
				    uint64_t period)
{
	pebs_sum_add(&rows->sums.at[index], period);
	pebs_sum_add(&rows->event_sums.at[event], period);
}

static inline struct pebs_sum pebs_rows_event_sum(const struct pebs_rows *rows, size_t event)
{
	return event < rows->event_sums.count ? rows->event_sums.at[event] : (struct pebs_sum){ 0 };
}

/* The number of events that have samples. */
unsigned int pebs_rows_events(const struct pebs_rows *rows);

/* The largest rank or summed period first. Where the event is a key, each event's rows stay
 * together. */
int pebs_rows_sort(const struct pebs_rows *rows, struct pebs_sorted_rows *sorted);

void pebs_rows_free(struct pebs_rows *rows);

#endif
