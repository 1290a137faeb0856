/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A record's branches as the branch stack of a sample. Portable. */
#ifndef SIMPLE_PEBS_BRANCHES_H
#define SIMPLE_PEBS_BRANCHES_H

#include "output.h"

/*
 * The source of a made-up call, which the driver puts at the bottom of a new task's call stack.
 * The hardware drops it first when it runs out of room, so a stack that has it is whole.
 */
#define BRANCHES_ROOT 1

/* Leaves in @record only the callers of its instruction. Returns whether they are all there. */
bool branches_trim_to_callers(struct record *record);

/* The hardware admits a branch by one of its ends, and entries to the kernel along with exits. */
static inline bool branches_is_wanted(u64 type, const struct record_branch *branch)
{
	bool from_kernel = (s64)branch->from < 0, to_kernel = (s64)branch->to < 0;

	if (!(type & PERF_SAMPLE_BRANCH_KERNEL))
		return !from_kernel && !to_kernel;
	if (!to_kernel && !(type & PERF_SAMPLE_BRANCH_USER))
		return false;
	if (from_kernel == to_kernel || type & PERF_SAMPLE_BRANCH_ANY)
		return true;
	return type & (to_kernel ? PERF_SAMPLE_BRANCH_ANY_CALL : PERF_SAMPLE_BRANCH_ANY_RETURN);
}

/* The bytes of PERF_SAMPLE_BRANCH_STACK. */
size_t branches_size(const struct config *config, const struct record *record);

/* Writes that field, and returns its end. */
u64 *branches_put(u64 *out, const struct config *config, const struct record *record);

void branches_make_table(struct branch_table *table, const struct config *config);

/* The last word of a struct perf_branch_entry. */
static inline u64 branches_convert_info(const struct branch_table *table, const u64 *info)
{
	u8 top = ((const u8 *)info)[7];

	return (u16)*info * table->one_cycle[top] | table->flags[top];
}

#endif
