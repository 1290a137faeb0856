/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the driver is to program on one core type. Asks the system nothing. */
#ifndef PEBS_EVENTS_PLAN_H
#define PEBS_EVENTS_PLAN_H

#include "events/sampled.h"

struct pebs_plan {
	/* An event's id is its index among the sampled events, plus one. */
	struct simple_pebs_event events[SIMPLE_PEBS_MAX_EVENTS];
	unsigned int nr_events;				   /* 0 if no event is for this core type */
	uint32_t sibling_counters[SIMPLE_PEBS_MAX_EVENTS]; /* for a core's second thread */
	uint32_t setup_flags;
};

/*
 * Checks the events against the core's constraints and errata, and gives each a counter. Where an
 * erratum demands it, it shortens a period in @events.
 */
int pebs_plan_make(struct pebs_plan *plan, const struct pebs_chip *chip, unsigned int type,
		   struct pebs_sampled_events *events);

/* One event that needs a counter. */
struct pebs_claim {
	uint64_t allowed;
	int thread; /* claims of different threads may take the same counter... */
	bool leaks; /* ...unless either has this */
	int counter;
};

/* Sets every claim's counter. False if they do not fit. */
bool pebs_assign_counters(struct pebs_claim *claims, unsigned int count);

#endif
