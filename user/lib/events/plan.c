// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns events into the driver's terms, or says why this core cannot sample them. */
#include <inttypes.h>

#include "base/error.h"
#include "base/util.h"
#include "events/plan.h"

#define PRECISE_INSTRUCTIONS 0x01c0
#define FEWER_THAN_16	     0x10800000 /* invert, and a counter mask of 16 */
#define ERRATUM_MIN_PERIOD   128
#define MAX_LATENCY	     0xffff

struct planner {
	struct pebs_plan *plan;
	const struct pebs_core_type *type;
	struct pebs_claim claims[2 * SIMPLE_PEBS_MAX_EVENTS];
};

/* What an event that writes no records is most likely about. */
static enum pebs_portable topic_of(const struct pebs_variant *variant)
{
	if (variant->type == PERF_TYPE_HW_CACHE)
		return (variant->config & 0xff) == PERF_COUNT_HW_CACHE_BPU ? PEBS_BRANCH_MISSES :
		       (variant->config >> 16 & 0xff)			   ? PEBS_L3_MISS_LOADS :
									     PEBS_LOADS;
	if (variant->type == PERF_TYPE_HARDWARE)
		switch ((uint32_t)variant->config) {
		case PERF_COUNT_HW_CACHE_REFERENCES:
			return PEBS_MEM_LOADS;
		case PERF_COUNT_HW_CACHE_MISSES:
			return PEBS_L3_MISS_LOADS;
		default:
			return PEBS_CYCLES;
		}
	switch (variant->config & PEBS_SELECT_EVENT) {
	case 0x0e:
	case 0xa1:
	case 0xb1:
	case 0xc2:
		return PEBS_UOPS;
	case 0xc0:
		return PEBS_INSTRUCTIONS;
	case 0xc4:
	case 0x88:
		return PEBS_BRANCHES;
	case 0xc5:
	case 0x89:
		return PEBS_BRANCH_MISSES;
	case 0x08:
	case 0x24:
	case 0x48:
	case 0x51:
		return PEBS_MEM_LOADS;
	case 0x2a ... 0x2e:
	case 0xb0:
	case 0xb7:
	case 0xbb:
	case 0xd1 ... 0xd4:
		return PEBS_L3_MISS_LOADS;
	default:
		return PEBS_CYCLES;
	}
}

static int refuse(const struct pebs_core_type *type, const struct pebs_variant *variant,
		  const char *reason)
{
	return pebs_fail(-EOPNOTSUPP, "%s on %s; the nearest precise event is %s", reason,
			 type->core.name, pebs_sampled_nearest(type, topic_of(variant)));
}

static bool stands_in_for_cycles(uint64_t config)
{
	uint64_t code = config ^ FEWER_THAN_16;

	return code == 0x00c0 || code == PRECISE_INSTRUCTIONS || code == 0x01c2;
}

/* What is left of @attr without the fields that the driver honours must be nothing. */
static int check_perf_terms(struct perf_event_attr attr)
{
	char terms[512];

	attr.type = attr.config = attr.config1 = attr.sample_period = attr.sample_type = 0;
	attr.exclude_user = attr.exclude_kernel = attr.exclude_hv = attr.exclude_guest = 0;
	attr.precise_ip = attr.pinned = attr.exclusive = attr.inherit = attr.disabled = 0;
	if (pebs_attr_format(&attr, terms, sizeof(terms)) || terms[0])
		return pebs_fail(-EOPNOTSUPP,
				 "the driver has no %s: drop that, or add --source perf", terms);
	return 0;
}

