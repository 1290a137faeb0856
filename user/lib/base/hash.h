/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A hash table of pointers to the caller's items. */
#ifndef PEBS_BASE_HASH_H
#define PEBS_BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pebs_hash_slot {
	uint64_t hash;
	void *item; /* NULL in a free slot */
};

/* Starts out zeroed. To visit every item, go through the @size slots. */
struct pebs_hash {
	struct pebs_hash_slot *slots;
	size_t size, count;
};

/* No two numbers have the same hash, so a table keyed by one needs no comparison. */
static inline uint64_t pebs_hash_number(uint64_t number)
{
	number = (number ^ number >> 32) * 0x9e3779b97f4a7c15ULL;
	return number ^ number >> 32;
}

uint64_t pebs_hash_bytes(const void *bytes, size_t size);

/* The item with this hash for which @matches(item, @key) holds, or NULL. @matches may be NULL. */
static inline void *pebs_hash_find(const struct pebs_hash *table, uint64_t hash,
				   bool (*matches)(const void *item, const void *key),
				   const void *key)
{
	if (!table->size)
		return NULL;
	for (size_t at = hash;; at++) {
		const struct pebs_hash_slot *slot = &table->slots[at & (table->size - 1)];

		if (!slot->item || (slot->hash == hash && (!matches || matches(slot->item, key))))
			return slot->item;
	}
}

/*
 * Makes room for @count items in all. Gives 0 or -ENOMEM. Items in the order of another table's
 * slots need this first: they would pile up in a smaller table, and take quadratic time.
 */
int pebs_hash_reserve(struct pebs_hash *table, size_t count);

/* Adds @item, which is not NULL, without looking for an equal one. Gives 0 or -ENOMEM. */
int pebs_hash_add(struct pebs_hash *table, uint64_t hash, void *item);

/* Removes @item, which must be in the table. */
void pebs_hash_remove(struct pebs_hash *table, uint64_t hash, const void *item);

/* Empties the table, passing each item to @release unless that is NULL. */
void pebs_hash_clear(struct pebs_hash *table, void (*release)(void *item));

#endif
