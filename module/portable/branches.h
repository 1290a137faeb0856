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

bool branches_is_wanted(u64 type, const struct record_branch *branch);

/* The bytes of PERF_SAMPLE_BRANCH_STACK. */
size_t branches_size(const struct config *config, const struct record *record);

/* Writes that field, and returns its end. */
u64 *branches_put(u64 *out, const struct config *config, const struct record *record);

/* The hardware's word has a branch's flags at the top. perf's has them below the cycles. */
#define BRANCHES_FLAGS_SHIFT 60
#define BRANCHES_MASKS	     16

/* For each value of the hardware's flags: perf's flags, and all of its cycles' bits if they count.
 */
void branches_make_masks(u64 *masks, const struct config *config);

/* The last word of a struct perf_branch_entry. */
static inline u64 branches_convert_info(const u64 *masks, u64 info)
{
	return (info << 4 | 0xf) & masks[info >> BRANCHES_FLAGS_SHIFT];
}

#endif
