/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What differs between Intel's cores: event codes, counter constraints, errata, data sources. */
#ifndef PEBS_EVENTS_CORE_H
#define PEBS_EVENTS_CORE_H

#include <simple-pebs.h>
#include <stdbool.h>
#include <stdint.h>

/* Event-select bits. */
#define PEBS_SELECT_EVENT      0xffULL
#define PEBS_SELECT_CODE       0xffffULL /* event and umask */
#define PEBS_SELECT_ANY_THREAD (1ULL << 21)
#define PEBS_SELECT_MODIFIERS  0xff840000ULL /* counter mask, invert and edge */

/* Sets of counters, by their bits in IA32_PERF_GLOBAL_CTRL. */
#define PEBS_GENERAL_COUNTERS 0xffffffffULL
#define PEBS_FIXED_COUNTER(n) (1ULL << SIMPLE_PEBS_FIXED(n))

/* Bits 31:24 of CPUID leaf 0x1a. */
#define PEBS_CORE_TYPE(core_id) ((core_id) >> 24)
#define PEBS_CORE_TYPE_ATOM	0x20
#define PEBS_CORE_TYPE_BIG	0x40

/* The events that have the same name on every core. */
enum pebs_portable {
	PEBS_CYCLES,
	PEBS_INSTRUCTIONS,
	PEBS_UOPS,
	PEBS_BRANCHES,
	PEBS_BRANCH_MISSES,
	PEBS_LOADS,
	PEBS_STORES,
	PEBS_MEM_LOADS,
	PEBS_MEM_STORES,
	PEBS_L3_MISS_LOADS,
	PEBS_TAKEN_BRANCHES,
	PEBS_LOCAL_DRAM_LOADS,
	PEBS_REMOTE_DRAM_LOADS,
	PEBS_FAR_LOADS,
	PEBS_REMOTE_FAR_LOADS,
	PEBS_NR_PORTABLE,
};

/* What an event's records tell beside the IP. */
enum pebs_detail {
	PEBS_DETAIL_NONE,
	PEBS_DETAIL_FRONTEND,	   /* nothing, but the event needs MSR_PEBS_FRONTEND */
	PEBS_DETAIL_ADDRESS,	   /* an address, of whatever access */
	PEBS_DETAIL_LOAD,	   /* the address */
	PEBS_DETAIL_STORE,	   /* the address */
	PEBS_DETAIL_STORE_L1,	   /* that, and whether it hit the first-level cache */
	PEBS_DETAIL_PRECISE_STORE, /* those, and the TLB and lock bits */
	PEBS_DETAIL_LOAD_LATENCY,  /* address, source and latency */
	PEBS_DETAIL_STORE_LATENCY,
};

/*
 * Applies where the event-select bits in @mask are from @first to @last. The first match wins.
 * A rule with all bits in its mask is exact: it holds even where Intel does not list the event as
 * precise.
 */
struct pebs_rule {
	uint64_t mask, first, last;
	uint64_t counters;
	enum pebs_detail detail;
};

/* pebs_core.quirks */
#define PEBS_CORE_PRIME_COUNTERS (1U << 0) /* see SIMPLE_PEBS_SETUP_PRIME_COUNTERS */
#define PEBS_CORE_STRICTLY_ALONE (1U << 1) /* an event that Intel marks "taken alone" must be */
#define PEBS_CORE_SIBLING_LEAK	 (1U << 2) /* 0xd0-0xd3 corrupt the sibling thread's counter */
#define PEBS_CORE_PERIOD_64	 (1U << 3) /* event 0x01c0 needs a multiple of 64 */
#define PEBS_CORE_NO_MODIFIERS	 (1U << 4) /* no edge, invert or counter mask, unless listed */
#define PEBS_CORE_AUXILIARY	 (1U << 5) /* load latency needs PEBS_AUXILIARY_EVENT */
#define PEBS_CORE_SPLIT_LATENCY	 (1U << 6) /* see SIMPLE_PEBS_EVENT_SPLIT_LATENCY */
#define PEBS_CORE_PERSISTENT	 (1U << 7) /* data sources 8 and 9 are persistent memory */
#define PEBS_CORE_LISTED_ONLY	 (1U << 8) /* what Intel does not mark precise writes no records */
#define PEBS_CORE_EVEN_CYCLES	 (1U << 9) /* cycles:ppp is PEBS_EVEN_CYCLES, as in Linux */

#define PEBS_EVEN_CYCLES	0x108001c0
#define PEBS_AUXILIARY_EVENT	0x8203
#define PEBS_AUXILIARY_COUNTERS 0xf

enum pebs_source_layout {
	PEBS_SOURCES_UNKNOWN,
	PEBS_SOURCES_NEHALEM,
	PEBS_SOURCES_WESTMERE,
	PEBS_SOURCES_SANDY_BRIDGE,
	PEBS_SOURCES_SKYLAKE,
	PEBS_SOURCES_GOLDEN_COVE,
	PEBS_SOURCES_LION_COVE,
	PEBS_SOURCES_GRACEMONT,
	PEBS_SOURCES_CRESTMONT,
	PEBS_SOURCES_COYOTE_COVE,
	PEBS_SOURCES_ARCTIC_WOLF,
};

struct pebs_core {
	const char *name;
	uint64_t portable[PEBS_NR_PORTABLE]; /* event-select bits; 0 where the core has none */
	const struct pebs_rule *rules;	     /* ends with a rule without counters */
	uint64_t even_counters;		     /* those that :ppp asks for; 0 if it makes no odds */
	enum pebs_source_layout sources;
	unsigned int quirks;

	/* These differ between the products that have the core. */
	uint64_t list;			  /* of Intel's names: see pebs_intel_list() */
	uint64_t extra[PEBS_NR_PORTABLE]; /* for the extra register of each portable event */
};

/* What the rules and Intel's list together say of an event's code. */
struct pebs_traits {
	uint64_t counters; /* that can write its records; 0 if none can */
	enum pebs_detail detail;
	bool listed; /* Intel marks just these bits, with any edge, invert and mask, as precise */
	bool alone;  /* Intel advises sampling nothing else beside it */
};

/*
 * Looks a core up by EAX of CPUID leaves 1 and 0x1a. A core that the tables lack gets a
 * description with no portable events, and every raw code allowed; the result is then false.
 */
bool pebs_core_find(struct pebs_core *core, uint32_t signature, uint32_t core_id);

/* The name of a hybrid CPU's core type in sysfs and in perf's event syntax. */
const char *pebs_core_pmu(uint32_t signature, uint32_t core_id);

/* The oldest microcode on which PEBS is safe; 0 for any. */
uint32_t pebs_core_min_microcode(uint32_t signature);

/* The first rule for @config, or NULL. */
const struct pebs_rule *pebs_core_rule(const struct pebs_core *core, uint64_t config);
struct pebs_traits pebs_core_traits(const struct pebs_core *core, uint64_t config);

/* Sets @event's source map, and any flag that it needs. */
void pebs_source_map_make(struct simple_pebs_event *event, const struct pebs_core *core,
			  enum pebs_detail detail);

static inline bool pebs_detail_has_address(enum pebs_detail detail)
{
	return detail >= PEBS_DETAIL_ADDRESS;
}

static inline bool pebs_detail_has_latency(enum pebs_detail detail)
{
	return detail >= PEBS_DETAIL_LOAD_LATENCY;
}

#endif
