// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Knows a stack again without walking it. A walk depends only on where it starts and on the words
 * that it reads. Each of its reads waits for the one before, but comparing those words does not.
 */
#include <string.h>

#include "preload.h"

#define PLACE_BITS   12
#define ENTRIES	     (UINT8_MAX + 1)
#define MAX_PROBES   6
#define FIRST_RETURN 1			   /* the offset of the word that each trail starts with */
#define END	     ((uint64_t)INT32_MIN) /* a word that is no address in user space */
#define SAME	     SIZE_MAX

struct entry {
	_Alignas(64) const uint64_t *caller;
	uint64_t stack;
	struct trail trail;
};

/* One for each thread. Entry 0 is never filled, and so matches no stack. */
struct memo {
	uint64_t last_stack;
	uint8_t newest;
	uint8_t guesses[1 << PLACE_BITS], places[1 << PLACE_BITS]; /* numbers of entries */
	struct entry entries[ENTRIES];
};

_Static_assert(sizeof(struct memo) <= PEBS_HEAP_SCRATCH, "the memo outgrows its room");

/*
 * The offset of the first word that differs, or SAME. It compares in order, as only the words
 * before show that a word is part of the stack. Counting and looping would cost more than the
 * comparisons, so it is unrolled, and runs on until END fails to match.
 */
static size_t first_difference(const struct trail *trail, const uint64_t *caller)
{
	uint64_t word;
	size_t offset;

#pragma GCC unroll 64
	for (unsigned int i = 0; i < ARRAY_SIZE(trail->words); i++) {
		offset = i ? trail->offsets[i] : FIRST_RETURN;
		word = trail->words[i];
		if (caller[offset] != word)
			break;
	}
	return likely(word == END) ? SAME : offset;
}

/*
 * Programs repeat themselves, so the last stack and the start of this one mostly tell the rest.
 * All else waits for this index, so it is a plain sum and no hash.
 */
static uint8_t *guess_for(struct memo *memo, const uint64_t *caller)
{
	return &memo->guesses[(memo->last_stack + (uintptr_t)caller + caller[FIRST_RETURN]) %
			      BIT(PLACE_BITS)];
}

bool memo_guess(struct memo *memo, const uint64_t *caller, uint64_t *stack)
{
	const struct entry *entry = &memo->entries[*guess_for(memo, caller)];

	/* Keeps it in a register, where gcc would work it out again for each use. */
	asm("" : "+r"(entry));
	if (unlikely(entry->caller != caller) ||
	    unlikely(first_difference(&entry->trail, caller) != SAME))
		return false;
	*stack = memo->last_stack = entry->stack;
	return true;
}

/* Of two stacks that start alike, the second is placed by the word in which it first differs. */
uint64_t memo_find(struct memo *memo, const uint64_t *caller, uint8_t **place)
{
	uint64_t hash = mix((uintptr_t)caller << 16, caller[FIRST_RETURN]);

	for (int probe = 0; probe < MAX_PROBES; probe++) {
		const struct entry *entry;
		size_t offset;

		*place = &memo->places[hash >> (64 - PLACE_BITS)];
		entry = &memo->entries[**place];
		if (entry->caller != caller)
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
	struct entry *entry;

	if (walk->is_too_long)
		return;
	*place = memo->newest = memo->newest % (ENTRIES - 1) + 1;
	entry = &memo->entries[*place];
	*entry = (struct entry){ walk->caller, stack, walk->trail };
	entry->trail.offsets[walk->nr_words] = FIRST_RETURN;
	entry->trail.words[walk->nr_words] = END;
}

void memo_forget(struct memo *memo)
{
	memset(memo, 0, offsetof(struct memo, entries));
}
