// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Knows a stack again without walking it. A walk depends only on where it starts and on the words
 * that it reads. Each of its reads waits for the one before, but comparing those words does not.
 */
#include <unistd.h>

#include "base/hash.h"
#include "base/time.h"
#include "preload.h"

#define PLACE_BITS 12
#define ENTRIES	   256
#define MAX_PROBES 6

struct entry {
	_Alignas(64) uint64_t key;
	uint64_t stack;
	struct trail trail;
};

/* One for each thread. It may be left over from another process, whose keys then do not fit. */
struct memo {
	uint8_t next;
	uint16_t places[1 << PLACE_BITS]; /* numbers of entries */
	struct entry entries[ENTRIES];
};

_Static_assert(sizeof(struct memo) <= PEBS_HEAP_SCRATCH, "the memo outgrows its room");

static uint64_t salt;

static uint64_t key_of(const uint64_t *caller)
{
	return (uintptr_t)caller ^ __atomic_load_n(&salt, __ATOMIC_RELAXED);
}

/* In order, as only the words before show that a word is part of the stack. */
static unsigned int count_equal(const struct trail *trail, const uint64_t *caller)
{
	unsigned int i = 0;

	while (i < trail->count && caller[trail->offsets[i]] == trail->words[i])
		i++;
	return i;
}

/* Of two stacks that start alike, the second is placed by the word in which it first differs. */
uint64_t memo_find(struct memo *memo, const uint64_t *caller, uint16_t **place)
{
	uint64_t key = key_of(caller), hash = (uintptr_t)caller << 16, word = caller[1];

	for (int probe = 0; probe < MAX_PROBES; probe++) {
		const struct entry *entry;
		unsigned int equal;

		hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
		*place = &memo->places[hash >> (64 - PLACE_BITS)];
		entry = &memo->entries[**place % ENTRIES];
		if (entry->key != key)
			break;
		equal = count_equal(&entry->trail, caller);
		if (equal == entry->trail.count)
			return entry->stack;
		word = caller[entry->trail.offsets[equal]];
	}
	return 0;
}

void memo_add(struct memo *memo, uint16_t *place, const struct walk *walk, uint64_t stack)
{
	if (walk->is_too_long)
		return;
	*place = memo->next++;
	memo->entries[*place] = (struct entry){ key_of(walk->caller), stack, walk->trail };
}

void memo_forget(void)
{
	uint64_t unique = pebs_hash_number(pebs_time_ns(CLOCK_MONOTONIC)) + getpid();

	__atomic_store_n(&salt, pebs_hash_number(unique ^ salt), __ATOMIC_RELAXED);
}
