// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From event names to counters, on cores that no emulated chip has to be. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/util.h"
#include "events/core-tables.h"
#include "events/plan.h"
#include "perf/pmu.h"

#define SIGNATURE(model) (((model)&0xf0) << 12 | 0x600 | ((model)&0xf) << 4)
#define BIG		 (PEBS_CORE_TYPE_BIG << 24)
#define SMALL		 (PEBS_CORE_TYPE_ATOM << 24)
#define FIXED_0		 SIMPLE_PEBS_FIXED(0)
#define FOUR_COUNTERS	 0xfULL
#define ALL_COUNTERS	 0xf000000ffULL

enum model {
	NEHALEM = 0x1a,
	SANDY_BRIDGE = 0x2a,
	SILVERMONT = 0x37,
	IVY_BRIDGE = 0x3a,
	HASWELL = 0x3f,
	BROADWELL = 0x4f,
	SKYLAKE = 0x55,
	GOLDMONT = 0x5c,
	ICE_LAKE = 0x6a,
	SAPPHIRE_RAPIDS = 0x8f,
	METEOR_LAKE = 0xaa,
	GRANITE_RAPIDS = 0xad,
	ALDER_LAKE_N = 0xbe,
	UNKNOWN = 0xf1,
};

static struct pebs_chip chip;
static struct pebs_sampled_events sampled;
static struct pebs_plan plans[PEBS_MAX_CORE_TYPES];
static const struct simple_pebs_event *const events = plans[0].events;

static void add_core(enum model model, uint32_t core_id, uint64_t counters)
{
	struct pebs_core_type *type = &chip.types[chip.count++];

	type->known = pebs_core_find(&type->core, SIGNATURE(model), core_id);
	type->pmu = core_id ? pebs_core_pmu(SIGNATURE(model), core_id) : "cpu";
	type->perf_type = PERF_TYPE_RAW;
	type->info = (struct simple_pebs_info){
		.flags = SIMPLE_PEBS_INFO_EXACT_IP,
		.counters = counters,
		.pebs_counters = counters,
		.min_period = 128,
		.max_period = INT32_MAX,
	};
	chip.hybrid = core_id;
}

static void use_chip(enum model model, uint64_t counters)
{
	chip = (struct pebs_chip){ .precise = true };
	add_core(model, 0, counters);
}

static int plan(const char *text)
{
	static const struct pebs_capture_options options;
	int err;

	pebs_sampled_free(&sampled);
	err = pebs_sampled_add(&sampled, &chip, text, &options);
	for (unsigned int i = 0; i < chip.count && !err; i++)
		err = pebs_plan_make(&plans[i], &chip, i, &sampled);
	return err;
}

static void accepts(const char *text)
{
	if (plan(text))
		fail_msg("%s: %s", text, pebs_error());
}

static void refuses(const char *text, const char *reason)
{
	assert_int_not_equal(plan(text), 0);
	if (!strstr(pebs_error(), reason))
		fail_msg("%s: \"%s\" lacks \"%s\"", text, pebs_error(), reason);
}

static void every_portable_name_of_every_core_has_a_counter(void **state)
{
	(void)state;
	for (int kind = PEBS_NEHALEM; kind < PEBS_NR_CORES; kind++) {
		use_chip(SKYLAKE, ALL_COUNTERS);
		chip.types[0].core = pebs_cores[kind];
		accepts(pebs_sampled_default(&chip));
		for (int i = 0; i < PEBS_NR_PORTABLE; i++) {
			if (pebs_cores[kind].portable[i])
				accepts(pebs_portable_names[i].name);
			else
				refuses(pebs_portable_names[i].name, "the nearest is");
			accepts(pebs_sampled_nearest(chip.types, i));
		}
	}
}

static void the_default_event_suits_the_core(void **state)
{
	(void)state;
	use_chip(HASWELL, FOUR_COUNTERS);
	assert_string_equal(pebs_sampled_default(&chip), "r1c2:pp");
	use_chip(ICE_LAKE, ALL_COUNTERS);
	accepts(pebs_sampled_default(&chip));
	assert_int_equal(events[0].counter, FIXED_0);
	assert_int_equal(events[0].config, 0);
	assert_int_equal(events[0].period, 100003);
	use_chip(SILVERMONT, 0x1);
	assert_string_equal(pebs_sampled_default(&chip), "branches:pp");
	use_chip(UNKNOWN, FOUR_COUNTERS);
	accepts(pebs_sampled_default(&chip));
	refuses("loads", "give a raw code");
}

