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
	struct pebs_cell cell[];    /* one for each key */
};

/* Starts out zeroed but for the first three members. */
struct pebs_rows {
	struct pebs_keys keys;
	bool keeps_memory;
	/* If not 0: past this many rows, new addresses without a symbol share one for each DSO. */
	size_t max_unnamed;

	struct pebs_hash entries;		   /* by their cells */
	PEBS_ARRAY(uint64_t) counts;		   /* by an entry's index */
	PEBS_ARRAY(struct pebs_row_memory) memory; /* likewise, with @keeps_memory */
	uint64_t event_samples[PEBS_STREAM_MAX_EVENTS];
	bool has_latency;
};

struct pebs_sorted_row {
	uint64_t samples;
	const struct pebs_row_entry *entry;
};

/* Starts out zeroed; free(sorted.at) releases it. */
struct pebs_sorted_rows {
	struct pebs_sorted_row *at;
	size_t count, capacity;
};

/* Counts a sample, for which all that the keys use was looked up. Gives its row's index. */
int pebs_rows_add(struct pebs_rows *rows, const struct pebs_named_sample *named);

/* Counts one more sample of @event in a row that is known already, and keeps no memory. */
static inline void pebs_rows_add_to(struct pebs_rows *rows, uint32_t index, uint32_t event)
{
	rows->counts.at[index]++;
	rows->event_samples[event]++;
}

/* The number of events that have samples. */
unsigned int pebs_rows_events(const struct pebs_rows *rows);

/* Most samples first. Where the event is a key, each event's rows stay together. */
int pebs_rows_sort(const struct pebs_rows *rows, struct pebs_sorted_rows *sorted);

void pebs_rows_free(struct pebs_rows *rows);

#endif
