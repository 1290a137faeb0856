// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * For each core: the events that can write records, their counters, and the portable names.
 * Intel's list for the product narrows these rules further: see pebs_core_traits().
 */
#include "events/core-tables.h"

/* clang-format off */
#define ANY	 PEBS_GENERAL_COUNTERS
#define FIXED(n) PEBS_FIXED_COUNTER(n)

/* A rule for exactly these bits, for one event and umask, or for a range of event numbers. */
#define EXACTLY(bits, counters)	     { ~0ULL, bits, bits, counters, PEBS_DETAIL_NONE }
#define CODE(code, counters, detail) { PEBS_SELECT_CODE, code, code, counters, PEBS_DETAIL_##detail }
#define EVENTS(first, last, counters, detail) \
	{ PEBS_SELECT_EVENT, first, last, counters, PEBS_DETAIL_##detail }
/* Event 0xd0 counts loads with bit 0 of its umask, and stores with bit 1. */
#define ACCESSES(counters, store)					\
	{ 0x03ff, 0x01d0, 0x01d0, counters, PEBS_DETAIL_LOAD },		\
	{ 0x03ff, 0x02d0, 0x02d0, counters, PEBS_DETAIL_##store },	\
	{ 0x03ff, 0x03d0, 0x03d0, counters, PEBS_DETAIL_LOAD },		\
	EVENTS(0xd0, 0xd0, counters, NONE)
#define THE_REST(counters) EVENTS(0x01, 0xff, counters, NONE)

/* Event 0 with these umasks is how perf and libpfm4 name the fixed counters. */
#define FIXED_COUNTERS		   \
	EXACTLY(0x0100, FIXED(0)), \
	EXACTLY(0x0200, FIXED(1)), \
	EXACTLY(0x0300, FIXED(2)), \
	EXACTLY(0x0400, FIXED(3)), \
	EXACTLY(0x0500, FIXED(4)), \
	EXACTLY(0x0600, FIXED(5)), \
	EXACTLY(0x0700, FIXED(6))

static const struct pebs_rule unknown_rules[] = { FIXED_COUNTERS, THE_REST(ANY), {} };

static const struct pebs_rule nehalem_rules[] = {
	EXACTLY(0x00c0, ANY),
	EXACTLY(0x108000c0, ANY),
	CODE(0x100b, 0x8, LOAD_LATENCY),
	EVENTS(0x0b, 0x0b, ANY, NONE),
	CODE(0x010c, ANY, NONE),
	EVENTS(0x0f, 0x0f, ANY, NONE),
	EVENTS(0xc0, 0xc0, ANY, NONE),
	EVENTS(0xc2, 0xc2, ANY, NONE),
	EVENTS(0xc4, 0xc5, ANY, NONE),
	EVENTS(0xc7, 0xc7, ANY, NONE),
	CODE(0x20c8, ANY, NONE),
	EVENTS(0xcb, 0xcb, ANY, NONE),
	EVENTS(0xf7, 0xf7, ANY, NONE),
	{},
};

/*
 * From Sandy Bridge to Skylake, only events at retirement write records. The exact rules are for
 * the codes that Linux's own precise cycles and instructions use.
 */
#define RETIREMENT			\
	EXACTLY(0x00c0, ANY),		\
	EXACTLY(0x01c0, 0x2),		\
	EXACTLY(0x108000c0, ANY),	\
	EXACTLY(0x108001c0, 0x2),	\
	EXACTLY(0x108001c2, ANY),	\
	EVENTS(0xc0, 0xc2, ANY, NONE),	\
	EVENTS(0xc4, 0xc5, ANY, NONE)

static const struct pebs_rule sandy_bridge_rules[] = {
	RETIREMENT,
	CODE(0x01cd, 0x8, LOAD_LATENCY),
	CODE(0x02cd, 0x8, PRECISE_STORE),
	EVENTS(0xd0, 0xd4, ANY, NONE),
	{},
};

static const struct pebs_rule haswell_rules[] = {
	RETIREMENT,
	EVENTS(0xc8, 0xc9, ANY, NONE),
	CODE(0x01cd, 0x8, LOAD_LATENCY),
	ACCESSES(ANY, STORE_L1),
	EVENTS(0xd1, 0xd3, ANY, LOAD),
	{},
};

static const struct pebs_rule skylake_rules[] = {
	EXACTLY(0x02c2, ANY), /* its only listed count of uops */
	RETIREMENT,
	CODE(0x01c6, ANY, FRONTEND),
	EVENTS(0xc8, 0xc9, ANY, NONE),
	CODE(0x01cd, ANY, LOAD_LATENCY),
	ACCESSES(ANY, STORE_L1),
	EVENTS(0xd1, 0xd4, ANY, LOAD),
	{},
};

/* From Ice Lake every event writes records, but many can use only the first four counters. */
static const struct pebs_rule ice_lake_rules[] = {
	FIXED_COUNTERS,
	EXACTLY(0x00c0, ANY | FIXED(0)),
	EXACTLY(0x01c0, FIXED(0)),
	EXACTLY(0x003c, ANY | FIXED(1)),
	CODE(0x01c6, ANY, FRONTEND),
	CODE(0x01cd, ANY, LOAD_LATENCY),
	ACCESSES(0xf, STORE_L1),
	EVENTS(0xd1, 0xd4, 0xf, LOAD),
	CODE(0x40cc, 0x1, NONE),
	CODE(0x04a3, ANY, NONE),
	CODE(0x10a3, ANY, NONE),
	CODE(0x14a3, ANY, NONE),
	EVENTS(0x03, 0x0a, 0xf, NONE),
	EVENTS(0x1f, 0x28, 0xf, NONE),
	EVENTS(0x32, 0x32, 0xf, NONE),
	EVENTS(0x48, 0x56, 0xf, NONE),
	EVENTS(0x60, 0x8b, 0xf, NONE),
	EVENTS(0xa3, 0xa3, 0xf, NONE),
	EVENTS(0xa8, 0xb0, 0xf, NONE),
	EVENTS(0xb7, 0xbd, 0xf, NONE),
	EVENTS(0xd5, 0xe6, 0xf, NONE),
	EVENTS(0xef, 0xf4, 0xf, NONE),
	THE_REST(ANY),
	{},
};

#define COVE_COMMON				\
	FIXED_COUNTERS,				\
	EXACTLY(0x003c, ANY | FIXED(1)),	\
	EVENTS(0xc6, 0xc6, ANY, FRONTEND),	\
	CODE(0x40ad, ANY, FRONTEND),		\
	CODE(0x04c2, ANY, FRONTEND),		\
	CODE(0x04a4, 0x1, NONE),		\
	CODE(0x08a4, 0x1, NONE),		\
	ACCESSES(0xf, STORE_L1),		\
	EVENTS(0xd1, 0xd4, 0xf, LOAD),		\
	EVENTS(0xd5, 0xdf, 0xf, NONE)

static const struct pebs_rule golden_cove_rules[] = {
	COVE_COMMON,
	EXACTLY(0x00c0, 0xfe | FIXED(0)),
	EVENTS(0xc0, 0xc0, 0xfe, NONE),
	CODE(0x01cd, 0xfe, LOAD_LATENCY),
	CODE(0x02cd, 0x1, STORE_LATENCY),
	EVENTS(0xce, 0xce, 0x1, NONE),
	CODE(0x01a3, 0xf, NONE),
	CODE(0x02a3, 0xf, NONE),
	CODE(0x08a3, 0xf, NONE),
	EVENTS(0x2e, 0x2e, ANY, NONE),
	EVENTS(0x3c, 0x3c, ANY, NONE),
	EVENTS(0x01, 0x8f, 0xf, NONE),
	THE_REST(ANY),
	{},
};

static const struct pebs_rule lion_cove_rules[] = {
	CODE(0x87d0, ANY, LOAD),
	COVE_COMMON,
	EXACTLY(0x00c0, ANY | FIXED(0)),
	CODE(0x01cd, 0x3fc, LOAD_LATENCY),
	CODE(0x02cd, 0x3, STORE_LATENCY),
	EVENTS(0x20, 0x20, 0xf, NONE),
	CODE(0x0148, 0x4, NONE),
	CODE(0x0175, 0x4, NONE),
	CODE(0x08a3, 0x4, NONE),
	CODE(0x0ca3, 0x4, NONE),
	CODE(0x10a4, 0x8, NONE),
	CODE(0x01b1, 0x8, NONE),
	THE_REST(ANY),
	{},
};

static const struct pebs_rule coyote_cove_rules[] = {
	CODE(0x87d0, ANY, LOAD),
	EVENTS(0xd6, 0xd6, 0xf, LOAD),
	COVE_COMMON,
	EXACTLY(0x00c0, ANY | FIXED(0)),
	CODE(0x01cd, 0xfc, LOAD_LATENCY),
	CODE(0x02cd, 0x3, STORE_LATENCY),
	EVENTS(0xce, 0xce, 0x1, NONE),
	CODE(0x01b1, 0x8, NONE),
	EVENTS(0xb2, 0xb2, 0xf, NONE),
	EVENTS(0x3c, 0x3c, ANY, NONE),
	EVENTS(0x01, 0x8f, 0xf, NONE),
	THE_REST(ANY),
	{},
};

static const struct pebs_rule silvermont_rules[] = { EXACTLY(0x108000c0, 0x1), THE_REST(0x1), {} };

static const struct pebs_rule knights_landing_rules[] = {
	EXACTLY(0x108000c0, 0x1),
	EVENTS(0x03, 0x04, 0x1, LOAD),
	THE_REST(0x1),
	{},
};

/* The driver says which counters write records: Goldmont has one, its successors all. */
#define MONT_COMMON				\
	FIXED_COUNTERS,				\
	EXACTLY(0x00c0, ANY | FIXED(0)),	\
	EXACTLY(0x003c, ANY | FIXED(1)),	\
	ACCESSES(ANY, STORE),			\
	EVENTS(0xd1, 0xd4, ANY, LOAD),		\
	THE_REST(ANY)

static const struct pebs_rule goldmont_rules[] = { MONT_COMMON, {} };

static const struct pebs_rule gracemont_rules[] = {
	CODE(0x05d0, 0x3, LOAD_LATENCY),
	CODE(0x06d0, ANY, STORE_LATENCY),
	MONT_COMMON,
	{},
};

static const struct pebs_rule darkmont_rules[] = {
	CODE(0x05d0, ANY, LOAD_LATENCY),
	CODE(0x06d0, ANY, STORE_LATENCY),
	MONT_COMMON,
	{},
};

/*
 * The portable events, in the order of enum pebs_portable. Where cycles write no records, an
 * inverted counter mask stands in: "fewer than 16 retired" holds in every cycle.
 *
 * Those that follow depend on the product, and core.c adds them.
 *
 *	cycles      insns   uops    branch  misses  loads   stores  latency stores  L3 miss taken
 */
#define NEHALEM_EVENTS(misses) \
	0x108000c0, 0x01c0, 0x01c2, 0x04c4, misses, 0x010b, 0x020b, 0x100b, 0,      0x10cb, 0
#define BRIDGE_EVENTS(stores, l3) \
	0x108001c2, 0x01c0, 0x01c2, 0x04c4, 0x04c5, 0x81d0, 0x82d0, 0x01cd, stores, l3,     0x20c4
#define SKYLAKE_EVENTS \
	0x108000c0, 0x01c0, 0x02c2, 0x04c4, 0x04c5, 0x81d0, 0x82d0, 0x01cd, 0x82d0, 0x20d1, 0x20c4
#define COVE_EVENTS(stores, l3, taken) \
	0x003c,     0x00c0, 0x02c2, 0x00c4, 0x00c5, 0x81d0, 0x82d0, 0x01cd, stores, l3,     taken
#define BONNELL_EVENTS \
	0x108000c0, 0x00c0, 0,      0,      0x00c5, 0,      0,      0,      0,      0,      0
#define SILVERMONT_EVENTS(insns, taken) \
	0x108000c0, insns,  0,      0x00c4, 0x00c5, 0,      0,      0,      0,      0x0404, taken
#define MONT_EVENTS(latency, stores, l3, taken) \
	0x003c,     0x00c0, 0x00c2, 0x00c4, 0x00c5, 0x81d0, 0x82d0, latency, stores, l3,    taken

#define OLD_CORE (PEBS_CORE_NO_MODIFIERS | PEBS_CORE_LISTED_ONLY)
#define NEW_CORE PEBS_CORE_SPLIT_LATENCY

#define CORE(name_, events, rules_, even, sources_, quirks_)				\
	{ .name = (name_), .portable = { events }, .rules = (rules_), .even_counters = (even),	\
	  .sources = PEBS_SOURCES_##sources_, .quirks = (quirks_) }

const struct pebs_core pebs_cores[PEBS_NR_CORES] = {
	[PEBS_UNKNOWN_CORE] = CORE("an unknown core", 0, unknown_rules, 0, UNKNOWN, 0),
	[PEBS_NEHALEM] = CORE(
		"Nehalem", NEHALEM_EVENTS(0), nehalem_rules,
		0, NEHALEM, OLD_CORE | PEBS_CORE_PRIME_COUNTERS),
	[PEBS_WESTMERE] = CORE(
		"Westmere", NEHALEM_EVENTS(0x04c5), nehalem_rules,
		0, WESTMERE, OLD_CORE | PEBS_CORE_PRIME_COUNTERS),
	[PEBS_SANDY_BRIDGE] = CORE(
		"Sandy Bridge", BRIDGE_EVENTS(0x02cd, 0), sandy_bridge_rules,
		0, SANDY_BRIDGE, OLD_CORE | PEBS_CORE_SIBLING_LEAK | PEBS_CORE_STRICTLY_ALONE),
	[PEBS_IVY_BRIDGE] = CORE(
		"Ivy Bridge", BRIDGE_EVENTS(0x02cd, 0x20d1), sandy_bridge_rules,
		0, SANDY_BRIDGE, OLD_CORE | PEBS_CORE_SIBLING_LEAK | PEBS_CORE_EVEN_CYCLES),
	[PEBS_HASWELL] = CORE(
		"Haswell", BRIDGE_EVENTS(0x82d0, 0x20d1), haswell_rules,
		0, SANDY_BRIDGE, OLD_CORE | PEBS_CORE_SIBLING_LEAK | PEBS_CORE_EVEN_CYCLES),
	[PEBS_BROADWELL] = CORE(
		"Broadwell", BRIDGE_EVENTS(0x82d0, 0x20d1), haswell_rules,
		0, SANDY_BRIDGE, OLD_CORE | PEBS_CORE_PERIOD_64 | PEBS_CORE_EVEN_CYCLES),
	[PEBS_SKYLAKE] = CORE(
		"Skylake", SKYLAKE_EVENTS, skylake_rules,
		0, SKYLAKE, OLD_CORE | PEBS_CORE_EVEN_CYCLES),
	[PEBS_ICE_LAKE] = CORE(
		"Ice Lake", COVE_EVENTS(0x82d0, 0x20d1, 0x20c4), ice_lake_rules,
		0, SKYLAKE, 0),
	[PEBS_GOLDEN_COVE] = CORE(
		"Golden Cove", COVE_EVENTS(0x02cd, 0x20d1, 0x20c4), golden_cove_rules,
		0x1 | FIXED(0), GOLDEN_COVE, NEW_CORE | PEBS_CORE_AUXILIARY),
	[PEBS_REDWOOD_COVE] = CORE(
		"Redwood Cove", COVE_EVENTS(0x02cd, 0x20d1, 0x20c4), golden_cove_rules,
		0x1 | FIXED(0), GOLDEN_COVE, NEW_CORE),
	[PEBS_LION_COVE] = CORE(
		"Lion Cove", COVE_EVENTS(0x02cd, 0x20d1, 0x20c4), lion_cove_rules,
		0x3 | FIXED(0), LION_COVE, NEW_CORE),
	[PEBS_COUGAR_COVE] = CORE(
		"Cougar Cove", COVE_EVENTS(0x02cd, 0x20d1, 0xfbc4), lion_cove_rules,
		0x3 | FIXED(0), LION_COVE, NEW_CORE),
	[PEBS_COYOTE_COVE] = CORE(
		"Coyote Cove", COVE_EVENTS(0x02cd, 0, 0xfbc4), coyote_cove_rules,
		0x3 | FIXED(0), COYOTE_COVE, NEW_CORE),
	[PEBS_BONNELL] = CORE(
		"Bonnell", BONNELL_EVENTS, silvermont_rules,
		0, UNKNOWN, 0),
	[PEBS_SILVERMONT] = CORE(
		"Silvermont", SILVERMONT_EVENTS(0, 0x80c4), silvermont_rules,
		0, UNKNOWN, PEBS_CORE_LISTED_ONLY),
	[PEBS_KNIGHTS_LANDING] = CORE(
		"Knights Landing", SILVERMONT_EVENTS(0x00c0, 0), knights_landing_rules,
		0, UNKNOWN, PEBS_CORE_LISTED_ONLY),
	[PEBS_GOLDMONT] = CORE(
		"Goldmont", MONT_EVENTS(0, 0x82d0, 0x80d1, 0x80c4), goldmont_rules,
		0x1, UNKNOWN, 0),
	[PEBS_TREMONT] = CORE(
		"Tremont", MONT_EVENTS(0, 0x82d0, 0x80d1, 0), goldmont_rules,
		0x1 | FIXED(0), UNKNOWN, 0),
	[PEBS_GRACEMONT] = CORE(
		"Gracemont", MONT_EVENTS(0x05d0, 0x06d0, 0x80d1, 0xc0c4), gracemont_rules,
		0x1 | FIXED(0), GRACEMONT, NEW_CORE),
	[PEBS_CRESTMONT] = CORE(
		"Crestmont", MONT_EVENTS(0x05d0, 0x06d0, 0, 0xc0c4), gracemont_rules,
		0x3 | FIXED(0), CRESTMONT, NEW_CORE),
	[PEBS_SKYMONT] = CORE(
		"Skymont", MONT_EVENTS(0x05d0, 0x06d0, 0, 0xc0c4), gracemont_rules,
		0x3 | FIXED(0), CRESTMONT, NEW_CORE),
	[PEBS_DARKMONT] = CORE(
		"Darkmont", MONT_EVENTS(0x05d0, 0x06d0, 0xffd3, 0xfbc4), darkmont_rules,
		0x3 | FIXED(0), CRESTMONT, NEW_CORE),
	[PEBS_ARCTIC_WOLF] = CORE(
		"Arctic Wolf", MONT_EVENTS(0x05d0, 0x06d0, 0, 0), darkmont_rules,
		0x3 | FIXED(0), ARCTIC_WOLF, NEW_CORE),
};
/* clang-format on */
