// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Walks all units once. */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "types/index.h"

struct record {
	Dwarf_Die die;
	bool is_ambiguous;
};

/* The hash of a name within @scope, which is that of the names around it. */
static uint64_t hash_in(uint64_t scope, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die) ?: "";

	return pebs_hash_number(scope) + pebs_hash_bytes(name, strlen(name));
}

static bool is_scope_tag(int tag)
{
	return tag == DW_TAG_namespace || pebs_is_record_tag(tag);
}

/*
 * Lists the namespaces and classes around @die, outermost first. libdw's way reads the whole
 * unit.
 */
static size_t find_scopes(Dwarf_Die scopes[PEBS_MAX_NESTING], Dwarf_Die *die)
{
	Dwarf_Die parent, child;
	size_t count = 0;

	if (!dwarf_diecu(die, &parent, NULL, NULL))
		return 0;
	while (count < PEBS_MAX_NESTING) {
		Dwarf_Die holder = parent;

		pebs_for_each_child(&child, &parent)
		{
			if (child.addr > die->addr)
				break;
			holder = child;
		}
		if (holder.addr == die->addr || holder.addr == parent.addr)
			break;
		if (is_scope_tag(dwarf_tag(&holder)))
			scopes[count++] = holder;
		parent = holder;
	}
	return count;
}

void pebs_qualified_name(char *text, size_t size, Dwarf_Die *die)
{
	Dwarf_Die scopes[PEBS_MAX_NESTING], first = *die;
	Dwarf_Attribute link;
	size_t count, length = 0;

	/* A function's code, and some types, point to where they are declared. */
	for (int i = 0; i < PEBS_MAX_NESTING; i++)
		if (!dwarf_formref_die(dwarf_attr(&first, DW_AT_abstract_origin, &link) ?:
					       dwarf_attr(&first, DW_AT_specification, &link),
				       &first))
			break;
	count = find_scopes(scopes, &first);
	for (size_t i = 0; i < count && length < size; i++)
		if (dwarf_diename(&scopes[i]))
			length += snprintf(text + length, size - length,
					   "%s::", dwarf_diename(&scopes[i]));
	if (length < size)
		snprintf(text + length, size - length, "%s", dwarf_diename(die) ?: "(anonymous)");
}

static int line_of(Dwarf_Die *die)
{
	int line;

	return dwarf_decl_line(die, &line) ? 0 : line;
}

static int add_record(struct pebs_index *index, Dwarf_Die *die, uint64_t hash)
{
	struct record *record = pebs_hash_find(&index->records, hash, NULL, NULL);

	if (record) {
		record->is_ambiguous |= dwarf_bytesize(die) != dwarf_bytesize(&record->die) ||
					line_of(die) != line_of(&record->die);
		return 0;
	}
	record = calloc(1, sizeof(*record));
	if (!record || pebs_hash_add(&index->records, hash, record)) {
		free(record);
		return pebs_no_memory();
	}
	record->die = *die;
	return 0;
}

/* 0 if @op gives none. That is also where linkers leave what they discard. */
static uint64_t address_in(Dwarf_Attribute *location, const Dwarf_Op *op)
{
	Dwarf_Attribute indexed;
	Dwarf_Addr address;

	if (op->atom == DW_OP_addr)
		return op->number;
	if (op->atom != DW_OP_addrx || dwarf_getlocation_attr(location, op, &indexed) ||
	    dwarf_formaddr(&indexed, &address))
		return 0;
	return address;
}

/* clang splits a static struct into pieces, each with an address of its own. */
static int add_variable(struct pebs_index *index, Dwarf_Die *die)
{
	struct pebs_global piece = { .die = *die };
	Dwarf_Attribute location;
	size_t count, first = 0;
	Dwarf_Op *ops;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count))
		return 0;
	for (size_t i = 0; i < count; i++) {
		if (count > 1 && ops[i].atom != DW_OP_piece)
			continue;
		piece.size = count > 1 ? ops[i].number : UINT64_MAX;
		piece.address =
			count == 1 || i == first + 1 ? address_in(&location, &ops[first]) : 0;
		if (piece.address) {
			if (!pebs_array_add(&index->globals))
				return -ENOMEM;
			index->globals.at[index->globals.count - 1] = piece;
		}
		piece.skipped += piece.size;
		first = i + 1;
	}
	return 0;
}

static int add_children(struct pebs_index *index, Dwarf_Die *parent, uint64_t scope, int depth)
{
	Dwarf_Die die;

	pebs_for_each_child(&die, parent)
	{
		int tag = dwarf_tag(&die), err = 0;
		uint64_t inner = is_scope_tag(tag) ? hash_in(scope, &die) : scope;

		if (tag == DW_TAG_variable)
			err = add_variable(index, &die);
		else if (pebs_is_record_tag(tag) && dwarf_hasattr(&die, DW_AT_byte_size))
			err = add_record(index, &die, inner);
		if (!err && depth < PEBS_MAX_NESTING &&
		    (is_scope_tag(tag) || tag == DW_TAG_lexical_block ||
		     (tag == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration))))
			err = add_children(index, &die, inner, depth + 1);
		if (err)
			return err;
	}
	return 0;
}

static int add_units(struct pebs_index *index, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	int err = 0;

	while (!err && dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		err = die.addr ? add_children(index, &die, 0, 0) : 0;
	return err;
}

static int compare_globals(const void *a, const void *b)
{
	const struct pebs_global *x = a, *y = b;

	return pebs_compare_numbers(x->address, y->address);
}

int pebs_index_build(struct pebs_index *index, Dwarf *dwarf)
{
	int err = add_units(index, dwarf) ?: add_units(index, dwarf_getalt(dwarf));

	if (index->globals.count)
		qsort(index->globals.at, index->globals.count, sizeof(*index->globals.at),
		      compare_globals);
	return err;
}

void pebs_index_destroy(struct pebs_index *index)
{
	pebs_hash_clear(&index->records, free);
	free(index->globals.at);
}

struct pebs_global *pebs_index_global(const struct pebs_index *index, uint64_t address)
{
	size_t next = pebs_bisect(i, index->globals.count, index->globals.at[i].address <= address);

	return next ? &index->globals.at[next - 1] : NULL;
}

Dwarf_Die *pebs_index_record(const struct pebs_index *index, Dwarf_Die *declaration)
{
	Dwarf_Die scopes[PEBS_MAX_NESTING];
	size_t count = find_scopes(scopes, declaration);
	struct record *record;
	uint64_t scope = 0;

	for (size_t i = 0; i < count; i++)
		scope = hash_in(scope, &scopes[i]);
	record = pebs_hash_find(&index->records, hash_in(scope, declaration), NULL, NULL);
	return record && !record->is_ambiguous ? &record->die : NULL;
}