static void terms_and_modifiers_reach_the_driver(void **state)
{
	(void)state;
	use_chip(SKYLAKE, FOUR_COUNTERS);
	accepts("cpu/event=0xcd,umask=1,ldlat=30,period=1009/u,cycles:k");
	assert_int_equal(events[0].config, 0x01cd);
	assert_int_equal(events[0].extra, 30);
	assert_int_equal(events[0].period, 1009);
	assert_int_equal(events[0].flags,
			 SIMPLE_PEBS_EVENT_LOAD_LATENCY | SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL);
	assert_int_equal(events[1].config, 0x108000c0);
	assert_int_equal(events[1].id, 2);
	assert_true(events[1].flags & SIMPLE_PEBS_EVENT_EXCLUDE_USER);
	accepts("cpu/ldlat=50,mem-loads/,mem-loads/ldlat=50/");
	assert_int_equal(events[0].extra, 50);
	refuses("mem-loads,mem-loads/ldlat=50/", "must agree on ldlat");
	refuses("mem-loads/ldlat=2/", "ldlat is not from 3");
}

static void choosy_events_get_their_counters_first(void **state)
{
	(void)state;
	use_chip(IVY_BRIDGE, FOUR_COUNTERS);
	accepts("uops,branches,instructions,mem-loads");
	assert_int_equal(events[2].counter, 1);
	assert_int_equal(events[3].counter, 3);
	refuses("mem-loads,mem-stores", "do not fit");

	use_chip(ICE_LAKE, ALL_COUNTERS);
	accepts("uops,uops,uops,uops,loads,loads,stores,stores,cycles,instructions");
	for (int i = 4; i < 8; i++)
		assert_in_range(events[i].counter, 0, 3);
	refuses("uops,loads,loads,loads,stores,stores", "do not fit");
	refuses("r2c2,r2c2,r2c2,r2c2,r2c2,r2c2,r2c2,r2c2,r2c2,cycles,rc0", "do not fit");
}

static void golden_cove_gets_its_auxiliary_event(void **state)
{
	(void)state;
	use_chip(SAPPHIRE_RAPIDS, ALL_COUNTERS);
	accepts("mem-loads,mem-stores");
	assert_int_equal(plans[0].nr_events, 3);
	assert_in_range(events[0].counter, 1, 7);
	assert_int_equal(events[1].counter, 0);
	assert_int_equal(events[2].config, 0x8203);
	assert_int_equal(events[2].flags, SIMPLE_PEBS_EVENT_COUNT_ONLY);
	assert_in_range(events[2].counter, 1, 3);
	refuses("mem-loads:ppp", "use pp");
	accepts("mem-loads:P");

	use_chip(GRANITE_RAPIDS, ALL_COUNTERS);
	accepts("mem-loads");
	assert_int_equal(plans[0].nr_events, 1);
}

static void errata_are_observed(void **state)
{
	(void)state;
	use_chip(BROADWELL, FOUR_COUNTERS);
	accepts("instructions,uops");
	assert_int_equal(events[0].period, 99968);
	assert_true(sampled.at[0].period_rounded);
	assert_int_equal(events[1].period, 100003);
	refuses("instructions/period=127/", "is not from 128");

	use_chip(NEHALEM, FOUR_COUNTERS);
	accepts("uops");
	assert_int_equal(plans[0].setup_flags, SIMPLE_PEBS_SETUP_PRIME_COUNTERS);
	use_chip(SANDY_BRIDGE, FOUR_COUNTERS);
	refuses("mem-loads,uops", "only by itself");
	refuses("instructions,branches", "'instructions' only by itself");
	assert_int_equal(pebs_core_min_microcode(0x206d7), 0x70c);
	assert_int_equal(pebs_core_min_microcode(0x306a9), 0);
}

static void a_leaking_event_has_its_counter_on_both_threads(void **state)
{
	(void)state;
	use_chip(HASWELL, FOUR_COUNTERS);
	chip.smt = true;
	accepts("loads,uops");
	for (int i = 0; i < 2; i++) {
		assert_int_not_equal(events[0].counter, plans[0].sibling_counters[i]);
		assert_int_not_equal(events[i].counter, plans[0].sibling_counters[0]);
	}
	refuses("loads,stores,uops", "both threads");
	chip.smt = false;
	accepts("loads,stores,uops");
}

