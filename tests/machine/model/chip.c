// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The chips, their cores and their events. tests/machine/common.sh reads the chips' names here. */
#include <string.h>

#include "chip.h"

#define COUNTERS(general, fixed) ((general) | (uint64_t)(fixed) << FIXED0)

static const struct event nehalem_events[] = {
	{ 0x010b, EVENT_LOAD, 0 },	 { 0x020b, EVENT_STORE, 0 },
	{ 0x100b, EVENT_SLOW_LOAD, 0 },	 { 0x10cb, EVENT_L3_MISS, 0 },
	{ 0x02c5, EVENT_MISPREDICT, 0 }, {},
};

static const struct event ivybridge_events[] = {
	{ 0x20c4, EVENT_TAKEN_BRANCH, 0 }, { 0x01c0, EVENT_INSN, 0x2 },
	{ 0x01cd, EVENT_SLOW_LOAD, 0x8 },  { 0x02cd, EVENT_SOURCED_STORE, 0x8 },
	{ 0x20d1, EVENT_L3_MISS, 0 },	   {},
};

static const struct event haswell_events[] = {
	{ 0x20c4, EVENT_TAKEN_BRANCH, 0 }, { 0x01c6, EVENT_FRONTEND, 0 },
	{ 0x01c0, EVENT_INSN, 0x2 },	   { 0x01cd, EVENT_SLOW_LOAD, 0 },
	{ 0x20d1, EVENT_L3_MISS, 0 },	   {},
};

static const struct event sunny_cove_events[] = {
	{ 0x20c4, EVENT_TAKEN_BRANCH, 0 },
	{ 0x01c6, EVENT_FRONTEND, 0 },
	{ 0x81d0, EVENT_LOAD, 0xf },
	{ 0x82d0, EVENT_STORE, 0xf },
	{ 0x01cd, EVENT_SLOW_LOAD, 0 },
	{ 0x20d1, EVENT_L3_MISS, 0xf },
	{},
};

static const struct event golden_cove_events[] = {
	{ 0x20c4, EVENT_TAKEN_BRANCH, 0 },
	{ 0x01c6, EVENT_FRONTEND, 0 },
	{ 0x03c6, EVENT_FRONTEND, 0 },
	{ 0x00c0, EVENT_INSN, 0xfe },
	{ 0x81d0, EVENT_LOAD, 0xf },
	{ 0x82d0, EVENT_STORE, 0xf },
	{ 0x01cd, EVENT_SLOW_LOAD, 0xfe },
	{ 0x02cd, EVENT_SOURCED_STORE, 0x1 },
	{ 0x20d1, EVENT_L3_MISS, 0xf },
	{ 0x8203, EVENT_AUXILIARY, 0 },
	{},
};

static const struct event lion_cove_events[] = {
	{ 0x20c4, EVENT_TAKEN_BRANCH, 0 },  { 0x03c6, EVENT_FRONTEND, 0 },
	{ 0x81d0, EVENT_LOAD, 0xf },	    { 0x82d0, EVENT_STORE, 0xf },
	{ 0x01cd, EVENT_SLOW_LOAD, 0x3fc }, { 0x02cd, EVENT_SOURCED_STORE, 0x3 },
	{ 0x20d1, EVENT_L3_MISS, 0xf },	    {},
};

static const struct event cougar_cove_events[] = {
	{ 0xfbc4, EVENT_TAKEN_BRANCH, 0 },  { 0x03c6, EVENT_FRONTEND, 0 },
	{ 0x81d0, EVENT_LOAD, 0xf },	    { 0x82d0, EVENT_STORE, 0xf },
	{ 0x01cd, EVENT_SLOW_LOAD, 0x3fc }, { 0x02cd, EVENT_SOURCED_STORE, 0x3 },
	{ 0x20d1, EVENT_L3_MISS, 0xf },	    {},
};

static const struct event goldmont_events[] = {
	{ 0x80c4, EVENT_TAKEN_BRANCH, 0 },
	{ 0x80d1, EVENT_L3_MISS, 0 },
	{},
};

static const struct event gracemont_events[] = {
	{ 0xc0c4, EVENT_TAKEN_BRANCH, 0 },
	{ 0x05d0, EVENT_SLOW_LOAD, 0x3 },
	{ 0x06d0, EVENT_SOURCED_STORE, 0 },
	{ 0x80d1, EVENT_L3_MISS, 0 },
	{},
};

static const struct event crestmont_events[] = {
	{ 0xc0c4, EVENT_TAKEN_BRANCH, 0 },
	{ 0x05d0, EVENT_SLOW_LOAD, 0x3 },
	{ 0x06d0, EVENT_SOURCED_STORE, 0 },
	{ 0xffd3, EVENT_L3_MISS, 0 },
	{},
};

static const struct event darkmont_events[] = {
	{ 0xfbc4, EVENT_TAKEN_BRANCH, 0 },
	{ 0x05d0, EVENT_SLOW_LOAD, 0 },
	{ 0x06d0, EVENT_SOURCED_STORE, 0 },
	{ 0xffd3, EVENT_L3_MISS, 0 },
	{},
};

