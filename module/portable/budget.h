/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Limits the share of a CPU that sampling takes. Portable. */
#ifndef SIMPLE_PEBS_BUDGET_H
#define SIMPLE_PEBS_BUDGET_H

#include "portable.h"

/* Passing time earns credit, up to one window's worth, and drains spend it. Starts out zeroed. */
struct budget {
	u32 percent; /* 0: no limit */
	s64 credit_ns;
	u64 updated_ns;
};

#define BUDGET_WINDOW_NS 200000000ULL
/* What the hardware takes to write a record cannot be timed. Published figures are 200 to 300. */
#define BUDGET_RECORD_NS 250

/* Charges a drain that ended at @now_ns, and its records. Returns how long to pause: mostly 0. */
u64 budget_spend(struct budget *budget, u64 now_ns, u64 drain_ns, u64 records);

#endif
