// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Counts samples into rows. */
#include <stdlib.h>

#include "report/rows.h"

#define FIRST_ROWS  8
#define FIRST_SLOTS 64
/* Up to this many rows, a table is kept sparse: a probe that fails is a mispredicted branch. */
#define SMALL_TABLE (1U << 17)

/* All that counting needs of a sample. */
struct packed_sample {
	uint64_t hash, period, weight;
	struct pebs_row_origin origin;
	uint64_t word[PEBS_MAX_KEY_WORDS];
};

struct pebs_row_queue {
	struct packed_sample at[PEBS_LOOKAHEAD];
	size_t count;
};

static uint64_t hash_words(const struct pebs_rows *rows, const uint64_t *word)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < rows->keys.nr_words; i++)
		hash = (hash << 23 | hash >> 41) * 0xff51afd7ed558ccdULL + word[i];
	return pebs_hash_number(hash);
}

/* Never 0, and clear of any index. */
static uint32_t tag_of(uint64_t hash)
{
	return (hash >> 32 | PEBS_MAX_ROWS) & -PEBS_MAX_ROWS;
}

static uint32_t *home_of(const struct pebs_rows *rows, uint64_t hash)
{
	return &rows->slots[hash & (rows->nr_slots - 1)];
}

static void put_in_slot(struct pebs_rows *rows, uint64_t hash, uint32_t index)
{
	uint64_t at = hash;

	while (*home_of(rows, at))
		at++;
	*home_of(rows, at) = tag_of(hash) | index;
}

static size_t slots_for(size_t count)
{
	return MAX(4 * MIN(count, SMALL_TABLE), count / 2 * 3);
}

/* Makes room for one more row in the slots. The rows themselves tell where they go. */
static int grow_slots(struct pebs_rows *rows)
{
	size_t nr_slots = FIRST_SLOTS;
	uint64_t hashes[PEBS_LOOKAHEAD];

	while (nr_slots <= slots_for(rows->count))
		nr_slots *= 2;
	pebs_rows_trim(rows);
	rows->slots = pebs_table_alloc(nr_slots * sizeof(*rows->slots));
	if (!rows->slots)
		return -ENOMEM;
	memset(rows->slots, 0, nr_slots * sizeof(*rows->slots));
	rows->nr_slots = nr_slots;
	for (size_t first = 0; first < rows->count; first += PEBS_LOOKAHEAD) {
		size_t count = MIN(rows->count - first, PEBS_LOOKAHEAD);

		for (size_t i = 0; i < count; i++) {
			hashes[i] = hash_words(rows, pebs_rows_at(rows, first + i)->word);
			__builtin_prefetch(home_of(rows, hashes[i]));
		}
		for (size_t i = 0; i < count; i++)
			put_in_slot(rows, hashes[i], first + i);
	}
	return 0;
}

/* The first chunk starts small, since a page has many small tables. */
static int grow_chunks(struct pebs_rows *rows)
{
	size_t in_chunk = rows->count % PEBS_CHUNK_ROWS, stride = pebs_rows_stride(rows);
	size_t wanted = MIN(MAX(2 * rows->count, FIRST_ROWS), PEBS_CHUNK_ROWS);
	char **chunk = &rows->chunks[rows->count / PEBS_CHUNK_ROWS], *larger;

	if (rows->count == PEBS_MAX_ROWS)
		return pebs_fail(-E2BIG,
				 "the histogram has over %u rows; use fewer or coarser keys",
				 PEBS_MAX_ROWS);
	larger = pebs_table_alloc(wanted * stride);
	if (!larger)
		return -ENOMEM;
	if (in_chunk)
		memcpy(larger, *chunk, in_chunk * stride);
	free(*chunk);
	*chunk = larger;
	rows->capacity += wanted - in_chunk;
	return 0;
}

struct numbered_origin {
	struct pebs_row_origin origin;
	uint32_t number;
};

static bool is_origin(const void *item, const void *origin)
{
	return !memcmp(item, origin, sizeof(struct pebs_row_origin));
}

