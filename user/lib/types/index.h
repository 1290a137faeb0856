/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What only a walk through all of a file's DWARF can find: variables, and types by name. */
#ifndef PEBS_TYPES_INDEX_H
#define PEBS_TYPES_INDEX_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/array.h"
#include "base/hash.h"

/* A damaged file may nest without end. */
#define PEBS_MAX_NESTING 64

#define pebs_for_each_child(child, parent) \
	for (int end__ = dwarf_child(parent, child); !end__; end__ = dwarf_siblingof(child, child))

/* A variable, or at most @size bytes of it from @skipped on. */
struct pebs_global {
	uint64_t address, skipped, size;
	Dwarf_Die die;
};

/* Starts out zeroed. */
struct pebs_index {
	PEBS_ARRAY(struct pebs_global) globals; /* sorted */
	struct pebs_hash records;
};

int pebs_index_build(struct pebs_index *index, Dwarf *dwarf);
void pebs_index_destroy(struct pebs_index *index);

/* The last variable that starts at or before @address, or NULL. */
struct pebs_global *pebs_index_global(const struct pebs_index *index, uint64_t address);

/* What defines a record that is only declared. NULL if nothing does, or different ones do. */
Dwarf_Die *pebs_index_record(const struct pebs_index *index, Dwarf_Die *declaration);

/* Writes the name of @die with its namespaces and classes, as in "std::vector<int>". */
void pebs_qualified_name(char *text, size_t size, Dwarf_Die *die);

static inline bool pebs_is_record_tag(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

#endif
