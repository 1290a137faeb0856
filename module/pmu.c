// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds what a CPU offers from CPUID and its capability registers. It only reads. */
#include <linux/smp.h>
#include <asm/cpu.h>
#include <asm/perf_event.h>

#include "compat.h"
#include "pmu.h"
#include "portable/record.h"

#define LEAF_FEATURES	   0x01
#define LEAF_MORE_FEATURES 0x07
#define LEAF_PERFMON	   0x0a
#define LEAF_CORE_ID	   0x1a
#define LEAF_ARCH_LBR	   0x1c
#define LEAF_PERFMON_EXT   0x23

enum perfmon_ext_subleaf {
	EXT_FEATURES,
	EXT_COUNTERS,
	EXT_PEBS_GROUPS = 4,
	EXT_PEBS_COUNTERS,
};

#define CAP_LBR_FORMAT		 GENMASK_ULL(5, 0)
#define CAP_FORMAT(capabilities) ((capabilities) >> 8 & 0xf)
#define CAP_BASELINE		 BIT_ULL(14)
#define CAP_RETIRE_LATENCY	 BIT_ULL(17)

#define EVENT_IN_TX  BIT_ULL(32)
#define EVENT_EQUAL  BIT_ULL(36)
#define EVENT_UMASK2 GENMASK_ULL(47, 40)

#define NEWEST_DS_FORMAT 6
#define LEGACY_LBR_DEPTH 32

struct leaf {
	u32 eax, ebx, ecx, edx;
};

struct probe {
	struct pmu_features *features;
	const char *obstacle; /* NULL if PEBS is usable */
	bool bad_format;
};

/* All zero for a leaf that the CPU does not have. */
static struct leaf read_leaf(u32 number, u32 subleaf)
{
	struct leaf leaf = {};

