/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Writes to model-specific registers that can be undone. */
#ifndef SIMPLE_PEBS_BORROW_H
#define SIMPLE_PEBS_BORROW_H

#include "portable/portable.h"

/*
 * perf keeps copies of several registers and skips writes that it thinks redundant, so each must
 * go back to it as it was. Undoing a start sequence in reverse is also the right way to stop.
 *
 * Starts out zeroed. Context: on the CPU concerned, with interrupts off.
 */
struct borrowed {
	/* An event has a counter, a selector, CFG_B, CFG_C and one more. A few are shared. */
	struct borrowed_msr {
		u32 msr;
		u64 old, value;
		u64 watched; /* the bits of @value that nothing may change */
	} saved[5 * SIMPLE_PEBS_MAX_EVENTS + 8];
	unsigned int count;
	bool failed; /* the CPU refused a write; none has been tried since */
};

void borrow_and_watch(struct borrowed *borrowed, u32 msr, u64 value, u64 watched);

static inline void borrow_msr(struct borrowed *borrowed, u32 msr, u64 value)
{
	borrow_and_watch(borrowed, msr, value, 0);
}

/* Whether all watched bits are still as they were set. */
bool borrow_is_intact(const struct borrowed *borrowed);

/* Repeats the writes that have not been undone. */
void borrow_renew(const struct borrowed *borrowed);

/* Undoes the writes, newest first, until @keep are left. */
void borrow_return(struct borrowed *borrowed, unsigned int keep);

#endif