static int check_kind(const struct pebs_core_type *type, const struct pebs_sampled_event *sampled,
		      const struct pebs_variant *variant)
{
	const struct perf_event_attr *attr = &sampled->event.attr;

	if (variant->type == PERF_TYPE_HARDWARE || variant->type == PERF_TYPE_HW_CACHE)
		return refuse(type, variant, "it writes no PEBS records");
	if (!sampled->on_core)
		return pebs_fail(-EOPNOTSUPP, "the driver samples only the CPU's own events: add "
					      "--source perf");
	if (attr->freq)
		return pebs_fail(-EOPNOTSUPP, "the driver samples by period, not by frequency: use "
					      "-c, or add --source perf");
	if (attr->exclude_host || attr->exclude_idle)
		return pebs_fail(-EOPNOTSUPP, "the driver has no modifiers G and I: drop them, or "
					      "add --source perf");
	if (attr->exclude_user && attr->exclude_kernel)
		return pebs_fail(-EINVAL, "it leaves out both user and kernel code");
	return check_perf_terms(*attr);
}

/*
 * KVM samples only if our counter has the number of the host's, and the host puts these events on
 * fixed counters, which write no records in such a guest.
 */
static bool is_moved_by_host(const struct pebs_core_type *type, uint64_t config)
{
	return (type->info.flags & SIMPLE_PEBS_INFO_GUEST) &&
	       (config == 0x00c0 || config == 0x003c || config == 0x013c ||
		config == PRECISE_INSTRUCTIONS || !(config & PEBS_SELECT_EVENT));
}

static int check_bits(const struct pebs_core_type *type, const struct pebs_variant *variant)
{
	bool latency = variant->traits.detail == PEBS_DETAIL_LOAD_LATENCY;
	bool plain_only = latency || (type->core.quirks & PEBS_CORE_NO_MODIFIERS);

	if (variant->config & PEBS_SELECT_ANY_THREAD)
		return pebs_fail(-EOPNOTSUPP, "a precise event cannot count for both threads: drop "
					      "'any'");
	if (plain_only && (variant->config & PEBS_SELECT_MODIFIERS) && !variant->traits.listed &&
	    !stands_in_for_cycles(variant->config))
		return pebs_fail(-EOPNOTSUPP,
				 "it is not precise on %s with edge, inv or cmask; the "
				 "nearest precise event is r%" PRIx64,
				 type->core.name, (uint64_t)(variant->config & PEBS_SELECT_CODE));
	if (latency && (variant->config1 < PEBS_MIN_LATENCY || variant->config1 > MAX_LATENCY))
		return pebs_fail(-ERANGE, "ldlat is not from %d to %d", PEBS_MIN_LATENCY,
				 MAX_LATENCY);
	if (variant->config1 && !latency && variant->traits.detail != PEBS_DETAIL_FRONTEND)
		return pebs_fail(
			-EOPNOTSUPP,
			"the driver has no register for its ldlat, frontend or offcore_rsp on "
			"%s: add --source perf",
			type->core.name);
	return 0;
}

static int check_period(const struct pebs_core_type *type, const struct pebs_variant *variant,
			struct pebs_sampled_event *sampled)
{
	struct perf_event_attr *attr = &sampled->event.attr;
	bool has_erratum = (variant->config & PEBS_SELECT_CODE) == PRECISE_INSTRUCTIONS;
	uint64_t min = type->info.min_period;

	if (has_erratum || type->core.even_counters)
		min = MAX(min, ERRATUM_MIN_PERIOD);
	if (attr->sample_period < min || attr->sample_period > type->info.max_period)
		return pebs_fail(-ERANGE, "the period %llu is not from %" PRIu64 " to %llu",
				 attr->sample_period, min, type->info.max_period);
	if (has_erratum && (type->core.quirks & PEBS_CORE_PERIOD_64)) {
		sampled->period_rounded = attr->sample_period % 64;
		attr->sample_period &= ~63ULL;
	}
	return 0;
}

static uint32_t event_flags(const struct pebs_core_type *type, const struct perf_event_attr *attr,
			    enum pebs_detail detail)
{
	uint32_t flags = 0;