static const struct event common_events[] = {
	{ 0x01d3, EVENT_L3_MISS, 0 },
	{ 0x003c, EVENT_INSN, 0 },
	{ 0x013c, EVENT_INSN, 0 },
	{ 0x00c0, EVENT_INSN, 0 },
	{ 0x01c0, EVENT_INSN, 0 },
	{ 0x00c2, EVENT_INSN, 0 },
	{ 0x01c2, EVENT_INSN, 0 },
	{ 0x02c2, EVENT_INSN, 0 },
	{ 0x00c4, EVENT_BRANCH, 0 },
	{ 0x04c4, EVENT_BRANCH, 0 },
	{ 0x00c5, EVENT_MISPREDICT, 0 },
	{ 0x04c5, EVENT_MISPREDICT, 0 },
	{ 0x81d0, EVENT_LOAD, 0 },
	{ 0x82d0, EVENT_STORE, 0 },
	{},
};

static const uint8_t classic_sources[MODEL_LEVELS] = { 0x1, 0x3, 0x4, 0xa };
static const uint8_t lion_cove_sources[MODEL_LEVELS] = { 0x1, 0x5, 0x8, 0x11 };

#define COVE_FLAGS (CORE_ADDRESSES | CORE_LOAD_LATENCY | CORE_METRICS)
#define MONT_FLAGS (CORE_ATOM | CORE_ADDRESSES | CORE_LOAD_LATENCY | CORE_SPLIT_LATENCY)

static const struct core nehalem = {
	.counters = COUNTERS(0xf, 0x7),
	.pebs_counters = 0xf,
	.flags = CORE_LOAD_LATENCY | CORE_NARROW_WRITES,
	.events = nehalem_events,
	.sources = classic_sources,
	.modified_source = 0x6,
};

static const struct core ivybridge = {
	.counters = COUNTERS(0xf, 0x7),
	.pebs_counters = 0xf,
	.flags = CORE_LOAD_LATENCY | CORE_PRECISE_STORE,
	.events = ivybridge_events,
	.sources = classic_sources,
	.modified_source = 0x7,
};

static const struct core haswell = {
	.counters = COUNTERS(0xf, 0x7),
	.pebs_counters = 0xf,
	.flags = CORE_ADDRESSES | CORE_LOAD_LATENCY,
	.events = haswell_events,
	.sources = classic_sources,
	.modified_source = 0x7,
};

static const struct core skylake = {
	.counters = COUNTERS(0xf, 0x7),
	.pebs_counters = 0xf,
	.frontend_bits = 0x7fff17,
	.flags = CORE_ADDRESSES | CORE_LOAD_LATENCY,
	.events = haswell_events,
	.sources = classic_sources,
	.modified_source = 0x7,
};

/* What a virtual machine usually shows. */
static const struct core without_pebs = {
	.counters = COUNTERS(0xf, 0x7),
	.events = haswell_events,
	.sources = classic_sources,
};

static const struct core sunny_cove = {
	.counters = COUNTERS(0xff, 0xf),
	.pebs_counters = COUNTERS(0xff, 0xf),
	.frontend_bits = 0x7fff17,
	.flags = COVE_FLAGS,
	.events = sunny_cove_events,
	.sources = classic_sources,
	.modified_source = 0x7,
};

static const struct core golden_cove = {
	.counters = COUNTERS(0xff, 0xf),
	.pebs_counters = COUNTERS(0xff, 0xf),
	.pdist_counters = COUNTERS(0x1, 0x1),
	.frontend_bits = 0x7fff1f,
	.flags = COVE_FLAGS | CORE_SPLIT_LATENCY | CORE_AUXILIARY,
	.native_model = 1,
	.events = golden_cove_events,
	.sources = classic_sources,
	.modified_source = 0x7,
};

static const struct core redwood_cove = {
	.counters = COUNTERS(0xff, 0xf),
	.pebs_counters = COUNTERS(0xff, 0xf),
	.pdist_counters = COUNTERS(0x1, 0x1),
	.frontend_bits = 0x7fff1f,
	.flags = COVE_FLAGS | CORE_SPLIT_LATENCY | CORE_RETIRE_LATENCY,
	.native_model = 2,
	.events = golden_cove_events,
	.sources = classic_sources,
	.modified_source = 0x7,
};

static const struct core lion_cove = {
	.counters = COUNTERS(0x3ff, 0xf),
	.pebs_counters = COUNTERS(0x3ff, 0xf),
	.pdist_counters = COUNTERS(0x3, 0x1),
	.frontend_bits = 0x7fff1f,
	.flags = COVE_FLAGS | CORE_SPLIT_LATENCY | CORE_RETIRE_LATENCY,
	.native_model = 3,
	.events = lion_cove_events,
	.sources = lion_cove_sources,
	.modified_source = 0xd,
};

static const struct core cougar_cove = {
	.counters = COUNTERS(0x3ff, 0xf),
	.pebs_counters = COUNTERS(0x3ff, 0xf),
	.pdist_counters = COUNTERS(0x3, 0x1),
	.frontend_bits = 0x7fff1f,
	.flags = COVE_FLAGS | CORE_SPLIT_LATENCY | CORE_RETIRE_LATENCY,
	.native_model = 4,
	.events = cougar_cove_events,
	.sources = lion_cove_sources,
	.modified_source = 0xd,
};

