/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Source lines and inlined functions from DWARF. */
#ifndef PEBS_SYMBOL_SOURCE_LINES_H
#define PEBS_SYMBOL_SOURCE_LINES_H

#include "base/intern.h"
#include "symbol/debug-info.h"

#define PEBS_MAX_INLINES 128

/* The strings are interned. */
struct pebs_inline {
	const char *name; /* demangled; "??" if the function has none */
	const char *line; /* "file.c:12", within that function; or NULL */
};

/* Sets *@line to an interned "file.c:12", or to NULL. Fails only for lack of memory. */
int pebs_source_lines_find(struct pebs_debug_info *info, struct pebs_strings *strings,
			   uint64_t address, const char **line);

/*
 * Lists the functions that are inlined at @address, innermost first, and last the one that they
 * are inlined into. Returns how many in all, 0 if nothing is inlined there, or -ENOMEM.
 */
int pebs_source_lines_inlines(struct pebs_debug_info *info, struct pebs_strings *strings,
			      uint64_t address, struct pebs_inline frames[PEBS_MAX_INLINES]);

#endif
