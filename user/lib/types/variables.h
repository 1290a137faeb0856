/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a function's variables are. */
#ifndef PEBS_TYPES_VARIABLES_H
#define PEBS_TYPES_VARIABLES_H

#include "types/function.h"

/* Sets the @locals of @function, and the @hints of its steps. */
int pebs_variables_read(struct pebs_function *function, Dwarf_Die *die);

#endif
