/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which functions of the two sides are the same. */
#ifndef PEBS_COMPARE_MATCH_H
#define PEBS_COMPARE_MATCH_H

#include "compare/comparison.h"

/* Makes the comparison's @symbols from its @counts. */
int pebs_match_runs(struct pebs_comparison *comparison);

#endif
