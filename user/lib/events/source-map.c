// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each core's data-source word as a union perf_mem_data_src, in the form that the driver takes. */
#include <linux/perf_event.h>
#include <string.h>

#include "base/util.h"
#include "events/core.h"

#define MEM(field, value) PERF_MEM_S(field, value)

/* Newer than some <linux/perf_event.h>. */
#define LEVEL_L2_MISS_BUFFER (5ULL << PERF_MEM_LVLNUM_SHIFT)
#define LEVEL_MEMORY_CACHE   (6ULL << PERF_MEM_LVLNUM_SHIFT)
#define LEVEL_L0	     (7ULL << PERF_MEM_LVLNUM_SHIFT)
#define REGION(number)	     ((uint64_t)(number) << 46)

/* perf has an old and a new field for the level. Its tools read both. */
#define HIT(number)	    (MEM(LVL, HIT) | MEM(LVLNUM, number))
#define HIT_IN(old, number) (MEM(LVL, old) | HIT(number))
#define REMOTE		    MEM(REMOTE, REMOTE)

#define NO_SNOOP   MEM(SNOOP, NONE)
#define SNOOP_MISS MEM(SNOOP, MISS)
#define SNOOP_HIT  MEM(SNOOP, HIT)
#define MODIFIED   MEM(SNOOP, HITM)
#define FORWARDED  MEM(SNOOPX, FWD)

#define NO_LEVEL (MEM(LVL, NA) | MEM(LVLNUM, NA) | MEM(SNOOP, NA))
#define NO_FLAGS (MEM(LOCK, NA) | MEM(TLB, NA))

/* What most cores agree on. */
static const uint64_t common_codes[] = {
	[0x0] = MEM(LVL, MISS) | MEM(LVLNUM, L3) | MEM(SNOOP, NA),
	[0x1] = HIT_IN(L1, L1) | NO_SNOOP,
	[0x2] = HIT_IN(LFB, LFB) | NO_SNOOP,
	[0x3] = HIT_IN(L2, L2) | NO_SNOOP,
	[0x4] = HIT_IN(L3, L3) | NO_SNOOP,
	[0x5] = HIT_IN(L3, L3) | SNOOP_MISS,
	[0x6] = HIT_IN(L3, L3) | SNOOP_HIT,
	[0x7] = HIT_IN(L3, L3) | MODIFIED,
	[0x8] = HIT_IN(REM_CCE1, L3) | REMOTE | SNOOP_HIT,
	[0x9] = HIT_IN(REM_CCE1, L3) | REMOTE | MODIFIED,
	[0xa] = HIT_IN(LOC_RAM, RAM) | SNOOP_HIT,
	[0xb] = HIT_IN(REM_RAM1, RAM) | REMOTE | SNOOP_HIT,
	[0xc] = HIT_IN(LOC_RAM, RAM) | NO_SNOOP | SNOOP_MISS,
	[0xd] = HIT_IN(REM_RAM1, RAM) | REMOTE | NO_SNOOP | SNOOP_MISS,
	[0xe] = HIT_IN(IO, NA) | NO_SNOOP,
	[0xf] = HIT_IN(UNC, NA) | NO_SNOOP,
};

/* In the lists below, a code that is left out has its common meaning. */
static const uint64_t nehalem_codes[SIMPLE_PEBS_SOURCE_CODES] = {
	[0x5] = HIT_IN(L3, L3) | SNOOP_HIT,
	[0x6] = HIT_IN(L3, L3) | MODIFIED,
};

static const uint64_t skylake_codes[SIMPLE_PEBS_SOURCE_CODES] = {
	[0x8] = HIT(L4) | SNOOP_HIT,
	[0x9] = HIT(L4) | REMOTE | SNOOP_HIT,
	[0xb] = HIT(RAM) | REMOTE | NO_SNOOP,
	[0xc] = HIT(ANY_CACHE) | REMOTE | FORWARDED,
	[0xd] = HIT(ANY_CACHE) | REMOTE | MODIFIED,
};

static const uint64_t gracemont_codes[SIMPLE_PEBS_SOURCE_CODES] = {
	[0x5] = HIT_IN(L3, L3) | SNOOP_HIT,
	[0x6] = HIT_IN(L3, L3) | MODIFIED,
	[0x8] = HIT_IN(L3, L3) | FORWARDED,
};

static const uint64_t crestmont_codes[SIMPLE_PEBS_SOURCE_CODES] = {
	[0x7] = HIT_IN(L3, L3) | FORWARDED,	 [0x8] = HIT_IN(L3, L3) | MODIFIED,
	[0xa] = HIT_IN(LOC_RAM, RAM) | NO_SNOOP, [0xb] = HIT(RAM) | REMOTE | NO_SNOOP,
	[0xc] = HIT(RAM) | REMOTE | FORWARDED,	 [0xd] = HIT(RAM) | REMOTE | MODIFIED,
};

