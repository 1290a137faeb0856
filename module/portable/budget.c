// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Limits the share of a CPU that sampling takes. */
#include "budget.h"

u64 budget_spend(struct budget *budget, u64 now_ns, u64 drain_ns, u64 records)
{
	s64 cost_ns = drain_ns + records * BUDGET_RECORD_NS;
	s64 full = BUDGET_WINDOW_NS / 100 * budget->percent;
	s64 earned = (now_ns - budget->updated_ns) / 100 * budget->percent;

	if (!budget->percent)
		return 0;
	budget->updated_ns = now_ns;
	budget->credit_ns = min_t(s64, budget->credit_ns + earned - cost_ns, full);
	if (budget->credit_ns >= 0)
		return 0;

	/* Earn half a window back, so that pauses are few rather than one for each drain. */
	return (full / 2 - budget->credit_ns) * 100 / budget->percent;
}
