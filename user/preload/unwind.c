// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Walks a stack without frame pointers, at a few nanoseconds a frame: each rule is read once. */
#include "next.h"

#define INDEX_BITS 15
#define USER_BITS  47

/* One word, so that threads need no lock. With its index, @tag gives the whole return address. */
union entry {
	uint64_t word;
	struct {
		uint32_t tag;
		struct frame_rule rule;
	};
};

static union entry cache[1 << INDEX_BITS];
static struct segment libc;

static struct frame_rule rule_for(uint64_t address)
{
	uint32_t tag = address >> INDEX_BITS;
	union entry *slot = &cache[(address ^ tag) % ARRAY_SIZE(cache)];
	union entry entry = { __atomic_load_n(&slot->word, __ATOMIC_RELAXED) };

	if (unlikely(entry.tag != tag)) {
		entry.tag = tag;
		entry.rule = cfi_rule(address);
		__atomic_store_n(&slot->word, entry.word, __ATOMIC_RELAXED);
	}
	return entry.rule;
}

static uint64_t take_word(struct walk *walk, const uint64_t *at)
{
	struct trail *trail = &walk->trail;

	walk->is_too_long |= (uint64_t)(at - walk->caller) > UINT16_MAX;
	trail->offsets[walk->nr_words] = at - walk->caller;
	return trail->words[walk->nr_words++] = *at;
}

static __attribute__((constructor)) void find_libc(void)
{
	segment_find(&libc, next_find("__libc_start_main"));
}

/*
 * The C library's frames that start a process or a thread are no site. Nor need they be checked
 * again, as what they have called is alone at its place on the stack.
 */
static void drop_start_up(struct walk *walk)
{
	unsigned int depth = walk->depth - 1;

	while (depth && segment_has(&libc, walk->frames[depth - 1]))
		depth--;
	if (!depth || depth == walk->depth - 1)
		return;
	walk->depth = depth;
	while (walk->trail.words[--walk->nr_words] != walk->frames[depth])
		continue;
}

void unwind(struct walk *walk, const uint64_t *caller)
{
	const uint64_t *sp = caller + 2, *saved_bp = caller;
	uint64_t address;

	*walk = (struct walk){ .caller = caller };
	while ((address = take_word(walk, sp - 1)) && !(address >> USER_BITS)) {
		struct frame_rule rule;
		uint64_t next;

		walk->frames[walk->depth++] = address;
		if (walk->depth == PEBS_ALLOCATION_FRAMES)
			break;
		rule = rule_for(address);
		if (rule.is_outermost)
			drop_start_up(walk);
		next = (rule.is_from_bp ? take_word(walk, saved_bp) : (uintptr_t)sp) + rule.size;
		if (next <= (uintptr_t)sp)
			break;
		sp = (const uint64_t *)next;
		if (rule.bp_slot)
			saved_bp = sp - rule.bp_slot;
	}
}

void unwind_forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache); i++)
		if (cache[i].word)
			__atomic_store_n(&cache[i].word, 0, __ATOMIC_RELAXED);
}