static const uint64_t lion_cove_codes[SIMPLE_PEBS_SOURCE_CODES] = {
	[0x02] = HIT_IN(L1, L1) | NO_SNOOP,
	[0x03] = HIT_IN(LFB, LFB) | NO_SNOOP,
	[0x04] = NO_LEVEL,
	[0x05] = HIT_IN(L2, L2) | NO_SNOOP,
	[0x06] = MEM(LVL, HIT) | LEVEL_L2_MISS_BUFFER | NO_SNOOP,
	[0x07] = NO_LEVEL,
	[0x08] = HIT_IN(L3, L3) | NO_SNOOP,
	[0x09] = NO_LEVEL,
	[0x0a] = NO_LEVEL,
	[0x0b] = NO_LEVEL,
	[0x0c] = HIT_IN(L3, L3) | FORWARDED,
	[0x0d] = HIT_IN(L3, L3) | MODIFIED,
	[0x0e] = NO_LEVEL,
	[0x0f] = MEM(LVL, MISS) | MEM(LVL, L3) | MEM(LVLNUM, L3) | MODIFIED,
	[0x10] = MEM(LVL, HIT) | LEVEL_MEMORY_CACHE | NO_SNOOP,
	[0x11] = HIT_IN(LOC_RAM, RAM) | NO_SNOOP,
};

/*
 * From Coyote Cove and Arctic Wolf, no code has its common meaning. The codes from 0x10 are for
 * accesses that left the module, and their low bits are also perf's number for the region.
 */
#define OTHER_CACHE(region) [0x10 | (region)] = (HIT_IN(L3, L3) | REGION(region))
#define MEMORY(region)	    [0x10 | (region)] = (HIT(RAM) | REGION(region) | NO_SNOOP)
#define OFF_MODULE_CODES                                                                   \
	OTHER_CACHE(2), OTHER_CACHE(3), OTHER_CACHE(4), OTHER_CACHE(5),                    \
		OTHER_CACHE(6), [0x17] = HIT_IN(IO, NA) | REGION(7) | NO_SNOOP, MEMORY(8), \
				MEMORY(9), MEMORY(10), MEMORY(11), MEMORY(12), MEMORY(13), \
				MEMORY(14), MEMORY(15)
#define OFF_MODULE_REMOTE   BIT(4)
#define OFF_MODULE_MODIFIED BIT(5)

static const uint64_t coyote_cove_codes[SIMPLE_PEBS_SOURCE_CODES] = {
	[0x1] = MEM(LVL, HIT) | LEVEL_L0 | NO_SNOOP, [0x2] = HIT_IN(L1, L1) | NO_SNOOP,
	[0x3] = HIT_IN(LFB, LFB) | NO_SNOOP,	     [0x4] = HIT_IN(L2, L2) | NO_SNOOP,
	[0x7] = HIT_IN(L2, L2) | SNOOP_HIT,	     [0x8] = HIT_IN(L2, L2) | MODIFIED,
	[0x9] = HIT_IN(L2, L2) | NO_SNOOP,	     [0xa] = HIT_IN(L2, L2) | NO_SNOOP,
	[0xf] = HIT_IN(UNC, NA) | NO_SNOOP,	     OFF_MODULE_CODES,
};

static const uint64_t arctic_wolf_codes[SIMPLE_PEBS_SOURCE_CODES] = {
	[0x1] = HIT_IN(L1, L1) | NO_SNOOP,
	[0x2] = HIT_IN(LFB, LFB) | NO_SNOOP,
	[0x3] = HIT_IN(L2, L2) | NO_SNOOP,
	[0x4] = HIT_IN(L2, L2) | SNOOP_HIT,
	[0x5] = HIT_IN(L2, L2) | MODIFIED,
	[0x6] = HIT_IN(UNC, NA) | NO_SNOOP,
	OFF_MODULE_CODES,
};

/* Each mask is 0 where the word lacks that field. */
struct layout {
	const uint64_t *codes;
	uint64_t code, tlb_miss, locked, data_block, address_block;
};

static const struct layout layouts[] = {
	[PEBS_SOURCES_NEHALEM] = { nehalem_codes, 0xf, 0, 0, 0, 0 },
	[PEBS_SOURCES_WESTMERE] = { nehalem_codes, 0xf, BIT(4), BIT(5), 0, 0 },
	[PEBS_SOURCES_SANDY_BRIDGE] = { NULL, 0xf, BIT(4), BIT(5), 0, 0 },
	[PEBS_SOURCES_SKYLAKE] = { skylake_codes, 0xf, BIT(4), BIT(5), 0, 0 },
	[PEBS_SOURCES_GOLDEN_COVE] = { skylake_codes, 0xf, BIT(4), BIT(5), BIT(6), BIT(7) },
	[PEBS_SOURCES_LION_COVE] = { lion_cove_codes, 0xff, BIT(10), BIT(11), BIT(12), BIT(13) },
	[PEBS_SOURCES_GRACEMONT] = { gracemont_codes, 0xf, BIT(5), BIT(4), BIT(6), 0 },
	[PEBS_SOURCES_CRESTMONT] = { crestmont_codes, 0x1f, BIT(6), BIT(5), BIT(7), 0 },
	[PEBS_SOURCES_COYOTE_COVE] = { coyote_cove_codes, 0xf, BIT(11), BIT(12), BIT(13), BIT(14) },
	[PEBS_SOURCES_ARCTIC_WOLF] = { arctic_wolf_codes, 0xf, BIT(11), BIT(12), BIT(13), BIT(14) },
};

