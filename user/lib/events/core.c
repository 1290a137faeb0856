// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a CPU's model number to the description of its core. */
#include "base/util.h"
#include "events/core-tables.h"
#include "perf/intel.h"

#define ARROW_LAKE_H	    0xc5
#define NATIVE_MODEL(id)    ((id)&0xffffff)
#define NATIVE_CRESTMONT    2
#define FAMILY(family, low) ((family) << 8 | (low))

struct product {
	uint16_t models[9]; /* of family 6, or FAMILY(); ends with 0 */
	enum pebs_core_kind core;
	enum pebs_core_kind small_core; /* of a hybrid */
};

static const struct product products[] = {
	{ { 0x1a, 0x1e, 0x1f, 0x2e }, PEBS_NEHALEM, 0 },
	{ { 0x25, 0x2c, 0x2f }, PEBS_WESTMERE, 0 },
	{ { 0x2a, 0x2d }, PEBS_SANDY_BRIDGE, 0 },
	{ { 0x3a, 0x3e }, PEBS_IVY_BRIDGE, 0 },
	{ { 0x3c, 0x3f, 0x45, 0x46 }, PEBS_HASWELL, 0 },
	{ { 0x3d, 0x47, 0x4f, 0x56 }, PEBS_BROADWELL, 0 },
	{ { 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6, 0x66 }, PEBS_SKYLAKE, 0 },
	{ { 0x7d, 0x7e, 0x6a, 0x6c, 0x8c, 0x8d, 0xa7 }, PEBS_ICE_LAKE, 0 },
	{ { 0x8a }, PEBS_ICE_LAKE, PEBS_TREMONT },
	{ { 0x8f, 0xcf }, PEBS_GOLDEN_COVE, 0 },
	{ { 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xd7 }, PEBS_GOLDEN_COVE, PEBS_GRACEMONT },
	{ { 0xad, 0xae }, PEBS_REDWOOD_COVE, 0 },
	{ { 0xaa, 0xac, 0xb5 }, PEBS_REDWOOD_COVE, PEBS_CRESTMONT },
	{ { 0xbd, 0xc5, 0xc6 }, PEBS_LION_COVE, PEBS_SKYMONT },
	{ { 0xcc, 0xd5, 0xe5 }, PEBS_COUGAR_COVE, PEBS_DARKMONT },
	{ { FAMILY(19, 0x01) }, PEBS_COYOTE_COVE, 0 },
	{ { FAMILY(18, 0x01), FAMILY(18, 0x03) }, PEBS_COYOTE_COVE, PEBS_ARCTIC_WOLF },
	{ { 0x1c, 0x26, 0x27, 0x35, 0x36 }, PEBS_BONNELL, 0 },
	{ { 0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5d, 0x75 }, PEBS_SILVERMONT, 0 },
	{ { 0x57, 0x85 }, PEBS_KNIGHTS_LANDING, 0 },
	{ { 0x5c, 0x5f, 0x7a }, PEBS_GOLDMONT, 0 },
	{ { 0x86, 0x96, 0x9c }, PEBS_TREMONT, 0 },
	{ { 0xbe }, PEBS_GRACEMONT, 0 },
	{ { 0xaf, 0xb6 }, PEBS_CRESTMONT, 0 },
	{ { 0xdd }, PEBS_DARKMONT, 0 },
};

/* By the native model number, which names the core even in a product that is new to us. */
static const enum pebs_core_kind native_cores[][2] = {
	[1] = { PEBS_GOLDEN_COVE, PEBS_GRACEMONT },   [2] = { PEBS_REDWOOD_COVE, PEBS_CRESTMONT },
	[3] = { PEBS_LION_COVE, PEBS_SKYMONT },	      [4] = { PEBS_COUGAR_COVE, PEBS_DARKMONT },
	[5] = { PEBS_COYOTE_COVE, PEBS_ARCTIC_WOLF },
};

