/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a CPU's performance-monitoring unit can do, worked out from what it reports. Portable. */
#ifndef SIMPLE_PEBS_PROBE_H
#define SIMPLE_PEBS_PROBE_H

#include "portable.h"

#define PMU_FIXED0	     SIMPLE_PEBS_FIXED(0)
#define PMU_GENERAL_COUNTERS (BIT_ULL(PMU_FIXED0) - 1)

/* Meets every erratum's minimum, and that of precise distribution. */
#define PMU_MIN_PERIOD 128
/* A write to a general counter takes 32 bits and extends their sign. */
#define PMU_MAX_PERIOD 0x7fffffff
/* An erratum of Broadwell wants multiples of this. A period that is one is taken to need that. */
#define PMU_PERIOD_GRANULE 64

#define PMU_EVENT_IN_TX	    BIT_ULL(32)
#define PMU_MAX_STACK_DEPTH 32

struct probe_leaf {
	u32 eax, ebx, ecx, edx;
};

enum probe_subleaf {
	PROBE_EXT_FEATURES,
	PROBE_EXT_COUNTERS,
	PROBE_EXT_RELOAD,
	PROBE_EXT_PEBS_GROUPS = 4,
	PROBE_EXT_PEBS_COUNTERS,
	PROBE_EXT_SUBLEAVES
};

/* What an Intel CPU says of itself. A leaf or a register that it lacks is zero. */
struct probe_facts {
	struct probe_leaf features;			    /* CPUID leaf 1 */
	struct probe_leaf more_features[2];		    /* 7 */
	struct probe_leaf perfmon;			    /* 0xa */
	struct probe_leaf core_id;			    /* 0x1a */
	struct probe_leaf lbr;				    /* 0x1c */
	struct probe_leaf perfmon_ext[PROBE_EXT_SUBLEAVES]; /* 0x23 */
	u64 capabilities;				    /* IA32_PERF_CAPABILITIES */
	u64 misc_enable;				    /* IA32_MISC_ENABLE */
	u32 microcode;
};

struct pmu_features {
	u32 format;
	u32 version;
	u32 signature, core_id;
	u32 general_width, fixed_width;
	u64 capabilities;
	u64 counters; /* all that exist */
	u64 usable_counters;
	u64 pebs_counters;
	u64 reloadable_counters; /* those that another's overflow can be set to reload */
	u64 event_bits;		 /* those of an event select that user space may set */
	u64 frontend_bits;	 /* those of MSR_PEBS_FRONTEND; 0 without it */
	u64 groups;		 /* RECORD_* */
	u32 branches;		 /* the depth of the branch stack */
	bool baseline;		 /* adaptive records, on every counter */
	bool arch_lbr;
	bool call_stacks; /* the branch stack can follow calls and returns */
	bool retire_latency;
	bool hybrid;
	bool early_atom; /* before Tremont */
	bool guest;	 /* see SIMPLE_PEBS_INFO_GUEST */
};

/* Fills in @features. Returns NULL if PEBS is usable, and else why not. */
const char *probe_features(struct pmu_features *features, const struct probe_facts *facts);

/* Fills in those fields of @info that depend on the CPU alone. */
void probe_describe(struct simple_pebs_info *info, const struct pmu_features *features);

/* The PERF_SAMPLE_* fields that a capture may ask for. */
u64 probe_fields(const struct pmu_features *features);

static inline u8 probe_model(u32 signature)
{
	return (signature >> 12 & 0xf0) | (signature >> 4 & 0xf);
}

static inline bool pmu_is_arch(const struct pmu_features *features)
{
	return features->format == SIMPLE_PEBS_FORMAT_ARCH;
}

#endif
