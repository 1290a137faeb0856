/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The last-branch registers, which adaptive records take a copy of. */
#ifndef SIMPLE_PEBS_LBR_H
#define SIMPLE_PEBS_LBR_H

#include "borrow.h"
#include "pmu.h"

/* The calls that have not returned, the newest first. */
struct lbr_stack {
	u32 depth;
	struct {
		u64 from, to;
	} calls[PMU_MAX_STACK_DEPTH];
};

/* Whether the hardware can filter for @branch_type, a set of PERF_SAMPLE_BRANCH_*. */
bool lbr_supports(u64 branch_type);

/* Context: on the CPU concerned, with interrupts off. */
void lbr_load(const struct pmu_features *features, u64 branch_type, struct borrowed *borrowed);
void lbr_unload(const struct pmu_features *features);

/* Undoes a debug exception, which stops the recording. Returns whether there was one. */
bool lbr_resume(const struct pmu_features *features);

/* Forgets all branches, so that one task's do not show in another's samples. Resumes too. */
void lbr_clear(const struct pmu_features *features);

/* With PERF_SAMPLE_BRANCH_CALL_STACK. Writing needs lbr_clear() first. */
void lbr_read_stack(const struct pmu_features *features, struct lbr_stack *stack);
void lbr_write_stack(const struct pmu_features *features, const struct lbr_stack *stack);

/*
 * Clears, and writes a stack that perf can use too: it drops entries that are not typed as
 * calls.
 */
void lbr_replace_stack(const struct pmu_features *features, const struct lbr_stack *stack);

#endif
