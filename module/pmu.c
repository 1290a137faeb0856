// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a CPU's CPUID leaves and capability registers, for portable/probe.c to judge. */
#include <linux/smp.h>

#include "compat.h"
#include "pmu.h"

static void read_leaves(struct probe_leaf *leaf, u32 number, u32 subleaves)
{
	for (u32 i = 0; i < subleaves && number <= cpuid_eax(0); i++, leaf++)
		cpuid_count(number, i, &leaf->eax, &leaf->ebx, &leaf->ecx, &leaf->edx);
}

static u64 read_register(u32 msr)
{
	u64 value;

	return rdmsrq_safe(msr, &value) ? 0 : value;
}

static void read_facts(void *data)
{
	struct probe_facts *facts = data;

	read_leaves(&facts->features, 0x01, 1);
	read_leaves(facts->more_features, 0x07, ARRAY_SIZE(facts->more_features));
	read_leaves(&facts->perfmon, 0x0a, 1);
	read_leaves(&facts->core_id, 0x1a, 1);
	read_leaves(&facts->lbr, 0x1c, 1);
	read_leaves(facts->perfmon_ext, 0x23, ARRAY_SIZE(facts->perfmon_ext));
	facts->capabilities = read_register(MSR_IA32_PERF_CAPABILITIES);
	facts->misc_enable = read_register(MSR_IA32_MISC_ENABLE);
	facts->microcode = cpu_data(smp_processor_id()).microcode;
}

int pmu_probe(unsigned int cpu, struct pmu_features *features, char *why_not, size_t size)
{
	struct probe_facts facts = {};
	const char *obstacle;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL) {
		snprintf(why_not, size, "it is not an Intel CPU");
		return -EOPNOTSUPP;
	}
	if (cpu >= nr_cpu_ids || smp_call_function_single(cpu, read_facts, &facts, true))
		return -ENODEV;
	obstacle = probe_features(features, &facts);
	if (!obstacle)
		return 0;
	snprintf(why_not, size, "%s (perfmon version %u, record format %u%s)", obstacle,
		 features->version, features->format,
		 boot_cpu_has(X86_FEATURE_HYPERVISOR) ? "; hypervisors usually hide PEBS" : "");
	return -EOPNOTSUPP;
}
