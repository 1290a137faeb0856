/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The record that says which allocation a process's samples hit. docs/data.md has its layout. */
#ifndef PEBS_RECORD_ALLOCATION_H
#define PEBS_RECORD_ALLOCATION_H

#include <stdbool.h>
#include <stdint.h>

/* Enough to get past the ten functions that an unoptimized std::map allocates through. */
#define PEBS_ALLOCATION_FRAMES 14

enum pebs_allocator {
	PEBS_BY_MALLOC, /* or one of its family */
	PEBS_BY_NEW,
	PEBS_BY_NEW_ARRAY,
	PEBS_BY_MMAP,
	PEBS_BY_MMAP_CUT, /* what is left of a mapping whose start has been unmapped */
};

/* It was live from the record's time to @until. Outside that time the record says nothing. */
struct pebs_allocation {
	uint32_t magic;
	uint16_t allocator; /* enum pebs_allocator */
	uint16_t depth;
	uint64_t start, size;
	uint64_t until;
	uint64_t frames[PEBS_ALLOCATION_FRAMES]; /* return addresses, innermost first, or 0 */
};

struct pebs_side;

/* Makes @side the record of @allocation, which it points to. Its task and time are left alone. */
void pebs_allocation_wrap(struct pebs_side *side, struct pebs_allocation *allocation);

/* False if @side is another kind of record, or makes no sense. */
bool pebs_allocation_unwrap(struct pebs_allocation *allocation, const struct pebs_side *side);

#endif
