// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The driver's probe, on real cores and on what hypervisors make of them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "base/util.h"
#include "module/portable/record.h"
#include "support/real-cpus.h"

#define FIXED(mask) ((u64)(mask) << PMU_FIXED0)
#define BIG	    0x40
#define SMALL	    0x20

/* By the start of a core's name; the first row that fits counts. From Intel's manual. */
static const struct expected {
	const char *names; /* each has a space before it */
	u32 core_type;	   /* 0 for any */
	u64 pebs_counters;
	u32 branches;
	u32 frontend_bits;
	const char *refusal;
} expected[] = {
	{ " Diamondville PineView TunnelCreek Medfield Cloverview Cedarview Centerton",
	  .refusal = "record format" },
	{ " SoFIA Spreadtrum", .refusal = "debug store" },
	{ " GoldmontPlus", 0, 0xf, 0, 0, NULL },
	{ " Silvermont Braswell Avoton Moorefield Knights Goldmont Denverton", 0, 0x1, 0, 0, NULL },
	{ " Nehalem Bloomfield Lynnfield Clarksfield Auburndale Clarkdale Gulftown Beckton Eagleton"
	  " SandyBridge IvyBridge Haswell CrystalWell Broadwell",
	  0, 0xf, 0, 0, NULL },
	{ " Skylake CascadeLake CannonLake AmberLake Kabylake WhiskeyLake CometLake CoffeeLake", 0,
	  0xf, 0, 0x7fff17, NULL },
	{ " Lakefield", BIG, FIXED(3) | 0xf, 32, 0x7fff17, NULL },
	{ " Lakefield ElkhartLake JasperLake", 0, FIXED(3) | 0xf, 32, 0, NULL },
	{ " ICX IceLake TigerLake RocketLake", 0, FIXED(3) | 0xff, 32, 0x7fff17, NULL },
	{ " AlderLake RaptorLake BartlettLake", SMALL, FIXED(3) | 0x3f, 32, 0, NULL },
	{ " MeteorLake ArrowLake LunarLake PantherLake WildcatLake", SMALL, FIXED(3) | 0xff, 32, 0,
	  NULL },
	{ " ArrowLakeU MeteorLake SapphireRapids EmeraldRapids GraniteRapids AlderLake RaptorLake"
	  " BartlettLake",
	  0, FIXED(3) | 0xff, 32, 0x7fff1f, NULL },
	{ " ArrowLake LunarLake PantherLake WildcatLake", BIG, FIXED(3) | 0x3ff, 32, 0x7fff1f,
	  NULL },
};

static const struct expected *expected_of(const struct real_cpu *cpu)
{
	for (const struct expected *row = expected; row < expected + ARRAY_SIZE(expected); row++) {
		if (row->core_type && row->core_type != cpu->facts.core_id.eax >> 24)
			continue;
		for (const char *name = row->names; name; name = strchr(name + 1, ' '))
			if (!strncasecmp(cpu->name, name + 1, strcspn(name + 1, " ")))
				return row;
	}
	return NULL;
}

static bool is_as_expected(const struct real_cpu *cpu)
{
	const struct expected *row = expected_of(cpu);
	const struct probe_leaf *perfmon = &cpu->facts.perfmon;
	struct pmu_features features;
	const char *refusal = probe_features(&features, &cpu->facts);
	u64 counters;

	if (!row || row->refusal || refusal)
		return row && row->refusal && refusal && strstr(refusal, row->refusal);
	counters = row->pebs_counters;
	/* Beside small cores, Golden Cove reports only the six counters that they have. */
	if (perfmon->eax == 0x07300605)
		counters &= ~0xc0ULL;
	/* Under a hypervisor, one Rocket Lake lists no fixed counters where Linux looks. */
	if (!perfmon->ecx)
		counters &= PMU_GENERAL_COUNTERS;
	return features.pebs_counters == counters && features.branches == row->branches &&
	       features.call_stacks == !!row->branches &&
	       features.frontend_bits == row->frontend_bits && features.general_width >= 40 &&
	       (features.format < 4 || features.groups & RECORD_XMM);
}

static void each_real_core_gets_its_counters_or_a_true_refusal(void **state)
{
	const struct real_cpu *cpus;
	size_t count = read_real_cpus(&cpus), wrong = 0;

	(void)state;
	if (!count)
		skip();
	for (size_t i = 0; i < count; i++) {
		if (is_as_expected(&cpus[i]))
			continue;
		print_error("%s (%#x) is probed wrongly\n", cpus[i].name,
			    cpus[i].facts.features.eax);
		wrong++;
	}
	assert_int_equal(wrong, 0);
}

static const struct probe_facts ice_lake = {
	.features = { .eax = 0x606a6, .ecx = 1 << 2 | 1 << 15, .edx = 1 << 21 },
	.perfmon = { .eax = 0x08300805, .ecx = 0xf, .edx = 0x8604 },
	.capabilities = 0x4405,
};

static void a_kvm_guest_has_basic_records_on_general_counters(void **state)
{
	struct probe_facts facts = ice_lake;
	struct simple_pebs_info info = {};
	struct pmu_features features;

	(void)state;
	facts.features.ecx |= 1U << 31;
	facts.capabilities &= ~BIT_ULL(14);
	assert_null(probe_features(&features, &facts));
	probe_describe(&info, &features);
	assert_true(info.flags & SIMPLE_PEBS_INFO_GUEST);
	assert_int_equal(info.pebs_counters, 0xff);
	assert_int_equal(info.sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_BRANCH_STACK), 0);
}

static void fixed_counters_that_linux_overlooks_are_left_alone(void **state)
{
	struct probe_facts facts = ice_lake;
	struct pmu_features features;

	(void)state;
	assert_null(probe_features(&features, &facts));
	assert_int_equal(features.usable_counters, FIXED(3) | 0xff);
	facts.perfmon.ecx = 0;
	assert_null(probe_features(&features, &facts));
	assert_int_equal(features.usable_counters, 0xff);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_real_core_gets_its_counters_or_a_true_refusal),
		cmocka_unit_test(a_kvm_guest_has_basic_records_on_general_counters),
		cmocka_unit_test(fixed_counters_that_linux_overlooks_are_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