static bool has_off_module_codes(const struct pebs_core *core)
{
	return core->sources >= PEBS_SOURCES_COYOTE_COVE;
}

/* With an empty @mask, @if_clear applies to every record. */
static void add_rule(struct simple_pebs_source_map *map, uint64_t mask, uint64_t if_set,
		     uint64_t if_clear)
{
	size_t i = 0;

	while (map->rule[i].if_set || map->rule[i].if_clear)
		i++;
	map->rule[i].mask = mask;
	map->rule[i].if_set = if_set;
	map->rule[i].if_clear = if_clear;
}

static void map_codes(struct simple_pebs_source_map *map, const struct pebs_core *core,
		      uint64_t operation)
{
	const struct layout *layout = &layouts[core->sources];

	map->code_mask = layout->code;
	map->other = operation | NO_LEVEL;
	for (size_t i = 0; i < SIMPLE_PEBS_SOURCE_CODES; i++) {
		bool common = i < ARRAY_SIZE(common_codes) && !has_off_module_codes(core);
		uint64_t level = common ? common_codes[i] : NO_LEVEL;

		if (layout->codes && layout->codes[i])
			level = layout->codes[i];
		map->code[i] = operation | level;
	}
	if (core->quirks & PEBS_CORE_PERSISTENT) {
		map->code[8] = operation | HIT(PMEM) | SNOOP_HIT;
		map->code[9] = map->code[8] | REMOTE;
	}
}

static void map_flags(struct simple_pebs_source_map *map, const struct layout *layout, bool load)
{
	uint64_t data_block = load ? layout->data_block : 0;
	uint64_t address_block = load ? layout->address_block : 0;

	if (!layout->tlb_miss) {
		add_rule(map, 0, 0, NO_FLAGS);
		return;
	}
	add_rule(map, layout->tlb_miss, MEM(TLB, MISS) | MEM(TLB, L2),
		 MEM(TLB, HIT) | MEM(TLB, L1) | MEM(TLB, L2));
	add_rule(map, layout->locked, MEM(LOCK, LOCKED), 0);
	add_rule(map, data_block | address_block, 0, MEM(BLK, NA));
	if (data_block)
		add_rule(map, data_block, MEM(BLK, DATA), 0);
	if (address_block)
		add_rule(map, address_block, MEM(BLK, ADDR), 0);
}

/* These stores tell only whether they hit the first-level cache. */
static void map_l1_store(struct simple_pebs_source_map *map, uint64_t rest)
{
	uint64_t store = MEM(OP, STORE) | MEM(LVL, L1) | MEM(SNOOP, NA) | rest;

	map->code_mask = 1;
	map->code[0] = store | MEM(LVL, MISS);
	map->code[1] = store | MEM(LVL, HIT);
}

void pebs_source_map_make(struct simple_pebs_event *event, const struct pebs_core *core,
			  enum pebs_detail detail)
{
	bool load = detail == PEBS_DETAIL_LOAD || detail == PEBS_DETAIL_LOAD_LATENCY;
	bool store = !load && detail >= PEBS_DETAIL_STORE;
	uint64_t operation = load ? MEM(OP, LOAD) : store ? MEM(OP, STORE) : MEM(OP, NA);
	struct simple_pebs_source_map *map = &event->source;

	memset(map, 0, sizeof(*map));
	if (pebs_detail_has_latency(detail) && core->sources != PEBS_SOURCES_UNKNOWN) {
		map_codes(map, core, operation);
		map_flags(map, &layouts[core->sources], load);
		if (has_off_module_codes(core)) {
			event->flags |= SIMPLE_PEBS_EVENT_SOURCE_BIT_8;
			add_rule(map, OFF_MODULE_REMOTE, REMOTE, 0);
			add_rule(map, OFF_MODULE_MODIFIED, MODIFIED, 0);
		}
	} else if (detail == PEBS_DETAIL_PRECISE_STORE) {
		map_l1_store(map, MEM(TLB, L2));
		add_rule(map, BIT(4), MEM(TLB, MISS), MEM(TLB, HIT));
		add_rule(map, BIT(5), MEM(LOCK, LOCKED), 0);
	} else if (detail == PEBS_DETAIL_STORE_L1) {
		map_l1_store(map, MEM(LVLNUM, NA) | NO_FLAGS);
	} else {
		map->code[0] = operation | NO_LEVEL | NO_FLAGS;
	}
}
