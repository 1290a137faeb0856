// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Each level cuts the address space into cells, 64 times as large as those of the level before.
 * A block is listed in the cell where it starts, at the first level whose cells are no smaller
 * than it. So a cell has few blocks, and an address can only be in those of its own cell and the
 * one before. Allocating and freeing, which far outnumber samples, mostly touch one cell.
 */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "capture/heap-blocks.h"
#include "record/allocation.h"

#define FIRST_SHIFT    11
#define LEVEL_SHIFT    6
#define FIRST_CAPACITY 2

struct cell {
	uint32_t users; /* processes */
	uint32_t count, capacity;
	struct pebs_block at[]; /* sorted */
};

static unsigned int shift_of(unsigned int level)
{
	return FIRST_SHIFT + level * LEVEL_SHIFT;
}

/* How many of the blocks start at or before @address. */
static size_t count_up_to(const struct pebs_block *at, size_t count, uint64_t address)
{
	size_t low = 0;

	if (!count || at[count - 1].start <= address)
		return count;
	/* In this form it needs no branch that depends on the addresses. */
	for (; count > 1; count -= count / 2)
		low += at[low + count / 2].start <= address ? count / 2 : 0;
	return low + (at[low].start <= address);
}

static void release_cell(void *item)
{
	struct cell *cell = item;

	if (!--cell->users)
		free(cell);
}

/* Gives a cell that no other process shares, with room for @count blocks. @old may be NULL. */
static struct cell *own_cell(struct pebs_hash *cells, uint64_t hash, struct cell *old, size_t count)
{
	size_t capacity = MAX(count + count / 2, FIRST_CAPACITY);
	struct cell *cell;

	if (likely(old && old->users == 1 && old->capacity >= count))
		return old;
	cell = malloc(sizeof(*cell) + capacity * sizeof(cell->at[0]));
	if (!cell || pebs_hash_add(cells, hash, cell)) {
		free(cell);
		return NULL;
	}
	*cell = (struct cell){ 1, old ? old->count : 0, capacity };
	if (old) {
		memcpy(cell->at, old->at, old->count * sizeof(old->at[0]));
		pebs_hash_remove(cells, hash, old);
		release_cell(old);
	}
	return cell;
}

static void insert(struct pebs_block *at, size_t count, size_t index,
		   const struct pebs_block *block)
{
	memmove(&at[index + 1], &at[index], (count - index) * sizeof(*at));
	at[index] = *block;
}

static int add_mapping(struct pebs_blocks *blocks, const struct pebs_block *block)
{
	size_t count = blocks->mappings.count;

	if (!pebs_array_add(&blocks->mappings))
		return -ENOMEM;
	insert(blocks->mappings.at, count, count_up_to(blocks->mappings.at, count, block->start),
	       block);
	return 0;
}

static int add_to_cell(struct pebs_blocks *blocks, const struct pebs_block *block)
{
	unsigned int level = 0;
	struct cell *cell;
	uint64_t hash;
	size_t index;

	while (level < PEBS_BLOCK_LEVELS - 1 && block->size > BIT(shift_of(level)))
		level++;
	hash = pebs_hash_number(block->start >> shift_of(level));
	cell = pebs_hash_find(&blocks->levels[level], hash, NULL, NULL);
	cell = own_cell(&blocks->levels[level], hash, cell, cell ? cell->count + 1 : 1);
	if (!cell)
		return pebs_no_memory();
	index = count_up_to(cell->at, cell->count, block->start);
	if (index && cell->at[index - 1].start == block->start)
		cell->at[index - 1] = *block;
	else
		insert(cell->at, cell->count++, index, block);
	return 0;
}

static int take_from_cell(struct pebs_blocks *blocks, uint64_t start)
{
	for (unsigned int level = 0; level < PEBS_BLOCK_LEVELS; level++) {
		uint64_t hash = pebs_hash_number(start >> shift_of(level));
		struct pebs_hash *cells = &blocks->levels[level];
		struct cell *cell = pebs_hash_find(cells, hash, NULL, NULL);
		size_t next = cell ? count_up_to(cell->at, cell->count, start) : 0;

		if (!next || cell->at[next - 1].start != start)
			continue;
		if (cell->count == 1) {
			pebs_hash_remove(cells, hash, cell);
			release_cell(cell);
			return 0;
		}
		cell = own_cell(cells, hash, cell, cell->count);
		if (!cell)
			return pebs_no_memory();
		memmove(&cell->at[next - 1], &cell->at[next],
			(cell->count-- - next) * sizeof(cell->at[0]));
		return 0;
	}
	return 0;
}

