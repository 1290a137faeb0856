/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Remembers a number for each address, so that each is looked up once. */
#ifndef PEBS_SYMBOL_MEMO_H
#define PEBS_SYMBOL_MEMO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/util.h"

struct pebs_memo_slot {
	uint64_t address;
	uint32_t owner; /* whose address it is; 0 in a free slot */
	uint32_t value;
};

/* Unlike struct pebs_hash it holds its keys, so a hit touches one cache line. */
struct pebs_memo {
	struct pebs_memo_slot *slots;
	size_t mask, count;
};

int pebs_memo_init(struct pebs_memo *memo);

static inline size_t pebs_memo_home(uint32_t owner, uint64_t address)
{
	return (address + ((uint64_t)owner << 24)) * 0x9e3779b97f4a7c15ULL >> 40;
}

/* The slot of this key, or the free one where it would go. */
static inline struct pebs_memo_slot *pebs_memo_slot(const struct pebs_memo *memo, uint32_t owner,
						    uint64_t address)
{
	for (size_t at = pebs_memo_home(owner, address);; at++) {
		struct pebs_memo_slot *slot = &memo->slots[at & memo->mask];

		if ((slot->address == address && slot->owner == owner) || !slot->owner)
			return slot;
	}
}

/* The slot of this key, or NULL. It moves to the front, so that a hot key takes one probe. */
static inline const struct pebs_memo_slot *pebs_memo_promote(struct pebs_memo *memo, uint32_t owner,
							     uint64_t address)
{
	struct pebs_memo_slot *home = &memo->slots[pebs_memo_home(owner, address) & memo->mask];
	struct pebs_memo_slot *slot, found;

	if (likely(home->address == address && home->owner == owner))
		return home;
	slot = pebs_memo_slot(memo, owner, address);
	if (!slot->owner)
		return NULL;
	found = *slot;
	*slot = *home;
	*home = found;
	return home;
}

/*
 * The records that stream by push the memo out of the cache, and waiting for it would be half of
 * a sample's cost. So callers ask for the slots of PEBS_LOOKAHEAD samples, and then use them.
 */
#define PEBS_LOOKAHEAD 32

static inline void pebs_memo_prefetch(const struct pebs_memo *memo, uint32_t owner,
				      uint64_t address)
{
	__builtin_prefetch(&memo->slots[pebs_memo_home(owner, address) & memo->mask]);
}

/* Whether it must forget first. If not, it has room for two keys of each of PEBS_LOOKAHEAD. */
bool pebs_memo_is_full(const struct pebs_memo *memo);
void pebs_memo_forget(struct pebs_memo *memo);

/* Adds a key that is not there. @owner is not 0. */
int pebs_memo_add(struct pebs_memo *memo, uint32_t owner, uint64_t address, uint32_t value);

void pebs_memo_free(struct pebs_memo *memo);

#endif
