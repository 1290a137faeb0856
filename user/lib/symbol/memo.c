// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A bounded table from addresses to numbers. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "symbol/memo.h"

#define FIRST_SLOTS 1024
#define MAX_SLOTS   (1U << 20)

static int allocate(struct pebs_memo *memo, size_t slots)
{
	*memo = (struct pebs_memo){ pebs_table_alloc(slots * sizeof(*memo->slots)), slots - 1, 0 };
	if (!memo->slots)
		return -ENOMEM;
	pebs_memo_forget(memo);
	return 0;
}

int pebs_memo_init(struct pebs_memo *memo)
{
	return allocate(memo, FIRST_SLOTS);
}

bool pebs_memo_is_full(const struct pebs_memo *memo)
{
	return memo->count >= MAX_SLOTS / 2 - 2 * PEBS_LOOKAHEAD;
}

void pebs_memo_forget(struct pebs_memo *memo)
{
	memset(memo->slots, 0, (memo->mask + 1) * sizeof(*memo->slots));
	memo->count = 0;
}

static void put(struct pebs_memo *memo, struct pebs_memo_slot slot)
{
	*pebs_memo_slot(memo, slot.owner, slot.address) = slot;
	memo->count++;
}

int pebs_memo_add(struct pebs_memo *memo, uint32_t owner, uint64_t address, uint32_t value)
{
	if (memo->count > memo->mask / 2) {
		struct pebs_memo larger;

		if (allocate(&larger, 2 * (memo->mask + 1)))
			return -ENOMEM;
		for (size_t i = 0; i <= memo->mask; i++)
			if (memo->slots[i].owner)
				put(&larger, memo->slots[i]);
		free(memo->slots);
		*memo = larger;
	}
	put(memo, (struct pebs_memo_slot){ address, owner, value });
	return 0;
}

void pebs_memo_free(struct pebs_memo *memo)
{
	free(memo->slots);
}
