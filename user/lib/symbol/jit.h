/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Symbols of generated code, from perf-PID.map. */
#ifndef PEBS_SYMBOL_JIT_H
#define PEBS_SYMBOL_JIT_H

#include "symbol/dso.h"

/* Reads the map of @dso, or what a running compiler has added to it since. */
int pebs_jit_load(struct pebs_dsos *dsos, struct pebs_dso *dso);

/* Of the generated code in @maps, which a child inherited, gives @dso what its own lines name. */
int pebs_jit_claim(struct pebs_dsos *dsos, struct pebs_dso *dso, struct pebs_maps *maps);

/* The last line that covers @address names it. Warns once where an earlier one differs. */
int pebs_jit_find(struct pebs_dsos *dsos, struct pebs_dso *dso, uint64_t address,
		  struct pebs_symbol *symbol);

#endif
