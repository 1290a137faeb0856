/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Symbols by address. */
#ifndef PEBS_SYMBOL_SYMTAB_H
#define PEBS_SYMBOL_SYMTAB_H

#include "base/array.h"
#include "base/intern.h"

#define PEBS_MAX_SYMBOLS      (16U << 20)
#define PEBS_MAX_SYMBOL_NAMES (2U << 30) /* bytes */

/* In rising order of preference among aliases. */
enum pebs_binding {
	PEBS_BINDING_WEAK,
	PEBS_BINDING_LOCAL,
	PEBS_BINDING_GLOBAL,
};

struct pebs_symtab_entry {
	uint64_t start;
	uint32_t size;
	uint32_t name;	 /* an offset in the table's names */
	uint8_t binding; /* enum pebs_binding */
	bool is_label;	 /* it has no size: it reaches to the next symbol, and at most @size */
	bool is_plt;
	bool is_variable;
	bool is_spelled; /* its name has been asked for */
};

/* Starts out zeroed. Add entries, sort, then look up. */
struct pebs_symtab {
	PEBS_ARRAY(struct pebs_symtab_entry) entries;
	PEBS_ARRAY(char) names;
	struct pebs_hash spelled; /* the names that were asked for, by entry */
	bool last_wins;		  /* among entries at one address, whatever they are called */
};

struct pebs_symbol {
	const char *name; /* interned; NULL for no symbol */
	uint64_t start;
	bool is_label, is_variable;
};

/* Gives room for @size bytes of names, which start at *@offset, or NULL. A NUL follows it. */
char *pebs_symtab_add_names(struct pebs_symtab *table, size_t size, uint32_t *offset);

int pebs_symtab_add(struct pebs_symtab *table, const struct pebs_symtab_entry *entry);

/* The same with a name that is not yet in the table. */
int pebs_symtab_add_named(struct pebs_symtab *table, struct pebs_symtab_entry entry,
			  const char *name, size_t length);

int pebs_symtab_sort(struct pebs_symtab *table);

/*
 * Finds the symbol that covers @address. Only now are aliases weighed and names demangled, as few
 * symbols are ever hit. Fails only for lack of memory.
 */
int pebs_symtab_find(struct pebs_symtab *table, struct pebs_strings *strings, uint64_t address,
		     struct pebs_symbol *symbol);

/* The demangled and interned name of entry @index; NULL for lack of memory. */
const char *pebs_symtab_spell(struct pebs_symtab *table, struct pebs_strings *strings,
			      size_t index);

void pebs_symtab_clear(struct pebs_symtab *table);

#endif