static void a_refusal_names_the_nearest_event(void **state)
{
	(void)state;
	use_chip(SKYLAKE, FOUR_COUNTERS);
	refuses("r3c:pp", "on Skylake; the nearest precise event is cycles");
	refuses("r412e", "nearest precise event is l3-miss-loads");
	refuses("LLC-load-misses", "nearest precise event is l3-miss-loads");
	refuses("cpu/event=0xc2,umask=1,cmask=2/", "nearest precise event is r1c2");
	refuses("cpu-clock", "--source perf");
	refuses("uops/freq=99/", "by period");
	use_chip(GOLDMONT, 0x1);
	refuses("mem-loads", "Goldmont cannot sample it precisely; the nearest is loads");
}

static void use_nova_lake(uint32_t core_id)
{
	use_chip(UNKNOWN, ALL_COUNTERS);
	assert_true(pebs_core_find(&chip.types[0].core, 0x300f10, core_id | 5));
	chip.types[0].known = true;
}

static void intels_names_take_terms_and_any_case(void **state)
{
	(void)state;
	use_chip(SAPPHIRE_RAPIDS, ALL_COUNTERS);
	accepts("mem_trans_retired:store_sample:u,UOPS_RETIRED.MS/period=1009/");
	assert_int_equal(events[0].config, 0x02cd);
	assert_int_equal(events[1].extra, 8);
	assert_int_equal(events[1].period, 1009);
	accepts("cpu/ldlat=50,MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32/");
	assert_int_equal(events[0].extra, 50);
	assert_int_equal(sampled.at[0].event.attr.precise_ip, 2);
	use_chip(ICE_LAKE, ALL_COUNTERS);
	accepts("MEM_LOAD_MISC_RETIRED.UC");
	assert_int_equal(events[0].config, 0x04d4);

	chip = (struct pebs_chip){ .precise = true };
	add_core(METEOR_LAKE, BIG | 2, ALL_COUNTERS);
	add_core(METEOR_LAKE, SMALL | 2, ALL_COUNTERS);
	accepts("BR_INST_RETIRED.NEAR_TAKEN,MEM_UOPS_RETIRED.ALL_LOADS");
	assert_int_equal(plans[0].nr_events, 1);
	assert_int_equal(plans[0].events[0].config, 0x20c4);
	assert_int_equal(plans[1].events[0].config, 0xc0c4);
	assert_int_equal(plans[1].events[1].config, 0x81d0);
	refuses("cpu_core/MEM_UOPS_RETIRED.ALL_LOADS/", "Redwood Cove has no such event");
}

static void raw_codes_follow_intels_list(void **state)
{
	(void)state;
	use_chip(SAPPHIRE_RAPIDS, ALL_COUNTERS);
	refuses("loads,loads,stores,stores,r60006a3", "do not fit");
	use_chip(ICE_LAKE, ALL_COUNTERS);
	accepts("branches,r40cc");
	assert_int_equal(events[1].counter, 0);
	use_nova_lake(BIG);
	accepts("r10a4:pp");
	assert_int_equal(events[0].counter, 3);
	use_chip(ALDER_LAKE_N, ALL_COUNTERS);
	accepts("r20d2,r40d2");
	assert_false((events[0].flags | events[1].flags) & SIMPLE_PEBS_EVENT_NO_ADDRESS);
	use_chip(SKYLAKE, FOUR_COUNTERS);
	refuses("rc4:pp", "no PEBS records on Skylake; the nearest precise event is branches");
	accepts("cycles:ppp");
	assert_int_equal(events[0].config, 0x108001c0);
	assert_int_equal(events[0].counter, 1);
}

