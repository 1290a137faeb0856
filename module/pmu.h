/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a CPU's performance-monitoring unit can do. */
#ifndef SIMPLE_PEBS_PMU_H
#define SIMPLE_PEBS_PMU_H

#include "portable/portable.h"

/* Meets every erratum's minimum, and that of precise distribution. */
#define PMU_MIN_PERIOD 128
/* A write to a general counter takes 32 bits and extends their sign. */
#define PMU_MAX_PERIOD S32_MAX

#define PMU_FIXED0	     SIMPLE_PEBS_FIXED(0)
#define PMU_GENERAL_COUNTERS GENMASK_ULL(PMU_FIXED0 - 1, 0)

struct pmu_features {
	u32 format;
	u32 version;
	u32 signature, core_id;
	u32 general_width, fixed_width;
	u64 counters; /* all that exist */
	u64 usable_counters;
	u64 pebs_counters;
	u64 event_bits; /* those of an event select that user space may set */
	u64 groups;	/* RECORD_* */
	u32 branches;	/* the depth of the branch stack */
	bool baseline;	/* adaptive records, on every counter */
	bool arch_lbr;
	bool retire_latency;
	bool hybrid;
	bool early_atom; /* before Tremont */
};

/*
 * Asks @cpu itself, as cores may differ. Returns 0, -ENODEV if it is offline, or -EOPNOTSUPP with
 * a line in @why_not, unless that is NULL. Context: process.
 */
int pmu_probe(unsigned int cpu, struct pmu_features *features, char *why_not, size_t size);

static inline bool pmu_is_arch(const struct pmu_features *features)
{
	return features->format == SIMPLE_PEBS_FORMAT_ARCH;
}

#endif
