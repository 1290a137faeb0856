// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Each level cuts the address space into cells, 64 times as large as those of the level before.
 * A block is listed in the cell where it starts, at the first level whose cells are no smaller
 * than it. So a cell has few blocks, and an address can only be in those of its own cell and the
 * one before. Allocating and freeing, which far outnumber samples, mostly touch one cell, and
 * need no search in it.
 */
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "capture/heap-blocks.h"
#include "record/allocation.h"

#define FIRST_SHIFT    11
#define LEVEL_SHIFT    6
#define FIRST_CAPACITY 2
#define SPARE_CELLS    64
#define NO_RING	       UINT32_MAX
/* A slot has room for the start of one block: 8 bytes at the first level. */
#define SLOT_BITS 8
#define SLOTS	  (1 << SLOT_BITS)

struct cell {
	uint32_t users; /* processes */
	uint16_t count, capacity;
	uint8_t index[SLOTS]; /* of the block that starts in each slot; any, if there is none */
	struct pebs_block at[];
};

static unsigned int shift_of(unsigned int level)
{
	return FIRST_SHIFT + level * LEVEL_SHIFT;
}

static uint64_t hash_of(uint64_t address, unsigned int level)
{
	return pebs_hash_number(address >> shift_of(level));
}

static unsigned int slot_of(uint64_t address, unsigned int level)
{
	return (address >> (shift_of(level) - SLOT_BITS)) % SLOTS;
}

static inline struct cell *find_cell(const struct pebs_blocks *blocks, unsigned int level,
				     uint64_t address)
{
	return pebs_hash_find(&blocks->levels[level].cells, hash_of(address, level), NULL, NULL);
}

static bool is_taken(const struct cell *cell, unsigned int level, unsigned int slot)
{
	unsigned int index = cell->index[slot];

	return index < cell->count && slot_of(cell->at[index].start, level) == slot;
}

static void release_cell(void *item)
{
	struct cell *cell = item;

	if (!--cell->users)
		free(cell);
}

/* Gives @to, which has no cells, those of @from that are not empty. */
static int share_cells(struct pebs_block_level *to, const struct pebs_block_level *from)
{
	if (pebs_hash_reserve(&to->cells, from->cells.count - from->nr_empty))
		return -ENOMEM;
	for (size_t i = 0; i < from->cells.size; i++) {
		const struct pebs_hash_slot *slot = &from->cells.slots[i];
		struct cell *cell = slot->item;

		if (!cell || !cell->count)
			continue;
		if (pebs_hash_add(&to->cells, slot->hash, cell))
			return -ENOMEM;
		cell->users++;
	}
	return 0;
}

/* An empty cell is likely to be used again, so it stays until most of them are empty. */
static int count_empty_cell(struct pebs_block_level *level)
{
	struct pebs_block_level old;
	int err;

	if (++level->nr_empty < level->cells.count / 2 + SPARE_CELLS)
		return 0;
	old = *level;
	*level = (struct pebs_block_level){ 0 };
	err = share_cells(level, &old);
	pebs_hash_clear(&old.cells, release_cell);
	return err;
}

/* Replaces @old, which may be NULL, by a cell that has room and that no other process shares. */
static struct cell *renew_cell(struct pebs_block_level *level, uint64_t hash, struct cell *old)
{
	static const struct cell empty;
	const struct cell *from = old ?: &empty;
	size_t capacity = from->count + from->count / 2 + FIRST_CAPACITY;
	struct cell *cell = malloc(sizeof(*cell) + capacity * sizeof(cell->at[0]));

	if (!cell || pebs_hash_add(&level->cells, hash, cell)) {
		free(cell);
		return NULL;
	}
	memcpy(cell, from, sizeof(*cell) + from->count * sizeof(cell->at[0]));
	cell->users = 1;
	cell->capacity = capacity;
	if (old) {
		pebs_hash_remove(&level->cells, hash, old);
		release_cell(old);
	} else {
		level->nr_empty++;
	}
	return cell;
}

/* Frees the blocks at @start in the first @levels, up to one that @ring has allocated. */
static int take_from_cells(struct pebs_blocks *blocks, unsigned int levels, uint64_t start,
			   unsigned int ring)
{
	bool is_own = false;

	for (unsigned int level = 0; level < levels && !is_own; level++) {
		struct cell *cell = find_cell(blocks, level, start);
		unsigned int index = cell ? cell->index[slot_of(start, level)] : 0;

		if (!cell || index >= cell->count || cell->at[index].start != start)
			continue;
		is_own = cell->at[index].ring == ring;
		if (unlikely(cell->users > 1))
			cell = renew_cell(&blocks->levels[level], hash_of(start, level), cell);
		if (!cell)
			return pebs_no_memory();
		cell->at[index] = cell->at[--cell->count];
		cell->index[slot_of(cell->at[index].start, level)] = index;
		if (!cell->count && count_empty_cell(&blocks->levels[level]))
			return -ENOMEM;
	}
	return 0;
}