static void memory_tiers_have_portable_names(void **state)
{
	(void)state;
	use_chip(GRANITE_RAPIDS, ALL_COUNTERS);
	accepts("local-dram-loads,remote-dram-loads,far-loads,remote-far-loads");
	assert_int_equal(events[0].config, 0x01d3);
	assert_int_equal(events[1].config, 0x02d3);
	assert_int_equal(events[2].config, 0x80d1);
	assert_int_equal(events[3].config, 0x10d3);
	assert_false(events[3].flags & SIMPLE_PEBS_EVENT_NO_ADDRESS);
	use_chip(HASWELL, FOUR_COUNTERS);
	accepts("remote-dram-loads");
	assert_int_equal(events[0].config, 0x04d3);
	refuses("far-loads", "the nearest is l3-miss-loads");
	use_nova_lake(BIG);
	refuses("l3-miss-loads", "add --source perf");
	assert_int_equal(pebs_sampled_attr(sampled.at, 0).config, 0x01d6);
	assert_int_equal(pebs_sampled_attr(sampled.at, 0).config1, 0xff03f000000001);
}

static void no_term_is_dropped(void **state)
{
	(void)state;
	use_chip(SKYLAKE, FOUR_COUNTERS);
	accepts("loads/sample_type=ip|tid/");
	refuses("loads/sample_type=ip|addr/", "sample_type=addr cannot be set for one event");
	refuses("cpu-clock/branch_sample_type=any/", "branch_sample_type=any cannot be set");
	refuses("loads/wakeup_events=1/", "the driver has no wakeup_events=1");
}

static void a_guest_avoids_the_hosts_fixed_counters(void **state)
{
	(void)state;
	use_chip(ICE_LAKE, 0xff);
	chip.types[0].info.flags |= SIMPLE_PEBS_INFO_GUEST;
	accepts(pebs_sampled_default(&chip));
	assert_int_equal(events[0].config, 0x02c2);
	refuses("instructions", "the host would move it");
	refuses("cycles", "the host would move it");
	accepts("branches,loads,uops");
	assert_int_equal(events[1].counter, 0);
	assert_int_equal(events[0].counter, 1);
	assert_int_equal(events[2].counter, 2);
}

static void counter_3_is_left_to_transactions(void **state)
{
	const uint32_t force_abort = BIT(13), always_abort = BIT(11);
	struct simple_pebs_info info = { .counters = FOUR_COUNTERS,
					 .pebs_counters = FOUR_COUNTERS };

	(void)state;
	chip = (struct pebs_chip){};
	assert_int_equal(pebs_chip_add_cpu(&chip, &info, force_abort), 0);
	assert_int_equal(chip.types[0].info.pebs_counters, 0x7);
	chip = (struct pebs_chip){};
	assert_int_equal(pebs_chip_add_cpu(&chip, &info, force_abort | always_abort), 0);
	assert_int_equal(chip.types[0].info.pebs_counters, 0xf);
}

static void each_core_type_has_its_own_code(void **state)
{
	(void)state;
	chip = (struct pebs_chip){ .precise = true };
	add_core(METEOR_LAKE, BIG | 2, ALL_COUNTERS);
	add_core(METEOR_LAKE, SMALL | 2, ALL_COUNTERS);
	accepts("mem-loads");
	assert_int_equal(plans[0].events[0].config, 0x01cd);
	assert_int_equal(plans[1].events[0].config, 0x05d0);
	accepts("cpu_atom/event=0xc2/,l3-miss-loads,rc5");
	assert_int_equal(plans[0].nr_events, 2);
	assert_int_equal(plans[0].events[0].id, 2);
	assert_int_equal(plans[1].nr_events, 2);
	assert_int_equal(plans[1].events[1].id, 3);
	assert_string_equal(pebs_core_pmu(SIGNATURE(0xc5), SMALL | 2), "cpu_lowpower");
}

static void a_new_product_is_known_by_its_core(void **state)
{
	struct pebs_core core;

	(void)state;
	assert_true(pebs_core_find(&core, SIGNATURE(UNKNOWN), SMALL | 3));
	assert_string_equal(core.name, "Skymont");
	assert_true(pebs_core_find(&core, 0x400f10, 0)); /* family 19, model 1 */
	assert_string_equal(core.name, "Coyote Cove");
	assert_false(pebs_core_find(&core, SIGNATURE(UNKNOWN), BIG | 99));
}

/* What the driver makes of the first event's map. */
static union perf_mem_data_src source_of(uint64_t word)
{
	const struct simple_pebs_source_map *map = &events[0].source;
	bool has_bit_8 = events[0].flags & SIMPLE_PEBS_EVENT_SOURCE_BIT_8;
	uint64_t code = (word & map->code_mask) | (has_bit_8 ? word >> 4 & 0x10 : 0);
	uint64_t value = code < ARRAY_SIZE(map->code) ? map->code[code] : map->other;

