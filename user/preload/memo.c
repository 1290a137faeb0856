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
#define ENTRIES	   (UINT8_MAX + 1)
#define MAX_PROBES 6
#define SAME	   SIZE_MAX

struct entry {
	_Alignas(64) uint64_t key;
	uint64_t stack;
	struct trail trail;
};

/* One for each thread. It may be left over from another process, whose keys then do not fit. */
struct memo {
	uint64_t last_stack;
	uint8_t next;
	uint8_t guesses[1 << PLACE_BITS], places[1 << PLACE_BITS]; /* numbers of entries */
	struct entry entries[ENTRIES];
};

_Static_assert(sizeof(struct memo) <= PEBS_HEAP_SCRATCH, "the memo outgrows its room");

static uint64_t salt;

static uint64_t key_of(const uint64_t *caller)
{
	return (uintptr_t)caller ^ __atomic_load_n(&salt, __ATOMIC_RELAXED);
}

/*
 * The offset of the first word that differs, or SAME. It compares in order, as only the words
 * before show that a word is part of the stack. A loop's jumps would cost more than the
 * comparisons, so it is unrolled, and a short trail is padded.
 */
static size_t first_difference(const struct trail *trail, const uint64_t *caller)
{
#pragma GCC unroll 64
	for (unsigned int i = 0; i < TRAIL_WORDS; i++) {
		if (i == TRAIL_WORDS / 2 && likely(trail->count <= i))
			break;
		if (unlikely(caller[trail->offsets[i]] != trail->words[i]))
			return trail->offsets[i];
	}
	return SAME;
}

/*
 * Programs repeat themselves, so the last stack and the start of this one mostly tell the rest.
 * All else waits for this index, so it is a plain sum and no hash.
 */
static uint8_t *guess_for(struct memo *memo, const uint64_t *caller)
{
	return &memo->guesses[(memo->last_stack + (uintptr_t)caller + caller[1]) % BIT(PLACE_BITS)];
}

uint64_t memo_guess(struct memo *memo, const uint64_t *caller)
{
	const struct entry *entry = &memo->entries[*guess_for(memo, caller)];

	HIDE(entry);
	if (unlikely(entry->key != key_of(caller)) ||
	    unlikely(first_difference(&entry->trail, caller) != SAME))
		return 0;
	return memo->last_stack = entry->stack;
}

/* Of two stacks that start alike, the second is placed by the word in which it first differs. */
uint64_t memo_find(struct memo *memo, const uint64_t *caller, uint8_t **place)
{
	uint64_t key = key_of(caller), hash = mix((uintptr_t)caller << 16, caller[1]);

	for (int probe = 0; probe < MAX_PROBES; probe++) {
		const struct entry *entry;
		size_t offset;

		*place = &memo->places[hash >> (64 - PLACE_BITS)];
		entry = &memo->entries[**place];
		if (entry->key != key)
			break;
		offset = first_difference(&entry->trail, caller);
		if (offset == SAME) {
			*guess_for(memo, caller) = **place;
			return memo->last_stack = entry->stack;
		}
		hash = mix(hash, caller[offset]);
	}
	return 0;
}

void memo_add(struct memo *memo, uint8_t *place, const struct walk *walk, uint64_t stack)
{
	struct entry *entry = &memo->entries[memo->next];

	if (walk->is_too_long)
		return;
	*place = memo->next++;
	*entry = (struct entry){ key_of(walk->caller), stack, walk->trail };
	/* The padding repeats the first word. */
	for (unsigned int i = walk->trail.count; i < TRAIL_WORDS; i++) {
		entry->trail.offsets[i] = walk->trail.offsets[0];
		entry->trail.words[i] = walk->trail.words[0];
	}
}

void memo_forget(void)
{
	uint64_t unique = pebs_hash_number(pebs_time_ns(CLOCK_MONOTONIC)) + getpid();

	__atomic_store_n(&salt, pebs_hash_number(unique ^ salt), __ATOMIC_RELAXED);
}
