/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Callers from the registers and stack that `perf record --call-graph dwarf` copies. */
#ifndef PEBS_SYMBOL_UNWIND_H
#define PEBS_SYMBOL_UNWIND_H

#include "symbol/machine.h"

static inline bool pebs_unwind_applies(const struct pebs_sample *sample)
{
	return sample->regs_user.mask && sample->stack_size;
}

/*
 * Fills @ips as the kernel fills the user part of a call chain: the IP in user space, and then
 * the return addresses. Returns how many, at most @max, or -ENOMEM. Where a chain ends early for
 * a reason that the user can mend, it warns once.
 */
int pebs_unwind(struct pebs_machine *machine, const struct pebs_task *task,
		const struct pebs_sample *sample, uint64_t *ips, size_t max);

#endif