static int number_origin(struct pebs_rows *rows, const struct pebs_row_origin *origin)
{
	uint64_t hash = pebs_hash_bytes(origin, sizeof(*origin));
	struct numbered_origin *found =
		pebs_hash_find(&rows->origin_numbers, hash, is_origin, origin);

	if (found)
		return found->number;
	if (pebs_array_reserve(&rows->origins, rows->origins.count + 1))
		return -ENOMEM;
	found = malloc(sizeof(*found));
	if (!found || pebs_hash_add(&rows->origin_numbers, hash, found)) {
		free(found);
		return pebs_no_memory();
	}
	*found = (struct numbered_origin){ *origin, rows->origins.count };
	rows->origins.at[rows->origins.count++] = *origin;
	return found->number;
}

static int add_row(struct pebs_rows *rows, const struct packed_sample *sample)
{
	int origin = number_origin(rows, &sample->origin), err = MIN(origin, 0);
	struct pebs_packed_row *row;

	if (!err && rows->count == rows->capacity)
		err = grow_chunks(rows);
	if (!err && rows->nr_slots <= slots_for(rows->count))
		err = grow_slots(rows);
	if (!err && rows->keeps_ranks && !pebs_array_add(&rows->ranks))
		err = -ENOMEM;
	if (err)
		return err;
	row = pebs_rows_at(rows, rows->count);
	*row = (struct pebs_packed_row){ .origin = origin };
	for (size_t i = 0; i < rows->keys.nr_words; i++)
		row->word[i] = sample->word[i];
	put_in_slot(rows, sample->hash, rows->count);
	return rows->count++;
}

/* Gives an index, or -ENOENT. */
static inline int find_row(const struct pebs_rows *rows, const struct packed_sample *sample)
{
	for (uint64_t at = sample->hash; *home_of(rows, at); at++) {
		uint32_t index = *home_of(rows, at) ^ tag_of(sample->hash);
		const uint64_t *word;
		uint64_t differs = 0;

		if (index >= PEBS_MAX_ROWS)
			continue;
		word = pebs_rows_at(rows, index)->word;
		for (size_t i = 0; i < rows->keys.nr_words; i++)
			differs |= word[i] ^ sample->word[i];
		if (!differs)
			return index;
	}
	return -ENOENT;
}

static int find_new_row(struct pebs_rows *rows, struct packed_sample *sample)
{
	int index = -ENOENT;

	if (rows->max_unnamed && rows->count >= rows->max_unnamed) {
		pebs_keys_merge_unnamed(&rows->keys, sample->word);
		sample->hash = hash_words(rows, sample->word);
		index = find_row(rows, sample);
	}
	return index < 0 ? add_row(rows, sample) : index;
}

static int revise_origin(struct pebs_rows *rows, struct pebs_packed_row *row,
			 const struct pebs_row_origin *more)
{
	struct pebs_row_origin origin = rows->origins.at[row->origin];
	int number;

	origin.inlined = origin.inlined ?: more->inlined;
	origin.mapping = origin.mapping == more->mapping ? origin.mapping : NULL;
	origin.variable = origin.variable == more->variable ? origin.variable : NULL;
	number = number_origin(rows, &origin);
	if (number >= 0)
		row->origin = number;
	return MIN(number, 0);
}

static inline bool disagree(const char *kept, const char *name)
{
	return (kept != NULL) & (kept != name);
}

static inline int find_or_add_row(struct pebs_rows *rows, struct packed_sample *sample)
{
	const struct pebs_row_origin *origin, *more = &sample->origin;
	int index = find_row(rows, sample);
	struct pebs_packed_row *row;

	if (unlikely(index < 0))
		index = find_new_row(rows, sample);
	if (index < 0 || !(rows->keeps_memory || (rows->keys.any & PEBS_KEY_IS_LINE)))
		return index;
	row = pebs_rows_at(rows, index);
	origin = &rows->origins.at[row->origin];
	if (unlikely(disagree(origin->mapping, more->mapping) |
		     disagree(origin->variable, more->variable) |
		     (!origin->inlined & (more->inlined != NULL))))
		return revise_origin(rows, row, more) ?: index;
	return index;
}

static inline int pack(struct pebs_rows *rows, struct packed_sample *sample,
		       const struct pebs_named_sample *named)
{
	struct pebs_row_origin *origin = &sample->origin;

	pebs_keys_pack(&rows->keys, sample->word, named);
	sample->hash = hash_words(rows, sample->word);
	sample->period = named->sample->period;
	sample->weight = rows->keeps_memory ? named->sample->weight : 0;
	*origin = (struct pebs_row_origin){ .event = named->sample->event, .dso = named->map->dso };
	if (rows->keys.any & PEBS_KEY_IS_LINE)
		origin->inlined = named->is_inlined ? named->place->symbol : named->place->inlined;
	if (rows->keeps_memory) {
		origin->mapping = named->names.mapping;
		origin->variable = named->names.variable;
	}
	return likely(rows->slots) ? 0 : grow_slots(rows);
}