static struct pebs_block *young_place(struct pebs_blocks *blocks, uint64_t start)
{
	return &blocks->young[start * 0x9e3779b97f4a7c15ULL >> (64 - PEBS_YOUNG_BITS)];
}

int pebs_blocks_add(struct pebs_blocks *blocks, const struct pebs_block *block)
{
	struct pebs_block *place = young_place(blocks, block->start);
	int err = 0;

	if (unlikely(block->allocator == PEBS_BY_MMAP))
		return pebs_blocks_unmap(blocks, block->start, block->size) ?:
			       add_mapping(blocks, block);
	if (place->size && place->start != block->start)
		err = add_to_cell(blocks, place);
	*place = *block;
	return err;
}

int pebs_blocks_free(struct pebs_blocks *blocks, uint64_t start, unsigned int ring)
{
	struct pebs_block *place = young_place(blocks, start);

	if (place->start != start || !place->size)
		return take_from_cell(blocks, start);
	place->size = 0;
	/* Across threads a free can seem to come just after the next allocation. Then both go. */
	return place->ring == ring ? 0 : take_from_cell(blocks, start);
}

int pebs_blocks_unmap(struct pebs_blocks *blocks, uint64_t start, uint64_t size)
{
	uint64_t end = start + ALIGN_UP(size, PAGE_BYTES);
	struct pebs_block *at = blocks->mappings.at, rest;
	size_t last = end > start ? count_up_to(at, blocks->mappings.count, end - 1) : 0;
	size_t first = last;

	if (!last || at[last - 1].start + at[last - 1].size <= start)
		return 0;
	rest = at[last - 1];
	while (first && at[first - 1].start >= start)
		first--;
	if (first && at[first - 1].start + at[first - 1].size > start)
		at[first - 1].size = start - at[first - 1].start;
	memmove(&at[first], &at[last], (blocks->mappings.count - last) * sizeof(*at));
	blocks->mappings.count -= last - first;
	if (rest.start + rest.size <= end)
		return 0;
	rest.size -= end - rest.start;
	rest.start = end;
	rest.allocator = PEBS_BY_MMAP_CUT;
	return add_mapping(blocks, &rest);
}

/* Blocks overlap where a program carves its own, or frees by a way that is not followed. */
static const struct pebs_block *newer(const struct pebs_block *best, const struct pebs_block *at,
				      size_t count, uint64_t address)
{
	size_t next = count_up_to(at, count, address);

	if (!next || address - at[next - 1].start >= at[next - 1].size)
		return best;
	return best && best->time > at[next - 1].time ? best : &at[next - 1];
}

const struct pebs_block *pebs_blocks_find(const struct pebs_blocks *blocks, uint64_t address)
{
	const struct pebs_block *best =
		newer(NULL, blocks->mappings.at, blocks->mappings.count, address);

	for (size_t i = 0; i < ARRAY_SIZE(blocks->young); i++)
		if (address - blocks->young[i].start < blocks->young[i].size)
			best = newer(best, &blocks->young[i], 1, address);
	for (unsigned int level = 0; level < PEBS_BLOCK_LEVELS; level++)
		for (uint64_t back = 0; back < 2; back++) {
			uint64_t hash = pebs_hash_number((address >> shift_of(level)) - back);
			const struct cell *cell =
				pebs_hash_find(&blocks->levels[level], hash, NULL, NULL);

			if (cell)
				best = newer(best, cell->at, cell->count, address);
		}
	return best;
}

int pebs_blocks_copy(struct pebs_blocks *to, const struct pebs_blocks *from)
{
	memcpy(to->young, from->young, sizeof(to->young));
	for (unsigned int level = 0; level < PEBS_BLOCK_LEVELS; level++)
		for (size_t i = 0; i < from->levels[level].size; i++) {
			const struct pebs_hash_slot *slot = &from->levels[level].slots[i];
			struct cell *cell = slot->item;

			if (!cell)
				continue;
			if (pebs_hash_add(&to->levels[level], slot->hash, cell))
				return -ENOMEM;
			cell->users++;
		}
	for (size_t i = 0; i < from->mappings.count; i++)
		if (add_mapping(to, &from->mappings.at[i]))
			return -ENOMEM;
	return 0;
}

void pebs_blocks_clear(struct pebs_blocks *blocks)
{
	for (unsigned int level = 0; level < PEBS_BLOCK_LEVELS; level++)
		pebs_hash_clear(&blocks->levels[level], release_cell);
	free(blocks->mappings.at);
	memset(blocks, 0, sizeof(*blocks));
}