	if (number <= cpuid_eax(0))
		cpuid_count(number, subleaf, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

static struct leaf read_perfmon_ext(enum perfmon_ext_subleaf subleaf)
{
	bool has_leaf = read_leaf(LEAF_MORE_FEATURES, 1).eax & BIT(8);

	if (!has_leaf || (subleaf && !(read_leaf(LEAF_PERFMON_EXT, 0).eax & BIT(subleaf))))
		return (struct leaf){};
	return read_leaf(LEAF_PERFMON_EXT, subleaf);
}

static void probe_counters(struct pmu_features *features)
{
	struct leaf perfmon = read_leaf(LEAF_PERFMON, 0);
	struct leaf exact = read_perfmon_ext(EXT_COUNTERS);
	u32 extras = read_perfmon_ext(EXT_FEATURES).ebx;
	u32 general = BIT_ULL(min_t(u8, perfmon.eax >> 8, PMU_FIXED0)) - 1;
	u32 fixed = BIT_ULL(perfmon.edx & 0x1f) - 1;

	features->version = (u8)perfmon.eax;
	features->general_width = (u8)(perfmon.eax >> 16);
	features->fixed_width = (u8)(perfmon.edx >> 5);
	if (exact.eax) {
		general = exact.eax;
		fixed = exact.ebx;
	}
	features->counters = general | (u64)fixed << PMU_FIXED0;
	/* Instructions and cycles. The next fixed counter is for claim.c's placeholder. */
	features->usable_counters = general | (u64)(fixed & 3) << PMU_FIXED0;

	features->event_bits = ARCH_PERFMON_EVENTSEL_EVENT | ARCH_PERFMON_EVENTSEL_UMASK |
			       ARCH_PERFMON_EVENTSEL_EDGE | ARCH_PERFMON_EVENTSEL_INV |
			       ARCH_PERFMON_EVENTSEL_CMASK;
	features->event_bits |= boot_cpu_has(X86_FEATURE_RTM) ? EVENT_IN_TX : 0;
	features->event_bits |= extras & BIT(0) ? EVENT_UMASK2 : 0;
	features->event_bits |= extras & BIT(1) ? EVENT_EQUAL : 0;
}

static void probe_branches(struct pmu_features *features, u64 capabilities)
{
	struct leaf lbr = read_leaf(LEAF_ARCH_LBR, 0);
	const u32 filters = BIT(0) | BIT(1); /* by privilege level, and by kind of branch */

	features->arch_lbr = read_leaf(LEAF_MORE_FEATURES, 0).edx & BIT(19);
	if (!features->arch_lbr)
		features->branches = capabilities & CAP_LBR_FORMAT ? LEGACY_LBR_DEPTH : 0;
	else if ((lbr.ebx & filters) == filters)
		features->branches = 8 * fls((u8)lbr.eax);

	if (!features->branches || !(features->groups & RECORD_BRANCHES)) {
		features->groups &= ~RECORD_BRANCHES;
		features->branches = 0;
	}
}

/* Nothing in CPUID tells which counters of these cores can write records. */
static u64 early_pebs_counters(struct pmu_features *features)
{
	static const u8 silvermont_to_goldmont[] = {
		0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x75, 0x5c, 0x5f
	};
	const u8 goldmont_plus = 0x7a, model = x86_model(features->signature);
	bool only_one = memchr(silvermont_to_goldmont, model, sizeof(silvermont_to_goldmont));

	features->early_atom = only_one || model == goldmont_plus;
	return only_one ? BIT(0) : GENMASK(3, 0);
}

/* Sandy Bridge's PEBS is unsafe without an update. */
static bool has_unsafe_microcode(u32 signature)
{
	u32 version = cpu_data(smp_processor_id()).microcode;

	return (signature == 0x206a7 && version < 0x28) ||
	       (signature == 0x206d6 && version < 0x618) ||
	       (signature == 0x206d7 && version < 0x70c);
}

static const char *probe_debug_store(struct pmu_features *features, u64 capabilities)
{
	struct leaf leaf = read_leaf(LEAF_FEATURES, 0);
	u64 misc;

	if (!(leaf.edx & BIT(21)) || !(leaf.ecx & BIT(2)))
		return "it has no 64-bit debug store";
	if (rdmsrq_safe(MSR_IA32_MISC_ENABLE, &misc) || misc & MSR_IA32_MISC_ENABLE_PEBS_UNAVAIL)
		return "IA32_MISC_ENABLE marks PEBS as unavailable";
	if (has_unsafe_microcode(features->signature))
		return "its microcode needs an update";

	features->baseline =
		features->format >= RECORD_FIRST_ADAPTIVE_FORMAT && capabilities & CAP_BASELINE;
	features->retire_latency = capabilities & CAP_RETIRE_LATENCY;
	features->pebs_counters = features->baseline ? ~0ULL : early_pebs_counters(features);
	if (features->baseline)
		features->groups = RECORD_MEMORY | RECORD_REGS | RECORD_XMM | RECORD_BRANCHES;
	else if (features->format < RECORD_FIRST_ADAPTIVE_FORMAT)
		features->groups = RECORD_MEMORY | RECORD_REGS;
	return NULL;
}

static const char *probe_arch_pebs(struct pmu_features *features)
{
	u64 offered = (u64)read_perfmon_ext(EXT_PEBS_GROUPS).ebx << 32;
	struct leaf counters = read_perfmon_ext(EXT_PEBS_COUNTERS);

	features->pebs_counters = counters.eax | (u64)counters.ecx << PMU_FIXED0;
	if (!features->pebs_counters)
		return "CPUID lists no counter for Architectural PEBS";
	features->retire_latency = true;
	for (u64 group = RECORD_MEMORY; group <= RECORD_BRANCHES; group <<= 1)
		if (!(record_arch_groups(group) & ~offered))
			features->groups |= group;
	return NULL;
}

static void probe_this_cpu(void *data)
{
	struct probe *probe = data;
	struct pmu_features *features = probe->features;
	struct leaf leaf = read_leaf(LEAF_FEATURES, 0);
	u64 capabilities;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL) {
		probe->obstacle = "it is not an Intel CPU";
		return;
	}
	features->signature = leaf.eax;
	features->core_id = read_leaf(LEAF_CORE_ID, 0).eax;
	features->hybrid = read_leaf(LEAF_MORE_FEATURES, 0).edx & BIT(15);
	probe_counters(features);
	if (features->version < 2 || !(leaf.ecx & BIT(15)) ||
	    rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities)) {
		probe->obstacle = "it shows no PMU with a capability register";
		return;
	}

	features->format = CAP_FORMAT(capabilities);
	if (pmu_is_arch(features)) {
		probe->obstacle = probe_arch_pebs(features);
	} else {
		probe->obstacle = probe_debug_store(features, capabilities);
		probe->bad_format = !features->format || features->format > NEWEST_DS_FORMAT;
	}
	features->pebs_counters &= features->usable_counters;
	probe_branches(features, capabilities);
}

int pmu_probe(unsigned int cpu, struct pmu_features *features, char *why_not, size_t size)
{
	struct probe probe = { .features = features };

	memset(features, 0, sizeof(*features));
	if (cpu >= nr_cpu_ids || smp_call_function_single(cpu, probe_this_cpu, &probe, true))
		return -ENODEV;

	if (probe.obstacle)
		snprintf(why_not, size, "%s%s", probe.obstacle,
			 boot_cpu_has(X86_FEATURE_HYPERVISOR) ? " (hypervisors usually hide it)" :
								"");
	else if (probe.bad_format)
		snprintf(why_not, size, "record format %u is not supported", features->format);
	return probe.obstacle || probe.bad_format ? -EOPNOTSUPP : 0;
}
