// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * perf refuses a record of an unknown type. So an allocation travels as the old bytes of a change
 * to user code that has no new bytes: the kernel makes no such record, and perf passes over it.
 */
#include <string.h>

#include "record/allocation.h"
#include "record/types.h"

#define MAGIC 0x31706568 /* "hep1" */

static size_t size_of(const struct pebs_allocation *allocation)
{
	return offsetof(struct pebs_allocation, frames) + allocation->depth * sizeof(uint64_t);
}

void pebs_allocation_wrap(struct pebs_side *side, struct pebs_allocation *allocation)
{
	allocation->magic = MAGIC;
	side->type = PERF_RECORD_TEXT_POKE;
	side->misc = PERF_RECORD_MISC_USER;
	side->text_poke.address = allocation->start;
	side->text_poke.old_bytes = (const uint8_t *)allocation;
	side->text_poke.old_size = size_of(allocation);
	side->text_poke.new_bytes = NULL;
	side->text_poke.new_size = 0;
}

bool pebs_allocation_unwrap(struct pebs_allocation *allocation, const struct pebs_side *side)
{
	size_t size = side->text_poke.old_size;

	if (side->type != PERF_RECORD_TEXT_POKE || side->text_poke.new_size ||
	    size > sizeof(*allocation))
		return false;
	memset(allocation, 0, sizeof(*allocation));
	memcpy(allocation, side->text_poke.old_bytes, size);
	return allocation->magic == MAGIC && size == size_of(allocation) &&
	       allocation->start + allocation->size > allocation->start;
}
