// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Sorts rows by one number after another, each time only those that still tie. Comparing whole
 * rows would miss the cache at every step.
 */
#include <stdlib.h>

#include "report/order.h"

#define RADIX_BITS 8
#define RADIX	   (1U << RADIX_BITS)
#define FEW_ROWS   48
#define NAME_OWNER 1

enum criterion {
	BY_EVENT,
	BY_RANK_PERIOD,
	BY_RANK_SAMPLES,
	BY_PERIOD,
	BY_SAMPLES,
	BY_FIRST_WORD,
};

struct sorter {
	const struct pebs_rows *rows;
	struct pebs_memo places; /* of the names, in the alphabet */
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int place_names(struct sorter *sorter)
{
	const struct pebs_rows *rows = sorter->rows;
	PEBS_ARRAY(uintptr_t) names = { 0 };
	int err = pebs_memo_init(&sorter->places);

	for (size_t i = 0; !err && rows->keys.name_words && i < rows->count; i++) {
		for (uint64_t left = rows->keys.name_words; !err && left; left &= left - 1) {
			uint64_t name = pebs_rows_at(rows, i)->word[__builtin_ctzll(left)];

			if (!name || pebs_memo_slot(&sorter->places, NAME_OWNER, name)->owner)
				continue;
			err = pebs_array_reserve(&names, names.count + 1) ?:
				      pebs_memo_add(&sorter->places, NAME_OWNER, name, 0);
			if (!err)
				names.at[names.count++] = name;
		}
	}
	if (!err && names.count)
		qsort(names.at, names.count, sizeof(*names.at), compare_names);
	for (size_t i = 0, place = 0; !err && i < names.count; i++) {
		place += i && compare_names(&names.at[i - 1], &names.at[i]);
		pebs_memo_slot(&sorter->places, NAME_OWNER, names.at[i])->value = place;
	}
	free(names.at);
	return err;
}

static uint64_t key_of(const struct sorter *sorter, uint32_t index, unsigned int criterion)
{
	const struct pebs_rows *rows = sorter->rows;
	const struct pebs_packed_row *row = pebs_rows_at(rows, index);
	uint64_t word;

	switch (criterion) {
	case BY_EVENT:
		return rows->origins.at[row->origin].event;
	case BY_RANK_PERIOD:
		return ~rows->ranks.at[index].sum.period;
	case BY_RANK_SAMPLES:
		return ~rows->ranks.at[index].sum.samples;
	case BY_PERIOD:
		return ~row->sum.period;
	case BY_SAMPLES:
		return ~row->sum.samples;
	}
	word = row->word[criterion - BY_FIRST_WORD];
	if (!(rows->keys.name_words & BIT(criterion - BY_FIRST_WORD)))
		return word;
	return word ? pebs_memo_slot(&sorter->places, NAME_OWNER, word)->value : UINT32_MAX;
}

static void sort_few(struct pebs_sorted_row *at, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct pebs_sorted_row row = at[i];
		size_t to = i;

		for (; to && at[to - 1].key > row.key; to--)
			at[to] = at[to - 1];
		at[to] = row;
	}
}

/* Groups the rows by one digit of their keys, in place, and gives the end of each group. */
static void distribute(struct pebs_sorted_row *at, size_t count, unsigned int shift,
		       uint32_t end[RADIX])
{
	uint32_t next[RADIX], total = 0;

	memset(end, 0, RADIX * sizeof(*end));
	for (size_t i = 0; i < count; i++)
		end[(at[i].key >> shift) % RADIX]++;
	for (size_t digit = 0; digit < RADIX; digit++) {
		next[digit] = total;
		end[digit] = total += end[digit];
	}
	/* Each swap puts one row in its group, and need not wait for the swap before it. */
	for (bool is_done = false; !is_done;) {
		is_done = true;
		for (size_t digit = 0; digit < RADIX; digit++) {
			for (size_t i = next[digit]; i < end[digit]; i++) {
				struct pebs_sorted_row row = at[i];
				uint32_t to = next[(row.key >> shift) % RADIX]++;

				at[i] = at[to];
				at[to] = row;
			}
			is_done &= next[digit] == end[digit];
		}
	}
}

/* A radix sort, from the highest bits that differ. */
static void sort_by_keys(struct pebs_sorted_row *at, size_t count)
{
	uint64_t varying = 0;
	uint32_t end[RADIX];

	if (count <= FEW_ROWS) {
		sort_few(at, count);
		return;
	}
	for (size_t i = 1; i < count; i++)
		varying |= at[i].key ^ at[0].key;
	if (!varying)
		return;
	distribute(at, count, MAX(64 - __builtin_clzll(varying) - RADIX_BITS, 0), end);
	for (size_t digit = 0, start = 0; digit < RADIX; start = end[digit++])
		sort_by_keys(at + start, end[digit] - start);
}

static void sort_from(const struct sorter *sorter, struct pebs_sorted_row *at, size_t count,
		      unsigned int criterion)
{
	const struct pebs_rows *rows = sorter->rows;

	if (criterion == BY_RANK_PERIOD && !rows->keeps_ranks)
		criterion = BY_PERIOD;
	if (count < 2 || criterion == BY_FIRST_WORD + rows->keys.nr_words)
		return;
	for (size_t i = 0; i < count; i++) {
		if (i + PEBS_LOOKAHEAD < count)
			__builtin_prefetch(pebs_rows_at(rows, at[i + PEBS_LOOKAHEAD].index));
		at[i].key = key_of(sorter, at[i].index, criterion);
	}
	sort_by_keys(at, count);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && at[end].key == at[start].key)
			end++;
		sort_from(sorter, at + start, end - start, criterion + 1);
	}
}

int pebs_rows_sort(const struct pebs_rows *rows, struct pebs_sorted_rows *sorted)
{
	struct sorter sorter = { .rows = rows };
	int err = pebs_array_reserve(sorted, rows->count) ?: place_names(&sorter);

	sorted->count = err ? 0 : rows->count;
	for (size_t i = 0; i < sorted->count; i++)
		sorted->at[i].index = i;
	sort_from(&sorter, sorted->at, sorted->count,
		  rows->keys.any & PEBS_KEY_IS_EVENT ? BY_EVENT : BY_RANK_PERIOD);
	pebs_memo_free(&sorter.places);
	return err;
}