static const struct core goldmont = {
	.counters = COUNTERS(0xf, 0x7),
	.pebs_counters = 0x1,
	.flags = CORE_ATOM | CORE_ADDRESSES,
	.events = goldmont_events,
	.sources = classic_sources,
};

static const struct core tremont = {
	.counters = COUNTERS(0xf, 0x7),
	.pebs_counters = COUNTERS(0xf, 0x7),
	.flags = CORE_ATOM | CORE_ADDRESSES,
	.events = goldmont_events,
	.sources = classic_sources,
};

static const struct core gracemont = {
	.counters = COUNTERS(0x3f, 0x7),
	.pebs_counters = COUNTERS(0x3f, 0x7),
	.pdist_counters = COUNTERS(0x1, 0x1),
	.flags = MONT_FLAGS,
	.native_model = 1,
	.events = gracemont_events,
	.sources = classic_sources,
	.modified_source = 0x6,
};

static const struct core crestmont = {
	.counters = COUNTERS(0xff, 0x7),
	.pebs_counters = COUNTERS(0xff, 0x7),
	.pdist_counters = COUNTERS(0x3, 0x1),
	.flags = MONT_FLAGS,
	.native_model = 2,
	.events = crestmont_events,
	.sources = classic_sources,
	.modified_source = 0x8,
};

static const struct core skymont = {
	.counters = COUNTERS(0xff, 0x77),
	.pebs_counters = COUNTERS(0xff, 0x77),
	.pdist_counters = COUNTERS(0x3, 0x1),
	.reloadable_counters = COUNTERS(0xfc, 0x3),
	.flags = MONT_FLAGS,
	.native_model = 3,
	.events = crestmont_events,
	.sources = classic_sources,
	.modified_source = 0x8,
};

static const struct core darkmont = {
	.counters = COUNTERS(0xff, 0x77),
	.pebs_counters = COUNTERS(0xff, 0x77),
	.pdist_counters = COUNTERS(0x3, 0x1),
	.reloadable_counters = COUNTERS(0xfc, 0x3),
	.flags = MONT_FLAGS | CORE_RETIRE_LATENCY,
	.native_model = 4,
	.events = darkmont_events,
	.sources = classic_sources,
	.modified_source = 0x8,
};

#define ARCH_PEBS FORMAT_ARCHITECTURAL
#define ARCH_LBR  LBR_ARCHITECTURAL

/* Each has the signature of a real one; Clearwater Forest's stepping is a guess. */
static const struct chip chips[] = {
	{ "nehalem", 0x106a1, 3, 1, LBR_FLAGS, &nehalem, NULL, false },
	{ "ivybridge", 0x306a9, 3, 1, LBR_FLAGS, &ivybridge, NULL, false },
	{ "haswell", 0x306f2, 3, 2, LBR_NONE, &haswell, NULL, false },
	{ "skylake", 0x50654, 4, 3, LBR_INFO, &skylake, NULL, false },
	{ "icelake", 0x606a6, 5, 4, LBR_INFO, &sunny_cove, NULL, false },
	{ "sapphirerapids", 0x806f8, 5, 4, ARCH_LBR, &golden_cove, NULL, false },
	{ "graniterapids", 0xa06d1, 5, 5, ARCH_LBR, &redwood_cove, NULL, true },
	{ "goldmont", 0x506c9, 4, 3, LBR_NONE, &goldmont, NULL, false },
	{ "tremont", 0x90661, 5, 4, LBR_INFO2, &tremont, NULL, false },
	{ "gracemont", 0xb06e0, 5, 4, ARCH_LBR, &gracemont, NULL, false },
	{ "alderlake", 0x90672, 5, 4, ARCH_LBR, &golden_cove, &gracemont, false },
	{ "meteorlake", 0xa06a4, 5, 4, ARCH_LBR, &redwood_cove, &crestmont, true },
	{ "lunarlake", 0xb06d1, 6, 6, ARCH_LBR, &lion_cove, &skymont, true },
	{ "pantherlake", 0xc06c3, 6, ARCH_PEBS, ARCH_LBR, &cougar_cove, &darkmont, true },
	{ "clearwaterforest", 0xd06d0, 6, ARCH_PEBS, ARCH_LBR, &darkmont, NULL, true },
	{ "nopebs", 0x50654, 4, 0, LBR_NONE, &without_pebs, NULL, false },
};

const struct chip *chip_find(const char *name)
{
	for (size_t i = 0; i < sizeof(chips) / sizeof(*chips); i++)
		if (strcmp(chips[i].name, name) == 0)
			return &chips[i];
	return NULL;
}

static const struct event *find_event(const struct event *event, uint16_t code)
{
	while (event->kind != EVENT_NONE && event->code != code)
		event++;
	return event;
}

const struct event *core_event(const struct core *core, uint64_t evtsel)
{
	const struct event *event = find_event(core->events, evtsel);

	return event->kind != EVENT_NONE ? event : find_event(common_events, evtsel);
}
