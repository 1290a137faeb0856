// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Counts samples into rows, and sorts those. */
#include <stdlib.h>

#include "report/rows.h"

struct cells {
	struct pebs_cell at[PEBS_MAX_KEYS];
	size_t size; /* in bytes */
	uint64_t hash;
};

static bool has_cells(const void *item, const void *key)
{
	const struct pebs_row_entry *entry = item;
	const struct cells *cells = key;

	return !memcmp(entry->cell, cells->at, cells->size);
}

static struct pebs_row_entry *find_row(const struct pebs_rows *rows, struct cells *cells)
{
	cells->hash = pebs_hash_bytes(cells->at, cells->size);
	return pebs_hash_find(&rows->entries, cells->hash, has_cells, cells);
}

static void merge_unnamed(const struct pebs_keys *keys, struct cells *cells)
{
	static const char others[] = "[other addresses]";

	for (size_t i = 0; i < keys->count; i++)
		if ((keys->at[i]->flags & PEBS_KEY_IS_SYMBOL) && !cells->at[i].name)
			cells->at[i] = (struct pebs_cell){ .name = others };
}

static const char *inlined_of(const struct pebs_rows *rows, const struct pebs_named_sample *named)
{
	if (!(rows->keys.any & PEBS_KEY_IS_LINE))
		return NULL;
	return named->is_inlined ? named->place->symbol : named->place->inlined;
}

static int add_row(struct pebs_rows *rows, const struct cells *cells,
		   const struct pebs_named_sample *named)
{
	size_t index = rows->sums.count;
	struct pebs_row_entry *entry;

	if (index == PEBS_MAX_ROWS)
		return pebs_fail(-E2BIG,
				 "the histogram has over %u rows; use fewer or coarser keys",
				 PEBS_MAX_ROWS);
	if (pebs_array_reserve(&rows->sums, index + 1) ||
	    pebs_array_reserve(&rows->list, index + 1) ||
	    (rows->keeps_ranks && pebs_array_reserve(&rows->ranks, index + 1)) ||
	    (rows->keeps_memory && pebs_array_reserve(&rows->memory, index + 1)))
		return -ENOMEM;
	entry = malloc(offsetof(struct pebs_row_entry, cell) + cells->size);
	if (!entry || pebs_hash_add(&rows->entries, cells->hash, entry)) {
		free(entry);
		return pebs_no_memory();
	}
	entry->index = index;
	entry->event = named->sample->event;
	entry->dso = named->map->dso;
	entry->inlined = inlined_of(rows, named);
	rows->list.at[rows->count++] = entry;
	memcpy(entry->cell, cells->at, cells->size);
	rows->sums.at[rows->sums.count++] = (struct pebs_sum){ 0 };
	if (rows->keeps_ranks)
		rows->ranks.at[rows->ranks.count++] = (struct pebs_row_rank){ 0 };
	if (rows->keeps_memory)
		rows->memory.at[rows->memory.count++] = (struct pebs_row_memory){
			.mapping = named->names.mapping,
			.variable = named->names.variable,
		};
	return index;
}

static int count_memory(struct pebs_rows *rows, struct pebs_row_memory *memory,
			const struct pebs_named_sample *named)
{
	if (memory->mapping != named->names.mapping)
		memory->mapping = NULL;
	if (memory->variable != named->names.variable)
		memory->variable = NULL;
	if (!named->sample->weight)
		return 0;
	rows->has_latency = true;
	return pebs_latency_add(&memory->latency, named->sample->weight);
}

int pebs_rows_find(struct pebs_rows *rows, const struct pebs_named_sample *named)
{
	struct pebs_row_entry *entry;
	struct cells cells;

	cells.size = rows->keys.count * sizeof(cells.at[0]);
	for (size_t i = 0; i < rows->keys.count; i++)
		cells.at[i] = rows->keys.at[i]->cell(named);
	entry = find_row(rows, &cells);
	if (!entry && rows->max_unnamed && rows->sums.count >= rows->max_unnamed) {
		merge_unnamed(&rows->keys, &cells);
		entry = find_row(rows, &cells);
	}
	if (!entry)
		return add_row(rows, &cells, named);
	if (!entry->inlined)
		entry->inlined = inlined_of(rows, named);
	return entry->index;
}

int pebs_rows_add(struct pebs_rows *rows, const struct pebs_named_sample *named)
{
	int index = pebs_rows_find(rows, named);

	if (index < 0)
		return index;
	while (rows->event_sums.count <= named->sample->event)
		if (!pebs_array_add(&rows->event_sums))
			return -ENOMEM;
	rows->nr_added++;
	pebs_rows_add_to(rows, index, named->sample->event, named->sample->period);
	if (!rows->keeps_memory)
		return index;
	return count_memory(rows, &rows->memory.at[index], named) ?: index;
}

void pebs_rows_get(const struct pebs_rows *rows, size_t index, struct pebs_row_entry *entry)
{
	memcpy(entry, rows->list.at[index],
	       offsetof(struct pebs_row_entry, cell) + rows->keys.count * sizeof(entry->cell[0]));
	entry->sum = rows->sums.at[index];
}

unsigned int pebs_rows_events(const struct pebs_rows *rows)
{
	unsigned int count = 0;

	for (size_t i = 0; i < rows->event_sums.count; i++)
		count += rows->event_sums.at[i].samples > 0;
	return count;
}

/* Names come before bare numbers. */
static int compare_names(const char *a, const char *b)
{
	return a && b && a != b ? strcmp(a, b) : !a - !b;
}

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct pebs_sorted_row *x = a, *y = b;
	const struct pebs_keys *keys = context;
	int order = 0;

	if (keys->any & PEBS_KEY_IS_EVENT)
		order = pebs_compare_numbers(x->entry->event, y->entry->event);
	order = order ?: pebs_sum_compare(&x->rank, &y->rank);
	order = order ?: pebs_sum_compare(&x->sum, &y->sum);
	for (size_t i = 0; !order && i < keys->count; i++) {
		const struct pebs_cell *left = &x->entry->cell[i], *right = &y->entry->cell[i];

		order = compare_names(left->name, right->name);
		order = order ?: compare_names(left->within, right->within);
		order = order ?: pebs_compare_numbers(left->number, right->number);
	}
	return order;
}

int pebs_rows_sort(const struct pebs_rows *rows, struct pebs_sorted_rows *sorted)
{
	sorted->count = 0;
	if (pebs_array_reserve(sorted, rows->entries.count))
		return -ENOMEM;
	for (size_t i = 0; sorted->count < rows->entries.count; i++) {
		const struct pebs_row_entry *entry = rows->entries.slots[i].item;
		struct pebs_sorted_row *row = &sorted->at[sorted->count];

		if (!entry)
			continue;
		row->entry = entry;
		row->sum = rows->sums.at[entry->index];
		row->rank = rows->keeps_ranks ? rows->ranks.at[entry->index].sum : row->sum;
		sorted->count++;
	}
	if (sorted->count)
		qsort_r(sorted->at, sorted->count, sizeof(*sorted->at), compare_rows,
			(void *)&rows->keys);
	return 0;
}

void pebs_rows_free(struct pebs_rows *rows)
{
	for (size_t i = 0; i < rows->memory.count; i++)
		free(rows->memory.at[i].latency.buckets.at);
	free(rows->memory.at);
	free(rows->list.at);
	free(rows->sums.at);
	free(rows->ranks.at);
	free(rows->event_sums.at);
	pebs_hash_clear(&rows->entries, free);
}
