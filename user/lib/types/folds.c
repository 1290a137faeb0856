// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * From -O2 on, gcc keeps only one of the functions that have the same code, such as new_node() and
 * new_edge() for structs of one size. The others stay in their unit as definitions with no code.
 * Nothing says where that has gone, so any function with the same signature may have it.
 */
#include <errno.h>

#include "base/util.h"
#include "types/folds.h"

/*
 * Stands for the sizes of its parameters and of what its result points to. It is 0 unless the
 * function has such a result and a variable, as do those that allocate: too many others look alike.
 */
static uint64_t signature_of(struct pebs_catalog *catalog, Dwarf_Die *function)
{
	const struct pebs_type *type =
		pebs_catalog_target(catalog, pebs_catalog_type_of(catalog, function));
	bool has_variable = false;
	uint64_t signature;
	Dwarf_Die child;

	if (!type)
		return 0;
	signature = pebs_hash_number(type->size);
	pebs_for_each_child(&child, function)
	{
		has_variable |= dwarf_tag(&child) == DW_TAG_variable;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		type = pebs_catalog_type_of(catalog, &child);
		signature = pebs_hash_number(signature + (type ? type->size << 2 | type->kind : 0));
	}
	return has_variable ? signature : 0;
}

/* Signature 0 marks a unit that has been searched. */
static uint64_t hash_of(const Dwarf_Die *unit, uint64_t signature)
{
	return pebs_hash_number((uintptr_t)unit->cu) + signature;
}

struct search {
	struct pebs_catalog *catalog;
	Dwarf_Die unit;
};

static bool has(const struct search *search, uint64_t signature)
{
	return pebs_hash_find(&search->catalog->folds, hash_of(&search->unit, signature), NULL,
			      NULL);
}

static void add(struct search *search, uint64_t signature)
{
	struct pebs_catalog *catalog = search->catalog;

	if (!has(search, signature) &&
	    pebs_hash_add(&catalog->folds, hash_of(&search->unit, signature), catalog))
		catalog->err = -ENOMEM;
}

static int add_if_gone(Dwarf_Die *function, void *argument)
{
	static const unsigned int traces[] = { DW_AT_low_pc, DW_AT_ranges, DW_AT_inline,
					       DW_AT_abstract_origin };
	struct search *search = argument;

	for (size_t i = 0; i < ARRAY_SIZE(traces); i++)
		if (dwarf_hasattr(function, traces[i]))
			return DWARF_CB_OK;
	add(search, signature_of(search->catalog, function));
	return DWARF_CB_OK;
}

bool pebs_is_folded(struct pebs_catalog *catalog, Dwarf_Die *function)
{
	struct search search = { .catalog = catalog };
	Dwarf_Die origin = *function;
	Dwarf_Attribute link;
	uint64_t signature;

	/* Only there are all of its parameters, and in their order. */
	dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &link), &origin);
	signature = signature_of(catalog, &origin);
	if (!signature || !dwarf_diecu(function, &search.unit, NULL, NULL))
		return false;
	if (!has(&search, 0)) {
		add(&search, 0);
		dwarf_getfuncs(&search.unit, add_if_gone, &search, 0);
	}
	return has(&search, signature);
}

const struct pebs_type *pebs_result_of(struct pebs_catalog *catalog, Dwarf_Die *function)
{
	static const struct pebs_type any = { PEBS_TYPE_POINTER, "void *", .size = sizeof(void *) };

	return pebs_is_folded(catalog, function) ? &any : pebs_catalog_type_of(catalog, function);
}
