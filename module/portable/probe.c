// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A pure function of CPUID and two registers, so that tests can replay real CPUs through it. */
#include "output.h"
#include "probe.h"

#define HAS(word, bit) (((word) >> (bit)) & 1)

#define CAP_LBR_FORMAT(capabilities) ((capabilities) % 64)
#define CAP_FORMAT(capabilities)     ((capabilities) >> 8 & 0xf)
#define CAP_BASELINE		     BIT_ULL(14)
#define CAP_RETIRE_LATENCY	     BIT_ULL(17)
#define MISC_PEBS_UNAVAILABLE	     BIT_ULL(12)

/* Event, umask, edge, invert and counter mask. */
#define EVENT_COMMON 0xff84ffffULL
#define EVENT_EQUAL  BIT_ULL(36)
#define EVENT_UMASK2 (0xffULL << 40)

#define FRONTEND_SKYLAKE     0x7fff17
#define FRONTEND_GOLDEN_COVE 0x7fff1f

#define CORE_TYPE_ATOM	 0x20
#define NEWEST_DS_FORMAT 6
#define LEGACY_LBR_DEPTH 32

static struct probe_leaf perfmon_ext(const struct probe_facts *facts, enum probe_subleaf subleaf)
{
	bool has_leaf = HAS(facts->more_features[1].eax, 8);

	if (!has_leaf || (subleaf && !HAS(facts->perfmon_ext[0].eax, subleaf)))
		return (struct probe_leaf){};
	return facts->perfmon_ext[subleaf];
}

static u64 counter_mask(u32 general, u32 fixed)
{
	return general | (u64)fixed << PMU_FIXED0;
}

static void probe_counters(struct pmu_features *features, const struct probe_facts *facts)
{
	struct probe_leaf perfmon = facts->perfmon;
	struct probe_leaf exact = perfmon_ext(facts, PROBE_EXT_COUNTERS);
	struct probe_leaf reload = perfmon_ext(facts, PROBE_EXT_RELOAD);
	u32 general = BIT_ULL(min_t(u8, perfmon.eax >> 8, PMU_FIXED0)) - 1;
	u32 fixed = BIT_ULL(perfmon.edx & 0x1f) - 1;
	/* Instructions and cycles. The next fixed counter is for claim.c's placeholder. */
	u32 wanted = 3;

	features->version = (u8)perfmon.eax;
	features->general_width = (u8)(perfmon.eax >> 16);
	features->fixed_width = (u8)(perfmon.edx >> 5);
	/*
	 * Linux then goes by ECX alone, and keeps turning off the counters that it does not
	 * know.
	 */
	if (features->version >= 5) {
		fixed |= perfmon.ecx;
		wanted &= perfmon.ecx;
	}
	if (exact.eax) {
		general = exact.eax;
		fixed = exact.ebx;
	}
	features->counters = counter_mask(general, fixed);
	features->usable_counters = counter_mask(general, fixed & wanted);
	features->reloadable_counters = counter_mask(reload.eax, reload.ebx);
}

static void probe_event_bits(struct pmu_features *features, const struct probe_facts *facts)
{
	u32 extras = perfmon_ext(facts, PROBE_EXT_FEATURES).ebx;
	bool atom = features->early_atom || features->core_id >> 24 == CORE_TYPE_ATOM;

	features->event_bits = EVENT_COMMON;
	features->event_bits |= HAS(facts->more_features[0].ebx, 11) ? PMU_EVENT_IN_TX : 0;
	features->event_bits |= HAS(extras, 0) ? EVENT_UMASK2 : 0;
	features->event_bits |= HAS(extras, 1) ? EVENT_EQUAL : 0;
	/* Architectural branch records came with Golden Cove too. */
	if (features->format >= 3 && !atom)
		features->frontend_bits =
			features->arch_lbr ? FRONTEND_GOLDEN_COVE : FRONTEND_SKYLAKE;
}

static void probe_branches(struct pmu_features *features, const struct probe_facts *facts)
{
	/* By privilege level, and by kind of branch. */
	bool has_filters = HAS(facts->lbr.ebx, 0) && HAS(facts->lbr.ebx, 1);
	unsigned int bit;

	features->arch_lbr = HAS(facts->more_features[0].edx, 19);
	if (!features->arch_lbr && CAP_LBR_FORMAT(facts->capabilities))
		features->branches = LEGACY_LBR_DEPTH;
	if (features->arch_lbr && has_filters)
		for_each_bit(bit, (u8)facts->lbr.eax)
			features->branches = 8 * (bit + 1);

	if (!features->branches || !(features->groups & RECORD_BRANCHES)) {
		features->groups &= ~RECORD_BRANCHES;
		features->branches = 0;
	}
	features->call_stacks = features->branches && features->branches <= PMU_MAX_STACK_DEPTH &&
				(!features->arch_lbr || HAS(facts->lbr.ebx, 2));
}

