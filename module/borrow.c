// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes to model-specific registers that can be undone, and that cannot fault. */
#include "borrow.h"
#include "compat.h"

void borrow_and_watch(struct borrowed *borrowed, u32 msr, u64 value, u64 watched)
{
	u64 old;

	if (borrowed->failed || WARN_ON_ONCE(borrowed->count == ARRAY_SIZE(borrowed->saved)) ||
	    rdmsrq_safe(msr, &old) || wrmsrq_safe(msr, value)) {
		borrowed->failed = true;
		return;
	}
	/* A register may ignore some of its bits. */
	if (watched)
		rdmsrq(msr, value);
	borrowed->saved[borrowed->count++] = (struct borrowed_msr){ msr, old, value, watched };
}

bool borrow_is_intact(const struct borrowed *borrowed)
{
	for (unsigned int i = 0; i < borrowed->count; i++) {
		const struct borrowed_msr *saved = &borrowed->saved[i];
		u64 value;

		if (!saved->watched)
			continue;
		rdmsrq(saved->msr, value);
		if ((value ^ saved->value) & saved->watched)
			return false;
	}
	return true;
}

void borrow_renew(const struct borrowed *borrowed)
{
	for (unsigned int i = 0; i < borrowed->count; i++)
		wrmsrq(borrowed->saved[i].msr, borrowed->saved[i].value);
}

void borrow_return(struct borrowed *borrowed, unsigned int keep)
{
	while (borrowed->count > keep) {
		borrowed->count--;
		wrmsrq(borrowed->saved[borrowed->count].msr, borrowed->saved[borrowed->count].old);
	}
	borrowed->failed = false;
}
