/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The DWARF of one file, with an index of its code. */
#ifndef PEBS_SYMBOL_DEBUG_INFO_H
#define PEBS_SYMBOL_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "base/hash.h"
#include "sys/elf-file.h"

struct pebs_code_range {
	uint64_t start, end;
	uint64_t reach; /* the highest end so far: ranges may overlap */
	Dwarf_Die die;
};

struct pebs_code_ranges {
	PEBS_ARRAY(struct pebs_code_range) list; /* sorted */
};

struct pebs_debug_info {
	Dwarf *dwarf;
	struct pebs_elf elf;
	struct pebs_debug_info *shared; /* or NULL */
	PEBS_ARRAY(void *) inflated;	/* sections that libelf could not decompress */
	/* libdw's own index of units is .debug_aranges, which not every compiler writes. */
	struct pebs_code_ranges units;
	struct pebs_hash functions; /* struct pebs_code_ranges, by unit */
};

/* Takes over @elf, even on failure. */
int pebs_debug_info_open(struct pebs_debug_info **info, struct pebs_elf *elf);
/* The same for the file that dwz made of what @info has in common with others. */
int pebs_debug_info_share(struct pebs_debug_info *info, struct pebs_elf *elf);
void pebs_debug_info_close(struct pebs_debug_info *info);

/* These find what holds the code at @address. They return 1, 0 if nothing does, or -ENOMEM. */
int pebs_debug_info_unit(struct pebs_debug_info *info, uint64_t address, Dwarf_Die *unit);
int pebs_debug_info_function(struct pebs_debug_info *info, uint64_t address, Dwarf_Die *function);

/* The row of the line table of @unit for @address, or NULL. */
Dwarf_Line *pebs_debug_info_row(Dwarf_Die *unit, uint64_t address);

#endif
