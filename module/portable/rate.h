/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Picks periods that hold a rate of samples, or a share of the CPU. Portable. */
#ifndef SIMPLE_PEBS_RATE_H
#define SIMPLE_PEBS_RATE_H

#include "output.h"

/* Periods are picked anew after this much counting, and sooner if samples come far too fast. */
#define RATE_WINDOW_NS 40000000ULL

/* A total as of the last window, and its recent growth, in which older windows fade. */
struct trend {
	u64 total, recent;
};

/* Starts out zeroed. */
struct rate {
	struct trend ns, cost_ns, samples;
	struct trend events[SIMPLE_PEBS_MAX_EVENTS];
};

/* Whether the driver picks the period of @event, or of any event. */
bool rate_governs(const struct config *config, unsigned int event);
bool rate_is_wanted(const struct config *config);

/* Takes in the totals after a drain. Returns whether they end a window. */
bool rate_observe(struct rate *rate, const struct config *config,
		  const struct simple_pebs_stats *stats, u64 counting_ns);

/* After a window: the period for @event, at least @shortest. Small changes are not made. */
u64 rate_period(const struct rate *rate, const struct config *config, unsigned int event,
		u64 shortest);

#endif
