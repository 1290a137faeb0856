// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns counters into the driver's count-only events, on the counters that sampling leaves. */
#include "capture/counters.h"
#include "capture/driver-counters.h"
#include "perf/intel.h"

#define FIRST_FOUR_COUNTERS 0xf
#define REFERENCE_CYCLES    0x0300

/* Intel's architecture defines these for every core. */
static uint64_t code_of(const struct pebs_sampled_event *counter,
			const struct pebs_variant *variant)
{
	static const uint64_t generic[PERF_COUNT_HW_MAX] = {
		[PERF_COUNT_HW_CPU_CYCLES] = PEBS_PLAIN_CYCLES,
		[PERF_COUNT_HW_INSTRUCTIONS] = PEBS_PLAIN_INSTRUCTIONS,
		[PERF_COUNT_HW_CACHE_REFERENCES] = 0x4f2e,
		[PERF_COUNT_HW_CACHE_MISSES] = 0x412e,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0x00c4,
		[PERF_COUNT_HW_BRANCH_MISSES] = 0x00c5,
		[PERF_COUNT_HW_BUS_CYCLES] = 0x013c,
		[PERF_COUNT_HW_REF_CPU_CYCLES] = REFERENCE_CYCLES,
	};
	uint32_t number = variant->config;

	if (counter->on_core)
		return variant->config;
	return variant->type == PERF_TYPE_HARDWARE && number < PERF_COUNT_HW_MAX ? generic[number] :
										   0;
}

static uint64_t counters_for(const struct pebs_core *core, uint64_t code)
{
	const struct pebs_intel_event *event;
	uint64_t listed = 0;

	if (code == PEBS_PLAIN_INSTRUCTIONS)
		return PEBS_GENERAL_COUNTERS | PEBS_FIXED_COUNTER(0);
	if (code == PEBS_PLAIN_CYCLES)
		return PEBS_GENERAL_COUNTERS | PEBS_FIXED_COUNTER(1);
	/* By perf's convention, event 0 with the umask N + 1 is fixed counter N. */
	if (!(code & PEBS_SELECT_EVENT))
		return code <= 0x1000 ? PEBS_FIXED_COUNTER((code >> 8) - 1) : 0;
	pebs_for_each_intel_event(event, core->list)
		if (!((event->config ^ code) & PEBS_SELECT_CODE))
			listed |= event->counters & PEBS_GENERAL_COUNTERS;
	return listed ?: FIRST_FOUR_COUNTERS;
}

static int check_counter(const struct pebs_chip *chip, unsigned int type,
			 const struct pebs_sampled_event *counter, uint64_t code)
{
	const struct pebs_core *core = &chip->types[type].core;
	struct perf_event_attr rest = counter->event.attr;
	uint64_t number = code & PEBS_SELECT_EVENT;
	char terms[512];

	if (!code)
		return pebs_fail(
			-EOPNOTSUPP,
			"the driver counts only the CPU's own events, by Intel's or portable names or raw codes");
	if (!(counters_for(core, code) & chip->types[type].info.counters))
		return pebs_fail(-EOPNOTSUPP, "the driver cannot use its counter on %s",
				 core->name);
	if (counter->on[type].config1)
		return pebs_fail(
			-EOPNOTSUPP,
			"the driver counts no event that needs ldlat, frontend or offcore_rsp");
	if (chip->smt && (core->quirks & PEBS_CORE_SIBLING_LEAK) && number >= 0xd0 &&
	    number <= 0xd3)
		return pebs_fail(-EOPNOTSUPP,
				 "on %s the threads of a core would corrupt each other's count",
				 core->name);
	rest.type = rest.config = rest.exclude_user = rest.exclude_kernel = rest.exclude_hv = 0;
	rest.exclude_guest = rest.pinned = rest.inherit = rest.disabled = 0;
	if (pebs_attr_format(&rest, terms, sizeof(terms)) || terms[0])
		return pebs_fail(-EOPNOTSUPP, "the driver has no %s", terms);
	return 0;
}

static uint64_t free_counters(const struct pebs_plan *plan, const struct pebs_core_type *type)
{
	uint64_t counters = type->info.counters;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		counters &= ~BIT(plan->events[i].counter) & ~BIT(plan->sibling_counters[i]);
	return counters;
}

static struct simple_pebs_event event_for(const struct perf_event_attr *attr, uint64_t code,
					  uint64_t id)
{
	return (struct simple_pebs_event){
		.config = code,
		.id = id,
		.flags = SIMPLE_PEBS_EVENT_COUNT_ONLY |
			 (attr->exclude_user ? SIMPLE_PEBS_EVENT_EXCLUDE_USER : 0) |
			 (attr->exclude_kernel ? SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL : 0),
	};
}

static int no_room(const struct pebs_core_type *type)
{
	return pebs_fail(-ENOSPC,
			 "the counters do not fit beside the sampled events on %s: drop one",
			 type->core.name);
}

static int assign(struct pebs_plan *plan, unsigned int first, struct pebs_claim *claims,
		  const struct pebs_core_type *type)
{
	if (!pebs_assign_counters(claims + first, plan->nr_events - first))
		return no_room(type);
	for (unsigned int i = first; i < plan->nr_events; i++) {
		plan->events[i].counter = plan->sibling_counters[i] = claims[i].counter;
		if (claims[i].counter >= SIMPLE_PEBS_FIXED(0))
			plan->events[i].config = 0;
	}
	return 0;
}

int pebs_driver_counters_plan(struct pebs_plan *plan, const struct pebs_capture *capture,
			      unsigned int type)
{
	const struct pebs_core_type *core_type = &capture->chip.types[type];
	struct pebs_claim claims[SIMPLE_PEBS_MAX_EVENTS] = {};
	uint64_t counters = free_counters(plan, core_type);
	unsigned int first = plan->nr_events;

	for (size_t i = 0; i < capture->counters.count; i++) {
		const struct pebs_sampled_event *counter = &capture->counters.at[i];
		uint64_t code = code_of(counter, &counter->on[type]);
		int err;

		if (!counter->on[type].present)
			continue;
		err = check_counter(&capture->chip, type, counter, code);
		if (err)
			return pebs_fail(err, "counter '%s': %s: try --source perf",
					 counter->event.name, pebs_error());
		if (plan->nr_events == SIMPLE_PEBS_MAX_EVENTS)
			return no_room(core_type);
		claims[plan->nr_events].allowed = counters & counters_for(&core_type->core, code);
		plan->events[plan->nr_events++] =
			event_for(&counter->event.attr, code, capture->events.count + i + 1);
	}
	return assign(plan, first, claims, core_type);
}

void pebs_driver_counters_add(struct pebs_count *counts, const struct pebs_capture *capture,
			      const struct pebs_plan *plan, const struct simple_pebs_stats *stats)
{
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		struct pebs_count *count;

		if (plan->events[i].id <= capture->events.count)
			continue;
		count = &counts[plan->events[i].id - capture->events.count - 1];
		count->raw += stats->counts[i];
		if (stats->counting_ns)
			count->state = PEBS_COUNT_VALID;
	}
}
