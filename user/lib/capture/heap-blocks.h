/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The live allocations of one process, by address. */
#ifndef PEBS_CAPTURE_HEAP_BLOCKS_H
#define PEBS_CAPTURE_HEAP_BLOCKS_H

#include "base/array.h"
#include "base/hash.h"

#define PEBS_BLOCK_LEVELS 7

/* If a bit-field were whole bytes, gcc would store it apart, and reading the word would stall. */
struct pebs_block {
	uint64_t start;
	uint64_t allocator : 4; /* enum pebs_allocator */
	uint64_t size : 48;
	uint64_t ring : 12; /* of the thread that allocated it */
	uint64_t stack;
	uint64_t time; /* of its allocation */
};

struct pebs_block_level {
	struct pebs_hash cells;
	size_t nr_empty;
};

/* Starts out zeroed. */
struct pebs_blocks {
	struct pebs_block_level levels[PEBS_BLOCK_LEVELS];
	PEBS_ARRAY(struct pebs_block) mappings; /* sorted; unlike the rest, they can be cut */
};

/* These give 0 or -ENOMEM. It is no error to free what was never seen. */
int pebs_blocks_add(struct pebs_blocks *blocks, const struct pebs_block *block);
int pebs_blocks_free(struct pebs_blocks *blocks, uint64_t start, unsigned int ring);
int pebs_blocks_unmap(struct pebs_blocks *blocks, uint64_t start, uint64_t size);

/* The block that holds @address, or NULL. It is valid until the next change. */
const struct pebs_block *pebs_blocks_find(const struct pebs_blocks *blocks, uint64_t address);

/* For a fork. @to is empty, and the two share memory until they change. */
int pebs_blocks_copy(struct pebs_blocks *to, const struct pebs_blocks *from);
void pebs_blocks_clear(struct pebs_blocks *blocks);

#endif