int pebs_rows_find(struct pebs_rows *rows, const struct pebs_named_sample *named)
{
	struct packed_sample sample;

	return pack(rows, &sample, named) ?: find_or_add_row(rows, &sample);
}

static inline int add_sum(struct pebs_rows *rows, uint32_t index, uint32_t event,
			  const struct pebs_sum *sum)
{
	while (unlikely(rows->event_sums.count <= event))
		if (!pebs_array_add(&rows->event_sums))
			return -ENOMEM;
	pebs_sum_merge(&pebs_rows_at(rows, index)->sum, sum);
	pebs_sum_merge(&rows->event_sums.at[event], sum);
	return 0;
}

int pebs_rows_add_sum(struct pebs_rows *rows, uint32_t index, uint32_t event,
		      const struct pebs_sum *sum)
{
	return add_sum(rows, index, event, sum);
}

static inline int count(struct pebs_rows *rows, struct packed_sample *sample)
{
	struct pebs_sum sum = pebs_sum_of(sample->period);
	int index = find_or_add_row(rows, sample);
	int err = index < 0 ? index : add_sum(rows, index, sample->origin.event, &sum);

	rows->nr_added++;
	if (err || !sample->weight)
		return err ?: index;
	rows->has_latency = true;
	return pebs_latency_add(&pebs_rows_at(rows, index)->latency, sample->weight) ?: index;
}

int pebs_rows_add(struct pebs_rows *rows, const struct pebs_named_sample *named)
{
	struct packed_sample sample;

	return pack(rows, &sample, named) ?: count(rows, &sample);
}

/* The slots were asked for as the samples came. They tell which rows to ask for. */
int pebs_rows_flush(struct pebs_rows *rows)
{
	struct pebs_row_queue *queue = rows->queue;
	size_t waiting = queue ? queue->count : 0;
	int result = 0;

	for (size_t i = 0; i < waiting && rows->count; i++) {
		uint32_t index = *home_of(rows, queue->at[i].hash) % PEBS_MAX_ROWS;
		const char *row = (const char *)pebs_rows_at(rows, index);

		__builtin_prefetch(row);
		__builtin_prefetch(row + pebs_rows_stride(rows) - 1);
	}
	for (size_t i = 0; i < waiting && result >= 0; i++)
		result = count(rows, &queue->at[i]);
	if (queue)
		queue->count = 0;
	return MIN(result, 0);
}

int pebs_rows_add_later(struct pebs_rows *rows, const struct pebs_named_sample *named)
{
	struct packed_sample *sample;

	rows->queue = rows->queue ?: calloc(1, sizeof(*rows->queue));
	if (!rows->queue)
		return pebs_no_memory();
	sample = &rows->queue->at[rows->queue->count];
	if (pack(rows, sample, named))
		return -ENOMEM;
	__builtin_prefetch(home_of(rows, sample->hash));
	return ++rows->queue->count == PEBS_LOOKAHEAD ? pebs_rows_flush(rows) : 0;
}

void pebs_rows_get(const struct pebs_rows *rows, size_t index, struct pebs_row_entry *entry)
{
	const struct pebs_packed_row *row = pebs_rows_at(rows, index);

	entry->index = index;
	entry->origin = rows->origins.at[row->origin];
	entry->sum = row->sum;
	entry->latency = &row->latency;
	pebs_keys_unpack(&rows->keys, entry->cell, row->word);
}

void pebs_rows_trim(struct pebs_rows *rows)
{
	free(rows->slots);
	rows->slots = NULL;
	rows->nr_slots = 0;
}

void pebs_rows_free(struct pebs_rows *rows)
{
	for (size_t i = 0; rows->has_latency && i < rows->count; i++)
		pebs_latency_free(&pebs_rows_at(rows, i)->latency);
	for (size_t i = 0; i < ARRAY_SIZE(rows->chunks); i++)
		free(rows->chunks[i]);
	free(rows->slots);
	free(rows->origins.at);
	pebs_hash_clear(&rows->origin_numbers, free);
	free(rows->queue);
	free(rows->ranks.at);
	free(rows->event_sums.at);
}
