/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the code of each DSO does with types. Each function is looked into once. */
#ifndef PEBS_SYMBOL_TYPED_CODE_H
#define PEBS_SYMBOL_TYPED_CODE_H

#include "symbol/dso.h"
#include "types/fate.h"
#include "types/flow.h"

struct pebs_typed_code {
	struct pebs_program program;
	struct pebs_dsos *dsos;
	struct pebs_dso *dso;
	struct pebs_hash functions; /* by their entry in DWARF */
	struct pebs_hash accesses;  /* by address */
	struct pebs_hash fates;	    /* by return address */
	unsigned int depth;	    /* of functions that are being read */
};

/* Finds that of @dso in @all, or makes it. *@code is NULL for a file without DWARF. */
int pebs_typed_code_get(struct pebs_hash *all, struct pebs_dsos *dsos, struct pebs_dso *dso,
			struct pebs_typed_code **code);
void pebs_typed_code_clear(struct pebs_hash *all);

/* The results last as long as @code, and are NULL only for lack of memory. */
const struct pebs_access *pebs_typed_code_access(struct pebs_typed_code *code, uint64_t address);
const struct pebs_fate *pebs_typed_code_fate(struct pebs_typed_code *code, uint64_t return_address);

#endif