/* These codes differ between the products of one core, so we go by name. The first found wins. */
static const struct {
	enum pebs_portable portable;
	const char *name;
} named_events[] = {
	{ PEBS_L3_MISS_LOADS, "MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS" },
	{ PEBS_L3_MISS_LOADS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.ALL" },
	{ PEBS_L3_MISS_LOADS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM" },
	{ PEBS_L3_MISS_LOADS, "MEM_LOAD_L2_MISS_RETIRED.L3_MISS" },
	{ PEBS_LOCAL_DRAM_LOADS, "MEM_LOAD_L3_MISS_RETIRED.LOCAL_DRAM" },
	{ PEBS_LOCAL_DRAM_LOADS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.LOCAL_DRAM" },
	{ PEBS_LOCAL_DRAM_LOADS, "MEM_LOAD_UOPS_MISC_RETIRED.LOCAL_DRAM" },
	{ PEBS_LOCAL_DRAM_LOADS, "MEM_LOAD_UOPS_RETIRED.DRAM_HIT" },
	{ PEBS_LOCAL_DRAM_LOADS, "MEM_UNCORE_RETIRED.LOCAL_DRAM" },
	{ PEBS_REMOTE_DRAM_LOADS, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_DRAM" },
	{ PEBS_REMOTE_DRAM_LOADS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM" },
	{ PEBS_REMOTE_DRAM_LOADS, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_DRAM_OR_NOFWD" },
	{ PEBS_REMOTE_DRAM_LOADS, "MEM_UNCORE_RETIRED.REMOTE_DRAM" },
	{ PEBS_FAR_LOADS, "MEM_LOAD_RETIRED.LOCAL_CXL_MEM" },
	{ PEBS_FAR_LOADS, "MEM_LOAD_RETIRED.LOCAL_PMM" },
	{ PEBS_REMOTE_FAR_LOADS, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_CXL_MEM" },
	{ PEBS_REMOTE_FAR_LOADS, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_PMM" },
};

static unsigned int model_of(uint32_t signature)
{
	struct pebs_intel_cpu cpu = pebs_intel_cpu(signature);

	return cpu.family == 6 ? cpu.model : FAMILY(cpu.family, cpu.model);
}

static bool is_small(uint32_t core_id)
{
	return PEBS_CORE_TYPE(core_id) == PEBS_CORE_TYPE_ATOM;
}

static bool is_low_power(unsigned int model, uint32_t core_id)
{
	return model == ARROW_LAKE_H && is_small(core_id) &&
	       NATIVE_MODEL(core_id) == NATIVE_CRESTMONT;
}

static const struct product *find_product(unsigned int model)
{
	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		for (const uint16_t *known = products[i].models; *known; known++)
			if (*known == model)
				return &products[i];
	return NULL;
}

static enum pebs_core_kind kind_of(unsigned int model, uint32_t core_id)
{
	const struct product *product = find_product(model);

	if (is_low_power(model, core_id))
		return PEBS_CRESTMONT;
	if (product)
		return product->small_core && is_small(core_id) ? product->small_core :
								  product->core;
	if (NATIVE_MODEL(core_id) < ARRAY_SIZE(native_cores))
		return native_cores[NATIVE_MODEL(core_id)][is_small(core_id)];
	return PEBS_UNKNOWN_CORE;
}

static void add_named_events(struct pebs_core *core)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++) {
		const struct pebs_intel_event *event =
			pebs_intel_find(core->list, named_events[i].name);
		enum pebs_portable portable = named_events[i].portable;

		if (!event || core->portable[portable] ||
		    !pebs_core_traits(core, event->config).counters)
			continue;
		core->portable[portable] = event->config;
		core->extra[portable] = event->extra;
	}
}

static void adjust_for_product(struct pebs_core *core, unsigned int model)
{
	switch (model) {
	case 0xdd:
		core->portable[PEBS_UOPS] = 0;
		break;
	case 0x55:
	case 0x6a:
	case 0x6c:
	case 0x8f:
	case 0xcf:
	case 0xad:
	case 0xae:
		core->quirks |= PEBS_CORE_PERSISTENT;
		break;
	}
}

bool pebs_core_find(struct pebs_core *core, uint32_t signature, uint32_t core_id)
{
	unsigned int model = model_of(signature);
	enum pebs_core_kind kind = kind_of(model, core_id);

	*core = pebs_cores[kind];
	core->list = pebs_intel_list(signature, pebs_core_pmu(signature, core_id));
	add_named_events(core);
	adjust_for_product(core, model);
	return kind != PEBS_UNKNOWN_CORE;
}

const char *pebs_core_pmu(uint32_t signature, uint32_t core_id)
{
	if (is_low_power(model_of(signature), core_id))
		return "cpu_lowpower";
	return is_small(core_id) ? "cpu_atom" : "cpu_core";
}

uint32_t pebs_core_min_microcode(uint32_t signature)
{
	unsigned int model = model_of(signature), stepping = signature & 0xf;

	if (model == 0x2a && stepping == 7)
		return 0x28;
	if (model == 0x2d && stepping == 6)
		return 0x618;
	if (model == 0x2d && stepping == 7)
		return 0x70c;
	return 0;
}

const struct pebs_rule *pebs_core_rule(const struct pebs_core *core, uint64_t config)
{
	for (const struct pebs_rule *rule = core->rules; rule->counters; rule++)
		if ((config & rule->mask) >= rule->first && (config & rule->mask) <= rule->last)
			return rule;
	return NULL;
}

/* All of Intel's names for the code, as one. Its counters are 0 if there is none. */
static struct pebs_intel_event merge_names(uint64_t list, uint64_t config, uint64_t mask)
{
	const struct pebs_intel_event *event;
	struct pebs_intel_event merged = {};

	pebs_for_each_intel_event(event, list) {
		if (((event->config ^ config) & mask) || (event->flags & PEBS_INTEL_DOUBTFUL))
			continue;
		merged.counters |= event->counters;
		merged.flags |= event->flags;
	}
	return merged;
}

/* Linux's copy of the lists lacks this mark. Intel gives it to the events of these kinds. */
static bool is_taken_alone(const struct pebs_core *core, uint64_t config, enum pebs_detail detail)
{
	switch (detail) {
	case PEBS_DETAIL_LOAD_LATENCY:
	case PEBS_DETAIL_PRECISE_STORE:
		return true;
	case PEBS_DETAIL_STORE_LATENCY:
		return (config & PEBS_SELECT_CODE) == 0x06d0;
	case PEBS_DETAIL_FRONTEND:
		return (config & PEBS_SELECT_EVENT) == 0xc6;
	default:
		return (core->quirks & PEBS_CORE_STRICTLY_ALONE) &&
		       (config & PEBS_SELECT_CODE) == 0x01c0;
	}
}

struct pebs_traits pebs_core_traits(const struct pebs_core *core, uint64_t config)
{
	const struct pebs_rule *rule = pebs_core_rule(core, config);
	struct pebs_intel_event listed = merge_names(core->list, config, ~0ULL);
	struct pebs_traits traits = { .listed = listed.flags & PEBS_INTEL_PRECISE };

	if (!rule)
		return traits;
	traits.counters = rule->counters;
	traits.detail = rule->detail;
	if (!listed.counters)
		listed = merge_names(core->list, config, ~PEBS_SELECT_MODIFIERS);
	if (listed.counters && rule->mask != ~0ULL) {
		traits.counters &= listed.counters;
		if (rule->detail == PEBS_DETAIL_NONE && (listed.flags & PEBS_INTEL_ADDRESS))
			traits.detail = PEBS_DETAIL_ADDRESS;
		if ((core->quirks & PEBS_CORE_LISTED_ONLY) && !(listed.flags & PEBS_INTEL_PRECISE))
			traits.counters = 0;
	}
	traits.alone = is_taken_alone(core, config, traits.detail);
	return traits;
}