	if (attr->exclude_user)
		flags |= SIMPLE_PEBS_EVENT_EXCLUDE_USER;
	if (attr->exclude_kernel)
		flags |= SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL;
	if (detail == PEBS_DETAIL_LOAD_LATENCY)
		flags |= SIMPLE_PEBS_EVENT_LOAD_LATENCY;
	if (detail == PEBS_DETAIL_PRECISE_STORE)
		flags |= SIMPLE_PEBS_EVENT_PRECISE_STORE;
	if (detail == PEBS_DETAIL_FRONTEND)
		flags |= SIMPLE_PEBS_EVENT_FRONTEND;
	if (pebs_detail_has_latency(detail) && (type->core.quirks & PEBS_CORE_SPLIT_LATENCY))
		flags |= SIMPLE_PEBS_EVENT_SPLIT_LATENCY;
	if (type->known && !pebs_detail_has_address(detail))
		flags |= SIMPLE_PEBS_EVENT_NO_ADDRESS;
	if (type->known && !pebs_detail_has_latency(detail))
		flags |= SIMPLE_PEBS_EVENT_NO_LATENCY;
	return flags;
}

static int add_event(struct planner *planner, const struct simple_pebs_event *event,
		     uint64_t counters)
{
	struct pebs_plan *plan = planner->plan;
	unsigned int number = event->config & PEBS_SELECT_EVENT;

	if (plan->nr_events == SIMPLE_PEBS_MAX_EVENTS)
		return pebs_fail(-E2BIG, "there are more events than counters");
	planner->claims[plan->nr_events] = (struct pebs_claim){
		.allowed = counters,
		.leaks = number >= 0xd0 && number <= 0xd3,
	};
	plan->events[plan->nr_events++] = *event;
	return 0;
}

/* The modifier ppp asks for the counters that spread their samples evenly; P takes any. */
static uint64_t usable_counters(const struct pebs_core_type *type, const struct pebs_event *event,
				const struct pebs_variant *variant)
{
	uint64_t counters = variant->traits.counters & type->info.pebs_counters;

	if (event->attr.precise_ip == 3 && !event->open_flags && type->core.even_counters)
		counters &= type->core.even_counters;
	return counters;
}

static int add_sampled(struct planner *planner, struct pebs_sampled_event *sampled,
		       const struct pebs_variant *variant, uint64_t id)
{
	const struct pebs_core_type *type = planner->type;
	struct simple_pebs_event event = { .config = variant->config, .id = id };
	struct perf_event_attr *attr = &sampled->event.attr;
	int err = check_kind(type, sampled, variant);

	if (err)
		return err;
	if (is_moved_by_host(type, variant->config))
		return pebs_fail(
			-EOPNOTSUPP,
			"in this virtual machine the host would move it to a "
			"counter that writes no records; the nearest precise event is uops");
	if (variant->traits.counters && !(variant->traits.counters & type->info.counters))
		return refuse(type, variant, "the driver cannot use its counter");
	if (!(variant->traits.counters & type->info.pebs_counters))
		return refuse(type, variant, "it writes no PEBS records");
	if (!usable_counters(type, &sampled->event, variant))
		return pebs_fail(-EOPNOTSUPP, "it cannot have the modifier ppp on %s: use pp",
				 type->core.name);
	err = check_bits(type, variant) ?: check_period(type, variant, sampled);
	if (err)
		return err;
	event.period = attr->sample_period;
	event.extra = variant->config1;
	event.flags = event_flags(type, attr, variant->traits.detail);
	pebs_source_map_make(&event, &type->core, variant->traits.detail);
	return add_event(planner, &event, usable_counters(type, &sampled->event, variant));
}

/* Each of these flags stands for one register, which all counters share. */
static int check_shared(const struct pebs_plan *plan, uint32_t flag, const char *term)
{
	const struct simple_pebs_event *first = NULL;

	for (const struct simple_pebs_event *e = plan->events; e < plan->events + plan->nr_events;
	     e++) {
		if (!(e->flags & flag))
			continue;
		if (first && first->extra != e->extra)
			return pebs_fail(-EINVAL,
					 "the events must agree on %s: the CPU has one "
					 "register for it",
					 term);
		first = e;
	}
	return 0;
}

/* The loads and stores that "perf mem" samples together on every core. */
static bool is_memory_profile(const struct pebs_variant *variant)
{
	return variant->traits.detail >= PEBS_DETAIL_STORE;
}

