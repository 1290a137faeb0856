/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Limits the share of a CPU that draining takes. Portable. */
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

/* Charges a drain that ended at @now_ns. Returns how long to pause: mostly 0. */
u64 budget_spend(struct budget *budget, u64 now_ns, u64 cost_ns);

#endif