/* Across threads a free can seem to come just after the next allocation. Then both blocks go. */
int pebs_blocks_free(struct pebs_blocks *blocks, uint64_t start, unsigned int ring)
{
	return take_from_cells(blocks, PEBS_BLOCK_LEVELS, start, ring);
}

static int add_to_cell(struct pebs_blocks *blocks, const struct pebs_block *block)
{
	unsigned int level = 0, slot;
	struct cell *cell;

	while (level < PEBS_BLOCK_LEVELS - 1 && block->size > BIT(shift_of(level)))
		level++;
	/* A smaller block whose free was not seen would be freed in place of this one. */
	if (level && take_from_cells(blocks, level, block->start, NO_RING))
		return -ENOMEM;
	cell = find_cell(blocks, level, block->start);
	if (unlikely(!cell || cell->users > 1 || cell->count == cell->capacity))
		cell = renew_cell(&blocks->levels[level], hash_of(block->start, level), cell);
	if (!cell)
		return pebs_no_memory();
	blocks->levels[level].nr_empty -= !cell->count;
	slot = slot_of(block->start, level);
	if (!is_taken(cell, level, slot))
		cell->index[slot] = cell->count++;
	cell->at[cell->index[slot]] = *block;
	return 0;
}

/* How many of the mappings start at or before @address. */
static size_t count_up_to(const struct pebs_blocks *blocks, uint64_t address)
{
	return pebs_bisect(i, blocks->mappings.count, blocks->mappings.at[i].start <= address);
}

static int add_mapping(struct pebs_blocks *blocks, const struct pebs_block *block)
{
	size_t index = count_up_to(blocks, block->start), after = blocks->mappings.count - index;
	struct pebs_block *place;

	if (!pebs_array_add(&blocks->mappings))
		return -ENOMEM;
	place = &blocks->mappings.at[index];
	memmove(place + 1, place, after * sizeof(*place));
	*place = *block;
	return 0;
}

int pebs_blocks_add(struct pebs_blocks *blocks, const struct pebs_block *block)
{
	if (likely(block->allocator != PEBS_BY_MMAP))
		return add_to_cell(blocks, block);
	return pebs_blocks_unmap(blocks, block->start, block->size) ?: add_mapping(blocks, block);
}

int pebs_blocks_unmap(struct pebs_blocks *blocks, uint64_t start, uint64_t size)
{
	uint64_t end = start + ALIGN_UP(size, PAGE_BYTES);
	struct pebs_block *at = blocks->mappings.at, rest;
	size_t last = end > start ? count_up_to(blocks, end - 1) : 0;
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
static const struct pebs_block *newest(const struct pebs_block *best, const struct pebs_block *at,
				       size_t count, uint64_t address)
{
	for (size_t i = 0; i < count; i++)
		if (unlikely(address - at[i].start < at[i].size) &&
		    (!best || best->time <= at[i].time))
			best = &at[i];
	return best;
}

const struct pebs_block *pebs_blocks_find(const struct pebs_blocks *blocks, uint64_t address)
{
	size_t next = count_up_to(blocks, address);
	const struct pebs_block *best =
		next ? newest(NULL, &blocks->mappings.at[next - 1], 1, address) : NULL;

	for (unsigned int level = 0; level < PEBS_BLOCK_LEVELS; level++)
		for (uint64_t back = 0; back < 2; back++) {
			const struct cell *cell =
				find_cell(blocks, level, address - (back << shift_of(level)));

			if (cell)
				best = newest(best, cell->at, cell->count, address);
		}
	return best;
}

int pebs_blocks_copy(struct pebs_blocks *to, const struct pebs_blocks *from)
{
	for (unsigned int level = 0; level < PEBS_BLOCK_LEVELS; level++)
		if (share_cells(&to->levels[level], &from->levels[level]))
			return -ENOMEM;
	for (size_t i = 0; i < from->mappings.count; i++)
		if (add_mapping(to, &from->mappings.at[i]))
			return -ENOMEM;
	return 0;
}

void pebs_blocks_clear(struct pebs_blocks *blocks)
{
	for (unsigned int level = 0; level < PEBS_BLOCK_LEVELS; level++)
		pebs_hash_clear(&blocks->levels[level].cells, release_cell);
	free(blocks->mappings.at);
	memset(blocks, 0, sizeof(*blocks));
}
