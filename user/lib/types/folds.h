/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Functions whose code may also be that of others, which have other names and types. */
#ifndef PEBS_TYPES_FOLDS_H
#define PEBS_TYPES_FOLDS_H

#include "types/catalog.h"

/* @function is one with code, or an inlined call. */
bool pebs_is_folded(struct pebs_catalog *catalog, Dwarf_Die *function);

/* Its result's type, which is a void pointer if it is folded. */
const struct pebs_type *pebs_result_of(struct pebs_catalog *catalog, Dwarf_Die *function);

#endif
