/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The names at an offset in a DSO. */
#ifndef PEBS_SYMBOL_LOOKUP_H
#define PEBS_SYMBOL_LOOKUP_H

#include "symbol/dso.h"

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

#endif
