// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A sorted table of symbols, with perf's choice among aliases. */
#include <stdlib.h>

#include "symbol/demangle.h"
#include "symbol/symtab.h"

#define RADIX_BITS 11
#define RADIX	   (1U << RADIX_BITS)
/* How many smaller symbols may lie between an address and the start of the one around them. */
#define MAX_NESTED 16
/* Some linkers fold thousands of identical functions into one. */
#define MAX_ALIASES 4096

char *pebs_symtab_add_names(struct pebs_symtab *table, size_t size, uint32_t *offset)
{
	size_t used = table->names.count;

	if (size >= PEBS_MAX_SYMBOL_NAMES - used) {
		pebs_set_error("its symbols' names take more than %u bytes", PEBS_MAX_SYMBOL_NAMES);
		return NULL;
	}
	if (pebs_array_reserve(&table->names, used + size + 1))
		return NULL;
	table->names.count += size + 1;
	table->names.at[used + size] = '\0';
	*offset = used;
	return table->names.at + used;
}

int pebs_symtab_add(struct pebs_symtab *table, const struct pebs_symtab_entry *entry)
{
	if (table->entries.count == PEBS_MAX_SYMBOLS)
		return pebs_fail(-E2BIG, "it has more than %u symbols", PEBS_MAX_SYMBOLS);
	if (pebs_array_reserve(&table->entries, table->entries.count + 1))
		return -ENOMEM;
	table->entries.at[table->entries.count++] = *entry;
	return 0;
}

int pebs_symtab_add_named(struct pebs_symtab *table, struct pebs_symtab_entry entry,
			  const char *name, size_t length)
{
	char *copy = pebs_symtab_add_names(table, length, &entry.name);

	if (!copy)
		return -ENOMEM;
	memcpy(copy, name, length);
	return pebs_symtab_add(table, &entry);
}

static void sort_by_digit(struct pebs_symtab_entry *to, const struct pebs_symtab_entry *from,
			  size_t count, unsigned int shift)
{
	uint32_t next[RADIX + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[(from[i].start >> shift) % RADIX + 1]++;
	for (size_t digit = 1; digit < RADIX; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].start >> shift) % RADIX]++] = from[i];
}

/* A radix sort: aliases must keep their order, and qsort() would take most of a short run. */
int pebs_symtab_sort(struct pebs_symtab *table)
{
	struct pebs_symtab_entry *entries = table->entries.at, *spare;
	size_t count = table->entries.count;
	uint64_t varying = 0;
	bool sorted = true;

	pebs_hash_clear(&table->spelled, NULL);
	for (size_t i = 1; i < count; i++) {
		varying |= entries[i].start ^ entries[0].start;
		sorted &= entries[i - 1].start <= entries[i].start;
	}
	if (sorted)
		return 0;
	spare = calloc(count, sizeof(*spare));
	if (!spare)
		return pebs_no_memory();
	for (unsigned int shift = 0; shift < 64; shift += RADIX_BITS) {
		if (!((varying >> shift) % RADIX))
			continue;
		sort_by_digit(spare, entries, count, shift);
		table->entries.at = spare;
		spare = entries;
		entries = table->entries.at;
	}
	table->entries.capacity = count;
	free(spare);
	return 0;
}

const char *pebs_symtab_spell(struct pebs_symtab *table, struct pebs_strings *strings, size_t index)
{
	struct pebs_symtab_entry *entry = &table->entries.at[index];
	const char *raw = table->names.at + entry->name;
	uint64_t hash = pebs_hash_number(index);
	const char *name = pebs_hash_find(&table->spelled, hash, NULL, NULL);
	char *demangled;

	if (name)
		return name;
	entry->is_spelled = true;
	demangled = pebs_demangle(raw);
	name = demangled ?: raw;
	/* A stub goes without the version of its function. */
	name = entry->is_plt ?
		       pebs_intern_format(strings, "%.*s@plt", (int)strcspn(name, "@"), name) :
		       pebs_intern(strings, name);
	free(demangled);
	return name && !pebs_hash_add(&table->spelled, hash, (void *)name) ? name : NULL;
}

static bool is_better_name(const char *name, const char *than)
{
	size_t underscores = strspn(name, "_"), than_underscores = strspn(than, "_");

	if (underscores != than_underscores)
		return underscores < than_underscores;
	return strlen(name) > strlen(than);
}

/*
 * Chooses among the entries that start where @last does and reach @address. perf gives only the
 * last label at an address any extent; then it prefers global, plain and long names.
 */
static int choose_alias(struct pebs_symtab *table, struct pebs_strings *strings, size_t last,
			uint64_t address, struct pebs_symbol *symbol)
{
	const struct pebs_symtab_entry *entries = table->entries.at, *best = NULL;
	uint64_t start = entries[last].start;
	bool is_nested = last + 1 < table->entries.count && entries[last + 1].start <= address;
	size_t first = last;

	while (!table->last_wins && first && entries[first - 1].start == start &&
	       last - first < MAX_ALIASES)
		first--;
	for (size_t i = first; i <= last; i++) {
		const struct pebs_symtab_entry *entry = &entries[i];
		const char *name;

		if (address - start >= entry->size || (entry->is_label && (i != last || is_nested)))
			continue;
		if (best && entry->binding < best->binding)
			continue;
		name = pebs_symtab_spell(table, strings, i);
		if (!name)
			return -ENOMEM;
		if (!best || entry->binding > best->binding || is_better_name(name, symbol->name)) {
			*symbol = (struct pebs_symbol){ name, start, entry->is_label,
							entry->is_variable };
			best = entry;
		}
	}
	return 0;
}

int pebs_symtab_find(struct pebs_symtab *table, struct pebs_strings *strings, uint64_t address,
		     struct pebs_symbol *symbol)
{
	const struct pebs_symtab_entry *entries = table->entries.at;
	size_t after = 0, high = table->entries.count;
	int err = 0;

	*symbol = (struct pebs_symbol){ 0 };
	while (after < high) {
		size_t middle = (after + high) / 2;

		if (entries[middle].start <= address)
			after = middle + 1;
		else
			high = middle;
	}
	/* A label within a function gives way to the function. */
	for (size_t at = after; at && after - at <= MAX_NESTED && !err; at--) {
		if (at == after || entries[at - 1].start != entries[at].start)
			err = choose_alias(table, strings, at - 1, address, symbol);
		if (symbol->name && (!symbol->is_label || table->last_wins))
			break;
	}
	return err;
}

void pebs_symtab_clear(struct pebs_symtab *table)
{
	free(table->entries.at);
	free(table->names.at);
	pebs_hash_clear(&table->spelled, NULL);
	*table = (struct pebs_symtab){ 0 };
}