/* Linux enforces "taken alone" nowhere. Intel's manual insists on it only for Sandy Bridge. */
static int check_alone(const struct pebs_core_type *type, unsigned int index,
		       const struct pebs_sampled_events *events)
{
	unsigned int count = 0, others = 0;
	const char *alone = NULL;

	for (size_t i = 0; i < events->count; i++) {
		const struct pebs_variant *variant = &events->at[i].on[index];

		if (!variant->present)
			continue;
		count++;
		others += !is_memory_profile(variant);
		if (variant->traits.alone)
			alone = events->at[i].event.name;
	}
	if (!alone || count == 1)
		return 0;
	if (type->core.quirks & PEBS_CORE_STRICTLY_ALONE)
		return pebs_fail(-EOPNOTSUPP,
				 "%s samples '%s' only by itself: drop the other events",
				 type->core.name, alone);
	if (others)
		pebs_warn("Intel advises sampling '%s' by itself on %s", alone, type->core.name);
	return 0;
}

static int accompany_latency(struct planner *planner)
{
	const struct pebs_core_type *type = planner->type;
	struct simple_pebs_event auxiliary = {
		.config = PEBS_AUXILIARY_EVENT,
		.flags = SIMPLE_PEBS_EVENT_COUNT_ONLY,
	};
	bool has_latency = false;

	for (unsigned int i = 0; i < planner->plan->nr_events; i++)
		has_latency |= planner->plan->events[i].flags & SIMPLE_PEBS_EVENT_LOAD_LATENCY;
	if (!has_latency || !(type->core.quirks & PEBS_CORE_AUXILIARY))
		return 0;
	return add_event(planner, &auxiliary, PEBS_AUXILIARY_COUNTERS & type->info.counters);
}

static int assign(struct planner *planner, bool siblings_leak)
{
	struct pebs_plan *plan = planner->plan;
	struct pebs_claim *claims = planner->claims, *siblings = claims + plan->nr_events;

	if (!pebs_assign_counters(claims, plan->nr_events))
		return pebs_fail(-ENOSPC,
				 "these events do not fit on the counters of %s at once: "
				 "drop one",
				 planner->type->core.name);
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		siblings[i] = claims[i];
		siblings[i].thread = 1;
	}
	if (siblings_leak && !pebs_assign_counters(claims, 2 * plan->nr_events))
		return pebs_fail(-ENOSPC,
				 "on %s a memory event takes a counter from both threads "
				 "of a core, so these do not fit: drop one",
				 planner->type->core.name);
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		plan->events[i].counter = claims[i].counter;
		plan->sibling_counters[i] = siblings[i].counter;
		if (claims[i].counter >= SIMPLE_PEBS_FIXED(0))
			plan->events[i].config = 0;
	}
	return 0;
}

int pebs_plan_make(struct pebs_plan *plan, const struct pebs_chip *chip, unsigned int type,
		   struct pebs_sampled_events *events)
{
	struct planner planner = { .plan = plan, .type = &chip->types[type] };
	unsigned int quirks = planner.type->core.quirks;
	int err;

	memset(plan, 0, sizeof(*plan));
	if (quirks & PEBS_CORE_PRIME_COUNTERS)
		plan->setup_flags = SIMPLE_PEBS_SETUP_PRIME_COUNTERS;
	for (size_t i = 0; i < events->count; i++) {
		struct pebs_sampled_event *sampled = &events->at[i];

		if (!sampled->on[type].present)
			continue;
		err = add_sampled(&planner, sampled, &sampled->on[type], i + 1);
		if (err)
			return pebs_fail(err, "event '%s': %s", sampled->event.name, pebs_error());
	}
	err = check_shared(plan, SIMPLE_PEBS_EVENT_LOAD_LATENCY, "ldlat");
	err = err ?: check_shared(plan, SIMPLE_PEBS_EVENT_FRONTEND, "frontend");
	err = err ?: check_alone(planner.type, type, events);
	err = err ?: accompany_latency(&planner);
	return err ?: assign(&planner, chip->smt && (quirks & PEBS_CORE_SIBLING_LEAK));
}