/* Without the baseline, nothing in CPUID tells which counters can write records. */
static u64 early_pebs_counters(struct pmu_features *features)
{
	const u8 goldmont = 0x5c, denverton = 0x5f, goldmont_plus = 0x7a;
	u8 model = probe_model(features->signature);
	/* Silvermont, Airmont and the Xeon Phi are the cores with two general counters. */
	bool only_one = (u32)features->counters == 3 || model == goldmont || model == denverton;

	if (features->guest)
		return PMU_GENERAL_COUNTERS;
	features->early_atom = only_one || model == goldmont_plus;
	return only_one ? 0x1 : 0xf;
}

/* Sandy Bridge's PEBS is unsafe without an update. */
static bool has_unsafe_microcode(u32 signature, u32 version)
{
	return (signature == 0x206a7 && version < 0x28) ||
	       (signature == 0x206d6 && version < 0x618) ||
	       (signature == 0x206d7 && version < 0x70c);
}

static const char *probe_debug_store(struct pmu_features *features, const struct probe_facts *facts)
{
	bool adaptive = features->format >= RECORD_FIRST_ADAPTIVE_FORMAT;

	if (!HAS(facts->features.edx, 21) || !HAS(facts->features.ecx, 2))
		return "it has no 64-bit debug store";
	if (facts->misc_enable & MISC_PEBS_UNAVAILABLE)
		return "IA32_MISC_ENABLE marks PEBS as unavailable";
	if (!features->format || features->format > NEWEST_DS_FORMAT)
		return "its record format is not supported";
	if (has_unsafe_microcode(features->signature, facts->microcode))
		return "its microcode needs an update";

	features->baseline = adaptive && facts->capabilities & CAP_BASELINE;
	features->guest = adaptive && !features->baseline && HAS(facts->features.ecx, 31);
	features->retire_latency = facts->capabilities & CAP_RETIRE_LATENCY;
	features->pebs_counters = features->baseline ? ~0ULL : early_pebs_counters(features);
	if (features->baseline)
		features->groups = RECORD_MEMORY | RECORD_REGS | RECORD_XMM | RECORD_BRANCHES;
	else if (!adaptive)
		features->groups = RECORD_MEMORY | RECORD_REGS;
	return NULL;
}

static const char *probe_arch_pebs(struct pmu_features *features, const struct probe_facts *facts)
{
	u64 offered = (u64)perfmon_ext(facts, PROBE_EXT_PEBS_GROUPS).ebx << 32;
	struct probe_leaf counters = perfmon_ext(facts, PROBE_EXT_PEBS_COUNTERS);

	features->pebs_counters = counter_mask(counters.eax, counters.ecx);
	if (!features->pebs_counters)
		return "CPUID lists no counter for Architectural PEBS";
	features->retire_latency = true;
	for (u64 group = RECORD_MEMORY; group <= RECORD_BRANCHES; group <<= 1)
		if (!(record_arch_groups(group) & ~offered))
			features->groups |= group;
	return NULL;
}

const char *probe_features(struct pmu_features *features, const struct probe_facts *facts)
{
	const char *obstacle;

	*features = (struct pmu_features){
		.signature = facts->features.eax,
		.core_id = facts->core_id.eax,
		.hybrid = HAS(facts->more_features[0].edx, 15),
		.capabilities = facts->capabilities,
		.format = CAP_FORMAT(facts->capabilities),
	};
	probe_counters(features, facts);
	if (features->version < 2 || !HAS(facts->features.ecx, 15))
		return "it shows no PMU with a capability register";

	obstacle = pmu_is_arch(features) ? probe_arch_pebs(features, facts) :
					   probe_debug_store(features, facts);
	features->pebs_counters &= features->usable_counters;
	probe_branches(features, facts);
	probe_event_bits(features, facts);
	return obstacle;
}

u64 probe_fields(const struct pmu_features *features)
{
	return OUTPUT_BASIC_FIELDS | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW |
	       (features->groups & RECORD_MEMORY ? OUTPUT_MEMORY_FIELDS : 0) |
	       (features->groups & RECORD_REGS ? PERF_SAMPLE_REGS_INTR : 0) |
	       (features->groups & RECORD_BRANCHES ? PERF_SAMPLE_BRANCH_STACK : 0) |
	       (features->call_stacks ? PERF_SAMPLE_CALLCHAIN : 0);
}

void probe_describe(struct simple_pebs_info *info, const struct pmu_features *features)
{
	info->format = features->format;
	info->perfmon_version = features->version;
	info->signature = features->signature;
	info->core_id = features->core_id;
	info->flags = (features->hybrid ? SIMPLE_PEBS_INFO_HYBRID : 0) |
		      (features->format >= 2 ? SIMPLE_PEBS_INFO_EXACT_IP : 0) |
		      (features->format >= 3 ? SIMPLE_PEBS_INFO_TSC : 0) |
		      (features->groups & RECORD_XMM ? SIMPLE_PEBS_INFO_XMM : 0) |
		      (features->guest ? SIMPLE_PEBS_INFO_GUEST : 0);
	info->counters = features->usable_counters;
	info->pebs_counters = features->pebs_counters;
	info->sample_type = probe_fields(features);
	info->min_period = PMU_MIN_PERIOD;
	info->max_period = PMU_MAX_PERIOD;
	info->max_branches = features->branches;
	info->capabilities = features->capabilities;
}
