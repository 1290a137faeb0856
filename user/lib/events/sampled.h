/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The events that a capture samples, each encoded for every core type. */
#ifndef PEBS_EVENTS_SAMPLED_H
#define PEBS_EVENTS_SAMPLED_H

#include "events/chip.h"
#include "perf/event.h"

#define PEBS_DEFAULT_PERIOD 100003
#define PEBS_MIN_LATENCY    3 /* the lowest threshold, in cycles, and the default */

/* An event on one core type. */
struct pebs_variant {
	bool present;
	uint32_t type;
	uint64_t config, config1;
	struct pebs_traits traits; /* of a core event */
};

struct pebs_sampled_event {
	struct pebs_event event; /* its name, and the attr but for what the variants hold */
	bool on_core;		 /* the variants are event-select bits */
	bool period_rounded;	 /* by the plan, for an erratum */
	struct pebs_variant on[PEBS_MAX_CORE_TYPES];
};

/* Starts out zeroed. */
struct pebs_sampled_events {
	struct pebs_sampled_event *at;
	size_t count, capacity;
};

struct pebs_portable_name {
	const char *name, *alias, *meaning;
};

extern const struct pebs_portable_name pebs_portable_names[PEBS_NR_PORTABLE];

/* Appends the events in @text. Those without a period of their own get that of @options. */
int pebs_sampled_add(struct pebs_sampled_events *events, const struct pebs_chip *chip,
		     const char *text, const struct pebs_capture_options *options);
void pebs_sampled_free(struct pebs_sampled_events *events);

/* A precise event that every core of @chip has. */
const char *pebs_sampled_default(const struct pebs_chip *chip);

/* The name of @wanted if @type has it, else of the most similar event that it has. */
const char *pebs_sampled_nearest(const struct pebs_core_type *type, enum pebs_portable wanted);

/* @sampled's attr with the variant of core type @type. */
struct perf_event_attr pebs_sampled_attr(const struct pebs_sampled_event *sampled,
					 unsigned int type);

/* The first core type that has @sampled. There is always one. */
unsigned int pebs_sampled_first_type(const struct pebs_sampled_event *sampled);

bool pebs_sampled_has_address(const struct pebs_sampled_event *sampled,
			      const struct pebs_chip *chip);
bool pebs_sampled_has_latency(const struct pebs_sampled_event *sampled,
			      const struct pebs_chip *chip);

#endif