	for (size_t i = 0; i < ARRAY_SIZE(map->rule); i++)
		value |= word & map->rule[i].mask ? map->rule[i].if_set : map->rule[i].if_clear;
	return (union perf_mem_data_src){ value };
}

static void data_sources_follow_the_core(void **state)
{
	(void)state;
	use_chip(SKYLAKE, FOUR_COUNTERS);
	accepts("mem-loads");
	/* These two are what Linux reports. */
	assert_int_equal(source_of(0x01).val, 0x10268100142);
	assert_int_equal(source_of(0x0a).val, 0x11a68201042);
	assert_int_equal(source_of(0x08).mem_lvl_num, PERF_MEM_LVLNUM_PMEM);
	assert_true(source_of(0x11).mem_dtlb & PERF_MEM_TLB_MISS);
	accepts("stores");
	assert_int_equal(source_of(0).val, 0x1e05080184);

	use_chip(ALDER_LAKE_N, ALL_COUNTERS); /* Gracemont swaps the two flags */
	accepts("mem-stores");
	assert_int_equal(source_of(0x11).mem_lock, PERF_MEM_LOCK_LOCKED);
	assert_true(source_of(0x21).mem_dtlb & PERF_MEM_TLB_MISS);
	assert_int_equal(source_of(0x21).mem_op, PERF_MEM_OP_STORE);

	use_chip(0xbd, ALL_COUNTERS); /* Lion Cove has a wider code */
	accepts("mem-loads");
	assert_int_equal(source_of(0x11).mem_lvl_num, PERF_MEM_LVLNUM_RAM);
	assert_int_equal(source_of(0x05).mem_lvl_num, PERF_MEM_LVLNUM_L2);
	assert_int_equal(source_of(0x81).mem_lvl_num, PERF_MEM_LVLNUM_NA);
	assert_int_equal(source_of(0x2001).mem_blk, PERF_MEM_BLK_ADDR);

	use_nova_lake(BIG); /* bit 8 tells that the load missed the second-level cache */
	accepts("mem-loads");
	assert_int_equal(source_of(0x008).mem_lvl_num, PERF_MEM_LVLNUM_L2);
	assert_int_equal(source_of(0x108).mem_lvl_num, PERF_MEM_LVLNUM_RAM);
	assert_int_equal(source_of(0x122).mem_lvl_num, PERF_MEM_LVLNUM_L3);
	assert_int_equal(source_of(0x122).mem_snoop, PERF_MEM_SNOOP_HITM);
	assert_int_equal(source_of(0x005).mem_lvl_num, PERF_MEM_LVLNUM_NA);
	assert_true(source_of(0x119).mem_remote && !source_of(0x109).mem_remote);
	assert_true(source_of(0x802).mem_dtlb & PERF_MEM_TLB_MISS);
	use_nova_lake(SMALL);
	accepts("mem-loads");
	assert_int_equal(source_of(0x002).mem_lvl_num, PERF_MEM_LVLNUM_LFB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_portable_name_of_every_core_has_a_counter),
		cmocka_unit_test(the_default_event_suits_the_core),
		cmocka_unit_test(terms_and_modifiers_reach_the_driver),
		cmocka_unit_test(choosy_events_get_their_counters_first),
		cmocka_unit_test(golden_cove_gets_its_auxiliary_event),
		cmocka_unit_test(errata_are_observed),
		cmocka_unit_test(a_leaking_event_has_its_counter_on_both_threads),
		cmocka_unit_test(a_refusal_names_the_nearest_event),
		cmocka_unit_test(intels_names_take_terms_and_any_case),
		cmocka_unit_test(raw_codes_follow_intels_list),
		cmocka_unit_test(memory_tiers_have_portable_names),
		cmocka_unit_test(no_term_is_dropped),
		cmocka_unit_test(a_guest_avoids_the_hosts_fixed_counters),
		cmocka_unit_test(counter_3_is_left_to_transactions),
		cmocka_unit_test(each_core_type_has_its_own_code),
		cmocka_unit_test(a_new_product_is_known_by_its_core),
		cmocka_unit_test(data_sources_follow_the_core),
	};

	/* This machine's own PMUs must have no say. */
	pebs_pmu_folder = "/nonexistent";
	return cmocka_run_group_tests(tests, NULL, NULL);
}
