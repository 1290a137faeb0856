/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Samples counted by keys. Histograms, comparisons and the page all count through this. */
#ifndef PEBS_REPORT_ROWS_H
#define PEBS_REPORT_ROWS_H

#include "report/keys.h"
#include "report/latency.h"

#define PEBS_MAX_ROWS (1U << 24)
/* Rows lie in chunks of this many, so that growing needs no second copy of them. */
#define PEBS_CHUNK_ROWS (1U << 18)

/* What is known of a row's samples beside their keys. Many rows share one. */
struct pebs_row_origin {
	uint64_t event;		    /* of the first sample */
	const struct pebs_dso *dso; /* likewise */
	const char *inlined; /* with the key line: the inlined function that has it, or NULL */
	const char *mapping, *variable; /* with keeps_memory; NULL unless all samples agree */
};

/* A row as it is stored. A profile by page has millions. */
struct pebs_packed_row {
	struct pebs_sum sum;
	uint32_t origin;
	struct pebs_latency latency; /* with keeps_memory */
	uint64_t word[];	     /* as pebs_keys_pack() gives them */
};

/* A row as it is read. */
struct pebs_row_entry {
	uint32_t index;
	struct pebs_row_origin origin;
	struct pebs_sum sum;
	const struct pebs_latency *latency;   /* valid until a sample is added */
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

	size_t count, capacity;
	char *chunks[PEBS_MAX_ROWS / PEBS_CHUNK_ROWS];
	uint32_t *slots; /* a row's index below a part of its hash, or 0 */
	size_t nr_slots;
	PEBS_ARRAY(struct pebs_row_origin) origins;
	struct pebs_hash origin_numbers;
	struct pebs_row_queue *queue;

	PEBS_ARRAY(struct pebs_row_rank) ranks; /* by a row's index, with @keeps_ranks */
	uint64_t nr_added;			/* by pebs_rows_add() */
	PEBS_ARRAY(struct pebs_sum) event_sums; /* up to the last event that has samples */
	bool has_latency;
};

static inline size_t pebs_rows_stride(const struct pebs_rows *rows)
{
	return sizeof(struct pebs_packed_row) + rows->keys.nr_words * sizeof(uint64_t);
}

static inline struct pebs_packed_row *pebs_rows_at(const struct pebs_rows *rows, size_t index)
{
	return (void *)(rows->chunks[index / PEBS_CHUNK_ROWS] +
			index % PEBS_CHUNK_ROWS * pebs_rows_stride(rows));
}

/* Counts a sample, for which all that the keys use was looked up. Gives its row's index. */
int pebs_rows_add(struct pebs_rows *rows, const struct pebs_named_sample *named);

/* Gives the index of that row too, and makes it if need be, but counts nothing. */
int pebs_rows_find(struct pebs_rows *rows, const struct pebs_named_sample *named);

/*
 * As pebs_rows_add(), but gives 0, and counts several samples at once, which is quicker. Any other
 * use of the rows takes pebs_rows_flush() first.
 */
int pebs_rows_add_later(struct pebs_rows *rows, const struct pebs_named_sample *named);
int pebs_rows_flush(struct pebs_rows *rows);

/* Counts samples of @event that have no latency. */
int pebs_rows_add_sum(struct pebs_rows *rows, uint32_t index, uint32_t event,
		      const struct pebs_sum *sum);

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

static inline struct pebs_sum pebs_rows_event_sum(const struct pebs_rows *rows, size_t event)
{
	return event < rows->event_sums.count ? rows->event_sums.at[event] : (struct pebs_sum){ 0 };
}

/* Frees the memory that only counting needs. The next sample brings it back. */
void pebs_rows_trim(struct pebs_rows *rows);

void pebs_rows_free(struct pebs_rows *rows);

#endif
