// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Open addressing with linear probing. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"

#define FIRST_SIZE 16

uint64_t pebs_hash_bytes(const void *bytes, size_t size)
{
	const unsigned char *at = bytes;
	uint64_t hash = size, word;

	for (; size >= sizeof(word); at += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = pebs_hash_number(hash) ^ word;
	}
	for (word = 0; size; size--)
		word = word << 8 | *at++;
	return pebs_hash_number(pebs_hash_number(hash) ^ word);
}

static void insert(struct pebs_hash *table, struct pebs_hash_slot slot)
{
	size_t mask = table->size - 1, at = slot.hash & mask;

	while (table->slots[at].item)
		at = (at + 1) & mask;
	table->slots[at] = slot;
	table->count++;
}

static int grow(struct pebs_hash *table)
{
	struct pebs_hash larger = { .size = table->size ? 2 * table->size : FIRST_SIZE };

	larger.slots = calloc(larger.size, sizeof(*larger.slots));
	if (!larger.slots)
		return pebs_no_memory();
	for (size_t i = 0; i < table->size; i++)
		if (table->slots[i].item)
			insert(&larger, table->slots[i]);
	free(table->slots);
	*table = larger;
	return 0;
}

int pebs_hash_reserve(struct pebs_hash *table, size_t count)
{
	int err = 0;

	while (!err && count > table->size / 4 * 3)
		err = grow(table);
	return err;
}

int pebs_hash_add(struct pebs_hash *table, uint64_t hash, void *item)
{
	int err = pebs_hash_reserve(table, table->count + 1);

	if (!err)
		insert(table, (struct pebs_hash_slot){ hash, item });
	return err;
}

void pebs_hash_remove(struct pebs_hash *table, uint64_t hash, const void *item)
{
	size_t mask = table->size - 1, hole = hash & mask;

	while (table->slots[hole].item != item)
		hole = (hole + 1) & mask;
	/* Move back each later item that a search could no longer reach across the hole. */
	for (size_t at = (hole + 1) & mask; table->slots[at].item; at = (at + 1) & mask) {
		if (((at - table->slots[at].hash) & mask) >= ((at - hole) & mask)) {
			table->slots[hole] = table->slots[at];
			hole = at;
		}
	}
	table->slots[hole].item = NULL;
	table->count--;
}

void pebs_hash_clear(struct pebs_hash *table, void (*release)(void *item))
{
	for (size_t i = 0; release && i < table->size; i++)
		if (table->slots[i].item)
			release(table->slots[i].item);
	free(table->slots);
	*table = (struct pebs_hash){ 0 };
}
