/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The types of one file, read from its DWARF as they are asked for. */
#ifndef PEBS_TYPES_CATALOG_H
#define PEBS_TYPES_CATALOG_H

#include "types/index.h"
#include "types/type.h"

/* Starts out zeroed but for the first two members. */
struct pebs_catalog {
	Dwarf *dwarf;
	struct pebs_strings *strings;
	/* For lack of memory a type is unknown and this is set, so callers check it once. */
	int err;
	struct pebs_hash by_die;
	PEBS_ARRAY(struct pebs_type *) types;
	struct pebs_index index;
	bool has_index;
	struct pebs_hash folds; /* a set, for folds.c */
	unsigned int depth;
};

/* The type of a variable or member, or what a function returns. */
const struct pebs_type *pebs_catalog_type_of(struct pebs_catalog *catalog, Dwarf_Die *die);

/* What @pointer points to. NULL also if it is NULL, or no pointer. */
const struct pebs_type *pebs_catalog_target(struct pebs_catalog *catalog,
					    const struct pebs_type *pointer);

/* Whether that is void, rather than unknown. */
bool pebs_catalog_is_void_pointer(const struct pebs_type *pointer);

/* @address within the global or static variable that holds it; else without a type. */
struct pebs_spot pebs_catalog_global(struct pebs_catalog *catalog, uint64_t address);

void pebs_catalog_destroy(struct pebs_catalog *catalog);

#endif
