/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The names at an offset in a DSO. */
#ifndef PEBS_SYMBOL_LOOKUP_H
#define PEBS_SYMBOL_LOOKUP_H

#include "symbol/dso.h"
#include "symbol/source-lines.h"

/* Reads @dso->loads, if its file can be found. */
int pebs_lookup_load_segments(struct pebs_dsos *dsos, struct pebs_dso *dso);

/* These fail only for lack of memory: where a name cannot be known, they warn and give NULL. */
int pebs_lookup_function(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
			 struct pebs_symbol *symbol); /* its start is an offset too */
int pebs_lookup_line(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
		     const char **line);
/* @address is as in the symbol table, since .bss has no offset. */
int pebs_lookup_variable(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t address,
			 struct pebs_symbol *symbol);

/* Reads the symbols, once. For the kernel and modules, that sets @dso->shift. */
int pebs_lookup_load_symbols(struct pebs_dsos *dsos, struct pebs_dso *dso);

/* As pebs_source_lines_inlines(). A file without debug information gives 0, and no warning. */
int pebs_lookup_inlines(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
			struct pebs_inline frames[PEBS_MAX_INLINES]);

/* These set @dso->debug_info, from its debug file if need be, and @dso->image, where they exist. */
int pebs_lookup_load_debug_info(struct pebs_dsos *dsos, struct pebs_dso *dso);
int pebs_lookup_load_image(struct pebs_dsos *dsos, struct pebs_dso *dso);

/* The address that the symbols and debug information of a loaded @dso use for @offset. */
bool pebs_lookup_address(const struct pebs_dso *dso, uint64_t offset, uint64_t *address);

/* The *@size bytes of the file from @offset on, which last as long as @dso; none without a file. */
int pebs_lookup_code(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t offset,
		     const uint8_t **code, size_t *size);

#endif
